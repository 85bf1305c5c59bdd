// The checking mode.
#include <math.h>

#include "row.h"

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = NULL;
  hx_request *request = NULL;
  Row row;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  row_create(context, &row);

  CHECK_OK(hx_grid_begin(row.grid, 0, 1, &row.array, &request));
  CHECK(isnan(row.cells[0]) && isnan(row.cells[CELLS + 1]));
  row.cells[2] = 99; // no neighbour needs it
  CHECK_OK(hx_request_wait(&request));
  CHECK(row_is_right(&row, 0));

  int32_t mine = test_rank();
  CHECK_OK(hx_context_swap(context, HX_INT32, 1 - test_rank(), 1, &mine));
  CHECK(mine == 1 - test_rank());

  CHECK_OK(hx_grid_begin(row.grid, 0, 1, &row.array, &request));
  if (test_rank() == 0) {
    row.cells[CELLS] = 99;
    CHECK_FAILS(hx_request_wait(&request), HX_ERROR_STATE, "exchange number 2: cells that were being sent");
  } else {
    CHECK_OK(hx_request_wait(&request));
  }

  row_destroy(&row);
  CHECK_FAILS(hx_grid_destroy(row.grid), HX_ERROR_ARGUMENT, "destroyed already");
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
