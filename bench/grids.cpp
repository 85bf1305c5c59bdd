// Fills the ghosts of cubes of doubles, edges and corners included. The ranks form a ring along one axis. The
// other two axes end in walls whose ghosts travel with the faces or, in the second group, are periodic too.
#include "bench.hpp"
#include "petsc.hpp"

#include <halox.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <stdexcept>

using namespace bench;

namespace {

using Triple = std::array<int, 3>;
using Arrays = std::vector<double *>;

// The shape of a rank's arrays, and the values that are due in them. Axis 2 is contiguous.
class Load {
public:
  Load(int cells, int width, int fields, int cut, bool all_periodic)
      : cells(cells), width(width), fields(fields), cut(cut), all_periodic(all_periodic),
        extent(cells + 2 * width), length(extent * extent * extent) {
    const int me = rank(), all = ranks();
    for (int offset = 0; offset < length; offset++) {
      const Triple at = subscripts(offset);
      bool is_ghost = false, is_sent = false;
      double name = 0;
      for (int axis = 0; axis < 3; axis++) {
        const int local = at[axis] - width, total = axis == cut ? all * cells : cells;
        const int global = axis == cut ? me * cells + local : local;
        name = name * (total + 2 * width) + (is_periodic(axis) ? (global + total) % total : at[axis]);
        is_ghost |= is_periodic(axis) && (local < 0 || local >= cells);
        is_sent |= is_periodic(axis) && (local < width || local >= cells - width);
      }
      if (is_sent) (is_ghost ? ghosts_ : sources_).push_back({offset, name});
    }
  }

  bool is_periodic(int axis) const { return all_periodic || axis == cut; }
  Triple subscripts(int offset) const {
    return {offset / extent / extent, offset / extent % extent, offset % extent};
  }

  // Side 0 is the low one. A slab is `width` thick along the cut axis, and whole along the others.
  int neighbour(int side) const { return (rank() + (side ? 1 : ranks() - 1)) % ranks(); }
  int ghost_slab(int side) const { return side ? cells + width : 0; }
  int own_slab(int side) const { return side ? cells : width; }

  Method method(const std::string &name, const Arrays &arrays, std::function<void()> run) const {
    auto prepare = [=](unsigned stamp) {
      for (int field = 0; field < fields; field++)
        for (const Cell &cell : sources_) arrays[field][cell.offset] = value(cell, field, stamp);
    };
    auto check = [=](unsigned stamp) {
      bool right = true;
      for (int field = 0; field < fields; field++)
        for (const Cell &cell : ghosts_) right &= arrays[field][cell.offset] == value(cell, field, stamp);
      return right;
    };
    return {name, prepare, run, check};
  }

  const int cells, width, fields, cut;
  const bool all_periodic;
  const int extent, length;

private:
  struct Cell {
    int offset;
    double name;
  };

  double value(const Cell &cell, int field, unsigned stamp) const {
    return cell.name * 1024 + (stamp % 127 * 8 + field);
  }

