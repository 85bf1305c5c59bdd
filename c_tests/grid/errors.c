/* A mistake gets a clear error, the same on every rank, and does no harm. It needs 1 or 4 ranks. */
#include "model.h"

/* CHECK_FAILS, and all ranks have the same message. */
#define FAILS_ALIKE(call, status, text) (CHECK_FAILS(call, status, text), check_same_message(__LINE__))

static hx_context *context;

static void check_same_message(int line) {
  char first[1024];
  snprintf(first, sizeof first, "%s", hx_last_error());
  MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (strcmp(first, hx_last_error()))
    test_fail(__FILE__, line, "the message is \"%s\", but \"%s\" on rank 0", hx_last_error(), first);
}

static int is_last(void) { return test_rank() == test_size() - 1; }

static hx_status try_grid(int count, const hx_axis *axes, hx_grid_options options) {
  hx_grid *grid = NULL;
  const hx_status status = hx_grid_create(context, count, axes, &options, &grid);
  CHECK((grid != NULL) == (status == HX_OK));
  CHECK_OK(hx_grid_destroy(grid));
  return status;
}

static const hx_grid_options PLAIN = {0}, OWN = {.own_tiles = 1};

/* Only the last rank has the bad axis. */
static hx_status try_axis(hx_axis bad) {
  return try_grid(1, is_last() ? &bad : &(hx_axis){.cells = 8}, PLAIN);
}

/* Tiles of 4 cells, but for the last. */
static hx_status try_listed(int64_t last) {
  int64_t sizes[] = {4, 4, 4, 4};
  sizes[test_size() - 1] = last;
  return try_grid(1, &(hx_axis){.cells = 4 * test_size(), .tiles = test_size(), .sizes = sizes}, PLAIN);
}

/* Tiles of 4 cells, but that of rank 2 is moved and resized. */
static hx_status try_own(int64_t moved, int64_t cells) {
  hx_axis axis = {.cells = 16, .tiles = 4, .own_start = 4 * test_rank(), .own_cells = 4};
  if (test_rank() == 2) axis.own_start += moved, axis.own_cells = cells;
  return try_grid(1, &axis, OWN);
}

static void bad_grids(void) {
  const hx_axis seven[7] = {{.cells = 8}};
  CHECK_OK(try_listed(4));
  FAILS_ALIKE(try_listed(5), HX_ERROR_ARGUMENT, "tiles overlap");
  FAILS_ALIKE(try_listed(3), HX_ERROR_ARGUMENT, "tiles leave a gap");
  FAILS_ALIKE(try_listed(-1), HX_ERROR_ARGUMENT, "-1");
  FAILS_ALIKE(try_listed(INT64_MAX), HX_ERROR_ARGUMENT, "above the limit");
  FAILS_ALIKE(try_axis((hx_axis){.cells = 0}), HX_ERROR_ARGUMENT, "axis 0 has 0 cells");
  FAILS_ALIKE(try_axis((hx_axis){.cells = -8}), HX_ERROR_ARGUMENT, "-8");
  FAILS_ALIKE(try_axis((hx_axis){.cells = INT64_MAX}), HX_ERROR_ARGUMENT, "9223372036854775807");
  FAILS_ALIKE(try_axis((hx_axis){.cells = 8, .tiles = -2}), HX_ERROR_ARGUMENT, "-2");
  FAILS_ALIKE(try_axis((hx_axis){.cells = 8, .tiles = 5}), HX_ERROR_ARGUMENT, "tiles is 5");
  FAILS_ALIKE(try_axis((hx_axis){.cells = 8, .reserved = {1}}), HX_ERROR_ARGUMENT, "reserved");
  FAILS_ALIKE(try_grid(0, seven, PLAIN), HX_ERROR_ARGUMENT, "0 axes");
  FAILS_ALIKE(try_grid(7, seven, PLAIN), HX_ERROR_ARGUMENT, "7 axes");
  FAILS_ALIKE(try_grid(1, is_last() ? NULL : seven, PLAIN), HX_ERROR_ARGUMENT, "null");
  FAILS_ALIKE(try_grid(1, seven, OWN), HX_ERROR_ARGUMENT, "needs its number of tiles");
  FAILS_ALIKE(try_grid(1, seven, (hx_grid_options){.cartesian = 1}), HX_ERROR_ARGUMENT,
              "0 Cartesian dimensions");
  if (test_size() == 1) return;

  CHECK_OK(try_own(0, 4));
  FAILS_ALIKE(try_own(-1, 4), HX_ERROR_ARGUMENT, "tiles overlap");
  FAILS_ALIKE(try_own(0, 5), HX_ERROR_ARGUMENT, "tiles overlap");
  FAILS_ALIKE(try_own(1, 3), HX_ERROR_ARGUMENT, "tiles leave a gap");
  FAILS_ALIKE(try_own(0, 3), HX_ERROR_ARGUMENT, "tiles leave a gap");
  FAILS_ALIKE(try_own(0, 0), HX_ERROR_ARGUMENT, "tiles leave a gap");
  FAILS_ALIKE(try_own(0, 9), HX_ERROR_ARGUMENT, "beyond the 16 cells");
  FAILS_ALIKE(try_own(0, -4), HX_ERROR_ARGUMENT, "-4");
  FAILS_ALIKE(try_own(0, INT64_MAX), HX_ERROR_ARGUMENT, "9223372036854775807");
  /* The two rows cut their columns in different places. */
  const int64_t row = test_rank() / 2, east = test_rank() % 2, cut = 4 + row;
  const hx_axis bricks[] = {
      {.cells = 8, .tiles = 2, .own_start = 4 * row, .own_cells = 4},
      {.cells = 8, .tiles = 2, .own_start = east * cut, .own_cells = east ? 8 - cut : cut}};
  FAILS_ALIKE(try_grid(2, bricks, OWN), HX_ERROR_ARGUMENT, "axis 1");
  FAILS_ALIKE(try_axis((hx_axis){.cells = 8, .tiles = 3}), HX_ERROR_ARGUMENT, "does not suit 4 ranks");
  FAILS_ALIKE(try_axis((hx_axis){.cells = 9}), HX_ERROR_MISMATCH,
              "the cells of axis 0: 8 on rank 0, 9 on rank 3");
  FAILS_ALIKE(try_axis((hx_axis){.cells = 8, .periodic = 1}), HX_ERROR_MISMATCH, "periodic");
  FAILS_ALIKE(try_grid(1, seven, (hx_grid_options){.fortran_order = is_last()}), HX_ERROR_MISMATCH,
              "fortran_order");
}

