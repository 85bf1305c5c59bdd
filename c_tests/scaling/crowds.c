// Short-lived objects draw on what earlier ones have left, however many others are alive.
#define _GNU_SOURCE
#include "meter.h"

#include <sys/resource.h>

enum { CROWD = 30000, DATUMS = 20000, WARM_UP = 20, ROUNDS = 50 };

static void use_once(const hx_context *context) {
  static int destinations[DATUMS];
  static double send[DATUMS], receive[DATUMS];
  const int other = 1 - test_rank();
  hx_irregular *irregular;
  int64_t received;
  for (int at = 0; at < DATUMS; at++) destinations[at] = other, send[at] = at + other, receive[at] = -1;
  CHECK_OK(hx_irregular_create(context, NULL, &irregular));
  CHECK_OK(hx_irregular_create_data_uniform(irregular, DATUMS, destinations, &received));
  CHECK_OK(hx_irregular_exchange_uniform(irregular, sizeof *send, send, receive));
  CHECK_OK(hx_irregular_destroy(irregular));
  CHECK(received == DATUMS && receive[DATUMS - 1] == DATUMS - other);
}

static long page_faults(void) {
  struct rusage usage;
  CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
  return usage.ru_minflt;
}

// Fresh buffers would be 40 pages in each round.
static void check_rounds(const hx_context *context) {
  for (int round = 0; round < WARM_UP; round++) use_once(context);
  const long before = page_faults();
  meter_start();
  for (int round = 0; round < ROUNDS; round++) use_once(context);
  metering = 0;
  CHECK(page_faults() - before < 10 * ROUNDS && meter[MEMORY] < ROUNDS * 32768);
  CHECK(meter[COLLECTIVES] <= 2 * ROUNDS + 2 && meter[MESSAGES] <= 4 * ROUNDS);
}

int main(int argc, char **argv) {
  static hx_irregular *crowd[CROWD];
  test_start(&argc, &argv);
  hx_context *context;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  check_rounds(context);
  for (int at = 0; at < CROWD; at++) CHECK_OK(hx_irregular_create(context, NULL, &crowd[at]));
  check_rounds(context);
  for (int at = 0; at < CROWD; at++) CHECK_OK(hx_irregular_destroy(crowd[at]));
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