  std::vector<Cell> sources_, ghosts_;
};

// The rivals wrap the uncut axes with these loops and then move two whole slabs, which spares them 24 small
// pieces and all messages to themselves.
template <int WIDTH> void wrap(const Load &load, double *array) {
  const int n = load.cells, row = load.extent, plane = row * row;
  for (int z = WIDTH; z < n + WIDTH; z++) {
    double *sheet = array + z * plane;
    for (int y = WIDTH; y < n + WIDTH && load.cut != 2; y++) {
      std::memcpy(sheet + y * row, sheet + y * row + n, WIDTH * sizeof *array);
      std::memcpy(sheet + y * row + n + WIDTH, sheet + y * row + WIDTH, WIDTH * sizeof *array);
    }
    if (load.cut == 1) continue;
    std::copy_n(sheet + n * row, WIDTH * row, sheet);
    std::copy_n(sheet + WIDTH * row, WIDTH * row, sheet + (n + WIDTH) * row);
  }
  if (load.cut == 0) return;
  std::copy_n(array + n * plane, WIDTH * plane, array);
  std::copy_n(array + WIDTH * plane, WIDTH * plane, array + (n + WIDTH) * plane);
}

template <class Slabs>
Method rival(const std::string &name, const Load &load, const Arrays &arrays, bool joined) {
  auto slabs = std::make_shared<Slabs>(load, arrays, joined);
  return load.method(name, arrays, [&load, arrays, slabs] {
    if (load.all_periodic)
      for (double *array : arrays) load.width == 1 ? wrap<1>(load, array) : wrap<3>(load, array);
    slabs->exchange();
  });
}

// Persistent requests for subarrays: a message for each slab or, if `joined`, for each neighbour.
class Subarrays {
public:
  Subarrays(const Load &load, const Arrays &arrays, bool joined) {
    const bool one_neighbour = load.neighbour(0) == load.neighbour(1);
    for (bool sends : {false, true}) {
      std::vector<MPI_Datatype> slabs;
      std::vector<MPI_Aint> addresses;
      int tag = 0;
      // First what travels down the ring, then what travels up.
      for (int up = 0; up < 2; up++)
        for (double *array : arrays) {
          const int side = sends ? up : 1 - up;
          const MPI_Datatype slab = subarray(load, sends ? load.own_slab(side) : load.ghost_slab(side));
          if (!joined) {
            add(sends, array, slab, load.neighbour(side), tag++);
            continue;
          }
          slabs.push_back(slab);
          addresses.emplace_back();
          MPI_Get_address(array, &addresses.back());
          if (array != arrays.back() || (one_neighbour && !up)) continue;
          add(sends, MPI_BOTTOM, join(slabs, addresses), load.neighbour(side), tag++);
          slabs.clear();
          addresses.clear();
        }
    }
  }

  ~Subarrays() {
    for (MPI_Request &request : requests_) MPI_Request_free(&request);
    for (MPI_Datatype &type : types_) MPI_Type_free(&type);
  }

  void exchange() {
    MPI_Startall(requests_.size(), requests_.data());
    MPI_Waitall(requests_.size(), requests_.data(), MPI_STATUSES_IGNORE);
  }

private:
  MPI_Datatype keep(MPI_Datatype type) {
    MPI_Type_commit(&type);
    types_.push_back(type);
    return type;
  }

  MPI_Datatype subarray(const Load &load, int first) {
    Triple whole = {load.extent, load.extent, load.extent}, part = whole, start = {};
    part[load.cut] = load.width;
    start[load.cut] = first;
    MPI_Datatype type;
    MPI_Type_create_subarray(3, whole.data(), part.data(), start.data(), MPI_ORDER_C, MPI_DOUBLE, &type);
    return keep(type);
  }

  MPI_Datatype join(const std::vector<MPI_Datatype> &slabs, const std::vector<MPI_Aint> &addresses) {
    MPI_Datatype type;
    MPI_Type_create_struct(slabs.size(), std::vector<int>(slabs.size(), 1).data(), addresses.data(),
                           slabs.data(), &type);
    return keep(type);
  }

  void add(bool sends, void *data, MPI_Datatype type, int peer, int tag) {
    requests_.emplace_back();
    if (sends)
      MPI_Send_init(data, 1, type, peer, tag, MPI_COMM_WORLD, &requests_.back());
    else
      MPI_Recv_init(data, 1, type, peer, tag, MPI_COMM_WORLD, &requests_.back());
  }

  std::vector<MPI_Datatype> types_;
  std::vector<MPI_Request> requests_;
};

#ifdef HALOX_BENCH_PETSC
// Star forests whose leaves are the ghosts alone: one for each slab, which PETSc recognises as a box, or, if
// `joined`, one for everything. The arrays must follow one another.
class Forests {
public:
  Forests(const Load &load, const Arrays &arrays, bool joined) : data_(arrays[0]) {
    const int stride = load.cut == 2 ? 1 : load.cut == 1 ? load.extent : load.extent * load.extent;
    std::vector<PetscInt> leaves;
    std::vector<PetscSFNode> roots;
    for (int field = 0; field < load.fields; field++)
      for (int side = 0; side < 2; side++) {
        const int peer = load.neighbour(side), first = load.ghost_slab(side);
        const int shift = (load.own_slab(1 - side) - first) * stride;
        for (int block = first * stride; block < load.length; block += load.extent * stride)
          for (int offset = block; offset < block + load.width * stride; offset++) {
            leaves.push_back(field * load.length + offset);
            roots.push_back({peer, leaves.back() + shift});
          }
        if (joined && (field < load.fields - 1 || side == 0)) continue;
        forests_.emplace_back();
        check_petsc(PetscSFCreate(MPI_COMM_WORLD, &forests_.back()));
        check_petsc(PetscSFSetFromOptions(forests_.back()));
        check_petsc(PetscSFSetGraph(forests_.back(), load.fields * load.length, leaves.size(), leaves.data(),
                                    PETSC_COPY_VALUES, roots.data(), PETSC_COPY_VALUES));
        check_petsc(PetscSFSetUp(forests_.back()));
        leaves.clear();
        roots.clear();
      }
  }

