// Parts of a field beside its whole halo, and the set-up of many tiles.
#include "cube.hpp"

#include <cmath>

using namespace bench;
using halox::check;
using halox::detail::make;

namespace {

// Each population is a part that moves only the ghosts from which it streams in.
void d3q19(Table &table, const hx_context *context, int64_t side, int cut, bool wraps_all) {
  Point cells = {{side, side, side}};
  cells[cut] *= ranks();
  const auto grid = slabs(context, cells, cut, wraps_all ? 7 : 1 << cut);
  Cube cube(grid.get(), 1, 19, false);
  std::vector<std::shared_ptr<hx_field>> parts;
  std::vector<hx_grid_array> arrays;
  std::vector<Point> velocities;
  for (int code = 0; code < 27; code++) {
    const Point velocity = {{code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1}};
    if (velocity[0] && velocity[1] && velocity[2]) continue;
    hx_part part = {};
    for (int a = 0; a < 3; a++) part.reach[a][0] = velocity[a], part.reach[a][1] = -velocity[a];
    part.first_batch = parts.size(), part.batch_count = 1;
    parts.push_back(make(hx_field_destroy, hx_field_create_part, cube.field.get(), &part));
    arrays.push_back({parts.back().get(), cube.data});
    velocities.push_back(velocity);
  }
  const auto is_at_face = [&](const Point &at) {
    return (at[0] + 1) % side < 2 || (at[1] + 1) % side < 2 || (at[2] + 1) % side < 2;
  };
  const auto prepare = [&](unsigned stamp) {
    cube.each(1, [&](const Point &at, double &first) {
      for (int q = 0; q < 19 && is_at_face(at); q++)
        (&first)[q * cube.info.batch_stride] = stamped(stamp + q, at);
    });
  };
  const auto is_right = [&](unsigned stamp) {
    bool right = true;
    cube.each(1, [&](const Point &at, double &first) {
      for (int q = 0; q < 19 && is_at_face(at); q++) {
        Point from;
        const double *pulled = &first + q * cube.info.batch_stride;
        for (int a = 0; a < 3; a++)
          from[a] = (at[a] - velocities[q][a] + cells[a]) % cells[a],
          pulled -= velocities[q][a] * cube.info.stride[a];
        bool is_beyond = false;
        for (int a = 0; a < 3; a++)
          is_beyond |= !wraps_all && a != cut && from[a] != at[a] - velocities[q][a];
        right &= is_beyond || !is_at_face(from) || *pulled == stamped(stamp + q, from);
      }
    });
    return right;
  };
  const hx_grid_array whole = {cube.field.get(), cube.data};
  table.measure(
      wraps_all ? "D3Q19, periodic on all axes" : "D3Q19, periodic on the cut axis",
      std::to_string(side) + "^3 cut along " + "xyz" [cut],
      {
        {"parts", prepare, [&] { check(hx_grid_exchange(grid.get(), 0, arrays.size(), arrays.data())); },
         is_right},
        {
          "whole", prepare, [&] { check(hx_grid_exchange(grid.get(), 0, 1, &whole)); }, is_right
        }
      },
      11);
}

// Tiles of 8^3 cells, dealt out in the order of memory.
void set_up(Table &table, const hx_context *context, const Point &counts) {
  const int64_t all = counts[0] * counts[1] * counts[2];
  hx_axis axes[3] = {};
  for (int a = 0; a < 3; a++) axes[a].cells = 8 * counts[a], axes[a].periodic = 1;
  std::vector<hx_tile> tiles;
  for (int64_t at = all * rank() / ranks(); at < all * (rank() + 1) / ranks(); at++) {
    const Point place = {{at / counts[2] / counts[1], at / counts[2] % counts[1], at % counts[2]}};
    tiles.push_back(hx_tile());
    for (int a = 0; a < 3; a++)
      tiles.back().cells.begin[a] = 8 * place[a], tiles.back().cells.end[a] = 8 * place[a] + 8;
  }
  hx_field_spec spec = {};
  spec.type = HX_DOUBLE, spec.halo = 2;
  std::shared_ptr<hx_field> field;
  const auto create = [&] {
    const auto grid = make(hx_grid_destroy, hx_grid_create_from_tiles, context, 3, &axes[0], tiles.size(),
                           tiles.data(), nullptr);
    field = make(hx_field_destroy, hx_field_create, grid.get(), &spec);
  };
  table.measure("a grid and a field", std::to_string(all) + " tiles",
                {{"create", [&](unsigned) { field.reset(); }, create, [&](unsigned) { return bool(field); }}},
                3);
}

void run(Table &table) {
  table.compare({"parts/whole", "parts", {"whole"}});
  const auto context = make(hx_context_destroy, hx_context_create, MPI_COMM_WORLD, nullptr);
  for (bool wraps_all : {false, true})
    for (int cut : {2, 1, 0}) d3q19(table, context.get(), table.quick() ? 8 : 64, cut, wraps_all);
  set_up(table, context.get(), table.quick() ? Point{{5, 4, 3}} : Point{{25, 20, 20}});
  if (!table.quick()) set_up(table, context.get(), {{50, 50, 40}});
}

const Suite suite("tiles", "parts of a field, and the set-up of many tiles", run);

} // namespace
