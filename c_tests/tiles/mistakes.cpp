// Bad tiles, seams, vectors, parts and lists of arrays. Every rank gets the error, and the context works on.
#include "subject.hpp"

namespace {

hx_context *context;

Domain three_columns() {
  return {2,
          {{6, 6, 1}},
          {},
          false,
          {{0, {}, {{2, 6, 1}}, 0}, {0, {{2, 0, 0}}, {{4, 6, 1}}, 1}, {0, {{4, 0, 0}}, {{6, 6, 1}}, 2}},
          {}};
}

Domain cube() {
  Domain domain = {2, {{6, 6, 1}}, {}, true, {}, std::vector<hx_seam>(HX_CUBE_SEAMS)};
  for (int panel = 0; panel < 6; panel++) domain.tiles.push_back({panel, {}, domain.cells, panel % 3});
  CHECK_OK(hx_seams_cubed_sphere(2, domain.as_axes().data(), 0, 1, domain.seams.data()));
  return domain;
}

template <class Change>
void refused(Domain domain, Change change, const char *text, hx_status status = HX_ERROR_ARGUMENT) {
  hx_grid *grid = nullptr;
  change(domain);
  CHECK_FAILS(create_grid(context, domain, &grid), status, text);
  CHECK(grid == nullptr);
}

void tiles_and_seams() {
  for (const char *text :
       {"tiles overlap", "tile 0 of rank 1, [2, 4) x [0, 6) of panel 0", "tile 1 of rank 2, [3, 4) x [5, 6)"})
    refused(
        three_columns(),
        [](Domain &domain) {
          domain.tiles.push_back({0, {{3, 5, 0}}, {{4, 6, 1}}, 2});
        },
        text);
  refused(
      three_columns(), [](Domain &domain) { domain.tiles[2].end[0] = 7; },
      "rank 2: tile 0, [4, 7) x [0, 6) of panel 0, lies outside the 6 cells of axis 0");
  refused(
      three_columns(), [](Domain &domain) { domain.tiles[0].begin[1] = INT64_MIN; },
      "lies outside the 6 cells of axis 1");
  refused(
      three_columns(), [](Domain &domain) { domain.tiles[1].end[0] = 1; }, "ends before it begins");
  refused(
      three_columns(), [](Domain &domain) { domain.tiles[1].panel = -1; }, "of panel -1");
  refused(
      three_columns(), [](Domain &domain) { domain.tiles[2].end[0] = domain.cells[0] = INT64_C(1) << 40; },
      "limit of 2^30");
  refused(
      three_columns(), [](Domain &domain) { domain.cells[1] += test_rank(); }, "the cells",
      HX_ERROR_MISMATCH);
  refused(
      cube(), [](Domain &domain) { domain.seams.resize(HX_CUBE_SEAMS - test_rank()); }, "the seams",
      HX_ERROR_MISMATCH);
  refused(
      cube(), [](Domain &domain) { domain.seams[4].offset[0]++; },
      "seam 4: it leads to [1, 7) along axis 0, outside the 6 cells");
  refused(
      cube(), [](Domain &domain) { domain.seams[4].offset[0] = INT64_MAX; }, "above the limit");
  refused(
      cube(), [](Domain &domain) { domain.seams[5].from_panel = 6; },
      "seam 5 leads from panel 1 to panel 6, outside");
  refused(
      cube(), [](Domain &domain) { domain.seams[0].step[1] = 0; }, "seam 0: the step of axis 1 is 0");
  refused(
      cube(), [](Domain &domain) { domain.seams[0].axis[1] = 0; }, "two axes lead to axis 0");
  refused(
      cube(), [](Domain &domain) { domain.seams[0].axis[1] = -1; }, "leads to axis -1");
  refused(
      cube(),
      [](Domain &domain) { domain.seams.push_back(domain.seams[2]), domain.seams.back().from_panel = 3; },
      "seams 2 and 24 contradict each other");

  hx_seam seams[HX_CUBE_SEAMS];
  Domain flat = three_columns();
  CHECK_FAILS(hx_seams_north_fold(2, flat.as_axes().data(), 0, 1, HX_PIVOT_T, seams), HX_ERROR_ARGUMENT,
              "axis 0 periodic");
  CHECK_FAILS(hx_seams_north_fold(2, flat.as_axes().data(), 0, 1, 0, seams), HX_ERROR_ARGUMENT,
              "the pivot is 0");
  CHECK_FAILS(hx_seams_cubed_sphere(2, flat.as_axes().data(), 0, 2, seams), HX_ERROR_ARGUMENT,
              "the axes are 0 and 2");
  flat.cells[1] = 5;
  CHECK_FAILS(hx_seams_cubed_sphere(2, flat.as_axes().data(), 0, 1, seams), HX_ERROR_ARGUMENT, "6 by 5");
}

void vectors() {
  const Domain domain = cube();
  std::vector<Slot> slots(2, plain_slot(2, 1));
  const auto check = [&](size_t count, const char *text) {
    const std::vector<Slot> some(slots.begin(), slots.begin() + count);
    Subject subject(context, domain, some);
    CHECK_FAILS(hx_grid_exchange(subject.grid, 0, subject.arrays.size(), subject.arrays.data()),
                HX_ERROR_ARGUMENT, text);
  };
  slots[0].nodal[0] = slots[1].nodal[0] = 1;
  check(1, "seam 1 swaps axes, so field 0 needs a partner of the swapped staggering");
  slots[0].along = {1}, slots[1].along = {2};
  check(1, "a vector of field 0 needs its partner along axis 1");
  check(2, "would come from field 1");
  slots[1].along = {-2};
  check(2, "needs its partner");

  hx_grid *grid;
  hx_field *u, *v;
  std::vector<double> memory(100);
  std::vector<hx_grid_array> arrays(4, hx_grid_array{nullptr, memory.data()});
  CHECK_OK(create_grid(context, domain, &grid));
  CHECK_FAILS(create_field(grid, slots[0], &u, HX_UINT32), HX_ERROR_ARGUMENT, "a type with a sign");
  slots[1].along = {3};
  CHECK_FAILS(create_field(grid, slots[1], &v), HX_ERROR_ARGUMENT, "along[0] is 3");
  slots[1].along = {test_rank() ? 2 : 1}, slots[1].nodal = {{0, 1, 0}};
  CHECK_FAILS(create_field(grid, slots[1], &v), HX_ERROR_MISMATCH, "along");
  slots[1].along = {2};
  CHECK_OK(create_field(grid, slots[0], &u)), CHECK_OK(create_field(grid, slots[1], &v, HX_FLOAT));
  for (int at = 0; at < 4; at++) CHECK_OK(hx_field_on_tile(at % 2 ? v : u, at / 2, &arrays[at].field));
  CHECK_FAILS(hx_grid_exchange(grid, 0, 4, arrays.data()), HX_ERROR_ARGUMENT,
              "of double comes from its partner, field 1, of float");
  CHECK_OK(hx_field_destroy(u)), CHECK_OK(hx_field_destroy(v)), CHECK_OK(hx_grid_destroy(grid));
}

void lists_and_parts() {
  const Domain domain = cube();
  const std::vector<Slot> slots(2, plain_slot(2, 1));
  Subject subject(context, domain, slots);
  std::vector<hx_grid_array> arrays = subject.arrays;
  hx_field *field, *part = nullptr;
  const hx_field *view;
  hx_publisher *publisher;
  void *data;
  CHECK_FAILS(hx_grid_exchange(subject.grid, 0, 3, arrays.data()), HX_ERROR_ARGUMENT,
              "3 arrays, expected the same number for each of 2 tiles");
  CHECK_FAILS(hx_grid_exchange(subject.grid, 0, 2, arrays.data()), HX_ERROR_ARGUMENT,
              "array 1 is of field 1 on tile 0, expected field 0 on tile 1");
  CHECK_FAILS(hx_grid_exchange_reverse(subject.grid, HX_REPLACE, 0, 4, arrays.data()), HX_ERROR_ARGUMENT,
              "two ghosts of field 0");
  Slot padded = slots[0];
  padded.allocated[0] = test_rank() ? 8 : 7;
  CHECK_FAILS(create_field(subject.grid, padded, &field), HX_ERROR_ARGUMENT,
              "7 allocated, but needs 8 on tile 0");
  CHECK_OK(create_field(subject.grid, slots[0], &field));
  CHECK_FAILS(hx_field_on_tile(field, 2, &view), HX_ERROR_ARGUMENT, "the tile is 2, but the rank has 2");
  CHECK_OK(hx_field_on_tile(field, 1, &view));
  CHECK_FAILS(hx_field_destroy(const_cast<hx_field *>(view)), HX_ERROR_ARGUMENT, "a view");
  CHECK_FAILS(hx_field_allocate(test_rank() ? field : const_cast<hx_field *>(view), &data), HX_ERROR_ARGUMENT,
              "a view");
  CHECK_FAILS(hx_publisher_create_for_field(field, 1, nullptr, &publisher), HX_ERROR_ARGUMENT,
              "one tile for each rank");

  hx_part given = {};
  given.reach[1][1] = 2;
  CHECK_FAILS(hx_field_create_part(field, &given, &part), HX_ERROR_ARGUMENT,
              "the high reach of axis 1 is 2, above the halo of 1");
  given.reach[1][1] = test_rank() % 2;
  CHECK_FAILS(hx_field_create_part(field, &given, &part), HX_ERROR_MISMATCH, "the reach");
  given.reach[1][1] = INT64_MIN, given.first_batch = given.batch_count = 1;
  CHECK_FAILS(hx_field_create_part(field, &given, &part), HX_ERROR_ARGUMENT,
              "batch entries [1, 2), expected some of the field's 1");
  given.first_batch = 0;
  CHECK_OK(hx_field_create_part(field, &given, &part));
  CHECK_OK(hx_field_destroy(field));
  for (int tile = 0; tile < 2; tile++) CHECK_OK(hx_field_on_tile(part, tile, &arrays[tile].field));
  CHECK_OK(hx_grid_exchange(subject.grid, 0, 2, arrays.data()));
  CHECK_OK(hx_field_destroy(part));

  arrays = subject.arrays;
  CHECK_FAILS((test_rank() ? hx_grid_exchange : hx_grid_exchange_adjoint)(subject.grid, 0, 4, arrays.data()),
              HX_ERROR_MISMATCH, "an adjoint");
}

// Empty tiles have no arrays, and overlapping ones no exchanges.
void odd_tiles() {
  hx_tile tiles[2] = {};
  hx_axis axis = {};
  hx_tile_options options = {};
  hx_grid *grid;
  hx_field *field;
  hx_grid_info info;
  double numbers[] = {-1, double(test_rank()), -1};
  hx_grid_array arrays[] = {{nullptr, nullptr}, {nullptr, numbers}};
  axis.cells = 3, axis.periodic = 1, tiles[1].cells.begin[0] = test_rank(),
  tiles[1].cells.end[0] = test_rank() + 1;
  for (options.may_overlap = 0; options.may_overlap < 2; options.may_overlap++) {
    tiles[0].cells.end[0] = 3 * options.may_overlap;
    CHECK_OK(hx_grid_create_from_tiles(context, 1, &axis, 2, tiles, &options, &grid));
    CHECK_OK(hx_grid_describe(grid, &info));
    CHECK_OK(create_field(grid, plain_slot(1, 1), &field));
    for (int tile = 0; tile < 2; tile++) CHECK_OK(hx_field_on_tile(field, tile, &arrays[tile].field));
    if (options.may_overlap)
      CHECK_FAILS(hx_grid_exchange(grid, 0, 2, arrays), HX_ERROR_ARGUMENT, "may overlap");
    else
      CHECK_OK(hx_grid_exchange(grid, 0, 2, arrays));
    CHECK(info.tile_count == 2 && numbers[0] == (test_rank() + 2) % 3 && numbers[2] == (test_rank() + 1) % 3);
    CHECK_OK(hx_field_destroy(field)), CHECK_OK(hx_grid_destroy(grid));
  }
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  tiles_and_seams();
  vectors();
  lists_and_parts();
  odd_tiles();
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
