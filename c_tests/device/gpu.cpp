// The CUDA and HIP back ends. The further arguments are `cuda` or `hip`, and what it is to run on: `gpu`,
// `mock` or `no-driver`.
#include "aware_mpi.hpp"
#include "driver.hpp"
#include "mock.hpp"
#include "scenarios.hpp"

namespace {

const int SKIPPED = 77, OUT_OF_MEMORY = 2, NO_DEVICE = 100, LAUNCH_FAILED = 719, NEWER_CODE = 916;

struct Gpu : Device {
  Gpu(const Driver &driver, const hx_context *context, int ordinal)
      : driver(driver), context(context), ordinal(ordinal) {
    driver.start(ordinal);
    stream = driver.create_stream();
  }
  char *allocate(size_t bytes) override { return driver.allocate(bytes); }
  void release(char *memory) override { driver.release(memory); }
  void copy(const void *from, bool from_device, void *to, bool to_device, size_t bytes) override {
    driver.copy(from, from_device, to, to_device, bytes, stream);
  }
  void queue(void (*work)(void *), void *user) {
    driver.call("cuLaunchHostFunc", "hipLaunchHostFunc", stream, work, user);
  }
  void stall() override {
    queue([](void *) { test_sleep_ms(20); }, nullptr);
  }
  void synchronize() override { driver.synchronize(stream); }

