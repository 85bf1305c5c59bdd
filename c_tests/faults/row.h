// A periodic row of doubles with one ghost on each side, and what the tests here have in common.
#ifndef HALOX_TEST_ROW_H
#define HALOX_TEST_ROW_H

#include <harness.h>

#ifndef CELLS
#define CELLS 4
#endif

typedef struct {
  hx_grid *grid;
  hx_field *field;
  double cells[CELLS + 2];
  hx_grid_array array;
} Row;

static inline void row_fill(Row *row, int step) {
  for (int at = 0; at < CELLS; at++) row->cells[at + 1] = 1000 * step + CELLS * test_rank() + at;
  row->cells[0] = row->cells[CELLS + 1] = -1;
}

static inline void row_create(hx_context *context, Row *row) {
  hx_axis axis = {.cells = CELLS * test_size(), .periodic = 1};
  hx_field_spec spec = {.type = HX_DOUBLE, .halo = 1};
  CHECK_OK(hx_grid_create(context, 1, &axis, NULL, &row->grid));
  CHECK_OK(hx_field_create(row->grid, &spec, &row->field));
  row->array = (hx_grid_array){.field = row->field, .data = row->cells};
  row_fill(row, 0);
}

static inline int row_is_right(const Row *row, int step) {
  const int all = CELLS * test_size(), first = CELLS * test_rank();
  return row->cells[0] == 1000 * step + (first + all - 1) % all &&
         row->cells[CELLS + 1] == 1000 * step + (first + CELLS) % all;
}

static inline void row_destroy(Row *row) {
  CHECK_OK(hx_field_destroy(row->field));
  CHECK_OK(hx_grid_destroy(row->grid));
}

// The start of a file, as a string that lasts until the next call.
static inline const char *text_of(FILE *file) {
  static char text[1 << 16];
  rewind(file);
  text[fread(text, 1, sizeof text - 1, file)] = 0;
  return text;
}

static inline int occurrences(const char *text, const char *part) {
  int count = 0;
  for (; (text = strstr(text, part)) != NULL; text++) count++;
  return count;
}

#endif