  ~Forests() {
    for (PetscSF &forest : forests_) PetscSFDestroy(&forest);
  }

  void exchange() {
    for (PetscSF forest : forests_)
      check_petsc(PetscSFBcastBegin(forest, MPI_DOUBLE, data_, data_, MPI_REPLACE));
    for (PetscSF forest : forests_)
      check_petsc(PetscSFBcastEnd(forest, MPI_DOUBLE, data_, data_, MPI_REPLACE));
  }

private:
  double *data_;
  std::vector<PetscSF> forests_;
};
#endif

void check(hx_status status) {
  if (status != HX_OK) throw std::runtime_error(hx_last_error());
}

// It allocates the arrays if none are given.
Method with_halox(const std::string &name, const hx_context *context, const Load &load, Arrays arrays) {
  hx_axis axes[3] = {};
  for (int axis = 0; axis < 3; axis++) {
    axes[axis].tiles = axis == load.cut ? ranks() : 1;
    axes[axis].cells = axes[axis].tiles * load.cells;
    axes[axis].periodic = load.is_periodic(axis);
  }
  hx_field_spec spec = {};
  spec.type = HX_DOUBLE;
  spec.halo = load.width;
  hx_grid *new_grid;
  hx_field *new_field;
  check(hx_grid_create(context, 3, axes, nullptr, &new_grid));
  const std::shared_ptr<hx_grid> grid(new_grid, hx_grid_destroy);
  check(hx_field_create(new_grid, &spec, &new_field));
  const std::shared_ptr<hx_field> field(new_field, hx_field_destroy);

  for (void *array; int(arrays.size()) < load.fields; arrays.push_back(static_cast<double *>(array)))
    check(hx_field_allocate(new_field, &array));
  std::vector<hx_grid_array> list;
  for (double *array : arrays) list.push_back({new_field, array});
  return load.method(name, arrays, [grid, field, list] {
    check(hx_grid_exchange(grid.get(), 0, list.size(), list.data()));
  });
}

void measure(Table &table, const hx_context *context, const Load &load) {
  std::vector<double> memory(size_t(load.fields) * load.length);
  Arrays arrays;
  for (int field = 0; field < load.fields; field++) arrays.push_back(&memory[size_t(field) * load.length]);
  const std::vector<Method> methods = {
      with_halox("halox", context, load, arrays),
      with_halox("halox-allocated", context, load, {}),
      rival<Subarrays>("subarrays", load, arrays, false),
      rival<Subarrays>("subarrays-joined", load, arrays, true),
#ifdef HALOX_BENCH_PETSC
      rival<Forests>("PetscSF", load, arrays, false),
      rival<Forests>("PetscSF-joined", load, arrays, true),
#endif
  };
  const std::string name = std::to_string(load.cells) + "^3, width " + std::to_string(load.width) + ", " +
                           std::to_string(load.fields) + (load.fields == 1 ? " field" : " fields") +
                           ", cut " + "zyx"[load.cut];
  table.measure(load.all_periodic ? "periodic on all axes" : "periodic on the cut axis", name, methods,
                load.cells <= 32   ? 61
                : load.cells == 64 ? 21
                                   : 11);
}

void run(Table &table) {
  const std::vector<std::string> rivals = {"subarrays", "subarrays-joined", "PetscSF", "PetscSF-joined"};
  table.compare({"halox/best", "halox", rivals});
  table.compare({"allocated/best", "halox-allocated", rivals});
  hx_context *context;
  check(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  for (bool all_periodic : {false, true})
    for (int cells = 16; cells <= (table.quick() ? 16 : 128); cells *= 2)
      for (int width : {1, 3})
        for (int fields : {1, 5})
          for (int cut = 0; cut < 3; cut++)
            measure(table, context, Load(cells, width, fields, cut, all_periodic));
  check(hx_context_destroy(context));
}

const Suite suite("grids", "halos of 3-D grids, against MPI's subarrays and PetscSF", run);

} // namespace
