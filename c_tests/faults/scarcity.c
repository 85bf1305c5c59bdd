// Too little shared memory changes the path and not the result. Too little memory is a status on every rank.
#define _POSIX_C_SOURCE 200809L
#include <sys/resource.h>
#include <unistd.h>

#include "row.h"

#define MIB (INT64_C(1) << 20)

// Each of two ranks sends the other one row of `bytes`. Returns how many of them went by MPI.
static int64_t exchange_rows(int64_t bytes, const char *limit, int is_limited, int is_allocated) {
  const int64_t width = bytes / 8;
  const hx_axis axes[2] = {{.cells = 2}, {.cells = width, .tiles = 1}};
  const hx_field_spec spec = {.type = HX_INT64, .axes = {{.halo = {1, 1}}}};
  hx_context *context = NULL;
  hx_grid *grid = NULL;
  hx_field *field = NULL;
  if (is_limited) CHECK(setenv("HALOX_SHARED_MEMORY_LIMIT", limit, 1) == 0);
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  CHECK(unsetenv("HALOX_SHARED_MEMORY_LIMIT") == 0);
  CHECK_OK(hx_grid_create(context, 2, axes, NULL, &grid));
  CHECK_OK(hx_field_create(grid, &spec, &field));
  hx_grid_array array = {field, is_allocated ? NULL : malloc(3 * (size_t)bytes)};
  if (is_allocated) CHECK_OK(hx_field_allocate(field, &array.data));

  int64_t *const own = (int64_t *)array.data + width, *const ghosts = own + (test_rank() ? -width : width);
  for (int64_t at = 0; at < width; at++) own[at] = 2 * at + test_rank() + 1;
  CHECK_OK(hx_grid_exchange(grid, 0, 1, &array));
  const int other = 1 - test_rank();
  for (int64_t at = 0; at < width; at++) CHECK(ghosts[at] == 2 * at + other + 1);

  hx_statistics counts;
  CHECK_OK(hx_grid_statistics(grid, &counts));
  if (!is_allocated) free(array.data);
  CHECK(hx_field_destroy(field) + hx_grid_destroy(grid) + hx_context_destroy(context) == HX_OK);
  return counts.bytes_mpi;
}

static void shared_memory_is_short(void) {
  CHECK(exchange_rows(MIB, "", 0, 0) == 0);
  CHECK(exchange_rows(128 * MIB, "64M", 1, 0) == 128 * MIB);
  const char *const limits[] = {"0", "4K", "512K"};
  for (int at = 0; at < 3; at++) {
    for (int spared = -1; spared < 2; spared++) {
      const int is_limited = test_rank() != spared;
      for (int is_allocated = 0; is_allocated < 2; is_allocated++)
        CHECK(exchange_rows(MIB, limits[at], is_limited, is_allocated) == MIB || !is_limited);
    }
  }
}

#define CHECK_NO_MEMORY(call) CHECK_FAILS(call, HX_ERROR_MEMORY, "rank 1: cannot allocate")

// Rank 1 cannot have 2 GiB. Rank 0 asks for little, or for memory that it does not touch.
static void allocations_fail_on_rank_1(hx_context *context) {
  hx_block *block = NULL;
  hx_publisher *publisher = NULL;
  const hx_layer layer = {1024, 1024, 1, 1, 0, 0, 0, 0};
  CHECK_OK(hx_block_create(context, NULL, NULL, &block));
  CHECK_NO_MEMORY(hx_publisher_create(block, &layer, 600, NULL, &publisher));
  CHECK_OK(hx_publisher_create(block, &layer, 2, NULL, &publisher));
  CHECK(hx_publisher_destroy(publisher) + hx_block_destroy(block) == HX_OK);

  const int64_t sizes[2] = {1, 4096 * MIB};
  const hx_axis axis = {.cells = sizes[0] + sizes[1], .tiles = 2, .sizes = sizes};
  const hx_field_spec spec = {.type = HX_FLOAT, .halo = 1};
  hx_grid *grid = NULL;
  hx_field *field = NULL;
  void *data = NULL;
  CHECK_OK(hx_grid_create(context, 1, &axis, NULL, &grid));
  CHECK_OK(hx_field_create(grid, &spec, &field));
  CHECK_NO_MEMORY(hx_field_allocate(field, &data));
  CHECK(data == NULL && hx_field_destroy(field) + hx_grid_destroy(grid) == HX_OK);

  hx_plan *plan = NULL;
  if (test_rank() == 1)
    CHECK_FAILS(hx_plan_create_from_owners(INT32_MAX, 0, NULL, 0, &plan), HX_ERROR_MEMORY, "cannot allocate");
}