  const Driver &driver;
  const hx_context *context;
  int ordinal;
  void *stream;
};

struct Space {
  explicit Space(const Gpu &gpu, hx_cuda_options options = {}, const hx_context *context = nullptr) {
    CHECK_OK(gpu.driver.create_space(context ? context : gpu.context, gpu.ordinal, &options, &handle));
    CHECK_OK(hx_space_set_stream(handle, gpu.stream));
  }
  Space(const Space &) = delete;
  ~Space() { CHECK_OK(hx_space_destroy(handle)); }
  hx_space *handle;
};

hx_cuda_options with(int64_t hx_cuda_options::*option, int64_t value = 1) {
  hx_cuda_options options = {};
  return options.*option = value, options;
}

void check_creation(Gpu &gpu, Mock &mock) {
  hx_space *space = nullptr;
  CHECK_FAILS(gpu.driver.create_space(gpu.context, 2, nullptr, &space), HX_ERROR_DEVICE, "no GPU number 2");
  mock.init_error = NO_DEVICE;
  CHECK_FAILS(gpu.driver.create_space(gpu.context, 0, nullptr, &space), HX_ERROR_DEVICE,
              gpu.driver.is_hip ? "hipErrorNoDevice" : "CUDA_ERROR_NO_DEVICE");
  mock.init_error = 0;
  CHECK(!space);
}

void check_failures(Gpu &gpu, hx_context *context, Mock &mock) {
  const struct {
    int &error, code;
    hx_status status;
    const char *text;
  } failures[] = {{mock.device_memory_error, OUT_OF_MEMORY, HX_ERROR_MEMORY, "bytes of device memory"},
                  {mock.launch_error, LAUNCH_FAILED, HX_ERROR_DEVICE,
                   gpu.driver.is_hip ? "hipErrorLaunchFailure" : "CUDA_ERROR_LAUNCH_FAILED"},
                  {mock.launch_error, NEWER_CODE, HX_ERROR_DEVICE, "(916)"},
                  {mock.host_memory_error, OUT_OF_MEMORY, HX_ERROR_MEMORY, "bytes of pinned host memory"}};
  for (const auto &failure : failures) {
    Space space(gpu);
    Ring ring(context);
    Twin array(gpu, Ring::values(0, false));
    failure.error = failure.code;
    CHECK_FAILS(ring.exchange(array.data()), failure.status, failure.text);
    failure.error = 0;
    CHECK_OK(ring.exchange(array.data()));
    CHECK(array.read() == Ring::values(0, true));
  }
}

void check_other_gpu(Gpu &gpu, hx_context *context) {
  hx_space *other;
  CHECK_OK(gpu.driver.create_space(context, 1, nullptr, &other));
  Ring ring(context);
  Twin array(gpu, Ring::values(0, false));
  CHECK_FAILS(ring.exchange(array.data()), HX_ERROR_ARGUMENT,
              "lies on GPU 0, but the memory space is that of GPU 1");
  Space space(gpu);
  CHECK_OK(ring.exchange(array.data()));
  CHECK(array.read() == Ring::values(0, true));
  CHECK_OK(hx_space_destroy(other));
}

// Some axes wrap on the rank itself and some have walls, and the time levels are swapped.
void check_costs(Gpu &gpu, hx_context *context, Mock &mock, bool is_aware, int count, bool is_reverse,
                 int64_t cells) {
  hx_axis axes[3] = {};
  for (hx_axis &axis : axes) axis.cells = cells, axis.tiles = 1, axis.periodic = &axis != axes + 1;
  axes[0].cells *= axes[0].tiles = test_size();
  const float constant = 3;
  hx_field_spec spec = {};
  spec.type = HX_FLOAT, spec.halo = 1;
  spec.axes[1].wall[0] = HX_WALL_ODD, spec.axes[1].wall[1] = HX_WALL_CONSTANT,
  spec.axes[1].constant[1] = &constant;
  hx_grid *grid;
  hx_field *field;
  hx_field_info info;
  CHECK_OK(hx_grid_create(context, 3, axes, nullptr, &grid));
  CHECK_OK(hx_field_create(grid, &spec, &field));
  CHECK_OK(hx_field_describe(field, &info));
  // A space serves objects that are older than itself.
  Space space(gpu, with(&hx_cuda_options::gpu_aware_mpi, is_aware ? 1 : -1));
  std::list<Twin> twins;
  std::vector<hx_grid_array> levels[2][2];
  for (int at = 0; at < 2 * count; at++) {
    std::vector<float> values(info.length);
    for (size_t cell = 0; cell < values.size(); cell++) values[cell] = 0.1f * (cell + at + test_rank());
    twins.emplace_back(gpu, bytes_of(values));
    for (bool tested : {false, true}) levels[at % 2][tested].push_back({field, twins.back().side(tested)});
  }
  for (int step = 0; step < 8; step++) {
    const bool tested = step < 4;
    const hx_grid_array *arrays = levels[step % 2][tested].data();
    *mock.counts = {}, mock.stream_waits = 0, device_messages = 0;
    CHECK_OK(is_reverse ? hx_grid_exchange_reverse(grid, HX_SUM, 0, count, arrays)
                        : hx_grid_exchange(grid, 0, count, arrays));
    if (!tested) continue;
    const bool is_staged = !is_aware && test_size() > 1;
    CHECK(mock.counts->launches == 2 && mock.stream == gpu.stream && mock.stream_waits == 0);
    CHECK(mock.queued(gpu.stream) > 0 && mock.counts->copies_down == is_staged);
    CHECK((device_messages > 0) == (is_aware && test_size() > 1));
    const int uploads = step == 0 ? 1 + (count > 62) : step == 1 && count > 62;
    CHECK(mock.counts->copies_up == is_staged + uploads);
    CHECK(mock.counts->bytes_up - mock.counts->bytes_down < count * (is_reverse ? 16000 : 10000));
  }
  for (Twin &twin : twins) CHECK(twin.read() == twin.reference);
  CHECK(hx_field_destroy(field) + hx_grid_destroy(grid) == HX_OK);
}

void check_stuck_stream(Gpu &gpu, Mock &mock) {
  hx_context_options options = {};
  options.timeout = 0.3;
  hx_context *context;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, &options, &context));
  for (int is_early : {0, 1}) {
    Space space(gpu, with(&hx_cuda_options::early_return, is_early), context);
    Ring ring(context);
    Twin array(gpu, Ring::values(0, false));
    const hx_grid_array entry = {ring.field, array.data()};
    hx_request *request = nullptr;
    mock.is_stuck = true;
    if (is_early) CHECK_OK(hx_grid_begin(ring.grid, 0, 1, &entry, &request));
    CHECK_FAILS(is_early ? hx_request_wait(&request) : ring.exchange(array.data()), HX_ERROR_TIMEOUT,
                "waits for the GPU's stream");
    mock.is_stuck = false;
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_OK(is_early ? hx_request_wait(&request) : ring.exchange(array.data()));
    CHECK(array.read() == Ring::values(0, true));
    MPI_Barrier(MPI_COMM_WORLD);
  }
  {
    // Giving a request up does not outlast the time-out either.
    Space space(gpu, with(&hx_cuda_options::early_return), context);
    Ring ring(context);
    Twin array(gpu, Ring::values(0, false));
    const hx_grid_array entry = {ring.field, array.data()};
    hx_request *request;
    mock.is_stuck = true;
    CHECK_OK(hx_grid_begin(ring.grid, 0, 1, &entry, &request));
    CHECK_OK(hx_request_destroy(request));
    CHECK_FAILS(ring.exchange(array.data()), HX_ERROR_TIMEOUT, "waits for the GPU's stream");
    mock.is_stuck = false;
    MPI_Barrier(MPI_COMM_WORLD);
  }
  CHECK_OK(hx_context_destroy(context));
}

