// Once a blocking call has timed out, or a request has been destroyed, no rank reads or writes its arrays.
#include "objects.h"

static void give_up(hx_context *context, Kind kind, int cells, int times_out) {
  Object o = object_create(context, kind, cells);
  hx_request *request = NULL;
  hx_status late = HX_OK;
  object_fill(&o, 1);
  if (test_rank() == 0) {
    if (times_out) {
      CHECK_FAILS(object_exchange(&o, NULL), HX_ERROR_TIMEOUT, "waits for rank 1");
    } else {
      CHECK_OK(object_exchange(&o, &request));
      CHECK_OK(hx_request_destroy(request));
    }
    object_fill(&o, 2);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (test_rank() == 1) {
    // A request can be waited for again, however slow the machine is.
    CHECK_OK(object_exchange(&o, &request));
    while ((late = hx_request_wait(&request)) == HX_ERROR_TIMEOUT) {}
    // It gets the values of the time of the call, unless those were to be copied directly.
    if (late != HX_OK) CHECK_FAILS(late, HX_ERROR_STATE, "taken its arrays back");
    CHECK(late == HX_OK ? object_has_ghosts(&o, 1) : kind == GRID_ALLOCATED && !object_has_ghosts(&o, 2));
  }
  MPI_Barrier(MPI_COMM_WORLD);

  // The object goes on, with another array.
  Object next = o;
  void *memory = kind == GRID_ALLOCATED ? NULL : malloc(o.length * sizeof(float));
  if (kind == GRID_ALLOCATED) CHECK_OK(hx_field_allocate(o.field, &memory));
  next.array = memory;
  object_fill(&next, 3);
  CHECK_OK(object_exchange(&next, &request));
  while ((late = hx_request_wait(&request)) == HX_ERROR_TIMEOUT) {}
  CHECK_OK(late);
  CHECK(object_has_ghosts(&next, 3));
  if (test_rank() == 0) {
    for (int at = 0; at < cells; at++) CHECK(object_ghosts(&o)[at * o.cell_stride] == -1);
    CHECK(object_is_intact(&o, 2));
  }
  if (kind != GRID_ALLOCATED) free(memory);
  object_destroy(&o);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = NULL;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, &(hx_context_options){.timeout = 0.25}, &context));
  for (Kind kind = 0; kind < KINDS; kind++) {
    // A publisher has no array of the caller's.
    if (kind == PUBLISHER) continue;
    give_up(context, kind, object_sizes[2], 1);
    FOR_EACH_SIZE(cells)
    if (kind != GRID_ALLOCATED) give_up(context, kind, cells, 0);
  }
  give_up(context, GRID_ALLOCATED, object_sizes[0], 1);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
