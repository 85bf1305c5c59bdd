// Many more ranks than cores: a wait must give its core away, not spin through a time slice.
#define _GNU_SOURCE
#include <sched.h>
#include <time.h>

#define CELLS 8
#include "row.h"

// The first two cores that rank 0 may use.
static void crowd_onto_two_cores(void) {
  cpu_set_t allowed, two;
  CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  CPU_ZERO(&two);
  for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&two) < 2; core++)
    if (CPU_ISSET(core, &allowed)) CPU_SET(core, &two);
  MPI_Bcast(&two, sizeof two, MPI_BYTE, 0, MPI_COMM_WORLD);
  CHECK(sched_setaffinity(0, sizeof two, &two) == 0);
}

int main(int argc, char **argv) {
  enum { EXCHANGES = 2000 };
  test_start(&argc, &argv);
  crowd_onto_two_cores();
  hx_context *context = NULL;
  Row row;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  row_create(context, &row);

  // Processor time tells spinning from a busy machine, which the wall clock does not.
  const clock_t start = clock();
  for (int step = 0; step < EXCHANGES; step++) {
    row_fill(&row, step);
    CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &row.array));
    CHECK(row_is_right(&row, step));
  }
  const double microseconds = 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC / EXCHANGES;
  printf("rank %d: %.1f us of processor time per exchange\n", test_rank(), microseconds);
  // Linux's shortest time slice is 750 us.
  CHECK(microseconds < 250);

  row_destroy(&row);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