// The ranks wait for two objects in opposite orders, and one gives up a further request.
void check_early_return(Gpu &gpu, hx_context *context) {
  Space space(gpu, with(&hx_cuda_options::early_return));
  Ring first(context), second(context);
  Twin one(gpu, Ring::values(0, false)), other(gpu, Ring::values(100, false));
  const hx_grid_array arrays[] = {{first.field, one.data()}, {second.field, other.data()}};
  hx_request *requests[2];
  gpu.stall();
  CHECK_OK(hx_grid_begin(first.grid, 0, 1, arrays, requests));
  CHECK_OK(hx_grid_begin(second.grid, 0, 1, arrays + 1, requests + 1));
  for (int at : {0, 1}) CHECK_OK(hx_request_wait(requests + (at + test_rank()) % 2));
  CHECK(one.read() == Ring::values(0, true) && other.read() == Ring::values(100, true));
  gpu.stall();
  CHECK_OK(hx_grid_begin(first.grid, 0, 1, arrays, requests));
  CHECK_OK(test_rank() == 0 ? hx_request_destroy(requests[0]) : hx_request_wait(requests));
  MPI_Barrier(MPI_COMM_WORLD);
}

// A blocking call on the host follows an early begin, and both have long messages for one rank.
void check_early_then_blocking(Gpu &gpu, hx_context *context) {
  const int64_t length = 60000;
  Space space(gpu, with(&hx_cuda_options::early_return));
  hx_axis axes[2] = {};
  axes[0].cells = axes[0].tiles = test_size(), axes[1].cells = length, axes[1].tiles = 1;
  hx_field_spec spec = {};
  spec.type = HX_FLOAT, spec.axes[0].halo[0] = spec.axes[0].halo[1] = 1;
  const auto rows = [&](int added, bool with_ghosts) {
    std::vector<float> values;
    for (int rank = test_rank() - 1; rank <= test_rank() + 1; rank++) {
      const bool is_known = rank == test_rank() || (with_ghosts && rank >= 0 && rank < test_size());
      values.insert(values.end(), length, is_known ? added + rank : -1);
    }
    return values;
  };
  hx_grid *grids[2];
  hx_field *fields[2];
  for (int at : {0, 1})
    CHECK(hx_grid_create(context, 2, axes, nullptr, grids + at) +
              hx_field_create(grids[at], &spec, fields + at) ==
          HX_OK);
  // The first round uploads the plan, which waits for the stream.
  for (int round = 0; round < 2; round++) {
    Twin on_device(gpu, bytes_of(rows(0, false)));
    std::vector<float> on_host = rows(100, false);
    const hx_grid_array arrays[] = {{fields[0], on_device.data()}, {fields[1], on_host.data()}};
    hx_request *request;
    gpu.stall();
    CHECK_OK(hx_grid_begin(grids[0], 0, 1, arrays, &request));
    CHECK_OK(hx_grid_exchange(grids[1], 0, 1, arrays + 1));
    CHECK_OK(hx_request_wait(&request));
    CHECK(on_device.read() == bytes_of(rows(0, true)) && on_host == rows(100, true));
  }
  for (int at : {0, 1}) CHECK(hx_field_destroy(fields[at]) + hx_grid_destroy(grids[at]) == HX_OK);
}

// Without that option, a neighbour's wait needs no further call of this rank.
void check_begin_sends(Gpu &gpu, hx_context *context) {
  Space space(gpu);
  Ring ring(context);
  Twin array(gpu, Ring::values(0, false));
  const hx_grid_array entry = {ring.field, array.data()};
  hx_request *request;
  gpu.stall();
  CHECK_OK(hx_grid_begin(ring.grid, 0, 1, &entry, &request));
  if (test_rank() == 0) MPI_Barrier(MPI_COMM_WORLD);
  CHECK_OK(hx_request_wait(&request));
  if (test_rank() != 0) MPI_Barrier(MPI_COMM_WORLD);
  CHECK(array.read() == Ring::values(0, true));
}

