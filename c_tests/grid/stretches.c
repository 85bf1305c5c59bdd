/* Between blocking calls, MPI moves long contiguous faces from array to array. Any other pair of calls gives
 * the same result, and calls that differ change nothing.
 */
#include "model.h"

enum { FIELDS = 3 };

static model_field fields[FIELDS];
static hx_grid_array arrays[FIELDS];
static int64_t sent_in_place, received_in_place;

static int64_t bytes_of(const model_field *f) { return f->length * f->scalars * f->scalar_bytes; }

static int is_in_array(const void *data) {
  for (int i = 0; i < FIELDS; i++)
    if ((uintptr_t)data - (uintptr_t)arrays[i].data < (uintptr_t)bytes_of(&fields[i])) return 1;
  return 0;
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  sent_in_place += is_in_array(data) ? count : 0;
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request) {
  received_in_place += is_in_array(data) ? count : 0;
  return PMPI_Irecv(data, count, type, from, tag, comm, request);
}

static void exchange(const model_grid *g, int count, int blocks, int step) {
  hx_request *request = NULL;
  for (int i = 0; i < count; i++) array_fill(&fields[i], arrays[i].data, step + i);
  CHECK_OK(blocks ? hx_grid_exchange(g->handle, 0, count, arrays)
                  : hx_grid_begin(g->handle, 0, count, arrays, &request));
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK_OK(hx_request_wait(&request));
  for (int i = 0; i < count; i++) check_exchanged(&fields[i], arrays[i].data, step + i, 0);
}

static void one_grid(hx_context *context, test_random *random, test_random *own) {
  const hx_axis axes[] = {
      {.cells = 3 * test_size(), .tiles = test_size(), .periodic = test_random_int(random, 0, 2) > 0},
      {.cells = test_random_int(random, 8200, 9000), .tiles = 1}};
  const model_grid g = model_grid_new(context, 2, axes);
  for (int i = 0; i < FIELDS; i++) {
    hx_field_spec spec = {.type = test_random_int(random, 0, 1) ? HX_FLOAT : HX_DOUBLE};
    spec.batch = test_random_int(random, 1, 2);
    spec.axes[0].halo[0] = test_random_int(random, 1, 2),
    spec.axes[0].halo[1] = test_random_int(random, 0, 2);
    fields[i] = model_field_new(&g, spec);
    arrays[i] = (hx_grid_array){fields[i].handle, array_new(&fields[i], 0)};
  }

  sent_in_place = received_in_place = 0;
  exchange(&g, FIELDS, 1, 0);
  const int64_t by_mpi = grid_statistics(g.handle).bytes_mpi;
  CHECK(sum_over_ranks(by_mpi) > 0 && sent_in_place == by_mpi &&
        sum_over_ranks(received_in_place - by_mpi) == 0);
  for (int step = 1; step < 5; step++)
    exchange(&g, test_random_int(random, 1, FIELDS), test_random_int(own, 0, 1), step);

  char *const before = malloc((size_t)bytes_of(&fields[0]));
  array_fill(&fields[0], arrays[0].data, 9);
  memcpy(before, arrays[0].data, (size_t)bytes_of(&fields[0]));
  CHECK_FAILS(hx_grid_exchange(g.handle, 0, 1 + test_rank(), arrays), HX_ERROR_MISMATCH, "the calls differ");
  CHECK(memcmp(before, arrays[0].data, (size_t)bytes_of(&fields[0])) == 0);
  free(before);
  for (int i = 0; i < FIELDS; i++) array_free(&fields[i], 0, arrays[i].data), model_field_free(&fields[i]);
  memset(fields, 0, sizeof fields);
  CHECK_OK(hx_grid_destroy(g.handle));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(test_size() <= FIELDS);
  test_random random = test_random_seed(23), own = test_random_seed(100 + (uint64_t)test_rank());
  for (int grid = 0; grid < 4; grid++) {
    /* Receives that an earlier grid has posted ahead would catch a stretch. */
    hx_context *context = context_new(MPI_COMM_WORLD);
    one_grid(context, &random, &own);
    CHECK_OK(hx_context_destroy(context));
  }
  return test_finish();
}
