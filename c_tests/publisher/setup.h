/* Short ways to the objects that most tests need. */
#ifndef HALOX_TEST_PUBLISHER_SETUP_H
#define HALOX_TEST_PUBLISHER_SETUP_H

#include "model.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Borders that are sent eagerly and never copied directly. */
static const hx_layer SMALL_LAYER = {5, 4, 2, 1, 1, 2, 2, 1};
/* Borders that are copied directly in shared memory, and whose edges exceed MPI's eager limits. */
static const hx_layer LARGE_LAYER = {4, 4, 800, 1, 3, 3, 3, 3};

/* All ranks, as nearly square as they allow. */
static inline hx_triple square_grid(void) {
  hx_triple grid = {1, test_size(), 1};
  for (int rows = 2; rows * rows <= test_size(); rows++)
    if (test_size() % rows == 0) grid.rows = rows;
  grid.columns = test_size() / grid.rows;
  return grid;
}

/* The block keeps its context alive. */
static inline hx_block *block_new(hx_triple grid) {
  hx_context *context;
  hx_block *block;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  CHECK_OK(hx_block_create(context, &grid, NULL, &block));
  CHECK_OK(hx_context_destroy(context));
  return block;
}

static inline hx_border *border_new(const hx_block *block, const model *m) {
  hx_border *border;
  CHECK_OK(hx_border_create(block, &m->layer, NULL, &border));
  return border;
}

static inline hx_publisher *publisher_new(const hx_block *block, const model *m, int levels, int sparse) {
  hx_publisher_options options = {sparse, m->length, {0}};
  hx_publisher *publisher;
  CHECK_OK(hx_publisher_create(block, &m->layer, levels, &options, &publisher));
  return publisher;
}

/* Publishes array_fill's cells, with the seed as their time. */
static inline void publish_seed(hx_publisher *publisher, const model *m, uint64_t seed) {
  float *activity = array_of(m, seed);
  CHECK_OK(hx_publisher_publish(publisher, activity, (double)seed));
  array_free(m, activity);
}

static inline hx_statistics border_statistics(const hx_border *border) {
  hx_statistics statistics;
  CHECK_OK(hx_border_statistics(border, &statistics));
  return statistics;
}

static inline hx_statistics publisher_statistics(const hx_publisher *publisher) {
  hx_statistics statistics;
  CHECK_OK(hx_publisher_statistics(publisher, &statistics));
  return statistics;
}

static inline int64_t sum_over_ranks(int64_t mine) {
  int64_t sum;
  MPI_Allreduce(&mine, &sum, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

#endif
