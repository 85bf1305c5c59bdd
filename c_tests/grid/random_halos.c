/* Forward and reverse exchanges of random grids against the model. argv[2]: the number of grids. */
#include "random.h"

enum { MOST_FIELDS = 3 };

static int64_t direct_bytes, empty_tiles, most_split_axes;

typedef struct {
  int count;
  const model_field *fields[MOST_FIELDS];
  hx_grid_array arrays[MOST_FIELDS];
} selection;

static int can_combine(hx_type type, hx_op op) {
  return type != HX_BYTE && (op == HX_SUM || !is_complex(type));
}

/* Some of the arrays, starting with any. `op` is 0 for a forward exchange. */
static selection select_some(test_random *r, const selection *all, hx_op op) {
  selection some = {0};
  for (int n = 0, first = test_random_int(r, 0, all->count - 1); n < all->count; n++) {
    const int i = (first + n) % all->count;
    if ((n > 0 && one_in(r, 4)) || (op && !can_combine(all->fields[i]->spec.type, op))) continue;
    some.fields[some.count] = all->fields[i];
    some.arrays[some.count++] = all->arrays[i];
  }
  return some;
}

/* Ranks need not agree on how they finish. */
static void exchange(test_random *r, hx_grid *grid, hx_op op, int width, const selection *s) {
  const int style = (test_random_int(r, 0, 2) + one_in(r, 2) * test_rank()) % 3;
  hx_request *request = NULL;
  if (style == 0 && op) CHECK_OK(hx_grid_exchange_reverse(grid, op, width, s->count, s->arrays));
  if (style == 0 && !op) CHECK_OK(hx_grid_exchange(grid, width, s->count, s->arrays));
  if (style > 0 && op) CHECK_OK(hx_grid_begin_reverse(grid, op, width, s->count, s->arrays, &request));
  if (style > 0 && !op) CHECK_OK(hx_grid_begin(grid, width, s->count, s->arrays, &request));
  if (style == 1) CHECK_OK(hx_request_wait(&request));
  if (style == 2) poll_until_done(&request);
}

static int64_t combine(hx_op op, int64_t a, int64_t b) {
  return op == HX_SUM ? a + b : (op == HX_MIN) == (a < b) ? a : b;
}

/* Own points and ghosts before, and own points after, must fold to the same array. Only a nodal field has
 * several holders of a point to fold. */
static void check_reversed(const model_field *f, const void *array, int seed, hx_op op, int width) {
  const int64_t count = f->domain * f->scalars, first = PRIVATE_TOKEN(0);
  const hx_type type = f->spec.type;
  int64_t *before = zeros(2 * count, sizeof *before), *after = before + count;
  for (int64_t i = 0; i < 2 * count && op != HX_SUM; i++) before[i] = op == HX_MIN ? INT32_MAX : INT32_MIN;
  for (int64_t cell = 0; cell < f->length; cell++) {
    const place p = place_of(f, cell);
    if (p.outside) EXPECT(f, element_is(f, array, cell, 0, first + cell, seed));
    if (p.outside && (p.beyond_wall || !is_exchanged(f, &p, width))) continue;
    for (int64_t s = 0, at = domain_index(f, &p) * f->scalars; s < f->scalars; s++, at++) {
      before[at] = combine(op, before[at], value_of(f, first + cell, seed, 0, s));
      if (!p.outside) after[at] = combine(op, after[at], load(type, array, cell * f->scalars + s));
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, before, (int)(2 * count), MPI_INT64_T,
                op == HX_SUM   ? MPI_SUM
                : op == HX_MIN ? MPI_MIN
                               : MPI_MAX,
                f->grid->comm);
  /* Sums of short integers wrap round. */
  const int64_t mask = f->scalar_bytes == 8 ? -1 : (INT64_C(1) << 8 * f->scalar_bytes) - 1;
  for (int64_t i = 0; i < count; i++) EXPECT(f, ((before[i] ^ after[i]) & mask) == 0);
  free(before);
}

static void trial(test_random *r, const model_grid *g) {
  const int wide = one_in(r, 8);
  selection all = {.count = test_random_int(r, 1, MOST_FIELDS - wide)};
  model_field fields[MOST_FIELDS];
  int allocated[MOST_FIELDS], seed = 0;
  for (int i = 0; i < all.count; i++) {
    const hx_type type = test_random_int(r, wide ? HX_INT32 : HX_BYTE, HX_DOUBLE_COMPLEX);
    fields[i] = model_field_new(g, random_spec(r, g, type, wide));
    allocated[i] = one_in(r, 3) || (wide && g->number % 4);
    all.fields[i] = &fields[i];
    all.arrays[i] = (hx_grid_array){fields[i].handle, array_new(&fields[i], allocated[i])};
  }

  for (int round = 0; round < 3; round++, seed += MOST_FIELDS) {
    const hx_op op = round == 1 ? larger(test_random_int(r, 0, HX_MAX), HX_SUM) : 0;
    const int width = round == 0 || one_in(r, 2 + !op) ? 0 : test_random_int(r, 1, 3);
    const selection s = round == 0 ? all : select_some(r, &all, op);
    for (int i = 0; i < s.count; i++)
      (op ? array_fill_private : array_fill)(s.fields[i], s.arrays[i].data, seed + i);
    exchange(r, g->handle, op, width, &s);
    for (int i = 0; i < s.count; i++) {
      if (op)
        check_reversed(s.fields[i], s.arrays[i].data, seed + i, op, width);
      else
        check_exchanged(s.fields[i], s.arrays[i].data, seed + i, width);
    }
  }

  int split_axes = 0;
  for (int a = 0; a < g->count; a++) split_axes += g->tile.tiles[a] > 1;
  most_split_axes = larger(most_split_axes, split_axes);
  direct_bytes += grid_statistics(g->handle).bytes_direct;
  empty_tiles += fields[0].length == 0;
  for (int i = 0; i < all.count; i++) {
    array_free(&fields[i], allocated[i], all.arrays[i].data);
    model_field_free(&fields[i]);
  }
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  on_random_grids(argc, argv, 1, trial);

  /* The grids have had the cases that are easiest to miss. */
  const int has_near_ranks = !test_mode_is("messages") && test_size() > test_count_nodes();
  int factors = 0;
  for (int left = test_size(), factor = 2; left > 1; left /= factor, factors++)
    while (left % factor) factor++;
  CHECK(most_split_axes == factors);
  CHECK((sum_over_ranks(direct_bytes) > 0) == has_near_ranks);
  CHECK((sum_over_ranks(empty_tiles) > 0) == (test_size() > 1));
  return test_finish();
}
