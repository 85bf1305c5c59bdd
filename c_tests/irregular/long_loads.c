// Loads that cross in parts: of any lengths and datum sizes, between ranks that block and ranks that do not.
#include <harness.h>

enum { MOST_BYTES = 3 << 20, MOST_RANKS = 4 };

static const int sizes[] = {8, 24, 96, 1000, 70000};

// All ranks can work out every rank's destinations.
typedef struct {
  int count, *destinations, blocks;
} Load;

static Load load_of(int round, int rank, int size) {
  test_random random = test_random_seed((uint64_t)(round * MOST_RANKS + rank));
  const int bytes = test_random_int(&random, 0, 4) ? test_random_int(&random, 0, MOST_BYTES) : 1000;
  const int stretch = (int[]){1, 50, MOST_BYTES}[test_random_int(&random, 0, 2)];
  Load load = {bytes / size, malloc(sizeof(int) * (size_t)(bytes / size + 1)),
               test_random_int(&random, 0, 3)};
  for (int at = 0, to = 0; at < load.count; at++) {
    if (at % stretch == 0)
      to = stretch == MOST_BYTES ? (rank + 1) % test_size() : test_random_int(&random, 0, test_size() - 1);
    load.destinations[at] = to;
  }
  return load;
}

static uint64_t word_of(int round, int rank, int64_t word) {
  return (uint64_t)word << 16 | (uint64_t)(round * MOST_RANKS + rank);
}

static void one_round(hx_irregular *irregular, int round, uint64_t *send, uint64_t *receive) {
  const int size = sizes[round % 5], words = size / 8;
  const Load mine = load_of(round, test_rank(), size);
  int64_t received, at = 0;
  hx_request *request = NULL;
  for (int word = 0; word < mine.count * words; word++) send[word] = word_of(round, test_rank(), word);
  CHECK_OK(hx_irregular_create_data_uniform(irregular, mine.count, mine.destinations, &received));
  // A rank that has begun owes the others nothing, even while it is in a barrier.
  CHECK_OK(mine.blocks ? hx_irregular_exchange_uniform(irregular, size, send, receive)
                       : hx_irregular_begin_uniform(irregular, size, send, receive, &request));
  memset(send, 0, MOST_BYTES);
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK_OK(hx_request_wait(&request));
  for (int turn = -1; turn < test_size(); turn++) {
    if (turn == test_rank()) continue;
    const int rank = turn < 0 ? test_rank() : turn, me = test_rank();
    const Load theirs = load_of(round, rank, size);
    for (int datum = 0; datum < theirs.count; datum++)
      for (int word = 0; word < words && theirs.destinations[datum] == me; word++)
        CHECK(receive[at++] == word_of(round, rank, datum * words + word));
    free(theirs.destinations);
  }
  CHECK(at == received * words);
  free(mine.destinations);
}

// Rank 0 times out with most of its load unwritten. The others get all of it, as it was during the call.
static void time_out(uint64_t *send, uint64_t *receive) {
  enum { COUNT = MOST_BYTES / 8 };
  static int destinations[COUNT];
  const int me = test_rank(), before = (me + test_size() - 1) % test_size(), next = (me + 1) % test_size();
  hx_context *context;
  hx_irregular *irregular;
  hx_request *request;
  hx_status status;
  int64_t received;
  for (int at = 0; at < COUNT; at++) destinations[at] = next, send[at] = word_of(0, me, at), receive[at] = 0;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, &(hx_context_options){.timeout = 1}, &context));
  CHECK_OK(hx_irregular_create(context, NULL, &irregular));
  CHECK_OK(hx_irregular_create_data_uniform(irregular, COUNT, destinations, &received));
  if (me == 0) {
    CHECK_FAILS(hx_irregular_exchange_uniform(irregular, 8, send, receive), HX_ERROR_TIMEOUT, "waits for");
    memset(send, 0, MOST_BYTES);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (me != 0) {
    CHECK_OK(hx_irregular_begin_uniform(irregular, 8, send, receive, &request));
    while ((status = hx_request_wait(&request)) == HX_ERROR_TIMEOUT) {}
    CHECK_OK(status);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  for (int at = 0; at < COUNT; at++) CHECK(receive[at] == (me ? word_of(0, before, at) : 0));
  CHECK_OK(hx_irregular_destroy(irregular));
  CHECK_OK(hx_context_destroy(context));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(test_size() <= MOST_RANKS);
  uint64_t *send = malloc(MOST_BYTES), *receive = malloc(MOST_BYTES * MOST_RANKS);
  hx_context *context;
  hx_irregular *irregular;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  CHECK_OK(hx_irregular_create(context, NULL, &irregular));
  for (int round = 0; round < 240 / test_size(); round++) one_round(irregular, round, send, receive);
  CHECK_OK(hx_irregular_destroy(irregular));
  CHECK_OK(hx_context_destroy(context));
  time_out(send, receive);
  free(send), free(receive);
  return test_finish();
}
