/* Random grids and layers, under each setting that changes how bytes travel. Needs POSIX. */
#ifndef HALOX_TEST_PUBLISHER_RANDOM_H
#define HALOX_TEST_PUBLISHER_RANDOM_H

#include "setup.h"

typedef struct {
  hx_block *block;
  hx_triple grid, shape;
  /* `common` draws the same numbers on all ranks, and `own` does not. */
  test_random common, own;
} trial;

static inline int one_in(test_random *random, int n) { return test_random_int(random, 1, n) == 1; }

static inline int random_divisor(test_random *random, int n) {
  for (;;) {
    const int divisor = test_random_int(random, 1, n);
    if (n % divisor == 0) return divisor;
  }
}

static inline void random_grid(trial *t) {
  test_random *random = &t->common;
  const int ranks = one_in(random, 6) ? test_random_int(random, 1, test_size()) : test_size();
  t->grid.batches = one_in(random, 4) ? random_divisor(random, ranks) : 1;
  t->grid.rows = random_divisor(random, ranks / t->grid.batches);
  t->grid.columns = ranks / t->grid.batches / t->grid.rows;
  t->shape = t->grid;
  if (one_in(random, 4)) t->shape.rows = random_divisor(random, t->grid.rows);
  if (one_in(random, 4)) t->shape.columns = random_divisor(random, t->grid.columns);
  if (one_in(random, 2)) t->shape.batches = random_divisor(random, t->grid.batches);
}

/* One in three has runs that are long enough for a direct copy. */
static inline model random_model(trial *t) {
  test_random *random = &t->common;
  const int large = one_in(random, 3), widest = !large && one_in(random, 3) ? 9 : 3;
  hx_layer layer;
  layer.nx = test_random_int(random, large ? 3 : 1, large ? 6 : 9);
  layer.ny = test_random_int(random, large ? 3 : 1, large ? 6 : 9);
  layer.nf = large ? test_random_int(random, 64, 130) : test_random_int(random, 1, 5);
  layer.nbatch = test_random_int(random, 1, large ? 2 : 3);
  layer.left = test_random_int(random, 0, widest + large);
  layer.right = test_random_int(random, 0, widest + large);
  layer.down = test_random_int(random, 0, widest + large);
  layer.up = test_random_int(random, 0, widest + large);
  return model_in_block(t->grid, t->shape, layer);
}

static inline void sometimes_dawdle(trial *t) {
  if (one_in(&t->own, 60)) test_sleep_ms(test_random_int(&t->own, 1, 3));
}

static inline void add_statistics(hx_statistics *total, hx_statistics more) {
  total->bytes_mailbox += more.bytes_mailbox;
  total->bytes_direct += more.bytes_direct;
  total->bytes_mpi += more.bytes_mpi;
}

/* Runs `count` trials with the default settings and a third as many with each other setting.
 * `direct` tells whether the trials have memory that can be copied directly. */
static inline void run_trials(void (*run)(trial *, hx_statistics *), int count, int direct) {
  static const char limit[] = "HALOX_SHARED_MEMORY_LIMIT";
  static const struct {
    const char *name, *value;
    int last_rank_only;
  } settings[] = {{"HALOX_SPLIT_BYTES", "1G", 0},
                  {"HALOX_SPLIT_BYTES", "1000", 0},
                  {limit, "0", 0},
                  {limit, "0", 1},
                  {limit, "6K", 0},
                  {limit, "6K", 1},
                  {limit, "200K", 0},
                  {limit, "200K", 1}};
  const int shares = test_size() > (test_mode_is("two-nodes") ? 2 : 1) && !test_mode_is("messages");
  const int sends = test_size() > 1 && !test_mode_is("shared");

  for (int s = 0; s < (shares ? COUNT(settings) : 2); s++) {
    hx_context *context;
    hx_statistics total = {0};
    if (!settings[s].last_rank_only || test_rank() == test_size() - 1)
      CHECK(setenv(settings[s].name, settings[s].value, 1) == 0);
    CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
    CHECK(unsetenv(settings[s].name) == 0);

    for (int n = 0; n < (s == 0 ? count : count / 3); n++) {
      const uint64_t seed = (uint64_t)(test_size() * 100 + s) * 100000 + (uint64_t)n;
      trial t;
      hx_block_info info;
      if (test_rank() == 0) fprintf(stderr, "%s=%s, trial %d\n", settings[s].name, settings[s].value, n);
      t.common = test_random_seed(seed);
      t.own = test_random_seed(~seed * 64 + (uint64_t)test_rank());
      random_grid(&t);
      CHECK_OK(hx_block_create(context, &t.grid, &t.shape, &t.block));
      CHECK_OK(hx_block_describe(t.block, &info));
      CHECK(info.in_grid == (test_rank() < t.grid.rows * t.grid.columns * t.grid.batches));
      if (info.in_grid) run(&t, &total);
      CHECK_OK(hx_block_destroy(t.block));
    }
    CHECK_OK(hx_context_destroy(context));

    const int by_mailbox = sum_over_ranks(total.bytes_mailbox) > 0;
    const int directly = sum_over_ranks(total.bytes_direct) > 0, by_mpi = sum_over_ranks(total.bytes_mpi) > 0;
    if (s == 0) {
      CHECK(by_mailbox == shares && directly == (shares && direct) && by_mpi == sends);
    } else if (settings[s].name == limit && strcmp(settings[s].value, "0") == 0) {
      CHECK(by_mpi && (settings[s].last_rank_only || !(by_mailbox || directly)));
    } else if (strcmp(settings[s].value, "6K") == 0) {
      CHECK(by_mpi && by_mailbox);
    }
  }
}

#endif
