/* Which way the bytes go, on 2 x 2 ranks. On two nodes, each row is a node. */
#define _POSIX_C_SOURCE 200809L
#include "setup.h"

static void check_routes(hx_statistics counts, const hx_layer *l, int direct) {
  const int north = test_rank() < 2, west = test_rank() % 2 == 0;
  /* A strip runs on into the outer halo, and is as deep as the receiver's halo. */
  const int64_t columns = west ? l->left : l->right, rows = north ? l->up : l->down, cell = l->nf * 4;
  const int64_t along_row = columns * (l->ny + rows) * cell;
  const int64_t all = along_row + rows * (l->nx + columns) * cell + rows * columns * cell;
  const int64_t shared = test_mode_is("shared") ? all : test_mode_is("two-nodes") ? along_row : 0;
  CHECK(counts.exchanges == 1 && counts.bytes_self == 0);
  CHECK(counts.bytes_direct == (direct ? shared : 0));
  CHECK(counts.bytes_mailbox == (direct ? 0 : shared));
  CHECK(counts.bytes_mpi == all - shared);
}

static void one_exchange(hx_layer layer, int direct) {
  const model m = model_of(square_grid(), layer);
  hx_block *block = block_new(square_grid());
  hx_publisher *publisher = publisher_new(block, &m, 2, 0);
  hx_border *border = border_new(block, &m);
  float *array = array_of(&m, 1);

  publish_seed(publisher, &m, 1);
  CHECK_LEVEL(&m, publisher, 0, 1);
  check_routes(publisher_statistics(publisher), &layer, direct);
  CHECK_OK(hx_border_exchange(border, array));
  CHECK_EXCHANGED(&m, array, 1);
  check_routes(border_statistics(border), &layer, 0);

  array_free(&m, array);
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_publisher_destroy(publisher));
  CHECK_OK(hx_block_destroy(block));
}

/* A sparse publisher sends lists while they are short and there is no -0.0, and whole borders otherwise. */
static void lists(void) {
  const model m = model_of(square_grid(), LARGE_LAYER);
  const int percents[] = {60, 2, 0, 100, 20, 2, 3};
  hx_block *block = block_new(square_grid());
  hx_publisher *publisher = publisher_new(block, &m, 1, 1);
  float *state = model_zeros(&m);
  int64_t before = 0, whole = 0;
  for (int step = 0; step < COUNT(percents); step++) {
    const int percent = percents[step];
    hx_cube cube;
    model_fill(&m, state, (uint64_t)step, percent);
    for (int64_t i = 0; i < 4 * m.length && percent == 3; i += 7) state[i] = -0.0f;
    if (step % 2) {
      CHECK_OK(hx_publisher_publish(publisher, model_mine(&m, state), step));
    } else {
      void *level;
      CHECK_OK(hx_publisher_acquire(publisher, &level));
      memcpy(level, model_mine(&m, state), model_bytes(&m));
      CHECK_OK(hx_publisher_commit(publisher, step));
    }
    CHECK_OK(hx_publisher_create_cube(publisher, 0, &cube));
    model_exchange(&m, state);
    CHECK_CUBE(&m, cube, state);

    const hx_statistics counts = publisher_statistics(publisher);
    const int64_t sent = counts.bytes_mailbox + counts.bytes_mpi - before;
    before += sent;
    if (step == 0) whole = sent;
    if (percent == 3 || percent > 50)
      CHECK(sent == whole);
    else
      CHECK(sent >= whole * percent / 100 && sent <= whole * 3 * percent / 100);
  }
  free(state);
  CHECK_OK(hx_publisher_destroy(publisher));
  CHECK_OK(hx_block_destroy(block));
}

/* Exchanges pile up until the mailboxes of the `limited` ranks are full, and go on after that. */
static void overflow(const char *limit, int64_t nf, int limited) {
  enum { PILE = 40 };
  const hx_layer layer = {8, 8, nf, 1, 2, 2, 2, 2};
  const model m = model_of(square_grid(), layer);
  float *arrays[PILE];
  hx_request *requests[PILE];
  if (limited) CHECK(setenv("HALOX_SHARED_MEMORY_LIMIT", limit, 1) == 0);
  hx_block *block = block_new(square_grid());
  CHECK(unsetenv("HALOX_SHARED_MEMORY_LIMIT") == 0);
  hx_border *border = border_new(block, &m);
  int64_t first = 0;

  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < PILE; i++) {
      CHECK_OK(hx_border_begin(border, arrays[i] = array_of(&m, round * PILE + i), &requests[i]));
      if (first == 0) first = border_statistics(border).bytes_mailbox;
    }
    for (int i = 0; i < PILE; i++) {
      CHECK_OK(hx_request_wait(&requests[i]));
      CHECK_EXCHANGED(&m, arrays[i], round * PILE + i);
      array_free(&m, arrays[i]);
    }
  }
  const int64_t by_mailbox = border_statistics(border).bytes_mailbox;
  CHECK(first > 0 &&
        (limited ? by_mailbox > first && by_mailbox < 2 * PILE * first : by_mailbox == 2 * PILE * first));
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_block_destroy(block));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(test_size() == 4);
  one_exchange(SMALL_LAYER, 0);
  one_exchange(LARGE_LAYER, 1);
  lists();
  if (!test_mode_is("messages")) {
    overflow("6K", 2, 1);
    overflow("6K", 2, test_rank() == 1);
    overflow("300K", 200, 1);
    overflow("300K", 200, test_rank() == 2);
  }
  return test_finish();
}
