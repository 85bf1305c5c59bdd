/* A long ring holds the right levels, and its staging follows the borders in flight. */
#include "setup.h"

#include <malloc.h>

/* Pss counts a page that ranks share once in their sum, and the resident size would count it for each. */
static int64_t memory_of_all_ranks(void) {
  char line[512];
  long kibibytes;
  int64_t bytes = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  /* Otherwise new levels could hide in pages that were freed earlier. */
  malloc_trim(0);
  FILE *file = fopen("/proc/self/smaps", "r");
  CHECK(file != NULL);
  while (fgets(line, sizeof line, file))
    if (sscanf(line, "Pss: %ld", &kibibytes) == 1) bytes += 1024 * (int64_t)kibibytes;
  fclose(file);
  return sum_over_ranks(bytes);
}

/* Only every 97th step has contents of its own, since the model is slow. */
static uint64_t seed_of(int step) { return step % 97 ? 0 : (uint64_t)step; }

/* Reads at `delay` in each step, as a simulation does. */
static void memory_follows_borders(const hx_block *block, hx_layer layer, int delay) {
  enum { LEVELS = 1001, STEPS = LEVELS + 200 };
  const model m = model_of(square_grid(), layer);
  float *usual = array_of(&m, 0);
  int64_t most_staging = 0;
  const int64_t before = memory_of_all_ranks();
  hx_publisher *publisher = publisher_new(block, &m, LEVELS, 0);

  for (int step = 0; step < STEPS; step++) {
    CHECK_OK(hx_publisher_increase_time_level(publisher));
    if (seed_of(step))
      publish_seed(publisher, &m, seed_of(step));
    else
      CHECK_OK(hx_publisher_publish(publisher, usual, step));
    CHECK_OK(hx_publisher_wait(publisher, delay));
    const int64_t staging = publisher_statistics(publisher).staging_bytes;
    if (staging > most_staging) most_staging = staging;
    /* A rank that ran far ahead would really have that many borders in flight. */
    if (step % 4 == 0) MPI_Barrier(MPI_COMM_WORLD);
  }

  const hx_statistics counts = publisher_statistics(publisher);
  const int64_t border = (counts.bytes_mailbox + counts.bytes_direct + counts.bytes_mpi) / STEPS;
  const int64_t levels = sum_over_ranks(LEVELS * (int64_t)model_bytes(&m));
  const int64_t grown = memory_of_all_ranks() - before;
  printf("rank %d: a border has %ld bytes, staging %ld; all ranks' levels %ld, memory %ld\n", test_rank(),
         (long)border, (long)most_staging, (long)levels, (long)grown);
  CHECK(border > 0 && most_staging <= 64 * border);
  CHECK(grown > levels / 2 && grown < levels + sum_over_ranks(LEVELS * border) / 4);
  for (int step = STEPS - LEVELS; step < STEPS; step++)
    if (step % 97 < 2) CHECK_LEVEL(&m, publisher, STEPS - 1 - step, seed_of(step));
  array_free(&m, usual);
  /* An exchange in flight would keep the levels, and they would count towards the next baseline. */
  CHECK_OK(hx_publisher_wait(publisher, 0));
  CHECK_OK(hx_publisher_destroy(publisher));
}

/* Rank 0 has every level in flight before the others begin. */
static void whole_ring_in_flight(const hx_block *block, int levels) {
  const model m = model_of(square_grid(), SMALL_LAYER);
  hx_publisher *publisher = publisher_new(block, &m, levels, 1);
  const int steps = levels + levels / 2;
  if (test_rank() != 0) MPI_Barrier(MPI_COMM_WORLD);
  for (int step = 0; step < steps; step++) {
    if (test_rank() == 0 && step == levels) MPI_Barrier(MPI_COMM_WORLD);
    CHECK_OK(hx_publisher_increase_time_level(publisher));
    publish_seed(publisher, &m, step);
  }
  for (int delay = 0; delay < levels; delay++) {
    double time;
    CHECK_LEVEL(&m, publisher, delay, steps - 1 - delay);
    CHECK_OK(hx_publisher_last_update_time(publisher, 0, delay, &time));
    CHECK(time == steps - 1 - delay);
  }
  CHECK_OK(hx_publisher_destroy(publisher));
}

int main(int argc, char **argv) {
  const hx_layer short_runs = {16, 128, 1, 1, 16, 16, 0, 0}, long_runs = {8, 8, 16, 1, 8, 8, 8, 8};
  test_start(&argc, &argv);
  hx_block *block = block_new(square_grid());
  memory_follows_borders(block, long_runs, 1000);
  memory_follows_borders(block, long_runs, 0);
  memory_follows_borders(block, short_runs, 1000);
  whole_ring_in_flight(block, 1001);
  whole_ring_in_flight(block, 2500);
  CHECK_OK(hx_block_destroy(block));
  return test_finish();
}
