/* Short ways to the objects that most tests need. */
#ifndef HALOX_TEST_GRID_SETUP_H
#define HALOX_TEST_GRID_SETUP_H

#include "harness.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

static inline void *zeros(int64_t count, int64_t size) {
  void *memory = calloc((size_t)larger(count, 1), (size_t)size);
  CHECK(memory != NULL);
  return memory;
}

static inline hx_context *context_new(MPI_Comm comm) {
  hx_context *context;
  CHECK_OK(hx_context_create(comm, NULL, &context));
  return context;
}

static inline hx_grid *grid_new(const hx_context *context, int count, const hx_axis *axes) {
  hx_grid *grid;
  CHECK_OK(hx_grid_create(context, count, axes, NULL, &grid));
  return grid;
}

static inline hx_field *field_new(const hx_grid *grid, hx_field_spec spec) {
  hx_field *field;
  CHECK_OK(hx_field_create(grid, &spec, &field));
  return field;
}

static inline hx_statistics grid_statistics(const hx_grid *grid) {
  hx_statistics statistics;
  CHECK_OK(hx_grid_statistics(grid, &statistics));
  return statistics;
}

static inline int64_t sum_over_ranks(int64_t mine) {
  int64_t sum;
  MPI_Allreduce(&mine, &sum, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

static inline void poll_until_done(hx_request **request) {
  for (int done = 0; !done;) CHECK_OK(hx_request_test(request, &done));
  CHECK(*request == NULL);
}

#endif
