// After a blocking exchange by plan, the receiver needs no further call of the sender's, who makes none here.
#define _POSIX_C_SOURCE 200809L
#include <harness.h>
#include <unistd.h>

#define BYTES (16 << 20)

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = NULL;
  hx_plan *something = NULL, *nothing = NULL;
  int64_t quantities[2] = {0, 0};
  char *data = calloc(BYTES, 1), finished[64];
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  CHECK_OK(hx_plan_create(2, quantities, 1, &nothing));
  quantities[1 - test_rank()] = BYTES;
  CHECK_OK(hx_plan_create(2, quantities, 1, &something));

  // The receiver blocks or does not, and comes early or late.
  for (int way = 0; way < 4; way++) {
    snprintf(finished, sizeof finished, "nothing_left_behind-%d-%d", process, way);
    MPI_Barrier(MPI_COMM_WORLD);
    if (test_rank() == way / 2) test_sleep_ms(50);
    if (test_rank() == 0) {
      memset(data, 1 + way, BYTES);
      CHECK_OK(hx_context_exchange_by_plan(context, HX_BYTE, something, data, nothing, NULL));
      while (remove(finished) != 0) test_sleep_ms(1);
      continue;
    }
    hx_request *request = NULL;
    if (way % 2)
      CHECK_OK(hx_context_begin_by_plan(context, HX_BYTE, nothing, NULL, something, data, &request));
    else
      CHECK_OK(hx_context_exchange_by_plan(context, HX_BYTE, nothing, NULL, something, data));
    CHECK_OK(hx_request_wait(&request));
    CHECK(data[0] == 1 + way && !memcmp(data, data + 1, BYTES - 1));
    CHECK(fclose(fopen(finished, "w")) == 0);
  }
  free(data);
  CHECK(hx_plan_destroy(something) + hx_plan_destroy(nothing) + hx_context_destroy(context) == HX_OK);
  return test_finish();
}
