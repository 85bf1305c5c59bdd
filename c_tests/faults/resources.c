// Communicators and tags run out in other libraries. With an argument, it makes that many empty migrations
// instead, as a soak.
#include "row.h"

static int highest_tag = -1;

static int checked(int tag) {
  CHECK(tag <= 32767);
  if (tag > highest_tag) highest_tag = tag;
  return tag;
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  return PMPI_Isend(data, count, type, to, checked(tag), comm, request);
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request) {
  return PMPI_Irecv(data, count, type, from, checked(tag), comm, request);
}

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
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  if (argc == 2) {
    contexts_come_and_go();
    thousands_of_objects_live_together(context);
    more_objects_than_tags_pass_one_in_flight(context);
    // The wrappers do see halox's messages, and the caller's communicator still works.
    CHECK(highest_tag >= 3000 || test_mode_is("shared"));
    CHECK(test_count_nodes() >= 1);
  }
  empty_migrations(context, argc > 2 ? atol(argv[2]) : 1000);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
