// What is lent to a context serves the blocks that are cut from it, and is not called once all of them are
// gone.
#include "aware_mpi.hpp"
#include "pretend.hpp"

namespace {

pretend::Gpu gpu;
int callbacks, parallel_calls;

pretend::Gpu &called() { return callbacks++, gpu; }

hx_space *add_space(hx_context *context, bool is_known_to_mpi) {
  hx_space_callbacks table = {};
  table.contains = [](void *, const void *address) -> int { return called().contains(address); };
  table.allocate = [](void *, int64_t bytes, int on_host) { return called().allocate(bytes, on_host); };
  table.release = [](void *, void *memory, int on_host) { called().release(memory, on_host); };
  table.copy = [](void *, const void *from, void *to, int64_t bytes, int to_host) {
    return called().copy(nullptr, from, to_host, to, !to_host, bytes), 0;
  };
  table.launch_move = [](void *, const hx_move *kernel) {
    return pretend::callbacks(false).launch_move(&called(), kernel);
  };
  table.synchronize = [](void *) { return called().synchronize(nullptr), 0; };
  table.known_to_mpi = is_known_to_mpi;
  hx_space *space;
  CHECK_OK(hx_space_create(context, &table, nullptr, &space));
  return space;
}

// A border on a block of two of the four ranks, and its array on the device.
struct Pair {
  static const int ROW = 30000;

  Pair() {
    const hx_triple grid = {2, 2, 1}, shape = {2, 1, 1};
    const hx_layer layer = {ROW, 1, 1, 1, 0, 0, 1, 1};
    CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
    CHECK_OK(hx_block_create(context, &grid, &shape, &block));
    CHECK_OK(hx_border_create(block, &layer, nullptr, &border));
    std::fill_n(contents(), 3 * ROW, test_rank());
  }
  ~Pair() {
    CHECK(hx_border_destroy(border) + hx_block_destroy(block) + hx_context_destroy(context) == HX_OK);
  }

  float *contents() { return gpu.open(array, 3 * ROW * sizeof(float)); }

  hx_context *context;
  hx_block *block;
  hx_border *border;
  float *array = static_cast<float *>(gpu.allocate(3 * ROW * sizeof(float), false));
};

void check_blocks_inherit() {
  Pair pair;
  // Both are lent after the block was made.
  hx_space *space = add_space(pair.context, false);
  const auto parallel_for = [](int64_t count, hx_task task, void *job, void *) {
    for (parallel_calls++; count > 0;) task(--count, job);
  };
  CHECK_OK(hx_context_set_parallel_for(pair.context, parallel_for, nullptr));

  CHECK_OK(hx_border_exchange(pair.border, pair.array));
  gpu.synchronize(nullptr);
  CHECK(pair.contents()[test_rank() < 2 ? 3 * Pair::ROW - 1 : 0] == (test_rank() ^ 2));
  const hx_layer layer = {1024, 1024, 1, 1, 1, 1, 1, 1};
  hx_publisher *publisher;
  CHECK_OK(hx_publisher_create(pair.block, &layer, 1, nullptr, &publisher));
  parallel_calls = 0;
  CHECK_OK(hx_publisher_publish(publisher, std::vector<float>(1026 * 1026).data(), 0));
  CHECK(parallel_calls > 0);
  CHECK(hx_publisher_destroy(publisher) + hx_space_destroy(space) == HX_OK);
}

// Each rank gives up a request, and the first two are gone before the others begin. Returns the callbacks so
// far.
int abandon_requests(bool is_known_to_mpi) {
  auto *pair = new Pair;
  hx_space *space = add_space(pair->context, is_known_to_mpi);
  int callbacks_before = 0;
  for (int turn = 0; turn < 2; turn++) {
    if (turn == test_rank() / 2) {
      hx_request *request;
      CHECK_OK(hx_border_begin(pair->border, pair->array, &request));
      CHECK(hx_request_destroy(request) + hx_space_destroy(space) == HX_OK);
      delete pair;
      callbacks_before = callbacks;
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  // Creating a context looks after what earlier ones have left.
  Pair another;
  CHECK(callbacks == callbacks_before);
  return callbacks_before;
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  open_for_mpi = [](const void *at, size_t bytes) {
    return gpu.contains(at) ? gpu.contents(at, bytes) : nullptr;
  };
  check_blocks_inherit();
  abandon_requests(false);
  const int callbacks_before = abandon_requests(true);
  test_finish();
  CHECK(callbacks == callbacks_before);
}
