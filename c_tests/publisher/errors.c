/* A bad call gets a status and a message, leaves its outputs alone, and does no harm. */
#include "setup.h"

#include <limits.h>

#define REFUSED(call, text) CHECK_FAILS(call, HX_ERROR_ARGUMENT, text)
/* A collective call fails with the same message on all ranks. */
#define ALL_FAIL(call, status, text) (CHECK_FAILS(call, status, text), check_same_message())

/* Every refused call is given these outputs. */
static struct {
  hx_context *context;
  hx_block *block;
  hx_border *border;
  hx_publisher *publisher;
  hx_request *request;
  hx_block_info info;
  hx_statistics statistics;
  hx_cube cube;
  void *data;
  MPI_Comm comm;
  MPI_Request requests[64];
  int64_t count;
  double time;
  int number;
} out;

static void check_same_message(void) {
  char first[1024] = "";
  strncpy(first, hx_last_error(), sizeof first - 1);
  MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
  CHECK(strcmp(first, hx_last_error()) == 0);
}

static void null_handles(void) {
  float array[1] = {0};
  REFUSED(hx_context_rank(NULL, &out.number), "null");
  REFUSED(hx_context_size(NULL, &out.number), "null");
  REFUSED(hx_context_create(MPI_COMM_NULL, NULL, &out.context), "");
  REFUSED(hx_block_create(NULL, NULL, NULL, &out.block), "context is null");
  REFUSED(hx_block_describe(NULL, &out.info), "block is null");
  REFUSED(hx_block_comm(NULL, &out.comm), "block is null");
  REFUSED(hx_block_neighbor(NULL, NULL, 0, 1, &out.number), "null");
  REFUSED(hx_border_create(NULL, &SMALL_LAYER, NULL, &out.border), "block is null");
  REFUSED(hx_border_exchange(NULL, array), "null");
  REFUSED(hx_border_begin(NULL, array, &out.request), "null");
  REFUSED(hx_border_begin_mpi(NULL, array, 1, out.requests), "null");
  REFUSED(hx_border_count_mpi_requests(NULL, &out.count), "null");
  REFUSED(hx_border_set_name(NULL, "name"), "null");
  REFUSED(hx_border_statistics(NULL, &out.statistics), "null");
  REFUSED(hx_request_wait(NULL), "null");
  REFUSED(hx_request_test(NULL, &out.number), "null");
  REFUSED(hx_request_wait_mpi(1, NULL), "null");
  REFUSED(hx_publisher_create(NULL, &SMALL_LAYER, 1, NULL, &out.publisher), "block is null");
  REFUSED(hx_publisher_increase_time_level(NULL), "publisher is null");
  REFUSED(hx_publisher_publish(NULL, array, 0), "publisher is null");
  REFUSED(hx_publisher_acquire(NULL, &out.data), "publisher is null");
  REFUSED(hx_publisher_commit(NULL, 0), "publisher is null");
  REFUSED(hx_publisher_copy_forward(NULL, 0), "publisher is null");
  REFUSED(hx_publisher_update_all_active_indices(NULL), "publisher is null");
  REFUSED(hx_publisher_set_name(NULL, "name"), "publisher is null");
  REFUSED(hx_publisher_statistics(NULL, &out.statistics), "publisher is null");

  hx_request *finished = NULL;
  CHECK_OK(hx_request_wait(&finished));
  CHECK_OK(hx_request_wait_mpi(0, NULL));
  CHECK_OK(hx_request_destroy(NULL));
  CHECK_OK(hx_publisher_destroy(NULL));
  CHECK_OK(hx_border_destroy(NULL));
  CHECK_OK(hx_block_destroy(NULL));
  CHECK_OK(hx_context_destroy(NULL));
}

static void refuse_delay(hx_publisher *publisher, int delay, const char *text) {
  REFUSED(hx_publisher_edit(publisher, delay, &out.data), text);
  REFUSED(hx_publisher_exchange_borders(publisher, delay), text);
  REFUSED(hx_publisher_is_exchange_finished(publisher, delay, &out.number), text);
  REFUSED(hx_publisher_wait(publisher, delay), text);
  REFUSED(hx_publisher_create_cube(publisher, delay, &out.cube), text);
  REFUSED(hx_publisher_update_active_indices(publisher, delay), text);
  REFUSED(hx_publisher_last_update_time(publisher, 0, delay, &out.time), text);
}

