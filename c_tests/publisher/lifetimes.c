/* Destroying never waits and never deprives a neighbour. A destroy that waits shows as a hang. */
#define _POSIX_C_SOURCE 200809L
#include "setup.h"

/* The other ranks begin only once the `early` ones have destroyed everything, the context included. */
static void leave_early(hx_layer layer, int early) {
  enum { LEVELS = 3 };
  const model m = model_of(square_grid(), layer);
  hx_block *block = block_new(square_grid());
  hx_publisher *publisher = publisher_new(block, &m, LEVELS, 1);
  hx_border *border = border_new(block, &m);
  float *array = array_of(&m, 9);
  hx_request *request;
  CHECK_OK(hx_block_destroy(block));

  if (!early) MPI_Barrier(MPI_COMM_WORLD);
  for (int seed = 0; seed < LEVELS; seed++) {
    CHECK_OK(hx_publisher_increase_time_level(publisher));
    publish_seed(publisher, &m, seed);
  }
  CHECK_OK(hx_border_begin(border, array, &request));
  CHECK_OK(hx_border_destroy(border));

  if (early) {
    CHECK_OK(hx_request_destroy(request));
    CHECK_OK(hx_publisher_destroy(publisher));
    memset(array, 0, model_bytes(&m));
    MPI_Barrier(MPI_COMM_WORLD);
  } else {
    CHECK_OK(hx_request_wait(&request));
    CHECK_EXCHANGED(&m, array, 9);
    for (int delay = 0; delay < LEVELS; delay++) CHECK_LEVEL(&m, publisher, delay, LEVELS - 1 - delay);
    CHECK_OK(hx_publisher_destroy(publisher));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  for (int64_t i = 0; early && i < m.length; i++) CHECK(bits_of(array + i) == 0);
  array_free(&m, array);
}

/* What arrives for a request that was given up reaches neither its array nor the next exchange. */
static void give_up_a_request(hx_triple grid, hx_layer layer) {
  const model m = model_of(grid, layer);
  hx_block *block = block_new(grid);
  hx_border *border = border_new(block, &m);
  float *first = array_of(&m, 1), *second = array_of(&m, 2);
  hx_request *request;

  if (test_rank() != 0) MPI_Barrier(MPI_COMM_WORLD);
  CHECK_OK(hx_border_begin(border, first, &request));
  if (test_rank() == 0) {
    CHECK_OK(hx_request_destroy(request));
    memset(first, 0, model_bytes(&m));
    MPI_Barrier(MPI_COMM_WORLD);
  } else {
    CHECK_OK(hx_request_wait(&request));
    CHECK_EXCHANGED(&m, first, 1);
  }
  CHECK_OK(hx_border_exchange(border, second));
  CHECK_EXCHANGED(&m, second, 2);
  for (int64_t i = 0; test_rank() == 0 && i < m.length; i++) CHECK(bits_of(first + i) == 0);

  array_free(&m, first);
  array_free(&m, second);
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_block_destroy(block));
}

/* valgrind.supp names it. */
__attribute__((noinline)) static int outlive_mpi(void) {
  const model m = model_of(square_grid(), LARGE_LAYER);
  hx_context *context, *attached, *late = NULL;
  hx_block *block;
  hx_request *waited, *destroyed;
  MPI_Comm comm, block_comm;
  const hx_triple grid = square_grid();

  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  CHECK_OK(hx_context_attach(comm, &context));
  MPI_Comm_free(&comm);
  CHECK_OK(hx_context_attach(MPI_COMM_WORLD, &attached));
  CHECK_OK(hx_block_create(context, &grid, NULL, &block));
  CHECK_OK(hx_block_comm(block, &block_comm));
  hx_publisher *publisher = publisher_new(block, &m, 2, 1);
  hx_border *border = border_new(block, &m), *no_border = NULL;
  float *first = array_of(&m, 1), *second = array_of(&m, 2);
  publish_seed(publisher, &m, 3);
  CHECK_OK(hx_border_begin(border, first, &waited));
  CHECK_OK(hx_border_begin(border, second, &destroyed));
  test_finish();

  CHECK_FAILS(hx_request_wait(&waited), HX_ERROR_STATE, "MPI");
  CHECK_FAILS(hx_border_exchange(border, first), HX_ERROR_STATE, "MPI");
  CHECK_FAILS(hx_publisher_publish(publisher, first, 4), HX_ERROR_STATE, "MPI");
  CHECK_FAILS(hx_border_create(block, &m.layer, NULL, &no_border), HX_ERROR_STATE, "MPI");
  CHECK_FAILS(hx_context_create(MPI_COMM_WORLD, NULL, &late), HX_ERROR_STATE, "MPI");
  CHECK(late == NULL && no_border == NULL);
  CHECK_OK(hx_context_destroy(context));
  CHECK_OK(hx_context_destroy(attached));
  CHECK_OK(hx_block_destroy(block));
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_request_destroy(waited));
  CHECK_OK(hx_request_destroy(destroyed));
  CHECK_OK(hx_publisher_destroy(publisher));
  array_free(&m, first);
  array_free(&m, second);
  return 0;
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  for (int limited = 0; limited < 2; limited++) {
    if (limited) CHECK(setenv("HALOX_SHARED_MEMORY_LIMIT", "6K", 1) == 0);
    for (int large = 0; large < 2; large++) {
      const hx_layer layer = large ? LARGE_LAYER : SMALL_LAYER;
      leave_early(layer, test_rank() == 0);
      leave_early(layer, test_rank() != 0);
      give_up_a_request(square_grid(), layer);
      /* Whole rows are contiguous, which tempts a library to use the array in place. */
      give_up_a_request((hx_triple){test_size(), 1, 1}, layer);
    }
  }
  CHECK(unsetenv("HALOX_SHARED_MEMORY_LIMIT") == 0);
  return outlive_mpi();
}
