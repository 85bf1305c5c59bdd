// A wait for a rank that has destroyed the object, or has ended, fails without a time-out.
#include "objects.h"

static void check_deserted(Object *o, int blocks) {
  hx_request *request = NULL, **later = blocks ? NULL : &request;
  object_fill(o, 2);
  CHECK_FAILS(object_finish(object_exchange(o, later), later), HX_ERROR_MISMATCH,
              "with rank 0: it has destroyed");
  CHECK(object_is_intact(o, 2));
}

// Rank 0 begins one more exchange and leaves, so rank 1 gets that one but not the next.
static void destroy_early(hx_context *context, Kind kind, int cells, int blocks) {
  Object o = object_create(context, kind, cells);
  hx_request *request = NULL;
  object_check_exchange(&o, 0);
  if (test_rank() == 0) {
    object_fill(&o, 1);
    CHECK_OK(object_exchange(&o, &request));
    CHECK_OK(hx_request_destroy(request));
  } else {
    object_check_exchange(&o, 1);
    check_deserted(&o, blocks);
  }
  object_destroy(&o);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void destroy_unused(hx_context *context, Kind kind) {
  Object o = object_create(context, kind, 10);
  if (test_rank() == 1) check_deserted(&o, 1);
  object_destroy(&o);
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = NULL;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  for (Kind kind = 0; kind < BY_PLAN; kind++) {
    destroy_unused(context, kind);
    FOR_EACH_SIZE(cells)
    for (int blocks = 0; blocks < 2; blocks++) destroy_early(context, kind, cells, blocks);
  }

  // Rank 0 ends MPI with all its handles alive.
  static Object objects[KINDS];
  for (Kind kind = 0; kind < KINDS; kind++)
    objects[kind] = object_create(context, kind, object_sizes[kind % 3]);
  for (Kind kind = 0; kind < KINDS; kind += 2) object_check_exchange(&objects[kind], 0);
  for (Kind kind = 0; kind < KINDS && test_rank() == 1; kind++) check_deserted(&objects[kind], kind % 2);
  MPI_Finalize();
  return 0;
}