/* Only the last rank has the bad description. */
static hx_status try_field(const hx_grid *grid, hx_field_spec bad) {
  hx_field *field = NULL;
  if (!bad.type) bad.type = HX_FLOAT;
  const hx_status status =
      hx_field_create(grid, is_last() ? &bad : &(hx_field_spec){.type = HX_FLOAT}, &field);
  CHECK(field == NULL);
  return status;
}

#define BAD_FIELD(status, text, ...) FAILS_ALIKE(try_field(grid, (hx_field_spec){__VA_ARGS__}), status, text)

static void bad_fields(const hx_grid *grid) {
  BAD_FIELD(HX_ERROR_ARGUMENT, "the halo is -1", .halo = -1);
  BAD_FIELD(HX_ERROR_ARGUMENT, "axis 1: the halo is -3", .axes[1].halo = {0, -3});
  BAD_FIELD(HX_ERROR_ARGUMENT, "65537", .halo = 65537);
  BAD_FIELD(HX_ERROR_ARGUMENT, "9223372036854775807", .halo = INT64_MAX);
  BAD_FIELD(HX_ERROR_ARGUMENT, "9223372036854775807", .axes[0].halo = {INT64_MAX, INT64_MAX});
  BAD_FIELD(HX_ERROR_ARGUMENT, "a halo of its own", .halo = 1, .axes[0].halo = {1, 1});
  BAD_FIELD(HX_ERROR_ARGUMENT, "the field", .halo = 65536, .components = INT32_MAX);
  BAD_FIELD(HX_ERROR_ARGUMENT, "the field", .batch = INT64_C(1) << 47);
  BAD_FIELD(HX_ERROR_ARGUMENT, "-2", .batch = -2);
  BAD_FIELD(HX_ERROR_ARGUMENT, "-2", .components = -2);
  BAD_FIELD(HX_ERROR_ARGUMENT, "99", .type = 99);
  BAD_FIELD(HX_ERROR_ARGUMENT, "a wall is 77", .axes[1].wall = {77});
  BAD_FIELD(HX_ERROR_ARGUMENT, "axis 1 has 3 allocated", .halo = 1, .axes[1].allocated = 3);
  BAD_FIELD(HX_ERROR_ARGUMENT, "a type with a sign", .type = HX_UINT8, .halo = 1,
            .axes[1].wall = {HX_WALL_ODD});
  BAD_FIELD(HX_ERROR_ARGUMENT, "a mirror 9 deep", .halo = 9, .axes[1].wall = {HX_WALL_EVEN});
  if (test_size() == 1) return;
  BAD_FIELD(HX_ERROR_MISMATCH, "the high halo of axis 1: 0 on rank 0, 2 on rank 3", .axes[1].halo = {0, 2});
  BAD_FIELD(HX_ERROR_MISMATCH, "nodal", .axes[0].nodal = 1);
  BAD_FIELD(HX_ERROR_MISMATCH, "the walls of axis 1", .axes[1].wall = {HX_WALL_REPEAT});
  BAD_FIELD(HX_ERROR_MISMATCH, "star", .star = 1);
  BAD_FIELD(HX_ERROR_MISMATCH, "the batch", .batch = 2);
}

