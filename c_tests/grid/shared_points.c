/* The ends that the tiles of nodal fields share. argv[2]: the number of random grids. */
#include "random.h"

#include <math.h>

static int64_t shared_points;

/* Of the holders of an own point, the one whose tile starts there. */
static int is_owner(const model_field *f, const place *p) {
  const model_grid *g = f->grid;
  for (int a = 0; a < g->count; a++) {
    const int64_t end = g->tile.start[a] + g->tile.cells[a];
    if (p->point[a] == end && (g->axes[a].periodic || end < g->axes[a].cells)) return 0;
  }
  return 1;
}

static void exchange(test_random *r, hx_grid *grid, int sum, int count, const hx_grid_array *arrays) {
  hx_request *request;
  if (one_in(r, 2)) {
    CHECK_OK((sum ? hx_grid_exchange_shared_sum : hx_grid_exchange_shared_copy)(grid, count, arrays));
  } else {
    CHECK_OK((sum ? hx_grid_begin_shared_sum : hx_grid_begin_shared_copy)(grid, count, arrays, &request));
    poll_until_done(&request);
  }
}

static void check_values(const model_field *f, const void *array, int seed, int sum) {
  const int64_t first = PRIVATE_TOKEN(0);
  int64_t *model = zeros(f->domain * f->scalars, sizeof *model), right;
  for (int64_t cell = 0; cell < f->length; cell++) {
    const place p = place_of(f, cell);
    if (p.outside) continue;
    shared_points += !is_owner(f, &p);
    for (int64_t s = 0; s < f->scalars && (sum || is_owner(f, &p)); s++)
      model[domain_index(f, &p) * f->scalars + s] += value_of(f, first + cell, seed, 0, s);
  }
  MPI_Allreduce(MPI_IN_PLACE, model, (int)(f->domain * f->scalars), MPI_INT64_T, MPI_SUM, f->grid->comm);
  /* Sums of short integers wrap round. */
  const int64_t mask = f->scalar_bytes == 8 ? -1 : (INT64_C(1) << 8 * f->scalar_bytes) - 1;
  for (int64_t cell = 0; cell < f->length; cell++) {
    const place p = place_of(f, cell);
    for (int64_t s = 0; s < f->scalars; s++) {
      right = p.outside ? value_of(f, first + cell, seed, 0, s) : model[domain_index(f, &p) * f->scalars + s];
      EXPECT(f, ((load(f->spec.type, array, cell * f->scalars + s) ^ right) & mask) == 0);
    }
  }
  free(model);
}

/* With these values, a sum in another order has other bits. */
static void check_same_bits(test_random *r, const model_grid *g) {
  hx_field_spec spec = {.type = HX_DOUBLE};
  for (int a = 0; a < g->count; a++) spec.axes[a].nodal = 1;
  model_field f = model_field_new(g, spec);
  double *array = array_new(&f, 0), *highest = zeros(f.domain, sizeof *highest);
  test_random mine = test_random_seed(test_random_next(r) + (uint64_t)test_rank());
  for (int64_t cell = 0; cell < f.length; cell++)
    array[cell] = ldexp(1 + test_random_unit(&mine), test_random_int(&mine, 0, 8));
  exchange(r, g->handle, 1, 1, &(hx_grid_array){f.handle, array});
  for (int64_t cell = 0; cell < f.length; cell++) {
    const place p = place_of(&f, cell);
    highest[domain_index(&f, &p)] = fmax(highest[domain_index(&f, &p)], array[cell]);
  }
  MPI_Allreduce(MPI_IN_PLACE, highest, (int)f.domain, MPI_DOUBLE, MPI_MAX, g->comm);
  for (int64_t cell = 0; cell < f.length; cell++) {
    const place p = place_of(&f, cell);
    EXPECT(&f, array[cell] >= 1 && array[cell] == highest[domain_index(&f, &p)]);
  }
  free(highest);
  array_free(&f, 0, array);
  model_field_free(&f);
}

static void trial(test_random *r, const model_grid *g) {
  const int count = test_random_int(r, 1, 2), wide = one_in(r, 8), allocated = one_in(r, 3) || wide;
  model_field fields[2];
  hx_grid_array arrays[2];
  for (int i = 0; i < count; i++) {
    fields[i] = model_field_new(g, random_spec(r, g, test_random_int(r, HX_INT8, HX_DOUBLE_COMPLEX), wide));
    arrays[i] = (hx_grid_array){fields[i].handle, array_new(&fields[i], allocated)};
  }
  for (int sum = 0; sum < 2; sum++) {
    for (int i = 0; i < count; i++) array_fill_private(&fields[i], arrays[i].data, 2 * sum + i);
    /* An ordinary exchange leaves the holders' different values alone. */
    CHECK_OK(hx_grid_exchange(g->handle, 0, count, arrays));
    for (int i = 0; i < count; i++) {
      const model_field *f = &fields[i];
      for (int64_t cell = 0, first = PRIVATE_TOKEN(0); cell < f->length; cell++)
        EXPECT(f, place_of(f, cell).outside ||
                      element_is(f, arrays[i].data, cell, 0, first + cell, 2 * sum + i));
      array_fill_private(f, arrays[i].data, 2 * sum + i);
    }
    exchange(r, g->handle, sum, count, arrays);
    for (int i = 0; i < count; i++) check_values(&fields[i], arrays[i].data, 2 * sum + i, sum);
  }
  for (int i = 0; i < count; i++) {
    array_free(&fields[i], allocated, arrays[i].data);
    model_field_free(&fields[i]);
  }
  check_same_bits(r, g);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  on_random_grids(argc, argv, 2, trial);
  CHECK(sum_over_ranks(shared_points) > 0);
  return test_finish();
}
