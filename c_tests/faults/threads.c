// Two threads each create, use and destroy contexts of their own, at the same time.
#include <pthread.h>

#include "row.h"

typedef struct {
  MPI_Comm comm;
  int first_step;
} Job;

static void migrate_to_next(hx_irregular *irregular, int step) {
  const int next = (test_rank() + 1) % test_size(), sent = step + next;
  int64_t received = 0;
  void *arrived = NULL;
  CHECK_OK(hx_irregular_migrate(irregular, 1, &next, sizeof sent, &sent, &received, &arrived));
  CHECK(received == 1 && *(int *)arrived == step + test_rank());
}

static void *work(void *argument) {
  const Job *job = argument;
  char own_error[32];
  snprintf(own_error, sizeof own_error, "-%d", job->first_step);
  for (int round = 0, step = job->first_step; round < 10; round++) {
    hx_context *context = NULL;
    hx_irregular *irregular = NULL;
    Row row;
    CHECK_OK(hx_context_create(job->comm, NULL, &context));
    CHECK_OK(hx_irregular_create(context, NULL, &irregular));
    row_create(context, &row);
    CHECK_FAILS(hx_grid_exchange(row.grid, -job->first_step, 1, &row.array), HX_ERROR_ARGUMENT, own_error);
    for (const int end = step + 50; step < end; step++) {
      row_fill(&row, step);
      CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &row.array));
      CHECK(row_is_right(&row, step));
      migrate_to_next(irregular, step);
    }
    CHECK(strstr(hx_last_error(), own_error));
    row_destroy(&row);
    CHECK_OK(hx_irregular_destroy(irregular));
    CHECK_OK(hx_context_destroy(context));
  }
  return NULL;
}

int main(int argc, char **argv) {
  int level;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  test_start(&argc, &argv);
  CHECK(level == MPI_THREAD_MULTIPLE);
  Job jobs[2] = {{MPI_COMM_NULL, 1000}, {MPI_COMM_NULL, 2000}};
  pthread_t threads[2];
  for (int at = 0; at < 2; at++) MPI_Comm_dup(MPI_COMM_WORLD, &jobs[at].comm);
  for (int at = 0; at < 2; at++) CHECK(pthread_create(&threads[at], NULL, work, &jobs[at]) == 0);
  for (int at = 0; at < 2; at++) CHECK(pthread_join(threads[at], NULL) == 0);
  for (int at = 0; at < 2; at++) MPI_Comm_free(&jobs[at].comm);
  return test_finish();
}
