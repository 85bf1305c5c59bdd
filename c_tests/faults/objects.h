// One object of every kind between two ranks, behind one set of calls. Each swaps `cells` floats.
#ifndef HALOX_TEST_OBJECTS_H
#define HALOX_TEST_OBJECTS_H

#include <harness.h>

typedef enum { GRID, GRID_COLUMNS, GRID_ALLOCATED, BORDER, HALO, IRREGULAR, PUBLISHER, BY_PLAN, KINDS } Kind;

// Messages that fit into a cell, into a head, and into neither.
static const int object_sizes[] = {3, 1000, 70000};
#define FOR_EACH_SIZE(cells)                                                                                 \
  for (int size_at = 0, cells; size_at < 3 && (cells = object_sizes[size_at]); size_at++)

// The floats that follow an array, and that nothing may change.
#define GUARD 300000

typedef struct {
  Kind kind;
  int cells;
  hx_context *context;
  hx_grid *grid;
  hx_field *field;
  hx_block *block;
  hx_border *border;
  hx_halo *halo;
  hx_irregular *irregular;
  hx_publisher *publisher;
  hx_plan *plan;
  // Three lines of cells: the own one between two of ghosts, of which one faces a wall.
  float *array;
  int length, line_stride, cell_stride;
} Object;

static inline float *object_own(const Object *o) { return o->array + o->line_stride; }
static inline float *object_ghosts(const Object *o) {
  return o->array + (test_rank() ? 0 : 2) * o->line_stride;
}
static inline float object_value(int rank, int step, int cell) {
  return (float)(1 + rank + 2 * step + 64 * cell);
}

static inline void object_fill(Object *o, int step) {
  for (int at = 0; at < o->length; at++) o->array[at] = -1;
  for (int at = 0; at < o->cells; at++)
    object_own(o)[at * o->cell_stride] = object_value(test_rank(), step, at);
}

static inline int object_has_ghosts(const Object *o, int step) {
  int right = 1;
  for (int at = 0; at < o->cells; at++)
    right &= object_ghosts(o)[at * o->cell_stride] == object_value(1 - test_rank(), step, at);
  return right;
}

// Whether all but the ghosts is as `object_fill` left it. It resets the ghosts.
static inline int object_is_intact(Object *o, int step) {
  int right = 1, changed = 0;
  for (int at = 0; at < o->cells; at++) {
    right &= object_own(o)[at * o->cell_stride] == object_value(test_rank(), step, at);
    object_ghosts(o)[at * o->cell_stride] = -1;
  }
  for (int at = 0; at < o->length; at++) changed += o->array[at] != -1;
  return right && changed == o->cells;
}

static inline hx_field *object_add_field(const Object *o, hx_type type, int halo) {
  hx_field_spec spec = {.type = type};
  hx_field_axis *cut = &spec.axes[o->kind == GRID_COLUMNS];
  hx_field *field = NULL;
  cut->halo[0] = cut->halo[1] = halo;
  CHECK_OK(hx_field_create(o->grid, &spec, &field));
  return field;
}

static inline void object_plan_datums(Object *o, int count) {
  int64_t counts[2] = {0, 0}, received = 0;
  counts[1 - test_rank()] = count;
  CHECK_OK(hx_irregular_create_data_uniform_grouped(o->irregular, count, counts, &received));
}

