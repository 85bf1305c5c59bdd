// Communicators, tags and memory run out in other libraries. With an argument, that many empty migrations
// follow, as a soak.
#define _POSIX_C_SOURCE 200809L
#include <sys/resource.h>

#include "row.h"

static void contexts_come_and_go(void) {
  for (int round = 0; round < 5000; round++) {
    hx_context *context = NULL;
    CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
    CHECK_OK(hx_context_destroy(context));
  }
}

static void thousands_of_objects_live_together(hx_context *context) {
  static Row rows[3000];
  for (int at = 0; at < 3000; at++) row_create(context, &rows[at]);
  for (int at = 0; at < 3000; at++) {
    row_fill(&rows[at], at);
    CHECK_OK(hx_grid_exchange(rows[at].grid, 0, 1, &rows[at].array));
    CHECK(row_is_right(&rows[at], at));
    row_destroy(&rows[at]);
  }
}

// Rank 1 begins only at the end, so the tag of the first row must stay its own.
static void more_objects_than_tags_pass_one_in_flight(hx_context *context) {
  Row first, other;
  hx_request *request = NULL;
  row_create(context, &first);
  if (test_rank() == 0) CHECK_OK(hx_grid_begin(first.grid, 0, 1, &first.array, &request));
  for (int round = 1; round <= 40000; round++) {
    row_create(context, &other);
    row_fill(&other, round);
    CHECK_OK(hx_grid_exchange(other.grid, 0, 1, &other.array));
    CHECK(row_is_right(&other, round));
    row_destroy(&other);
  }
  if (test_rank() == 1) CHECK_OK(hx_grid_begin(first.grid, 0, 1, &first.array, &request));
  CHECK_OK(hx_request_wait(&request));
  CHECK(row_is_right(&first, 0));
  row_destroy(&first);
}

static void memory_is_capped_on_one_rank(hx_context *context) {
  struct rlimit before, cap;
  CHECK(getrlimit(RLIMIT_AS, &before) == 0);
  cap = before;
  cap.rlim_cur = (rlim_t)2 << 30;
  if (test_rank() == 1) CHECK(setrlimit(RLIMIT_AS, &cap) == 0);

  hx_block *block = NULL;
  hx_publisher *publisher = NULL;
  hx_layer layer = {1024, 1024, 1, 1, 0, 0, 0, 0};
  CHECK_OK(hx_block_create(context, NULL, NULL, &block));
  CHECK_FAILS(hx_publisher_create(block, &layer, 600, NULL, &publisher), HX_ERROR_MEMORY,
              "rank 1: cannot allocate");
  CHECK_OK(hx_publisher_create(block, &layer, 2, NULL, &publisher));
  CHECK(setrlimit(RLIMIT_AS, &before) == 0);
  CHECK_OK(hx_publisher_destroy(publisher));
  CHECK_OK(hx_block_destroy(block));
}

static void empty_migrations(hx_context *context, long rounds) {
  hx_irregular *irregular = NULL;
  CHECK_OK(hx_irregular_create(context, NULL, &irregular));
  for (long round = 0; round < rounds; round++) {
    int64_t received = -1;
    void *arrived = NULL;
    CHECK_OK(hx_irregular_migrate(irregular, 0, NULL, 8, NULL, &received, &arrived));
    CHECK(received == 0);
  }
  CHECK_OK(hx_irregular_destroy(irregular));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = NULL;
  contexts_come_and_go();
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  thousands_of_objects_live_together(context);
  more_objects_than_tags_pass_one_in_flight(context);
  memory_is_capped_on_one_rank(context);
  empty_migrations(context, argc > 2 ? atol(argv[2]) : 1000);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
