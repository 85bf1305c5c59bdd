/* The model of a field is one array for the whole domain with its ghosts filled, axis by axis, as a serial
 * program would. A tile's array is a window on it. The model holds a token for each point, from which
 * follow the values of all layers and components for any seed. */
#ifndef HALOX_TEST_GRID_MODEL_H
#define HALOX_TEST_GRID_MODEL_H

#include "setup.h"

#define EXPECT(f, ...)                                                                                       \
  ((__VA_ARGS__) ? (void)0                                                                                   \
                 : test_fail(__FILE__, __LINE__, "grid %d: %s is false", (f)->grid->number, #__VA_ARGS__))

typedef struct {
  int number; /* for messages */
  MPI_Comm comm;
  int count;
  hx_axis axes[HX_MAX_AXES];
  hx_grid_options options;
  hx_grid *handle;
  hx_grid_info tile;
} model_grid;

typedef struct {
  const model_grid *grid;
  hx_field_spec spec; /* with components, layers and each halo spelled out */
  hx_field *handle;
  int64_t scalars, scalar_bytes; /* of an element */
  /* This rank's arrays. */
  int64_t own[HX_MAX_AXES], allocated[HX_MAX_AXES], stride[HX_MAX_AXES], length;
  /* The whole domain. `tokens` has `margin` ghosts on both sides. */
  int64_t points[HX_MAX_AXES], margin[HX_MAX_AXES], token_stride[HX_MAX_AXES], domain;
  int64_t *tokens;
} model_field;

/* What an element of this rank's array stands for. */
typedef struct {
  int64_t layer, subscript[HX_MAX_AXES], point[HX_MAX_AXES];
  int padding, beyond_wall;
  /* On how many axes it is a ghost, and how deep at most. */
  int outside, depth;
  /* It is the program's to write: an own point, or a ghost beyond this tile's walls that have no fill. */
  int given;
} place;

/* The k-th axis from the innermost in memory. */
static inline int inner_axis(const model_grid *g, int k) {
  return g->options.fortran_order ? k : g->count - 1 - k;
}

static inline int64_t wrap(int64_t at, int64_t length) { return (at % length + length) % length; }

/* For a grid whose handle exists. */
static inline void model_grid_describe(model_grid *g) { CHECK_OK(hx_grid_describe(g->handle, &g->tile)); }

static inline model_grid model_grid_new(const hx_context *context, int count, const hx_axis *axes) {
  model_grid g = {.comm = MPI_COMM_WORLD, .count = count, .handle = grid_new(context, count, axes)};
  memcpy(g.axes, axes, (size_t)count * sizeof *axes);
  model_grid_describe(&g);
  return g;
}

/* Values */

/* clang-format off */
#define EACH_SCALAR(DO) \
  DO(HX_BYTE, uint8_t) DO(HX_INT8, int8_t) DO(HX_UINT8, uint8_t) DO(HX_INT16, int16_t) DO(HX_UINT16, uint16_t) \
  DO(HX_INT32, int32_t) DO(HX_UINT32, uint32_t) DO(HX_INT64, int64_t) DO(HX_UINT64, uint64_t) \
  DO(HX_FLOAT, float) DO(HX_DOUBLE, double) DO(HX_FLOAT_COMPLEX, float) DO(HX_DOUBLE_COMPLEX, double)
/* clang-format on */

static inline int64_t scalar_bytes(hx_type type) {
#define SIZE(name, T)                                                                                        \
  if (type == name) return sizeof(T);
  EACH_SCALAR(SIZE)
  abort();
}

static inline int64_t load(hx_type type, const void *array, int64_t at) {
#define LOAD(name, T)                                                                                        \
  case name:                                                                                                 \
    return (int64_t)((const T *)array)[at];
  switch (type) { EACH_SCALAR(LOAD) }
  abort();
}

static inline void store(hx_type type, void *array, int64_t at, int64_t value) {
#define STORE(name, T)                                                                                       \
  case name:                                                                                                 \
    ((T *)array)[at] = (T)value;                                                                             \
    break;
  switch (type) { EACH_SCALAR(STORE) }
}

static inline int is_complex(hx_type type) { return type == HX_FLOAT_COMPLEX || type == HX_DOUBLE_COMPLEX; }

static inline int has_sign(hx_type type) {
  return type != HX_BYTE && type != HX_UINT8 && type != HX_UINT16 && type != HX_UINT32 && type != HX_UINT64;
}

/* Tokens of points are below these. A negative token stands for the negated values. */
#define CONSTANT_TOKEN(axis, side) ((INT64_C(1) << 32) + 2 * (axis) + (side))
#define PRIVATE_TOKEN(cell) (((int64_t)(test_rank() + 1) << 33) + (cell))

/* A whole number that the type holds, and small enough for sums of floats to be exact. */
static inline int64_t value_of(const model_field *f, int64_t token, int seed, int64_t layer, int64_t scalar) {
  const int64_t name = llabs(token), mask = f->scalar_bytes == 1 ? 127 : 16383;
  const int64_t varies = name >> 32 == 1 ? 0 : seed * 16 + layer;
  test_random hash = test_random_seed((uint64_t)name * 1000003 + ((uint64_t)varies << 44));
  hash.state = test_random_next(&hash) + (uint64_t)scalar;
  const int64_t value =
      ((int64_t)(test_random_next(&hash) >> 1) & mask) - (has_sign(f->spec.type) ? mask / 2 : 0);
  return token < 0 ? -value : value;
}

/* The one array */

/* `line` is the domain's first point along `axis`. */
static inline int64_t ghost_token(const model_field *f, const int64_t *line, int axis, int side,
                                  int64_t depth) {
  const int64_t stride = f->token_stride[axis], last = f->points[axis] - 1;
  const int64_t edge = side ? last : 0, inward = side ? -1 : 1, ghost = edge - inward * depth;
  const hx_wall wall = f->spec.axes[axis].wall[side];
  const int64_t sign = wall == HX_WALL_ODD || wall == HX_WALL_ODD_ABOUT_POINT ? -1 : 1;
  if (f->grid->axes[axis].periodic) return line[wrap(ghost, f->grid->axes[axis].cells) * stride];
  switch (wall) {
  case HX_WALL_LEAVE:
    return line[ghost * stride];
  case HX_WALL_CONSTANT:
    return CONSTANT_TOKEN(axis, side);
  case HX_WALL_REPEAT:
    return line[edge * stride];
  case HX_WALL_EVEN:
  case HX_WALL_ODD:
    return sign * line[(edge + inward * (depth - 1)) * stride];
  default:
    return sign * line[(last == 0 ? 0 : edge + inward * depth) * stride];
  }
}

static inline void fill_tokens(model_field *f) {
  const model_grid *g = f->grid;
  int64_t total = 1;
  for (int k = 0; k < g->count; k++) {
    const int a = inner_axis(g, k);
    f->token_stride[a] = total;
    total *= f->points[a] + 2 * f->margin[a];
  }
  f->tokens = zeros(total, sizeof *f->tokens);
  for (int64_t i = 0; i < total; i++) f->tokens[i] = i + 1;
  for (int k = 0; k < g->count; k++) {
    const int a = inner_axis(g, k);
    const int64_t stride = f->token_stride[a], last = f->points[a] - 1;
    for (int64_t plane = 0; plane < total; plane += stride * (f->points[a] + 2 * f->margin[a]))
      for (int64_t i = 0; i < stride; i++) {
        int64_t *line = f->tokens + plane + f->margin[a] * stride + i;
        if (g->axes[a].periodic && f->spec.axes[a].nodal) line[last * stride] = line[0];
        /* A deep mirror reads the shallower ghosts of the far wall. */
        for (int64_t depth = 1; depth <= f->margin[a]; depth++) {
          line[-depth * stride] = ghost_token(f, line, a, 0, depth);
          line[(last + depth) * stride] = ghost_token(f, line, a, 1, depth);
        }
      }
  }
}

static inline int64_t token_at(const model_field *f, const int64_t *point) {
  int64_t at = 0;
  for (int a = 0; a < f->grid->count; a++) at += (point[a] + f->margin[a]) * f->token_stride[a];
  return f->tokens[at];
}

/* Numbers the points of the domain and its layers. Periodic images get the same number. */
static inline int64_t domain_index(const model_field *f, const place *p) {
  int64_t at = p->layer;
  for (int a = 0; a < f->grid->count; a++) {
    const hx_axis *axis = &f->grid->axes[a];
    at = at * f->points[a] + (axis->periodic ? wrap(p->point[a], axis->cells) : p->point[a]);
  }
  return at;
}

/* Fields */

static inline int64_t extent_of(const model_grid *g, const hx_field_spec *spec, int a) {
  const hx_field_axis *axis = &spec->axes[a];
  return g->tile.cells[a] ? 2 * spec->halo + axis->halo[0] + g->tile.cells[a] + axis->nodal + axis->halo[1]
                          : 0;
}

static inline void check_description(const model_field *f) {
  hx_field_info info;
  CHECK_OK(hx_field_describe(f->handle, &info));
  EXPECT(f, info.element_bytes == f->scalars * f->scalar_bytes);
  EXPECT(f, info.length == f->length && info.global_length == f->domain);
  for (int a = 0; a < f->grid->count; a++) {
    EXPECT(f, info.extent[a] == extent_of(f->grid, &f->spec, a));
    EXPECT(f, f->length == 0 || info.stride[a] == f->stride[a]);
    EXPECT(f,
           info.own.begin[a] == f->spec.axes[a].halo[0] && info.own.end[a] == info.own.begin[a] + f->own[a]);
    EXPECT(f, info.origin[a] + info.own.begin[a] == f->grid->tile.start[a]);
  }
  EXPECT(f, info.batch_stride * f->spec.batch == f->length);
}

/* Collective. It supplies the walls' constants itself. */
static inline model_field model_field_new(const model_grid *g, hx_field_spec spec) {
  model_field f = {.grid = g, .spec = spec, .scalar_bytes = scalar_bytes(spec.type), .length = 1};
  f.spec.components = larger(spec.components, 1);
  f.spec.batch = f.domain = larger(spec.batch, 1);
  f.spec.halo = 0;
  f.scalars = f.spec.components * (1 + is_complex(spec.type));
  char *constants = zeros(2 * HX_MAX_AXES * f.scalars, f.scalar_bytes), *constant = constants;
  for (int k = 0; k < g->count; k++) {
    const int a = inner_axis(g, k);
    hx_field_axis *axis = &f.spec.axes[a];
    for (int side = 0; side < 2; side++, constant += f.scalars * f.scalar_bytes) {
      axis->halo[side] += spec.halo;
      spec.axes[a].constant[side] = constant;
      for (int64_t s = 0; s < f.scalars; s++)
        store(spec.type, constant, s, value_of(&f, CONSTANT_TOKEN(a, side), 0, 0, s));
    }
    f.own[a] = g->tile.cells[a] ? g->tile.cells[a] + axis->nodal : 0;
    f.allocated[a] = f.own[a] ? larger(axis->allocated, extent_of(g, &f.spec, a)) : 0;
    f.stride[a] = f.length;
    f.length *= f.allocated[a];
    f.points[a] = g->axes[a].cells + axis->nodal;
    f.margin[a] = larger(axis->halo[0], axis->halo[1]);
    f.domain *= f.points[a];
  }
  f.length *= f.spec.batch;
  f.handle = field_new(g->handle, spec);
  free(constants);
  check_description(&f);
  fill_tokens(&f);
  return f;
}

static inline void model_field_free(model_field *f) {
  CHECK_OK(hx_field_destroy(f->handle));
  free(f->tokens);
}

static inline place place_of(const model_field *f, int64_t cell) {
  const model_grid *g = f->grid;
  place p = {.given = 1};
  for (int k = 0; k < g->count; k++) {
    const int a = inner_axis(g, k);
    const hx_field_axis *axis = &f->spec.axes[a];
    p.subscript[a] = cell % f->allocated[a];
    cell /= f->allocated[a];
    const int64_t local = p.subscript[a] - axis->halo[0];
    const int side = local >= 0, depth = (int)(side ? local - f->own[a] + 1 : -local);
    p.point[a] = g->tile.start[a] + local;
    if (depth <= 0) continue;
    const int at_wall =
        side ? g->tile.start[a] + g->tile.cells[a] == g->axes[a].cells : g->tile.start[a] == 0;
    p.outside++;
    p.depth = larger(p.depth, depth);
    p.padding |= depth > axis->halo[side];
    p.beyond_wall |= !g->axes[a].periodic && (p.point[a] < 0 || p.point[a] >= f->points[a]);
    p.given &= !p.padding && !g->axes[a].periodic && at_wall && axis->wall[side] == HX_WALL_LEAVE;
  }
  p.layer = cell;
  return p;
}

static inline int is_exchanged(const model_field *f, const place *p, int width) {
  return !p->padding && p->outside > 0 && (!f->spec.star || p->outside == 1) &&
         (width == 0 || p->depth <= width);
}

/* Arrays */

enum { FENCE_BYTES = 64, FENCE = 0x5a };

static inline int64_t array_bytes(const model_field *f) { return f->length * f->scalars * f->scalar_bytes; }

/* halox's if `allocated`, which is collective. The caller's lies between fences, or is null if empty. */
static inline void *array_new(const model_field *f, int allocated) {
  void *array = NULL;
  if (allocated) {
    CHECK_OK(hx_field_allocate(f->handle, &array));
    EXPECT(f, f->length == 0 || (uintptr_t)array % 128 == 0);
    for (int64_t i = 0; i < array_bytes(f); i++) EXPECT(f, ((char *)array)[i] == 0);
  } else if (f->length > 0) {
    const int64_t bytes = array_bytes(f) + 2 * FENCE_BYTES;
    array = (char *)memset(zeros(bytes, 1), FENCE, (size_t)bytes) + FENCE_BYTES;
  }
  return array;
}

static inline void array_free(const model_field *f, int allocated, void *array) {
  char *bytes = array;
  if (allocated) {
    CHECK_OK(hx_field_free(f->handle, array));
  } else if (array) {
    for (int i = 0; i < FENCE_BYTES; i++)
      EXPECT(f, bytes[-1 - i] == FENCE && bytes[array_bytes(f) + i] == FENCE);
    free(bytes - FENCE_BYTES);
  }
}

static inline void element_set(const model_field *f, void *array, int64_t cell, int64_t layer, int64_t token,
                               int seed) {
  for (int64_t s = 0; s < f->scalars; s++)
    store(f->spec.type, array, cell * f->scalars + s, value_of(f, token, seed, layer, s));
}

static inline int element_is(const model_field *f, const void *array, int64_t cell, int64_t layer,
                             int64_t token, int seed) {
  for (int64_t s = 0; s < f->scalars; s++)
    if (load(f->spec.type, array, cell * f->scalars + s) != value_of(f, token, seed, layer, s)) return 0;
  return 1;
}

/* Values that no other element of any rank repeats. */
static inline void array_fill_private(const model_field *f, void *array, int seed) {
  const int64_t first = PRIVATE_TOKEN(0);
  for (int64_t cell = 0; cell < f->length; cell++) element_set(f, array, cell, 0, first + cell, seed);
}

/* The model's values where they are given, and private ones elsewhere. */
static inline void array_fill(const model_field *f, void *array, int seed) {
  array_fill_private(f, array, seed);
  for (int64_t cell = 0; cell < f->length; cell++) {
    const place p = place_of(f, cell);
    if (p.given) element_set(f, array, cell, p.layer, token_at(f, p.point), seed);
  }
}

/* An array from array_fill has been exchanged, and nothing else in it has changed. */
static inline void check_exchanged(const model_field *f, const void *array, int seed, int width) {
  const int64_t first = PRIVATE_TOKEN(0);
  for (int64_t cell = 0; cell < f->length; cell++) {
    const place p = place_of(f, cell);
    const int modelled = p.given || is_exchanged(f, &p, width);
    if (modelled ? !element_is(f, array, cell, p.layer, token_at(f, p.point), seed)
                 : !element_is(f, array, cell, 0, first + cell, seed))
      test_fail(__FILE__, __LINE__, "grid %d, seed %d: element %lld, %d deep on %d axes, %s", f->grid->number,
                seed, (long long)cell, p.depth, p.outside,
                modelled ? "differs from the model" : "has changed");
  }
}

#endif
