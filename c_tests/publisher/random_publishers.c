/* Random scripts of every publisher call. All ranks write alike, and each reads as it likes.
 * argv[2]: trials. */
#define _POSIX_C_SOURCE 200809L
#include "random.h"

#include <math.h>

enum { OBJECTS = 2, MOST_LEVELS = 12, CALLS = 50 };

typedef struct {
  float *state;
  double time;
  /* Taken at the start, since its pointers follow the level. */
  hx_cube view;
} level;

/* A publisher and what it should hold, by delay. */
typedef struct {
  hx_publisher *publisher;
  model m;
  int count, sparse;
  int64_t exchanges;
  level levels[MOST_LEVELS];
} ring;

static void ring_create(trial *t, ring *r) {
  r->m = random_model(t);
  r->count = test_random_int(&t->common, 1, one_in(&t->common, 4) ? MOST_LEVELS : 4);
  r->sparse = !one_in(&t->common, 3);
  r->exchanges = 0;
  r->publisher = publisher_new(t->block, &r->m, r->count, r->sparse);
  for (int delay = 0; delay < r->count; delay++) {
    level *l = &r->levels[delay];
    l->state = model_zeros(&r->m);
    l->time = -INFINITY;
    CHECK_OK(hx_publisher_create_cube(r->publisher, delay, &l->view));
    CHECK((l->view.active != NULL) == r->sparse);
    CHECK_CUBE(&r->m, l->view, l->state);
  }
}

static void new_contents(trial *t, ring *r, level *l, float *array) {
  static const int percents[] = {0, 2, 10, 50, 100};
  const int percent = percents[test_random_int(&t->common, 0, COUNT(percents) - 1)];
  model_fill(&r->m, l->state, test_random_next(&t->common), percent);
  memcpy(array, model_mine(&r->m, l->state), model_bytes(&r->m));
}

static void exchanged(ring *r, level *l) {
  model_exchange(&r->m, l->state);
  r->exchanges++;
}

static void advance(ring *r) {
  const level oldest = r->levels[r->count - 1];
  CHECK_OK(hx_publisher_increase_time_level(r->publisher));
  memmove(r->levels + 1, r->levels, (size_t)(r->count - 1) * sizeof(level));
  r->levels[0] = oldest;
}

static void write_something(trial *t, ring *r, double time) {
  const int call = test_random_int(&t->common, 0, 9), delay = test_random_int(&t->common, 0, r->count - 1);
  level *newest = &r->levels[0], *chosen = &r->levels[delay];
  void *data;
  if (!one_in(&t->common, 4)) advance(r);

  if (call < 4) {
    float *activity = array_new(&r->m);
    new_contents(t, r, newest, activity);
    CHECK_OK(hx_publisher_publish(r->publisher, activity, newest->time = time));
    CHECK_CELLS(&r->m, activity, newest->state);
    memset(activity, 0xee, model_bytes(&r->m));
    array_free(&r->m, activity);
    exchanged(r, newest);
  } else if (call < 6) {
    CHECK_OK(hx_publisher_acquire(r->publisher, &data));
    CHECK_CELLS(&r->m, data, newest->state);
    new_contents(t, r, newest, data);
    CHECK_OK(hx_publisher_commit(r->publisher, newest->time = time));
    exchanged(r, newest);
  } else if (call == 6) {
    CHECK_OK(hx_publisher_copy_forward(r->publisher, time));
    if (r->count == 1) return;
    memcpy(newest->state, r->levels[1].state, (size_t)(r->m.rows * r->m.columns) * model_bytes(&r->m));
    newest->time = time;
  } else {
    if (call != 7) {
      CHECK_OK(hx_publisher_edit(r->publisher, delay, &data));
      CHECK_CELLS(&r->m, data, chosen->state);
      new_contents(t, r, chosen, data);
    }
    if (call != 8) {
      CHECK_OK(hx_publisher_exchange_borders(r->publisher, delay));
      exchanged(r, chosen);
    }
  }
}

static void read_level(trial *t, ring *r, int delay) {
  const level *l = &r->levels[delay];
  hx_cube cube;
  int done = 1;
  switch (test_random_int(&t->own, 0, r->sparse ? 5 : 3)) {
  case 0:
    CHECK_OK(hx_publisher_wait(r->publisher, delay));
    break;
  case 1:
    CHECK_OK(hx_publisher_is_exchange_finished(r->publisher, delay, &done));
    break;
  case 2:
    do CHECK_OK(hx_publisher_is_exchange_finished(r->publisher, delay, &done));
    while (!done);
    break;
  case 3:
    CHECK_OK(hx_publisher_create_cube(r->publisher, delay, &cube));
    CHECK(memcmp(&cube, &l->view, sizeof cube) == 0);
    break;
  case 4:
    CHECK_OK(hx_publisher_update_active_indices(r->publisher, delay));
    break;
  default:
    CHECK_OK(hx_publisher_update_all_active_indices(r->publisher));
  }
  if (done) CHECK_CUBE(&r->m, l->view, l->state);
  for (int64_t b = 0; b < r->m.layer.nbatch; b++) {
    double time;
    CHECK_OK(hx_publisher_last_update_time(r->publisher, b, delay, &time));
    CHECK(time == l->time);
  }
}

static void run(trial *t, hx_statistics *total) {
  ring rings[OBJECTS];
  /* Some ranks hardly read, so that their levels stay in flight. */
  const int reads_one_in = one_in(&t->own, 3) ? 20 : 2;
  for (int k = 0; k < OBJECTS; k++) ring_create(t, &rings[k]);

  for (int call = 0; call < CALLS; call++) {
    write_something(t, &rings[test_random_int(&t->common, 0, OBJECTS - 1)], 0.5 * call);
    sometimes_dawdle(t);
    while (one_in(&t->own, reads_one_in)) {
      ring *r = &rings[test_random_int(&t->own, 0, OBJECTS - 1)];
      read_level(t, r, test_random_int(&t->own, 0, r->count - 1));
    }
  }

  for (ring *r = rings; r < rings + OBJECTS; r++) {
    /* Others leave with exchanges in flight. */
    const int stays = !one_in(&t->own, 4);
    for (int delay = 0; delay < r->count; delay++) {
      if (stays) {
        CHECK_OK(hx_publisher_wait(r->publisher, delay));
        CHECK_CUBE(&r->m, r->levels[delay].view, r->levels[delay].state);
      }
      free(r->levels[delay].state);
    }
    CHECK(publisher_statistics(r->publisher).exchanges == r->exchanges);
    add_statistics(total, publisher_statistics(r->publisher));
    CHECK_OK(hx_publisher_destroy(r->publisher));
  }
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 3);
  run_trials(run, atoi(argv[2]), 1);
  return test_finish();
}
