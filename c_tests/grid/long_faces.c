/* Long faces cross in parts, or are summed straight from the neighbour's array. Every way gives the bits that
 * whole MPI messages give, whether a rank blocks, sits in a barrier after its begin, or gives its request up.
 */
#include "setup.h"

enum { FIELDS = 2, BY_MPI = 0, OWN_ARRAYS, ALLOCATED, WAYS };
enum { BLOCKS, BEGINS = 3, GIVES_UP };

typedef struct {
  hx_grid *grid;
  hx_field *fields[FIELDS];
  hx_grid_array arrays[FIELDS];
  size_t bytes[FIELDS];
} Way;

static Way way_new(hx_context *context, const hx_axis *axes, const hx_field_spec *specs, int allocated) {
  Way way = {.grid = grid_new(context, 3, axes)};
  for (int i = 0; i < FIELDS; i++) {
    hx_field_info layout;
    way.arrays[i].field = way.fields[i] = field_new(way.grid, specs[i]);
    CHECK_OK(hx_field_describe(way.fields[i], &layout));
    way.bytes[i] = (size_t)(layout.length * layout.element_bytes);
    if (allocated) CHECK_OK(hx_field_allocate(way.fields[i], &way.arrays[i].data));
    if (!allocated) way.arrays[i].data = zeros((int64_t)way.bytes[i], 1);
  }
  return way;
}

/* Sums of these depend on their order. */
static void fill(const Way *way, const hx_field_spec *specs, int seed) {
  test_random random = test_random_seed((uint64_t)(seed * test_size() + test_rank()));
  for (int i = 0; i < FIELDS; i++)
    for (size_t at = 0; at < way->bytes[i] / (specs[i].type == HX_FLOAT ? 4 : 8); at++) {
      if (specs[i].type == HX_FLOAT)
        ((float *)way->arrays[i].data)[at] = (float)test_random_unit(&random) / 3;
      if (specs[i].type != HX_FLOAT) ((double *)way->arrays[i].data)[at] = test_random_unit(&random) / 3;
    }
}

static void exchange(const Way *way, int sums, int count, int manner) {
  hx_request *request = NULL;
  if (manner < BEGINS)
    CHECK_OK(sums ? hx_grid_exchange_reverse(way->grid, HX_SUM, 0, count, way->arrays)
                  : hx_grid_exchange(way->grid, 0, count, way->arrays));
  else
    CHECK_OK(sums ? hx_grid_begin_reverse(way->grid, HX_SUM, 0, count, way->arrays, &request)
                  : hx_grid_begin(way->grid, 0, count, way->arrays, &request));
  if (manner == GIVES_UP) {
    CHECK_OK(hx_request_destroy(request));
    request = NULL;
    for (int i = 0; i < count; i++) memset(way->arrays[i].data, 0, way->bytes[i]);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK_OK(hx_request_wait(&request));
}

/* Returns the bytes that sums have taken straight from an array. */
static int64_t one_grid(hx_context *const *contexts, test_random *random, test_random *own) {
  hx_axis axes[3] = {{0}};
  hx_field_spec specs[FIELDS] = {{0}};
  Way ways[WAYS];
  const int cut = test_random_int(random, 0, 2), second_cut = test_random_int(random, 0, 2);
  int64_t direct = 0;
  for (int a = 0; a < 3; a++) {
    axes[a].tiles = (a == cut ? 2 : 1) * (a == second_cut ? test_size() / 2 : 1);
    axes[a].cells =
        a == cut ? axes[a].tiles * test_random_int(random, 3, 9) : test_random_int(random, 60, 130);
    axes[a].periodic = test_random_int(random, 0, 3) > 0;
  }
  for (int i = 0; i < FIELDS; i++) {
    specs[i].type = test_random_int(random, 0, 1) ? HX_DOUBLE : HX_FLOAT;
    specs[i].halo = test_random_int(random, 1, 3), specs[i].components = test_random_int(random, 1, 3);
  }
  for (int w = 0; w < WAYS; w++) ways[w] = way_new(contexts[w != BY_MPI], axes, specs, w == ALLOCATED);
  for (int step = 0; step < 5; step++) {
    const int sums = step > 1, count = test_random_int(random, 1, FIELDS);
    for (int w = 0; w < WAYS; w++) {
      const int manner = w == BY_MPI ? BLOCKS : test_random_int(own, BLOCKS, sums ? GIVES_UP : BEGINS);
      const int64_t before = grid_statistics(ways[w].grid).bytes_direct;
      fill(&ways[w], specs, step);
      exchange(&ways[w], sums, count, manner);
      direct += sums * (grid_statistics(ways[w].grid).bytes_direct - before);
      for (int i = 0; i < FIELDS && manner != GIVES_UP; i++)
        CHECK(memcmp(ways[w].arrays[i].data, ways[BY_MPI].arrays[i].data, ways[w].bytes[i]) == 0);
    }
  }
  for (int w = 0; w < WAYS; w++) {
    for (int i = 0; i < FIELDS; i++) {
      if (w != ALLOCATED) free(ways[w].arrays[i].data);
      CHECK_OK(hx_field_destroy(ways[w].fields[i]));
    }
    CHECK_OK(hx_grid_destroy(ways[w].grid));
  }
  return direct;
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *contexts[2] = {NULL, context_new(MPI_COMM_WORLD)};
  test_random random = test_random_seed(16), own = test_random_seed(100 + (uint64_t)test_rank());
  int64_t direct = 0;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, &(hx_context_options){.no_shared_memory = 1}, &contexts[0]));
  for (int grid = 0; grid < atoi(argv[2]); grid++) direct += one_grid(contexts, &random, &own);
  CHECK(sum_over_ranks(direct) > 0);
  for (int at = 0; at < 2; at++) CHECK_OK(hx_context_destroy(contexts[at]));
  return test_finish();
}
