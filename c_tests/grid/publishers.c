/* Publishers whose levels are arrays of a field. argv[2]: the number of random grids. */
#include "random.h"

enum { LEVELS = 3 };

static int64_t bytes_saved;

static void check_lists(const model_field *f, const hx_cube *cube) {
  const int64_t per_layer = f->length / f->spec.batch;
  for (int64_t layer = 0; layer < f->spec.batch; layer++) {
    int64_t listed = 0;
    for (int64_t i = 0; i < per_layer; i++) {
      const float value = ((const float *)cube->data)[layer * per_layer + i];
      if (value == 0) continue;
      const hx_active entry = cube->active[layer * per_layer + listed++];
      EXPECT(f, entry.index == i && entry.value == value);
    }
    EXPECT(f, cube->active_counts[layer] == listed);
  }
}

/* Returns the bytes that were copied directly. */
static int64_t run_ring(const model_field *f, int sparse) {
  const hx_publisher_options options = {.sparse = sparse, .array_length = f->length};
  void *activity = array_new(f, 0), *level;
  hx_publisher *publisher;
  hx_statistics statistics;
  hx_cube cube;
  int seeds[LEVELS] = {0};
  CHECK_OK(hx_publisher_create_for_field(f->handle, LEVELS, &options, &publisher));
  for (int step = 1; step <= 5; step++) {
    memmove(seeds + 1, seeds, (LEVELS - 1) * sizeof *seeds);
    CHECK_OK(hx_publisher_increase_time_level(publisher));
    if (step == 3) {
      CHECK_OK(hx_publisher_copy_forward(publisher, step));
    } else if (step == 4) {
      CHECK_OK(hx_publisher_acquire(publisher, &level));
      array_fill(f, level, seeds[0] = step);
      CHECK_OK(hx_publisher_commit(publisher, step));
    } else {
      array_fill(f, activity, seeds[0] = step);
      CHECK_OK(hx_publisher_publish(publisher, activity, step));
      array_fill_private(f, activity, 0);
    }
    /* Until the last step, the newer levels stay in flight. */
    for (int delay = step < 5 ? LEVELS - 1 : 0; delay < LEVELS && seeds[delay]; delay++) {
      double time;
      CHECK_OK(hx_publisher_create_cube(publisher, delay, &cube));
      CHECK_OK(hx_publisher_last_update_time(publisher, f->spec.batch - 1, delay, &time));
      EXPECT(f, cube.length == f->length && time == step - delay);
      check_exchanged(f, cube.data, seeds[delay], 0);
      if (sparse) check_lists(f, &cube);
    }
  }
  CHECK_OK(hx_publisher_statistics(publisher, &statistics));
  CHECK_OK(hx_publisher_destroy(publisher));
  array_free(f, 0, activity);
  return statistics.bytes_direct;
}

static void trial(test_random *r, const model_grid *g) {
  const int sparse = one_in(r, 2);
  hx_field_spec spec =
      random_spec(r, g, sparse ? HX_FLOAT : test_random_int(r, HX_BYTE, HX_DOUBLE_COMPLEX), 0);
  if (sparse) spec.components = 1;
  for (int a = 0; a < g->count && sparse; a++) spec.axes[a].allocated = 0;
  model_field f = model_field_new(g, spec);
  run_ring(&f, sparse);
  model_field_free(&f);
}

static void cube_of_doubles(const hx_context *context) {
  const model_grid g = model_grid_new(
      context, 3,
      (hx_axis[]){{.cells = 12, .periodic = 1}, {.cells = 14}, {.cells = 288, .periodic = 1, .tiles = 1}});
  model_field f = model_field_new(
      &g, (hx_field_spec){.type = HX_DOUBLE, .halo = 2, .axes[1].wall = {HX_WALL_ODD, HX_WALL_CONSTANT}});
  const int has_near_ranks = !test_mode_is("messages") && test_size() > test_count_nodes();
  CHECK((sum_over_ranks(run_ring(&f, 0)) > 0) == has_near_ranks);
  model_field_free(&f);
  CHECK_OK(hx_grid_destroy(g.handle));
}