static inline Object object_create(hx_context *context, Kind kind, int cells) {
  Object o = {.kind = kind, .cells = cells, .context = context, .length = 3 * cells + GUARD};
  const int other = 1 - test_rank(), across = kind == GRID_COLUMNS;
  CHECK(test_size() == 2);
  o.line_stride = across ? 1 : cells;
  o.cell_stride = across ? 3 : 1;
  if (kind <= GRID_ALLOCATED) {
    hx_axis axes[2];
    axes[across] = (hx_axis){.cells = 2, .tiles = 2};
    axes[!across] = (hx_axis){.cells = cells, .tiles = 1};
    CHECK_OK(hx_grid_create(context, 2, axes, NULL, &o.grid));
    o.field = object_add_field(&o, HX_FLOAT, 1);
  } else if (kind == BORDER || kind == PUBLISHER) {
    const hx_layer layer = {.nx = cells, .ny = 1, .nf = 1, .nbatch = 1, .up = 1, .down = 1};
    CHECK_OK(hx_block_create(context, &(hx_triple){2, 1, 1}, NULL, &o.block));
    CHECK_OK(kind == BORDER ? hx_border_create(o.block, &layer, NULL, &o.border)
                            : hx_publisher_create(o.block, &layer, 3, NULL, &o.publisher));
  } else if (kind == HALO) {
    int64_t *list = malloc(cells * sizeof *list);
    for (int at = 0; at < cells; at++) list[at] = at;
    const hx_halo_neighbor neighbor = {other, cells, list, cells, list};
    CHECK_OK(hx_halo_create_from_lists(context, cells, cells, 1, &neighbor, &o.halo));
    free(list);
  } else if (kind == IRREGULAR) {
    CHECK_OK(hx_irregular_create(context, NULL, &o.irregular));
    object_plan_datums(&o, cells);
  } else {
    int64_t quantities[2] = {0, 0};
    quantities[other] = cells;
    CHECK_OK(hx_plan_create(2, quantities, 1, &o.plan));
  }
  void *memory = kind == GRID_ALLOCATED ? NULL : malloc(o.length * sizeof(float));
  if (kind == GRID_ALLOCATED) {
    CHECK_OK(hx_field_allocate(o.field, &memory));
    o.length = 3 * cells;
  }
  o.array = memory;
  object_fill(&o, 0);
  return o;
}

// Blocks if `request` is null, as a publisher's always does.
static inline hx_status object_exchange(Object *o, hx_request **request) {
  float *own = object_own(o), *ghosts = object_ghosts(o);
  const hx_grid_array on_grid = {o->field, o->array};
  const hx_halo_array in_halo = {own, ghosts, HX_FLOAT, 1};
  hx_status status;
  hx_cube cube;
  switch (o->kind) {
  case BORDER:
    return request ? hx_border_begin(o->border, o->array, request) : hx_border_exchange(o->border, o->array);
  case HALO:
    return request ? hx_halo_begin(o->halo, 1, &in_halo, request) : hx_halo_exchange(o->halo, 1, &in_halo);
  case IRREGULAR:
    return request ? hx_irregular_begin_uniform(o->irregular, sizeof(float), own, ghosts, request)
                   : hx_irregular_exchange_uniform(o->irregular, sizeof(float), own, ghosts);
  case BY_PLAN:
    return request ? hx_context_begin_by_plan(o->context, HX_FLOAT, o->plan, own, o->plan, ghosts, request)
                   : hx_context_exchange_by_plan(o->context, HX_FLOAT, o->plan, own, o->plan, ghosts);
  case PUBLISHER:
    status = hx_publisher_publish(o->publisher, o->array, 0);
    if (status == HX_OK) status = hx_publisher_create_cube(o->publisher, 0, &cube);
    if (status == HX_OK) memcpy(o->array, cube.data, 3 * o->cells * sizeof(float));
    return status;
  default:
    return request ? hx_grid_begin(o->grid, 0, 1, &on_grid, request)
                   : hx_grid_exchange(o->grid, 0, 1, &on_grid);
  }
}

// The outcome of a call that has returned `begun`, and perhaps a request.
static inline hx_status object_finish(hx_status begun, hx_request **request) {
  return begun == HX_OK && request ? hx_request_wait(request) : begun;
}

static inline void object_check_exchange(Object *o, int step) {
  object_fill(o, step);
  CHECK_OK(object_exchange(o, NULL));
  CHECK(object_has_ghosts(o, step) && object_is_intact(o, step));
}

static inline void object_destroy(Object *o) {
  if (o->kind != GRID_ALLOCATED) free(o->array);
  CHECK_OK(hx_field_destroy(o->field));
  CHECK_OK(hx_grid_destroy(o->grid));
  CHECK_OK(hx_border_destroy(o->border));
  CHECK_OK(hx_publisher_destroy(o->publisher));
  CHECK_OK(hx_block_destroy(o->block));
  CHECK_OK(hx_halo_destroy(o->halo));
  CHECK_OK(hx_irregular_destroy(o->irregular));
  CHECK_OK(hx_plan_destroy(o->plan));
}

#endif
