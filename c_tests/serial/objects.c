/* Every kind of object works on the one rank of a build without MPI. */
#include "check.h"

static void collectives(hx_context *context) {
  const double mine[2] = {1.5, -2};
  double sum[2] = {0}, shifted[2] = {0};
  hx_request *request;
  int rank = -1, size = 0;
  CHECK_OK(hx_context_rank(context, &rank));
  CHECK_OK(hx_context_size(context, &size));
  CHECK(rank == 0 && size == 1);
  CHECK_OK(hx_context_barrier(context));
  CHECK_OK(hx_context_all_reduce(context, HX_DOUBLE, HX_SUM, 2, mine, sum));
  CHECK(memcmp(sum, mine, sizeof mine) == 0);
  CHECK_OK(hx_context_begin_shift(context, HX_DOUBLE, 1, 2, mine, shifted, &request));
  CHECK_OK(hx_request_wait(&request));
  CHECK(memcmp(shifted, mine, sizeof mine) == 0);
}

static void layers(hx_context *context) {
  const hx_triple one = {1, 1, 1}, two = {1, 2, 1};
  const hx_layer layer = {.nx = 2, .ny = 1, .nf = 1, .nbatch = 1, .left = 1, .right = 1};
  const hx_publisher_options sparse = {.sparse = 1};
  const float expected[4] = {0, 3, 0, 4};
  float activity[4] = {0, 3, 0, 4};
  hx_block *block;
  hx_border *border;
  hx_publisher *saved, *loaded;
  hx_cube cube;
  CHECK(hx_block_create(context, &two, &two, &block) == HX_ERROR_ARGUMENT);
  CHECK_OK(hx_block_create(context, &one, &one, &block));

  CHECK_OK(hx_border_create(block, &layer, NULL, &border));
  CHECK_OK(hx_border_exchange(border, activity));
  CHECK(memcmp(activity, expected, sizeof expected) == 0);

  CHECK_OK(hx_publisher_create(block, &layer, 2, &sparse, &saved));
  CHECK_OK(hx_publisher_create(block, &layer, 2, &sparse, &loaded));
  CHECK_OK(hx_publisher_publish(saved, activity, 1));
  CHECK_OK(hx_publisher_increase_time_level(saved));
  CHECK_OK(hx_publisher_save(saved, "serial.checkpoint", HX_CHECKPOINT_EXACT, 1));
  CHECK_OK(hx_publisher_load(loaded, "serial.checkpoint", HX_CHECKPOINT_EXACT));
  CHECK(remove("serial.checkpoint") == 0);
  CHECK_OK(hx_publisher_create_cube(loaded, 1, &cube));
  CHECK(cube.length == 4 && memcmp(cube.data, expected, sizeof expected) == 0);
  CHECK(cube.active_counts[0] == 2 && cube.active[1].index == 3);

  CHECK_OK(hx_publisher_destroy(saved));
  CHECK_OK(hx_publisher_destroy(loaded));
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_block_destroy(block));
}

static void ring(hx_context *context) {
  const hx_axis axis = {.cells = 3, .periodic = 1};
  const hx_field_spec spec = {.type = HX_INT32, .halo = 1};
  const int32_t whole[3] = {7, 8, 9}, expected[5] = {9, 7, 8, 9, 7};
  hx_grid *grid;
  hx_field *field;
  void *data;
  CHECK_OK(hx_grid_create(context, 1, &axis, NULL, &grid));
  CHECK_OK(hx_field_create(grid, &spec, &field));
  CHECK_OK(hx_field_allocate(field, &data));
  CHECK_OK(hx_field_scatter(field, 0, whole, data));
  CHECK_OK(hx_grid_exchange(grid, 0, 1, &(hx_grid_array){field, data}));
  CHECK(memcmp(data, expected, sizeof expected) == 0);
  CHECK_OK(hx_field_free(field, data));
  CHECK_OK(hx_field_destroy(field));
  CHECK_OK(hx_grid_destroy(grid));
}

static void indexed(hx_context *context) {
  const int64_t required[2] = {2, 0}, quantity = 3;
  const hx_halo_options in_order = {.keep_order = 1};
  double owned[3] = {10, 11, 12}, ghosts[2] = {0}, copy[3] = {0};
  hx_distribution *distribution;
  hx_halo *halo;
  hx_plan *plan;
  CHECK_OK(hx_distribution_create_block(context, 3, &distribution));
  CHECK_OK(hx_halo_create(distribution, 2, required, &in_order, &halo));
  CHECK_OK(hx_halo_exchange(halo, 1, &(hx_halo_array){owned, ghosts, HX_DOUBLE, 1}));
  CHECK(ghosts[0] == 12 && ghosts[1] == 10);
  CHECK_OK(hx_plan_create(1, &quantity, 0, &plan));
  CHECK_OK(hx_context_exchange_by_plan(context, HX_DOUBLE, plan, owned, plan, copy));
  CHECK(memcmp(copy, owned, sizeof owned) == 0);
  CHECK_OK(hx_plan_destroy(plan));
  CHECK_OK(hx_halo_destroy(halo));
  CHECK_OK(hx_distribution_destroy(distribution));
}

static void migration(hx_context *context) {
  const hx_irregular_options may_drop = {.may_drop = 1};
  const int destinations[3] = {0, HX_DROP, 0}, elsewhere = 1;
  hx_irregular *irregular;
  int64_t count;
  void *arrived;
  CHECK_OK(hx_irregular_create(context, &may_drop, &irregular));
  CHECK_OK(hx_irregular_migrate(irregular, 3, destinations, 2, "aabbcc", &count, &arrived));
  CHECK(count == 2 && memcmp(arrived, "aacc", 4) == 0);
  CHECK(hx_irregular_create_data_uniform(irregular, 1, &elsewhere, &count) == HX_ERROR_ARGUMENT);
  CHECK_OK(hx_irregular_destroy(irregular));
}

int main(void) {
  hx_context *contexts[3];
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &contexts[0]));
  CHECK_OK(hx_context_attach(MPI_COMM_WORLD, &contexts[1]));
  CHECK_OK(hx_context_create_serial(&contexts[2]));
  for (int i = 0; i < 3; i++) {
    collectives(contexts[i]);
    layers(contexts[i]);
    ring(contexts[i]);
    indexed(contexts[i]);
    migration(contexts[i]);
    CHECK_OK(hx_context_destroy(contexts[i]));
  }
  return 0;
}
