// An interrupt ends a wait as a time-out does.
#include "faults/row.h"

static int at_third_time(void *asked) { return ++*(int *)asked % 3 == 0; }

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context;
  hx_request *request;
  Row row;
  int asked = 0;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  row_create(context, &row);
  if (test_rank() == 0) {
    CHECK_OK(hx_context_set_interrupt(context, at_third_time, &asked));
    CHECK_FAILS(hx_grid_exchange(row.grid, 0, 1, &row.array), HX_ERROR_TIMEOUT, "interrupted");
    row_fill(&row, 1);
    CHECK_OK(hx_grid_begin(row.grid, 0, 1, &row.array, &request));
    CHECK_FAILS(hx_request_wait(&request), HX_ERROR_TIMEOUT, "waits for rank 1");
    CHECK_OK(hx_context_set_interrupt(context, NULL, NULL));
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_OK(hx_request_wait(&request));
    CHECK(asked == 6);
  } else {
    MPI_Barrier(MPI_COMM_WORLD);
    test_sleep_ms(200);
    CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &row.array));
    CHECK(row_is_right(&row, 0));
    row_fill(&row, 1);
    CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &row.array));
  }
  CHECK(row_is_right(&row, 1));
  row_destroy(&row);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
