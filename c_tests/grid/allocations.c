/* A steady exchange allocates nothing. The allocator is replaced by one that counts; this needs glibc. */
#define _GNU_SOURCE
#include "model.h"

#include <allocator.h>
#include <dlfcn.h>

/* MPI's own threads are not watched. */
static __thread int watching;
static int allocations;

/* Where MPI carries messages, what it allocates is excused. */
static void note_allocation(void *caller, size_t size) {
  Dl_info place;
  (void)size;
  if (!watching) return;
  watching = 0;
  allocations += test_mode_is("shared") || (dladdr(caller, &place) && strstr(place.dli_fname, "libhalox.so"));
  watching = 1;
}

enum { HALO, NARROW, TWO_IN_FLIGHT, REVERSE, SHARED_SUM, SHARED_COPY, CALLS };

static void make_call(hx_grid *grid, int call, const hx_grid_array *arrays) {
  hx_request *older, *newer;
  if (call == HALO) CHECK_OK(hx_grid_exchange(grid, 0, 2, arrays));
  if (call == NARROW) CHECK_OK(hx_grid_exchange(grid, 1, 1, arrays));
  if (call == REVERSE) CHECK_OK(hx_grid_exchange_reverse(grid, HX_MAX, 0, 2, arrays));
  if (call == SHARED_SUM) CHECK_OK(hx_grid_exchange_shared_sum(grid, 1, arrays + 1));
  if (call == SHARED_COPY) CHECK_OK(hx_grid_exchange_shared_copy(grid, 1, arrays + 1));
  if (call != TWO_IN_FLIGHT) return;
  CHECK_OK(hx_grid_begin(grid, 0, 1, arrays, &older));
  CHECK_OK(hx_grid_begin(grid, 0, 1, arrays + 1, &newer));
  poll_until_done(&newer);
  CHECK_OK(hx_request_wait(&older));
}

/* Steps that each make the calls from `first` to `last`, for long enough to include the trimming of buffers.
 */
static void check_steady(hx_grid *grid, int first, int last, const hx_grid_array *arrays) {
  for (int step = 0; step < 340; step++) {
    watching = step >= 40;
    for (int call = first; call <= last; call++) make_call(grid, call, arrays);
  }
  watching = 0;
  if (allocations)
    test_fail(__FILE__, __LINE__, "calls %d to %d allocate %d times", first, last, allocations);
}

static void steps(const hx_context *context, int64_t row, int allocated) {
  const model_grid g = model_grid_new(
      context, 3,
      (hx_axis[]){{.cells = 8, .periodic = 1}, {.cells = 8}, {.cells = row, .periodic = 1, .tiles = 1}});
  model_field fields[] = {
      model_field_new(
          &g, (hx_field_spec){.type = HX_DOUBLE, .halo = 2, .axes[1].wall = {HX_WALL_ODD, HX_WALL_CONSTANT}}),
      model_field_new(&g,
                      (hx_field_spec){.type = HX_INT32, .halo = 1, .axes = {{.nodal = 1}, {.nodal = 1}}})};
  hx_grid_array arrays[2];
  for (int i = 0; i < 2; i++) arrays[i] = (hx_grid_array){fields[i].handle, array_new(&fields[i], allocated)};
  for (int call = 0; call < CALLS; call++) check_steady(g.handle, call, call, arrays);
  check_steady(g.handle, 0, CALLS - 1, arrays);

  for (int i = 0; i < 2; i++) array_fill(&fields[i], arrays[i].data, i);
  make_call(g.handle, HALO, arrays);
  for (int i = 0; i < 2; i++) {
    check_exchanged(&fields[i], arrays[i].data, i, 0);
    array_free(&fields[i], allocated, arrays[i].data);
    model_field_free(&fields[i]);
  }
  CHECK_OK(hx_grid_destroy(g.handle));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context;
  /* The watch does see halox allocate. */
  watching = 1;
  CHECK_OK(hx_context_create_serial(&context));
  watching = 0;
  CHECK(allocations > 0);
  allocations = 0;
  CHECK_OK(hx_context_destroy(context));

  context = context_new(MPI_COMM_WORLD);
  steps(context, 4, 0);
  steps(context, 96, 0);
  steps(context, 96, 1);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
