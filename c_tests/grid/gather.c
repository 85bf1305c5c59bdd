/* Whole fields to and from one rank. argv[2]: the number of random grids. */
#include "random.h"

/* The token of element `at` of the whole field, which is in the grid's order with the layers outermost. */
static int64_t global_token(const model_field *f, int64_t at, int64_t *layer) {
  int64_t point[HX_MAX_AXES];
  for (int k = 0; k < f->grid->count; k++) {
    const int a = inner_axis(f->grid, k);
    point[a] = at % f->points[a];
    at /= f->points[a];
  }
  *layer = at;
  return token_at(f, point);
}

static void trial(test_random *r, const model_grid *g) {
  model_field f = random_field(r, g);
  const int allocated = one_in(r, 2), root = test_random_int(r, 0, test_size() - 1);
  const int64_t count = test_rank() == root ? f.domain : 0, first = PRIVATE_TOKEN(0);
  void *array = array_new(&f, allocated), *global = count ? zeros(count * f.scalars, f.scalar_bytes) : NULL;
  int64_t layer;

  array_fill(&f, array, 1);
  CHECK_OK(hx_field_gather(f.handle, root, array, global));
  for (int64_t at = 0; at < count; at++) {
    const int64_t token = global_token(&f, at, &layer);
    EXPECT(&f, element_is(&f, global, at, layer, token, 1));
    element_set(&f, global, at, layer, token, 2);
  }

  array_fill_private(&f, array, 3);
  CHECK_OK(hx_field_scatter(f.handle, root, global, array));
  for (int64_t cell = 0; cell < f.length; cell++) {
    const place p = place_of(&f, cell);
    EXPECT(&f, p.outside ? element_is(&f, array, cell, 0, first + cell, 3)
                         : element_is(&f, array, cell, p.layer, token_at(&f, p.point), 2));
  }
  free(global);
  array_free(&f, allocated, array);
  model_field_free(&f);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  on_random_grids(argc, argv, 4, trial);
  return test_finish();
}
