// A field of doubles on a 3-D grid whose first axis is the fastest, for the suites of tiles and transfers.
#ifndef HALOX_BENCH_CUBE_HPP
#define HALOX_BENCH_CUBE_HPP

#include "bench.hpp"

#include <halox/common.hpp>

#include <array>

namespace bench {

using Point = std::array<int64_t, 3>;

// Each rank has one slab of the axis `cut`. `periodic` has a bit for each axis.
inline std::shared_ptr<hx_grid> slabs(const hx_context *context, const Point &cells, int cut,
                                      int periodic = 0) {
  hx_axis axes[3] = {};
  for (int a = 0; a < 3; a++)
    axes[a].cells = cells[a], axes[a].periodic = periodic >> a & 1, axes[a].tiles = a == cut ? ranks() : 1;
  hx_grid_options options = {};
  options.fortran_order = 1;
  return halox::detail::make(hx_grid_destroy, hx_grid_create, context, 3, &axes[0], &options);
}

struct Cube {
  Cube(const hx_grid *grid, int64_t halo, int64_t batch, bool allocated) {
    hx_field_spec spec = {};
    spec.type = HX_DOUBLE, spec.halo = halo, spec.batch = batch;
    field = halox::detail::make(hx_field_destroy, hx_field_create, grid, &spec);
    halox::check(hx_field_describe(field.get(), &info));
    heap.resize(allocated ? 0 : info.length);
    void *memory = heap.data();
    if (allocated) halox::check(hx_field_allocate(field.get(), &memory));
    data = static_cast<double *>(memory);
  }

  // Visits every `step`-th own point along each axis, with its global cell.
  template <class Visit> void each(int64_t step, Visit visit) {
    const auto first = [&](int a) {
      return info.own.begin[a] + (step - (info.origin[a] + info.own.begin[a]) % step) % step;
    };
    for (int64_t z = first(2); z < info.own.end[2]; z += step)
      for (int64_t y = first(1); y < info.own.end[1]; y += step)
        for (int64_t x = first(0); x < info.own.end[0]; x += step)
          visit(Point{{info.origin[0] + x, info.origin[1] + y, info.origin[2] + z}},
                data[x + y * info.stride[1] + z * info.stride[2]]);
  }

  std::shared_ptr<hx_field> field;
  hx_field_info info;
  std::vector<double> heap;
  double *data;
};

inline double stamped(unsigned stamp, const Point &at) {
  return stamp * 1e9 + double((at[2] * 1000 + at[1]) * 1000 + at[0]);
}

} // namespace bench

#endif
