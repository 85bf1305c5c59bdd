// In checking mode, ranks compare the arguments of collectives, and a stall names who is missing.
#include <harness.h>

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = NULL;
  const int odd = test_rank() == 1, count = odd ? 1000 : 2;
  static int32_t mine[4000], all[4000];
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  for (int at = 0; at < 4000; at++) mine[at] = 1 + test_rank();

  CHECK_FAILS(hx_context_broadcast(context, HX_INT32, 1, count, mine), HX_ERROR_MISMATCH, "the count");
  CHECK_FAILS(hx_context_broadcast(context, HX_INT32, odd, 2, mine), HX_ERROR_MISMATCH, "the root");
  CHECK_FAILS(hx_context_broadcast(context, odd ? HX_FLOAT : HX_INT32, 1, 2, mine), HX_ERROR_MISMATCH,
              "the type");
  CHECK_FAILS(hx_context_all_reduce(context, HX_INT32, HX_SUM, count, mine, all), HX_ERROR_MISMATCH,
              "the count");
  CHECK_FAILS(hx_context_all_reduce(context, HX_INT32, odd ? HX_MIN : HX_MAX, 2, mine, all),
              HX_ERROR_MISMATCH, "the operation");
  CHECK_FAILS(hx_context_gather(context, HX_INT32, 0, count, mine, all), HX_ERROR_MISMATCH, "the count");
  CHECK_FAILS(hx_context_scatter(context, HX_INT32, 1, count, mine, all), HX_ERROR_MISMATCH, "the count");
  CHECK_FAILS(hx_context_all_gather(context, HX_INT32, count, mine, all), HX_ERROR_MISMATCH, "the count");
  CHECK_FAILS(hx_context_all_to_all(context, HX_INT32, count, mine, all), HX_ERROR_MISMATCH, "the count");
  const hx_status status =
      odd ? hx_context_barrier(context) : hx_context_all_gather(context, HX_INT32, 2, mine, all);
  CHECK_FAILS(status, HX_ERROR_MISMATCH, "the barrier");
  CHECK_FAILS(status, HX_ERROR_MISMATCH, "the all-gather");

  int32_t *const lacking = odd ? NULL : all;
  const int root = odd ? 99 : 0;
  int64_t location = 0, sizes[64] = {0};
#define BAD(call, cause) CHECK_FAILS(call, HX_ERROR_ARGUMENT, cause)
  BAD(hx_context_broadcast(context, HX_INT32, root, 2, mine), "on rank 1: the root is 99");
  BAD(hx_context_broadcast(context, odd ? 77 : HX_INT32, 0, 2, mine), "77");
  BAD(hx_context_all_reduce(context, HX_INT32, odd ? 55 : HX_SUM, 2, mine, all), "55");
  BAD(hx_context_all_reduce(context, odd ? HX_FLOAT_COMPLEX : HX_FLOAT, HX_MAX, 2, mine, all), "on rank 1");
  BAD(hx_context_max_location(context, HX_INT32, 0, lacking, &location), "value is null");
  BAD(hx_context_gather(context, HX_INT32, 1, 2, mine, lacking), "is null");
  BAD(hx_context_scatter(context, HX_INT32, root, 2, mine, all), "the root is 99");
  BAD(hx_context_gather_variable(context, HX_INT32, root, 0, sizes, mine, all), "the root is 99");
  BAD(hx_context_all_gather(context, HX_INT32, 2, mine, lacking), "is null");
  BAD(hx_context_all_to_all(context, HX_INT32, odd ? -1 : 2, mine, all), "the count is -1");
  for (int at = 0; at < 4000; at++) CHECK(mine[at] == 1 + test_rank() && all[at] == 0);
  CHECK_OK(hx_context_all_reduce(context, HX_INT32, HX_MAX, 1, mine, all));
  CHECK(all[0] == test_size());
  CHECK_OK(hx_context_destroy(context));

  CHECK_OK(hx_context_create(MPI_COMM_WORLD, &(hx_context_options){.timeout = 1}, &context));
  MPI_Barrier(MPI_COMM_WORLD);
  if (!odd) CHECK_FAILS(hx_context_barrier(context), HX_ERROR_TIMEOUT, "the barrier waits for rank 1");
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
