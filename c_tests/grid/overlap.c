/* The core and the rim, and what may be done during an exchange. argv[2]: the number of random grids. */
#include "random.h"

static int64_t core_points, rim_points;

static int holds(const model_grid *g, const hx_box *box, const place *p) {
  for (int a = 0; a < g->count; a++)
    if (p->subscript[a] < box->begin[a] || p->subscript[a] >= box->end[a]) return 0;
  return 1;
}

static int64_t volume(const model_grid *g, const hx_box *box) {
  int64_t points = 1;
  for (int a = 0; a < g->count; a++) points *= larger(box->end[a] - box->begin[a], 0);
  return points;
}

static void check_tiling(const model_field *f, const hx_overlap *split) {
  const model_grid *g = f->grid;
  int64_t own = 1, covered = volume(g, &split->core);
  for (int a = 0; a < g->count; a++) own *= f->own[a];
  core_points += covered;
  rim_points += own - covered;
  EXPECT(f, split->rim_count <= 2 * g->count);
  for (int i = 0; i < split->rim_count; i++) {
    EXPECT(f, volume(g, &split->rim[i]) > 0);
    covered += volume(g, &split->rim[i]);
  }
  EXPECT(f, covered == own);
  for (int64_t cell = 0; cell < f->length; cell++) {
    const place p = place_of(f, cell);
    int boxes = holds(g, &split->core, &p);
    for (int i = 0; i < split->rim_count; i++) boxes += holds(g, &split->rim[i], &p);
    EXPECT(f, boxes == !p.outside);
  }
}

/* Whatever a stencil reads from the core already has its final value. */
static void check_core_inputs(const model_field *f, const void *array, hx_box core, int width) {
  const model_grid *g = f->grid;
  if (volume(g, &core) == 0) return;
  for (int64_t cell = 0; cell < f->length; cell++) {
    const place p = place_of(f, cell);
    int reached = 1, off_core = 0;
    for (int a = 0; a < g->count; a++) {
      const int side = p.subscript[a] >= core.end[a];
      const int64_t distance = side ? p.subscript[a] - core.end[a] + 1 : core.begin[a] - p.subscript[a];
      reached &= distance <= f->spec.axes[a].halo[side] && (width == 0 || distance <= width);
      off_core += distance > 0;
    }
    if (reached && (!f->spec.star || off_core <= 1))
      EXPECT(f, p.given && element_is(f, array, cell, p.layer, token_at(f, p.point), 1));
  }
}

static void trial(test_random *r, const model_grid *g) {
  model_field f = random_field(r, g);
  const int width = test_random_int(r, 0, 2), allocated = one_in(r, 2);
  const hx_grid_array array = {f.handle, array_new(&f, allocated)}, later = {f.handle, array_new(&f, 0)};
  hx_overlap split;
  hx_request *requests[2];
  CHECK_OK(hx_field_describe_overlap(f.handle, width, &split));
  check_tiling(&f, &split);

  array_fill(&f, array.data, 1);
  array_fill(&f, later.data, 2);
  CHECK_OK(hx_grid_begin(g->handle, width, 1, &array, &requests[0]));
  CHECK_OK(hx_grid_begin(g->handle, 0, 1, &later, &requests[1]));
  check_core_inputs(&f, array.data, split.core, width);
  /* The caller's own points may be changed at once. */
  for (int64_t cell = 0; cell < f.length; cell++)
    if (!place_of(&f, cell).outside) element_set(&f, later.data, cell, 0, 1, 3);
  CHECK_OK(hx_request_wait(&requests[test_rank() % 2]));
  CHECK_OK(hx_request_wait(&requests[1 - test_rank() % 2]));

  check_exchanged(&f, array.data, 1, width);
  for (int64_t cell = 0; cell < f.length; cell++) {
    const place p = place_of(&f, cell);
    if (p.outside) continue;
    EXPECT(&f, element_is(&f, later.data, cell, 0, 1, 3));
    element_set(&f, later.data, cell, p.layer, token_at(&f, p.point), 2);
  }
  check_exchanged(&f, later.data, 2, 0);
  array_free(&f, allocated, array.data);
  array_free(&f, 0, later.data);
  model_field_free(&f);
}

/* The core is no smaller than it must be. */
static void core_of_a_cube(void) {
  hx_context *context;
  hx_overlap split;
  CHECK_OK(hx_context_create_serial(&context));
  hx_grid *grid =
      grid_new(context, 3, (hx_axis[]){{.cells = 10, .periodic = 1}, {.cells = 10}, {.cells = 10}});
  hx_field *field =
      field_new(grid, (hx_field_spec){.type = HX_FLOAT, .halo = 3, .axes[2].wall[1] = HX_WALL_EVEN});
  CHECK_OK(hx_field_describe_overlap(field, 2, &split));
  CHECK(memcmp(&split.core, &(hx_box){{5, 3, 3}, {11, 13, 11}}, sizeof split.core) == 0 &&
        split.rim_count == 3);
  CHECK_OK(hx_field_destroy(field));
  CHECK_OK(hx_grid_destroy(grid));
  CHECK_OK(hx_context_destroy(context));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  core_of_a_cube();
  on_random_grids(argc, argv, 3, trial);
  CHECK(sum_over_ranks(core_points) > 0 && sum_over_ranks(rim_points) > 0);
  return test_finish();
}
