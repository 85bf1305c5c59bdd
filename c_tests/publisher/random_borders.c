/* Random border exchanges. Each rank begins and finishes them in an order of its own. argv[2]: trials. */
#define _POSIX_C_SOURCE 200809L
#include "random.h"

enum { OBJECTS = 3, MOST_IN_FLIGHT = 4, ROUNDS = 2 };

typedef struct {
  const model *m;
  float *array;
  uint64_t seed;
  hx_request *request;
} exchange;

static void finish_in_any_order(trial *t, exchange *open, int count) {
  while (count > 0) {
    exchange *e = &open[test_random_int(&t->own, 0, count - 1)];
    int done = 1;
    CHECK_OK(one_in(&t->own, 2) ? hx_request_test(&e->request, &done) : hx_request_wait(&e->request));
    CHECK(done == (e->request == NULL));
    if (!done) continue;
    CHECK_EXCHANGED(e->m, e->array, e->seed);
    array_free(e->m, e->array);
    *e = open[--count];
    sometimes_dawdle(t);
  }
}

static void run(trial *t, hx_statistics *total) {
  model models[OBJECTS];
  hx_border *borders[OBJECTS];
  for (int k = 0; k < OBJECTS; k++) {
    models[k] = random_model(t);
    borders[k] = border_new(t->block, &models[k]);
  }

  for (int round = 0; round < ROUNDS; round++) {
    exchange open[OBJECTS * MOST_IN_FLIGHT];
    const uint64_t seed = test_random_next(&t->common);
    int left[OBJECTS], count = 0;
    for (int k = 0; k < OBJECTS; k++) count += left[k] = test_random_int(&t->common, 0, MOST_IN_FLIGHT);
    for (int begun = 0; begun < count;) {
      const int k = test_random_int(&t->own, 0, OBJECTS - 1);
      if (left[k] == 0) continue;
      exchange *e = &open[begun++];
      e->m = &models[k];
      e->seed = seed + (uint64_t)(k * MOST_IN_FLIGHT + left[k]--);
      e->array = array_of(e->m, e->seed);
      CHECK_OK(hx_border_begin(borders[k], e->array, &e->request));
      sometimes_dawdle(t);
    }

    const int k = test_random_int(&t->common, 0, OBJECTS - 1);
    float *array = array_of(&models[k], seed);
    CHECK_OK(hx_border_exchange(borders[k], array));
    CHECK_EXCHANGED(&models[k], array, seed);
    array_free(&models[k], array);
    finish_in_any_order(t, open, count);
  }

  for (int k = 0; k < OBJECTS; k++) {
    add_statistics(total, border_statistics(borders[k]));
    CHECK_OK(hx_border_destroy(borders[k]));
  }
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 3);
  run_trials(run, atoi(argv[2]), 0);
  return test_finish();
}