// Queued work writes an array on the host.
void check_host_memory(Gpu &gpu, hx_context *context) {
  for (bool is_pinned : {true, false}) {
    Space space(gpu, with(&hx_cuda_options::uses_host_memory, !is_pinned));
    Ring ring(context);
    Twin fresh(gpu, Ring::values(0, false));
    void *allocated;
    CHECK_OK(hx_field_allocate(ring.field, &allocated));
    char *const array = is_pinned ? gpu.driver.allocate(fresh.size(), true) : static_cast<char *>(allocated);
    gpu.stall();
    gpu.copy(fresh.data(), true, array, false, fresh.size());
    CHECK_OK(ring.exchange(array));
    CHECK(Bytes(array, array + fresh.size()) == Ring::values(0, true));
    if (is_pinned) gpu.driver.release(array, true);
  }
}

void check_stream_may_go_first(Gpu &gpu, hx_context *context) {
  for (bool sets_another : {false, true}) {
    Ring ring(context);
    Twin array(gpu, Ring::values(0, false));
    {
      Space space(gpu);
      void *const stream = gpu.driver.create_stream();
      CHECK_OK(hx_space_set_stream(space.handle, stream));
      CHECK_OK(ring.exchange(array.data()));
      gpu.driver.call("cuStreamDestroy_v2", "hipStreamDestroy", stream);
      if (sets_another) CHECK_OK(hx_space_set_stream(space.handle, gpu.stream));
    }
    CHECK(array.read() == Ring::values(0, true));
  }
}

void run(const Driver &driver, hx_context *context, Mock *mock) {
  Gpu gpu(driver, context, mock ? 0 : test_rank() % driver.count_gpus());
  for (int is_early : {0, 1}) {
    Space space(gpu, with(&hx_cuda_options::early_return, is_early));
    run_scenarios(gpu, context, 100 + 16 * is_early, 16);
  }
  check_early_return(gpu, context);
  check_early_then_blocking(gpu, context);
  check_begin_sends(gpu, context);
  check_host_memory(gpu, context);
  check_stream_may_go_first(gpu, context);
  if (!mock) return;
  check_creation(gpu, *mock);
  check_failures(gpu, context, *mock);
  check_other_gpu(gpu, context);
  check_stuck_stream(gpu, *mock);
  // What remains is the test's own hold on the context.
  CHECK(mock->retained == !driver.is_hip && mock->pushed == !driver.is_hip);
  CHECK(mock->modules == 0 && mock->events == 0 && mock->allocated() == 0);

  for (bool is_aware : {false, true}) {
    if (is_aware) open_for_mpi = mock->open;
    for (bool is_reverse : {false, true}) {
      for (int count : {1, 5, 70}) check_costs(gpu, context, *mock, is_aware, count, is_reverse, 4);
      check_costs(gpu, context, *mock, is_aware, 1, is_reverse, 40);
    }
  }
  Space space(gpu, with(&hx_cuda_options::gpu_aware_mpi));
  run_scenarios(gpu, context, 200, 24);
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 4);
  const std::string wanted = argv[3];
  const Driver driver(argv[2] == std::string("hip"));
  const auto mock = driver.find<Mock *()>("mock_state");
  const char *obstacle = nullptr;
  hx_context *context;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  if (wanted == "mock") {
    CHECK(mock && driver.count_gpus() == 2);
    run(driver, context, mock());
  } else if (wanted == "gpu") {
    if (mock || driver.count_gpus() == 0)
      obstacle = "there is no GPU";
    else
      run(driver, context, nullptr);
  } else if (driver.count_gpus() > 0) {
    obstacle = "there is a GPU";
  } else {
    hx_space *space = nullptr;
    const char *const cause = driver.is_installed() ? "Init failed"
                              : driver.is_hip       ? "libamdhip64.so"
                                                    : "libcuda.so.1";
    CHECK_FAILS(driver.create_space(context, 0, nullptr, &space), HX_ERROR_DEVICE, cause);
    CHECK(!space);
  }
  CHECK_OK(hx_context_destroy(context));
  if (obstacle) printf("skipped: %s\n", obstacle);
  test_finish();
  return obstacle ? SKIPPED : 0;
}
