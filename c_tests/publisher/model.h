/* A plain model of a layer on a process grid. Each rank computes the tiles of all its neighbours itself. */
#ifndef HALOX_TEST_PUBLISHER_MODEL_H
#define HALOX_TEST_PUBLISHER_MODEL_H

#include "harness.h"

/* The tiles among which this rank's borders travel. A state is all their arrays, one after another. */
typedef struct {
  hx_layer layer;
  int rows, columns;
  /* This rank's tile, counted row by row. */
  int tile;
  /* Makes the values differ between blocks and between batch indexes. */
  int plane;
  int64_t width, height, length;
} model;

static inline model model_in_block(hx_triple grid, hx_triple shape, hx_layer layer) {
  const int rank = test_rank(), column = rank % grid.columns, row = rank / grid.columns % grid.rows;
  model m;
  m.layer = layer;
  m.rows = shape.rows;
  m.columns = shape.columns;
  m.tile = row % shape.rows * shape.columns + column % shape.columns;
  m.plane = rank - row % shape.rows * grid.columns - column % shape.columns;
  m.width = layer.left + layer.nx + layer.right;
  m.height = layer.up + layer.ny + layer.down;
  m.length = layer.nbatch * m.height * m.width * layer.nf;
  return m;
}

static inline model model_of(hx_triple grid, hx_layer layer) { return model_in_block(grid, grid, layer); }
static inline size_t model_bytes(const model *m) { return (size_t)m->length * sizeof(float); }
static inline float *model_mine(const model *m, float *state) { return state + m->tile * m->length; }

static inline float *model_zeros(const model *m) {
  float *state = (float *)calloc((size_t)(m->rows * m->columns), model_bytes(m));
  CHECK(state != NULL);
  return state;
}

static inline uint32_t bits_of(const float *value) {
  uint32_t bits;
  memcpy(&bits, value, sizeof bits);
  return bits;
}

/* About `percent` of the cells get arbitrary bits or an awkward number, and the rest 0.0 or -0.0.
 * Only layers with an odd nx get -0.0, which keeps a sparse border from travelling as a list. */
static inline void model_fill(const model *m, float *state, uint64_t seed, int percent) {
  static const uint32_t awkward[] = {0x7fc00000, 0xffa00001, 0x00000001, 0x807fffff, 0xff800000};
  test_random random = test_random_seed(seed * 4096 + (uint64_t)m->plane);
  for (int64_t i = 0; i < m->rows * m->columns * m->length; i++) {
    const uint64_t draw = test_random_next(&random);
    uint32_t bits = (uint32_t)(draw >> 32);
    if ((int)(draw & 0xffff) % 100 >= percent)
      bits &= m->layer.nx % 2 && seed % 4 == 0 ? 0x80000000 : 0;
    else if ((draw >> 16) % 8 == 0)
      bits = awkward[bits % 5];
    memcpy(state + i, &bits, sizeof bits);
  }
}

/* The tile that holds a global coordinate, or else the nearest. */
static inline int64_t owner_of(int64_t global, int64_t cells, int tiles) {
  return global < 0 ? 0 : global >= cells * tiles ? tiles - 1 : global / cells;
}

/* A cell that is read here is never written, so the order does not matter. */
static inline void model_exchange(const model *m, float *state) {
  const hx_layer l = m->layer;
  for (int tile = 0; tile < m->rows * m->columns; tile++)
    for (int64_t y = 0; y < m->height; y++)
      for (int64_t x = 0; x < m->width; x++) {
        const int64_t gy = tile / m->columns * l.ny + y - l.up, gx = tile % m->columns * l.nx + x - l.left;
        const int64_t row = owner_of(gy, l.ny, m->rows), column = owner_of(gx, l.nx, m->columns);
        const int64_t owner = row * m->columns + column;
        const int64_t from_y = gy - row * l.ny + l.up, from_x = gx - column * l.nx + l.left;
        for (int64_t b = 0; b < l.nbatch && owner != tile; b++)
          memcpy(state + tile * m->length + ((b * m->height + y) * m->width + x) * l.nf,
                 state + owner * m->length + ((b * m->height + from_y) * m->width + from_x) * l.nf,
                 (size_t)l.nf * sizeof(float));
      }
}

enum { FENCE = 256, FENCE_BYTE = 0xa5 };