static void bad_grids(const hx_context *context) {
  const int size = test_size();
  const hx_triple row = {1, size, 1};
  const struct {
    hx_triple grid, shape;
    const char *text;
  } cases[] = {{{1, size + 1, 1}, {0, 0, 0}, "ranks, but the communicator has"},
               {{1, size, 2}, {0, 0, 0}, "ranks, but the communicator has"},
               {{65536, 65536, 1}, {0, 0, 0}, "65536 x 65536"},
               {{INT_MAX, INT_MAX, INT_MAX}, {0, 0, 0}, "2147483647"},
               {{-2, 1, 1}, {0, 0, 0}, "rows is -2"},
               {row, {1, -3, 1}, "columns is -3"},
               {row, {1, size + 1, 1}, "do not tile"}};
  for (int i = 0; i < COUNT(cases); i++)
    ALL_FAIL(hx_block_create(context, &cases[i].grid, &cases[i].shape, &out.block), HX_ERROR_ARGUMENT,
             cases[i].text);
  REFUSED(hx_block_neighbor(&row, &(hx_triple){1, 0, 0}, 0, 1, &out.number), "outside");
  if (size == 1) return;

  ALL_FAIL(hx_block_create(context, test_rank() ? &row : &(hx_triple){size, 1, 1}, NULL, &out.block),
           HX_ERROR_MISMATCH, "the grid");
  hx_block *block;
  CHECK_OK(hx_block_create(context, &(hx_triple){1, size - 1, 1}, NULL, &block));
  if (test_rank() == size - 1) REFUSED(hx_border_create(block, &SMALL_LAYER, NULL, &out.border), "beyond");
  CHECK_OK(hx_block_destroy(block));
}

/* Only the ranks that are `bad` pass bad arguments. */
static void bad_creations(const hx_block *block, const model *m, int bad) {
  const int64_t big = INT64_C(1) << 32;
  const struct {
    hx_layer layer;
    const char *text;
  } cases[] = {{{-5, 4, 2, 1, 1, 1, 1, 1}, "nx is -5"},
               {{5, 0, 2, 1, 1, 1, 1, 1}, "ny is 0"},
               {{5, 4, INT64_MIN, 1, 1, 1, 1, 1}, "nf is -9223372036854775808"},
               {{5, 4, 2, 0, 1, 1, 1, 1}, "nbatch is 0"},
               {{5, 4, 2, 1, -1, 1, 1, 1}, "left halo is -1"},
               {{5, 4, 2, 1, 1, 1, 1, -7}, "up halo is -7"},
               {{5, 4, 2, 1, 1, 65537, 1, 1}, "65537"},
               {{INT64_MAX, 4, 2, 1, 1, 1, 1, 1}, "9223372036854775807"},
               {{big, big, 1, 1, 0, 0, 0, 0}, "4294967296"},
               {{65536, 65536, 65536, 65536, 0, 0, 0, 0}, "65536"}};
  const hx_layer *good = &m->layer;
  for (int i = 0; i < COUNT(cases); i++) {
    const hx_layer *layer = bad ? &cases[i].layer : good;
    ALL_FAIL(hx_border_create(block, layer, NULL, &out.border), HX_ERROR_ARGUMENT, cases[i].text);
    ALL_FAIL(hx_publisher_create(block, layer, 2, NULL, &out.publisher), HX_ERROR_ARGUMENT, cases[i].text);
  }
  ALL_FAIL(hx_border_create(block, bad ? NULL : good, NULL, &out.border), HX_ERROR_ARGUMENT, "layer is null");
  ALL_FAIL(hx_border_create(block, good, NULL, bad ? NULL : &out.border), HX_ERROR_ARGUMENT, "null");
  ALL_FAIL(hx_publisher_create(block, good, 2, NULL, bad ? NULL : &out.publisher), HX_ERROR_ARGUMENT, "null");
  ALL_FAIL(hx_publisher_create(block, good, bad ? 0 : 2, NULL, &out.publisher), HX_ERROR_ARGUMENT, "is 0");
  ALL_FAIL(hx_publisher_create(block, good, bad ? -4 : 2, NULL, &out.publisher), HX_ERROR_ARGUMENT, "is -4");

  const hx_publisher_options wrong_length = {.array_length = bad ? 12345 : m->length};
  const hx_publisher_options uninitialised = {.reserved = {0, bad}}, sparse = {.sparse = 1};
  const hx_layer terabyte = {1 << 19, 1 << 19, 1, 1, 0, 0, 0, 0};
  ALL_FAIL(hx_publisher_create(block, good, 2, &wrong_length, &out.publisher), HX_ERROR_ARGUMENT, "12345");
  ALL_FAIL(hx_publisher_create(block, good, 2, &uninitialised, &out.publisher), HX_ERROR_ARGUMENT,
           "reserved");
  ALL_FAIL(hx_publisher_create(block, bad ? &terabyte : good, bad ? INT_MAX : 2, NULL, &out.publisher),
           HX_ERROR_ARGUMENT, "2147483647");
  /* A list's indexes have 32 bits. */
  ALL_FAIL(hx_publisher_create(block, bad ? &terabyte : good, 1, &sparse, &out.publisher), HX_ERROR_ARGUMENT,
           "274877906944");
  /* 256 TiB is a legal size, but no address space has room for it. */
  ALL_FAIL(hx_publisher_create(block, bad ? &terabyte : good, 256, NULL, &out.publisher), HX_ERROR_MEMORY,
           "allocate");
}

