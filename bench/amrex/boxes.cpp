// AMReX's FillBoundary and SumBoundary on a periodic row of cubes, one for each rank. halox works on AMReX's
// arrays, and on its own.
#include "bench.hpp"

#include <AMReX_MultiFab.H>
#include <AMReX_ParmParse.H>
#include <halox/common.hpp>

using namespace bench;
using halox::check;
using halox::detail::make;

namespace {

struct Cubes {
  int cells, width, components, cut;

  int total(int axis) const { return axis == cut ? cells * ranks() : cells; }

  // Visits the cells within `width` of the surface: each with its place, the number of the cell that it
  // stands for, whether it is a ghost, and how many cells stand for that one.
  template <class Visit> void each_near_surface(Visit visit) const {
    const int extent = cells + 2 * width, first = rank() * cells;
    const auto is_near = [&](int at) { return at < 2 * width || at >= cells; };
    const auto is_ghost = [&](int at) { return at < width || at >= cells + width; };
    const auto wrapped = [&](int axis, int at) {
      const int position = at - width + (axis == cut) * first;
      return position + total(axis) * ((position < 0) - (position >= total(axis)));
    };
    for (int row = 0; row < components * extent * extent; row++) {
      const int y = row % extent, z = row / extent % extent, component = row / extent / extent;
      const int copies = (1 + is_near(y)) * (1 + is_near(z));
      const double number =
          ((double(component) * total(2) + wrapped(2, z)) * total(1) + wrapped(1, y)) * total(0);
      for (int x = 0; x < extent; x = copies == 1 && x + 1 == 2 * width ? cells : x + 1)
        visit(size_t(row) * extent + x, number + wrapped(0, x), is_ghost(x) || is_ghost(y) || is_ghost(z),
              copies * (1 + is_near(x)));
    }
  }

  Method method(const char *name, double *array, bool sums, std::function<void()> run) const {
    const auto prepare = [this, array, sums](unsigned stamp) {
      each_near_surface([&](size_t at, double number, bool is_ghost, int) {
        if (sums || !is_ghost) array[at] = number + stamp;
      });
    };
    const auto is_right = [this, array, sums](unsigned stamp) {
      bool right = true;
      each_near_surface([&](size_t at, double number, bool is_ghost, int copies) {
        right &= sums ? is_ghost || array[at] == (number + stamp) * copies : array[at] == number + stamp;
      });
      return right;
    };
    return {name, prepare, run, is_right};
  }
};

void measure(Table &table, const hx_context *context, const Cubes &cubes) {
  amrex::BoxList boxes;
  amrex::Vector<int> owners;
  for (int owner = 0; owner < ranks(); owner++) {
    const amrex::IntVect low = amrex::IntVect::TheDimensionVector(cubes.cut) * (owner * cubes.cells);
    boxes.push_back(amrex::Box(low, low + (cubes.cells - 1)));
    owners.push_back(owner);
  }
  amrex::MultiFab fab(amrex::BoxArray(boxes), amrex::DistributionMapping(owners), cubes.components,
                      cubes.width);
  fab.setVal(0);
  const amrex::Periodicity periods(amrex::IntVect(cubes.total(0), cubes.total(1), cubes.total(2)));

  hx_axis axes[3] = {};
  for (int axis = 0; axis < 3; axis++)
    axes[axis].cells = cubes.total(axis), axes[axis].tiles = axes[axis].cells / cubes.cells,
    axes[axis].periodic = 1;
  hx_grid_options options = {};
  options.fortran_order = 1;
  hx_field_spec spec = {};
  spec.type = HX_DOUBLE, spec.halo = cubes.width, spec.batch = cubes.components;
  const auto grid = make(hx_grid_destroy, hx_grid_create, context, 3, axes, &options);
  const auto field = make(hx_field_destroy, hx_field_create, grid.get(), &spec);
  double *const theirs = fab[rank()].dataPtr();
  void *ours;
  check(hx_field_allocate(field.get(), &ours));

  for (bool sums : {false, true}) {
    const auto by_halox = [&](const char *name, void *data) {
      const hx_grid_array array = {field.get(), data};
      return cubes.method(name, static_cast<double *>(data), sums, [&, array] {
        check(sums ? hx_grid_exchange_reverse(grid.get(), HX_SUM, 0, 1, &array)
                   : hx_grid_exchange(grid.get(), 0, 1, &array));
      });
    };
    const auto by_amrex = [&] { sums ? fab.SumBoundary(periods) : fab.FillBoundary(periods); };
    table.measure(
        sums ? "sums" : "fills",
        std::to_string(cubes.cells) + "^3 x " + std::to_string(cubes.components) + ", width " +
            std::to_string(cubes.width) + ", cut " + "xyz" [cubes.cut],
        {
          by_halox("halox", theirs), by_halox("allocated", ours),
              cubes.method("AMReX", theirs, sums, by_amrex)
        },
        11);
  }
}

void run(Table &table) {
  table.compare({"halox/AMReX", "halox", {"AMReX"}});
  table.compare({"allocated/AMReX", "allocated", {"AMReX"}});
  int count = 0;
  char **words = nullptr;
  amrex::Initialize(count, words, true, MPI_COMM_WORLD, [] { amrex::ParmParse("amrex").add("verbose", 0); });
  const auto context = make(hx_context_destroy, hx_context_create, MPI_COMM_WORLD, nullptr);
  for (int cells = 32; cells <= (table.quick() ? 32 : 128); cells *= 2)
    for (int width : {1, 2, 4})
      for (int components : {1, 5})
        for (int cut : {0, 2}) measure(table, context.get(), {cells, width, components, cut});
  amrex::Finalize();
}

const Suite suite("amrex", "filling and summing ghosts, against AMReX", run);

} // namespace