static void bad_calls(const model_grid *g) {
  hx_grid *grid = g->handle, *other = grid_new(context, g->count, g->axes);
  model_field bytes = model_field_new(g, (hx_field_spec){.type = HX_BYTE, .halo = 1, .axes[0].nodal = 1});
  model_field waves = model_field_new(g, (hx_field_spec){.type = HX_FLOAT_COMPLEX, .halo = 1});
  const hx_grid_array arrays[] = {{waves.handle, array_new(&waves, 0)}, {bytes.handle, array_new(&bytes, 0)}};
  void *whole = zeros(waves.domain, 8), *first = arrays[0].data;
  hx_request *request = NULL;
  hx_publisher *publisher = NULL;
  hx_overlap split;
  array_fill(&waves, arrays[0].data, 1);
  array_fill(&bytes, arrays[1].data, 2);

  FAILS_ALIKE(hx_grid_exchange(grid, -1, 2, arrays), HX_ERROR_ARGUMENT, "the width is -1");
  FAILS_ALIKE(hx_grid_begin_reverse(grid, HX_SUM, INT32_MIN, 1, arrays, &request), HX_ERROR_ARGUMENT,
              "the width");
  FAILS_ALIKE(hx_field_describe_overlap(waves.handle, -1, &split), HX_ERROR_ARGUMENT, "the width is -1");
  FAILS_ALIKE(hx_grid_exchange_reverse(grid, HX_SUM, 0, 2, arrays), HX_ERROR_ARGUMENT, "arithmetic");
  FAILS_ALIKE(hx_grid_begin_shared_sum(grid, 2, arrays, &request), HX_ERROR_ARGUMENT, "arithmetic");
  FAILS_ALIKE(hx_grid_exchange_reverse(grid, HX_MIN, 0, 1, arrays), HX_ERROR_ARGUMENT, "omplex");
  FAILS_ALIKE(hx_grid_exchange_reverse(grid, 0, 0, 1, arrays), HX_ERROR_ARGUMENT, "HX_SUM");
  FAILS_ALIKE(hx_grid_exchange(grid, 0, -1, arrays), HX_ERROR_ARGUMENT, "the count is -1");
  FAILS_ALIKE(hx_grid_exchange(grid, 0, 1, NULL), HX_ERROR_ARGUMENT, "null");
  FAILS_ALIKE(hx_grid_exchange(grid, 0, 1, &(hx_grid_array){NULL, first}), HX_ERROR_ARGUMENT, "null");
  FAILS_ALIKE(hx_grid_begin(grid, 0, 1, arrays, NULL), HX_ERROR_ARGUMENT, "null");
  FAILS_ALIKE(hx_grid_exchange(other, 0, 1, arrays), HX_ERROR_ARGUMENT, "another grid");
  CHECK_FAILS(hx_grid_exchange(grid, 0, 1, &(hx_grid_array){waves.handle, NULL}), HX_ERROR_ARGUMENT, "null");
  CHECK_FAILS(hx_field_free(waves.handle, first), HX_ERROR_ARGUMENT, "not allocated for this field");
  FAILS_ALIKE(hx_field_allocate(waves.handle, is_last() ? NULL : &first), HX_ERROR_ARGUMENT, "null");
  FAILS_ALIKE(hx_field_gather(waves.handle, test_size(), first, whole), HX_ERROR_ARGUMENT, "the root");
  FAILS_ALIKE(hx_field_gather(waves.handle, 0, first, NULL), HX_ERROR_ARGUMENT, "null");
  FAILS_ALIKE(hx_field_scatter(waves.handle, 0, whole, is_last() ? NULL : first), HX_ERROR_ARGUMENT, "null");
  FAILS_ALIKE(
      hx_publisher_create_for_field(waves.handle, 2, &(hx_publisher_options){.sparse = 1}, &publisher),
      HX_ERROR_ARGUMENT, "single floats");
  FAILS_ALIKE(hx_publisher_create_for_field(waves.handle, !is_last(), NULL, &publisher), HX_ERROR_ARGUMENT,
              "levels");
  if (test_size() > 1)
    FAILS_ALIKE(hx_field_gather(waves.handle, is_last(), first, whole), HX_ERROR_MISMATCH, "the root");
  CHECK(request == NULL && publisher == NULL && first == arrays[0].data);

  /* The refused calls have sent and changed nothing. A width beyond the halo means all of it. */
  CHECK(grid_statistics(grid).exchanges == 0);
  CHECK_OK(hx_grid_exchange(grid, INT32_MAX, 2, arrays));
  check_exchanged(&waves, arrays[0].data, 1, 0);
  check_exchanged(&bytes, arrays[1].data, 2, 0);

  free(whole);
  array_free(&waves, 0, arrays[0].data);
  array_free(&bytes, 0, arrays[1].data);
  model_field_free(&waves);
  model_field_free(&bytes);
  CHECK_OK(hx_grid_destroy(other));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(test_size() == 1 || test_size() == 4);
  context = context_new(MPI_COMM_WORLD);
  bad_grids();
  const model_grid g = model_grid_new(context, 2, (hx_axis[]){{.cells = 8, .periodic = 1}, {.cells = 8}});
  bad_fields(g.handle);
  bad_calls(&g);
  CHECK_OK(hx_grid_destroy(g.handle));
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