static void disagreements(const hx_block *block, int odd) {
  const hx_border_options options = {.mpi_requests = odd};
  hx_layer wider = SMALL_LAYER, deeper = SMALL_LAYER;
  wider.nx += odd;
  deeper.down += odd;
  ALL_FAIL(hx_border_create(block, &wider, NULL, &out.border), HX_ERROR_MISMATCH, "nx");
  ALL_FAIL(hx_publisher_create(block, &deeper, 2, NULL, &out.publisher), HX_ERROR_MISMATCH, "down halo");
  ALL_FAIL(hx_publisher_create(block, &SMALL_LAYER, 2 + odd, NULL, &out.publisher), HX_ERROR_MISMATCH,
           "levels");
  ALL_FAIL(hx_border_create(block, &SMALL_LAYER, &options, &out.border), HX_ERROR_MISMATCH, "mpi_requests");
  ALL_FAIL(odd ? hx_border_create(block, &SMALL_LAYER, NULL, &out.border)
               : hx_publisher_create(block, &SMALL_LAYER, 2, NULL, &out.publisher),
           HX_ERROR_MISMATCH, "border exchange");
}

/* Only rank 0 makes the bad calls, so one that counted as an exchange would put it out of step. */
static void bad_calls(const hx_block *block, const model *m) {
  hx_publisher *publisher = publisher_new(block, m, 3, 1);
  hx_border *border = border_new(block, m);
  float *array = array_of(m, 1);
  void *level;
  publish_seed(publisher, m, 2);
  if (test_rank() == 0) {
    refuse_delay(NULL, 0, "publisher is null");
    refuse_delay(publisher, -1, "delay is -1, expected 0 to 2");
    refuse_delay(publisher, 3, "delay is 3, expected 0 to 2");
    refuse_delay(publisher, INT_MAX, "delay is 2147483647");
    REFUSED(hx_publisher_last_update_time(publisher, 1, 0, &out.time), "batch element is 1");
    REFUSED(hx_publisher_last_update_time(publisher, -1, 0, &out.time), "batch element is -1");
    REFUSED(hx_publisher_publish(publisher, NULL, 3), "null");
    REFUSED(hx_publisher_acquire(publisher, NULL), "null");
    REFUSED(hx_publisher_create_cube(publisher, 0, NULL), "null");
    REFUSED(hx_publisher_is_exchange_finished(publisher, 0, NULL), "null");
    REFUSED(hx_publisher_set_name(publisher, NULL), "null");
    CHECK_OK(hx_publisher_acquire(publisher, &level));
    REFUSED(hx_publisher_publish(publisher, level, 3), "hx_publisher_commit");
    REFUSED(hx_border_exchange(border, NULL), "null");
    REFUSED(hx_border_begin(border, NULL, &out.request), "null");
    REFUSED(hx_border_begin(border, array, NULL), "null");
    REFUSED(hx_border_begin_mpi(border, array, 64, out.requests), "count is 64");
    REFUSED(hx_request_wait_mpi(-1, out.requests), "count is -1");
  }
  CHECK_LEVEL(m, publisher, 0, 2);
  publish_seed(publisher, m, 4);
  CHECK_LEVEL(m, publisher, 0, 4);
  CHECK_OK(hx_border_exchange(border, array));
  CHECK_EXCHANGED(m, array, 1);
  array_free(m, array);
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_publisher_destroy(publisher));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  const hx_triple grid = square_grid();
  const model m = model_of(grid, SMALL_LAYER);
  hx_context *context;
  hx_block *block;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  memset(&out, FENCE_BYTE, sizeof out);

  null_handles();
  bad_grids(context);
  CHECK_OK(hx_block_create(context, &grid, NULL, &block));
  bad_creations(block, &m, 1);
  bad_creations(block, &m, test_rank() == 0);
  bad_creations(block, &m, test_rank() == test_size() - 1);
  if (test_size() > 1) {
    disagreements(block, test_rank() == 0);
    disagreements(block, test_rank() == test_size() - 1);
  }
  bad_calls(block, &m);

  for (size_t i = 0; i < sizeof out; i++) CHECK(((unsigned char *)&out)[i] == FENCE_BYTE);
  CHECK_OK(hx_block_destroy(block));
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