// Whether such a size overflows or only cannot be had depends on the size.
#define CHECK_REFUSED(call) check_refused(__LINE__, call)

static void check_refused(int line, hx_status status) {
  if (status != HX_ERROR_ARGUMENT && status != HX_ERROR_MEMORY)
    test_fail(__FILE__, line, "the status is %d: %s", (int)status, hx_last_error());
}

static void sizes_are_absurd(hx_context *context, int64_t size) {
  hx_block *block = NULL;
  hx_publisher *publisher = NULL;
  const hx_layer layer = {size, 1, 1, 1, 0, 0, 0, 0};
  CHECK_OK(hx_block_create(context, NULL, NULL, &block));
  CHECK_REFUSED(hx_publisher_create(block, &layer, 1, NULL, &publisher));
  CHECK_OK(hx_block_destroy(block));

  hx_grid *grid = NULL;
  hx_field *field = NULL;
  void *data = NULL;
  const hx_axis axis = {.cells = size};
  const hx_field_spec spec = {.type = HX_DOUBLE, .halo = 1};
  hx_status status = hx_grid_create(context, 1, &axis, NULL, &grid);
  if (status == HX_OK) status = hx_field_create(grid, &spec, &field);
  CHECK_REFUSED(status == HX_OK ? hx_field_allocate(field, &data) : status);
  CHECK(hx_field_destroy(field) + hx_grid_destroy(grid) == HX_OK);

  // A halo that goes round a short periodic axis that many times.
  Row row;
  const hx_field_spec wide = {.type = HX_DOUBLE, .halo = size};
  row_create(context, &row);
  CHECK_REFUSED(hx_field_create(row.grid, &wide, &field));
  CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &row.array));
  CHECK(row_is_right(&row, 0));
  row_destroy(&row);
}

// Each halo is within its limit, but together they would need more boxes than any memory holds.
static void plans_are_absurd(hx_context *context) {
  const hx_axis axes[3] = {
      {.cells = 2, .periodic = 1}, {.cells = 1, .periodic = 1}, {.cells = 1, .periodic = 1}};
  hx_grid *grid = NULL;
  hx_field *field = NULL;
  for (int count = 2; count <= 3; count++) {
    const hx_field_spec spec = {.type = HX_BYTE, .halo = count == 2 ? 65536 : 2000};
    CHECK_OK(hx_grid_create(context, count, axes, NULL, &grid));
    CHECK_FAILS(hx_field_create(grid, &spec, &field), HX_ERROR_ARGUMENT, "boxes");
    CHECK_OK(hx_grid_destroy(grid));
  }
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(test_size() == 2);
  if (test_mode_is("shared")) shared_memory_is_short();

  hx_context *context = NULL;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  // Intel MPI has mapped more than 2 GiB by now.
  long pages = 0;
  FILE *const usage = fopen("/proc/self/statm", "r");
  CHECK(usage && fscanf(usage, "%ld", &pages) == 1 && fclose(usage) == 0);
  const rlim_t most = pages * sysconf(_SC_PAGESIZE) + 1792 * MIB;
  const struct rlimit cap = {most, most};
  if (test_rank() == 1) CHECK(setrlimit(RLIMIT_AS, &cap) == 0);
  allocations_fail_on_rank_1(context);
  CHECK(setrlimit(RLIMIT_AS, &cap) == 0);
  sizes_are_absurd(context, INT64_C(1) << 40);
  sizes_are_absurd(context, INT64_C(1) << 61);
  sizes_are_absurd(context, INT64_MAX);
  plans_are_absurd(context);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
