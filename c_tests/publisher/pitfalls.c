/* Cases in which PetaVision aborts or is wrong. See also tags.c and huge_offsets.c. */
#include "setup.h"

#include <math.h>

static hx_block *row, *column;
static hx_triple row_grid = {1, 0, 1}, column_grid = {0, 1, 1};

static void check_geometry(const hx_block *block, hx_triple grid, hx_layer layer) {
  const model m = model_of(grid, layer);
  hx_border *border = border_new(block, &m);
  hx_publisher *publisher = publisher_new(block, &m, 1, 1);
  float *array = array_of(&m, 1);
  CHECK_OK(hx_border_exchange(border, array));
  CHECK_EXCHANGED(&m, array, 1);
  publish_seed(publisher, &m, 2);
  CHECK_LEVEL(&m, publisher, 0, 2);
  array_free(&m, array);
  CHECK_OK(hx_publisher_destroy(publisher));
  CHECK_OK(hx_border_destroy(border));
}

static void unequal_halos(void) {
  check_geometry(row, row_grid, (hx_layer){4, 4, 1, 1, 1, 2, 0, 0});
  check_geometry(column, column_grid, (hx_layer){4, 4, 1, 1, 0, 0, 2, 1});
  /* The side halo begins `up` rows down, not `down`. */
  check_geometry(row, row_grid, (hx_layer){2, 3, 1, 1, 1, 1, 2, 1});
}

/* The numbers are spelt out, so this checks the model too. */
static void halo_wider_than_a_tile(void) {
  static const float expected[3][8] = {
      {10, 11, 12, 13, 14, 23, 24, 33}, {12, 13, 14, 23, 24, 33, 34, 35}, {14, 23, 24, 33, 34, 35, 36, 37}};
  const model m = model_of(row_grid, (hx_layer){2, 1, 1, 1, 3, 3, 0, 0});
  float state[3 * 8], array[8];
  if (test_size() != 3) return;
  hx_border *border = border_new(row, &m);
  for (int i = 0; i < 3 * 8; i++) state[i] = (float)(10 * (i / 8 + 1) + i % 8);
  memcpy(array, model_mine(&m, state), sizeof array);
  model_exchange(&m, state);
  CHECK(memcmp(state, expected, sizeof state) == 0);
  CHECK_OK(hx_border_exchange(border, array));
  CHECK(memcmp(array, expected[test_rank()], sizeof array) == 0);
  CHECK_OK(hx_border_destroy(border));
}

static void last_rank_is_late(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (test_rank() == test_size() - 1) test_sleep_ms(30);
}

static void copy_forward_in_flight(hx_publisher *publisher, const model *m) {
  last_rank_is_late();
  publish_seed(publisher, m, 1);
  CHECK_OK(hx_publisher_increase_time_level(publisher));
  CHECK_OK(hx_publisher_copy_forward(publisher, 2));
  CHECK_LEVEL(m, publisher, 0, 1);
  CHECK_LEVEL(m, publisher, 1, 1);
}

static void copy_forward_brings_the_list(void) {
  const model m = model_of(row_grid, (hx_layer){4, 1, 1, 1, 0, 0, 0, 0});
  const float activity[] = {0, 3, 0, 4};
  hx_publisher *publisher = publisher_new(row, &m, 2, 1);
  hx_cube cube;
  CHECK_OK(hx_publisher_publish(publisher, activity, 1));
  CHECK_OK(hx_publisher_increase_time_level(publisher));
  CHECK_OK(hx_publisher_copy_forward(publisher, 2));
  CHECK_OK(hx_publisher_create_cube(publisher, 0, &cube));
  CHECK(cube.active_counts[0] == 2);
  CHECK(cube.active[0].index == 1 && cube.active[0].value == 3);
  CHECK(cube.active[1].index == 3 && cube.active[1].value == 4);
  CHECK_OK(hx_publisher_destroy(publisher));
}

static void lists_updated_in_flight(hx_publisher *publisher, const model *m) {
  void *data;
  last_rank_is_late();
  publish_seed(publisher, m, 1);
  CHECK_OK(hx_publisher_update_all_active_indices(publisher));
  CHECK_LEVEL(m, publisher, 0, 1);

  /* The list is complete before the exchange, which must make it stale. */
  CHECK_OK(hx_publisher_edit(publisher, 1, &data));
  array_fill(m, data, 2);
  CHECK_OK(hx_publisher_update_active_indices(publisher, 1));
  CHECK_OK(hx_publisher_exchange_borders(publisher, 1));
  CHECK_LEVEL(m, publisher, 1, 2);
}

static void finished_means_listed(hx_publisher *publisher, const model *m) {
  float *state = model_exchanged(m, 1);
  hx_cube view;
  int done = 0;
  CHECK_OK(hx_publisher_create_cube(publisher, 0, &view));
  publish_seed(publisher, m, 1);
  while (!done) CHECK_OK(hx_publisher_is_exchange_finished(publisher, 0, &done));
  CHECK_CUBE(m, view, state);
  free(state);
}

static void every_batch_element_has_a_time(hx_publisher *publisher, const model *m) {
  publish_seed(publisher, m, 7);
  for (int64_t b = 0; b < m->layer.nbatch; b++) {
    double time;
    CHECK_OK(hx_publisher_last_update_time(publisher, b, 0, &time));
    CHECK(time == 7);
    CHECK_OK(hx_publisher_last_update_time(publisher, b, 1, &time));
    CHECK(time == -INFINITY);
  }
}

static void second_publish_waits(hx_publisher *publisher, const model *m) {
  last_rank_is_late();
  for (int seed = 1; seed <= 3; seed++) publish_seed(publisher, m, seed);
  CHECK_LEVEL(m, publisher, 0, 3);
}

int main(int argc, char **argv) {
  void (*const cases[])(hx_publisher *, const model *) = {copy_forward_in_flight, lists_updated_in_flight,
                                                          finished_means_listed, second_publish_waits,
                                                          every_batch_element_has_a_time};
  test_start(&argc, &argv);
  row_grid.columns = column_grid.rows = test_size();
  row = block_new(row_grid);
  column = block_new(column_grid);

  unequal_halos();
  halo_wider_than_a_tile();
  copy_forward_brings_the_list();
  for (int i = 0; i < 2 * COUNT(cases); i++) {
    hx_layer layer = i % 2 ? LARGE_LAYER : SMALL_LAYER;
    layer.nbatch = 3;
    const model m = model_of(row_grid, layer);
    hx_publisher *publisher = publisher_new(row, &m, 2, 1);
    cases[i / 2](publisher, &m);
    CHECK_OK(hx_publisher_destroy(publisher));
  }

  CHECK_OK(hx_block_destroy(row));
  CHECK_OK(hx_block_destroy(column));
  return test_finish();
}