/* One spike in the corner is listed on every rank that sees it or one of its images, and nothing else is. */
static void one_spike(const hx_context *context) {
  const model_grid g = model_grid_new(context, 2, (hx_axis[]){{.cells = 12, .periodic = 1}, {.cells = 12}});
  model_field f =
      model_field_new(&g, (hx_field_spec){.type = HX_FLOAT, .halo = 2, .axes[1].wall[0] = HX_WALL_ODD});
  float *activity = zeros(f.length, sizeof *activity);
  hx_publisher *publisher;
  hx_cube cube;
  int64_t listed = 0;
  if (test_rank() == 0) activity[2 * f.stride[0] + 2] = 5;
  CHECK_OK(hx_publisher_create_for_field(f.handle, 1, &(hx_publisher_options){.sparse = 1}, &publisher));
  CHECK_OK(hx_publisher_publish(publisher, activity, 0));
  CHECK_OK(hx_publisher_create_cube(publisher, 0, &cube));
  for (int64_t cell = 0; cell < f.length; cell++) {
    const place p = place_of(&f, cell);
    if (p.point[0] % 12 != 0 || p.point[1] < -1 || p.point[1] > 0) continue;
    CHECK(cube.active[listed].index == cell && cube.active[listed].value == (p.point[1] ? -5 : 5));
    listed++;
  }
  CHECK(cube.active_counts[0] == listed && sum_over_ranks(listed) >= 4);
  CHECK_OK(hx_publisher_destroy(publisher));
  free(activity);
  model_field_free(&f);
  CHECK_OK(hx_grid_destroy(g.handle));
}

/* Rows this long travel as lists. They must give what a dense publisher gets, at any share of active cells.
 */
static void long_rows(test_random *r, const hx_context *context) {
  hx_axis axes[] = {{.cells = test_random_int(r, 1, 9), .periodic = one_in(r, 3)},
                    {.cells = test_random_int(r, 2, 9), .periodic = one_in(r, 3)},
                    {.cells = test_random_int(r, 64, 99), .periodic = one_in(r, 6), .tiles = 1}};
  hx_field_spec spec = {.type = HX_FLOAT, .halo = test_random_int(r, 1, 3), .star = one_in(r, 4)};
  spec.batch = test_random_int(r, 1, 3);
  for (int a = 0; a < 2; a++) {
    spec.axes[a].nodal = one_in(r, 4);
    if (one_in(r, 4)) spec.axes[a].wall[0] = spec.axes[a].wall[1] = HX_WALL_ODD;
  }
  const model_grid g = model_grid_new(context, 3, axes);
  model_field f = model_field_new(&g, spec);
  float *activity = zeros(f.length, sizeof *activity);
  hx_publisher *publishers[2];
  hx_cube cubes[2];
  test_random own = test_random_seed(test_random_next(r) + (uint64_t)test_rank());
  for (int sparse = 0; sparse < 2; sparse++)
    CHECK_OK(hx_publisher_create_for_field(f.handle, 1, &(hx_publisher_options){.sparse = sparse},
                                           &publishers[sparse]));
  for (int step = 0; step < 8; step++) {
    const int percent = one_in(&own, 5) ? test_random_int(&own, 0, 100) : test_random_int(&own, 0, 6);
    for (int64_t i = 0; i < f.length; i++) activity[i] = test_random_int(&own, 0, 99) < percent ? i + 1 : 0;
    for (int sparse = 0; sparse < 2; sparse++) {
      CHECK_OK(hx_publisher_publish(publishers[sparse], activity, step));
      CHECK_OK(hx_publisher_create_cube(publishers[sparse], 0, &cubes[sparse]));
    }
    EXPECT(&f, memcmp(cubes[0].data, cubes[1].data, f.length * sizeof *activity) == 0);
    check_lists(&f, &cubes[1]);
  }
  for (int sparse = 0; sparse < 2; sparse++) {
    hx_statistics counts;
    CHECK_OK(hx_publisher_statistics(publishers[sparse], &counts));
    bytes_saved += (sparse ? -1 : 1) * (counts.bytes_direct + counts.bytes_mailbox + counts.bytes_mpi);
    CHECK_OK(hx_publisher_destroy(publishers[sparse]));
  }
  free(activity);
  model_field_free(&f);
  CHECK_OK(hx_grid_destroy(g.handle));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = context_new(MPI_COMM_WORLD);
  cube_of_doubles(context);
  one_spike(context);
  test_random random = test_random_seed(7);
  for (int trial = 0; trial < 25; trial++) long_rows(&random, context);
  CHECK((sum_over_ranks(bytes_saved) > 0) == (test_size() > 1));
  CHECK_OK(hx_context_destroy(context));
  on_random_grids(argc, argv, 5, trial);
  return test_finish();
}
