/* A wait needs nothing more from neighbours that have begun. A fault shows as a hang. */
#define _POSIX_C_SOURCE 200809L
#include "setup.h"

/* Rank 0's count of the waits that are over, in memory that needs no MPI call to read. */
static int *waits_over, waits_expected;

static void meet_in_barrier(int waiter) {
  (void)waiter;
  MPI_Barrier(MPI_COMM_WORLD);
}

static void sleep_until_woken(int waiter) {
  waits_expected++;
  if (test_rank() == waiter) __atomic_store_n(waits_over, waits_expected, __ATOMIC_RELEASE);
  while (__atomic_load_n(waits_over, __ATOMIC_ACQUIRE) < waits_expected) test_sleep_ms(1);
}

/* One rank finishes its exchanges while the others, having begun, are `idle`. */
static void wait_alone(const hx_block *block, hx_layer layer, void (*idle)(int)) {
  const model m = model_of(square_grid(), layer);
  hx_publisher *publisher = publisher_new(block, &m, 2, 1);
  hx_border *border = border_new(block, &m);
  for (int turn = 0; turn < 4; turn++) {
    const int waiter = turn % 2 ? test_size() - 1 : 0, polls = turn >= 2;
    float *array = array_of(&m, turn);
    hx_request *request;
    if ((test_rank() == waiter) == polls) test_sleep_ms(5);
    CHECK_OK(hx_publisher_increase_time_level(publisher));
    CHECK_OK(hx_publisher_publish(publisher, array, turn));
    CHECK_OK(hx_border_begin(border, array, &request));

    if (test_rank() != waiter) idle(waiter);
    for (int done = !polls; !done;) CHECK_OK(hx_publisher_is_exchange_finished(publisher, 0, &done));
    for (int done = !polls; !done;) CHECK_OK(hx_request_test(&request, &done));
    CHECK_OK(hx_request_wait(&request));
    CHECK_EXCHANGED(&m, array, turn);
    CHECK_LEVEL(&m, publisher, 0, turn);
    if (test_rank() == waiter) idle(waiter);
    array_free(&m, array);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_publisher_destroy(publisher));
}

/* Rank 0 tests before any other has begun. */
static void tests_do_not_block(const hx_block *block, hx_layer layer) {
  const model m = model_of(square_grid(), layer);
  hx_publisher *publisher = publisher_new(block, &m, 1, 1);
  hx_border *border = border_new(block, &m);
  float *array = array_of(&m, 1);
  hx_request *request;
  int done;
  if (test_rank() != 0) MPI_Barrier(MPI_COMM_WORLD);
  CHECK_OK(hx_publisher_publish(publisher, array, 1));
  CHECK_OK(hx_border_begin(border, array, &request));
  if (test_rank() == 0) {
    CHECK_OK(hx_publisher_is_exchange_finished(publisher, 0, &done));
    CHECK(!done);
    CHECK_OK(hx_request_test(&request, &done));
    CHECK(!done && request != NULL);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  CHECK_OK(hx_request_wait(&request));
  CHECK_EXCHANGED(&m, array, 1);
  CHECK_LEVEL(&m, publisher, 0, 1);
  array_free(&m, array);
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_publisher_destroy(publisher));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_block *block = block_new(square_grid());
  tests_do_not_block(block, SMALL_LAYER);
  tests_do_not_block(block, LARGE_LAYER);
  wait_alone(block, SMALL_LAYER, meet_in_barrier);
  wait_alone(block, LARGE_LAYER, meet_in_barrier);

  if (test_mode_is("shared")) {
    MPI_Win window;
    MPI_Aint size;
    int unit;
    MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &waits_over, &window);
    *waits_over = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_shared_query(window, 0, &size, &unit, &waits_over);
    wait_alone(block, SMALL_LAYER, sleep_until_woken);
    wait_alone(block, LARGE_LAYER, sleep_until_woken);
    MPI_Win_free(&window);
  }
  CHECK_OK(hx_block_destroy(block));

  /* The large borders overflow their mailboxes, so their receivers cannot foresee the messages. */
  CHECK(setenv("HALOX_SHARED_MEMORY_LIMIT", "6K", 1) == 0);
  block = block_new(square_grid());
  wait_alone(block, LARGE_LAYER, meet_in_barrier);
  CHECK_OK(hx_block_destroy(block));
  return test_finish();
}