/* An array between fences. It is aligned for floats and no more. */
static inline float *array_new(const model *m) {
  unsigned char *start = (unsigned char *)malloc(model_bytes(m) + 2 * FENCE + sizeof(float));
  CHECK(start != NULL);
  memset(start, FENCE_BYTE, model_bytes(m) + 2 * FENCE + sizeof(float));
  return (float *)(start + FENCE) + 1;
}

static inline void array_free(const model *m, float *array) {
  unsigned char *before = (unsigned char *)array - FENCE, *after = (unsigned char *)(array + m->length);
  for (int i = 0; i < FENCE; i++) CHECK(before[i] == FENCE_BYTE && after[i] == FENCE_BYTE);
  free(before - sizeof(float));
}

/* Writes this rank's part of the state with that seed, before any exchange. */
static inline void array_fill(const model *m, float *array, uint64_t seed) {
  float *state = model_zeros(m);
  model_fill(m, state, seed, 60);
  memcpy(array, model_mine(m, state), model_bytes(m));
  free(state);
}

static inline float *array_of(const model *m, uint64_t seed) {
  float *array = array_new(m);
  array_fill(m, array, seed);
  return array;
}

/* What array_fill's cells should be after an exchange. */
static inline float *model_exchanged(const model *m, uint64_t seed) {
  float *state = model_zeros(m);
  model_fill(m, state, seed, 60);
  model_exchange(m, state);
  return state;
}

#define CHECK_CELLS(m, actual, state) check_cells(__FILE__, __LINE__, m, actual, state)
#define CHECK_CUBE(m, cube, state) check_cube(__FILE__, __LINE__, m, cube, state)
#define CHECK_EXCHANGED(m, array, seed) check_exchanged(__FILE__, __LINE__, m, array, seed)
#define CHECK_LEVEL(m, publisher, delay, seed) check_level(__FILE__, __LINE__, m, publisher, delay, seed)

static inline void check_cells(const char *file, int line, const model *m, const float *actual,
                               float *state) {
  const float *expected = model_mine(m, state);
  const hx_layer l = m->layer;
  for (int64_t i = 0; i < m->length; i++)
    if (bits_of(actual + i) != bits_of(expected + i))
      test_fail(
          file, line,
          "float %d is %08x, expected %08x (%d x %d tiles, nx %d ny %d nf %d nbatch %d, halo %d %d %d %d)",
          (int)i, bits_of(actual + i), bits_of(expected + i), m->rows, m->columns, (int)l.nx, (int)l.ny,
          (int)l.nf, (int)l.nbatch, (int)l.left, (int)l.right, (int)l.down, (int)l.up);
}

/* Checks the cells and, if the cube has them, the lists. */
static inline void check_cube(const char *file, int line, const model *m, hx_cube cube, float *state) {
  const int64_t cells = m->length / m->layer.nbatch;
  CHECK(cube.batch == m->layer.nbatch);
  CHECK(cube.length == m->length && (cube.active == NULL) == (cube.active_counts == NULL));
  check_cells(file, line, m, (const float *)cube.data, state);
  for (int64_t b = 0; b < m->layer.nbatch && cube.active; b++) {
    const hx_active *list = cube.active + b * cells;
    int64_t count = 0;
    for (int64_t i = 0; i < cells; i++) {
      const uint32_t bits = bits_of(model_mine(m, state) + b * cells + i);
      if (bits << 1 == 0) continue;
      if (count >= cube.active_counts[b] || list[count].index != i || bits_of(&list[count].value) != bits)
        test_fail(file, line, "entry %d of list %d is not cell %d", (int)count, (int)b, (int)i);
      count++;
    }
    if (count != cube.active_counts[b])
      test_fail(file, line, "list %d has %d entries, expected %d", (int)b, (int)cube.active_counts[b],
                (int)count);
  }
}

static inline void check_exchanged(const char *file, int line, const model *m, const float *array,
                                   uint64_t seed) {
  float *state = model_exchanged(m, seed);
  check_cells(file, line, m, array, state);
  free(state);
}

static inline void check_level(const char *file, int line, const model *m, hx_publisher *publisher, int delay,
                               uint64_t seed) {
  float *state = model_exchanged(m, seed);
  hx_cube cube;
  test_check_status(file, line, "create_cube", hx_publisher_create_cube(publisher, delay, &cube), HX_OK,
                    NULL);
  check_cube(file, line, m, cube, state);
  free(state);
}

#endif
