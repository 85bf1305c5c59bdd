// The CUDA back end. The second argument is `gpu`, `mock` or `no-driver`: what it is to run on.
#include "driver.hpp"
#include "mock.hpp"
#include "scenarios.hpp"

namespace {

const int SKIPPED = 77, OUT_OF_MEMORY = 2, NO_DEVICE = 100, LAUNCH_FAILED = 719;

struct CudaDevice : Device {
  CudaDevice(const Driver &driver, void *stream) : driver(driver), stream(stream) {}
  char *allocate(size_t bytes) override {
    char *memory = nullptr;
    driver.call("cuMemAlloc_v2", &memory, bytes);
    return memory;
  }
  void release(char *memory) override { driver.call("cuMemFree_v2", memory); }
  void copy(const void *from, bool from_device, void *to, bool to_device, size_t bytes) override {
    const char *name = !from_device ? "cuMemcpyHtoDAsync_v2"
                       : to_device  ? "cuMemcpyDtoDAsync_v2"
                                    : "cuMemcpyDtoHAsync_v2";
    driver.call(name, to, from, bytes, stream);
  }
  void stall() override {
    void (*const sleep)(void *) = [](void *) { test_sleep_ms(20); };
    driver.call("cuLaunchHostFunc", stream, sleep, stream);
  }
  void synchronize() override { driver.call("cuStreamSynchronize", stream); }

  const Driver &driver;
  void *stream;
};

void check_creation(hx_context *context, Mock &mock) {
  hx_space *space = nullptr;
  CHECK_FAILS(hx_space_create_cuda(context, 2, nullptr, &space), HX_ERROR_DEVICE, "no GPU number 2");
  mock.init_error = NO_DEVICE;
  CHECK_FAILS(hx_space_create_cuda(context, 0, nullptr, &space), HX_ERROR_DEVICE, "CUDA_ERROR_NO_DEVICE");
  mock.init_error = 0;
  CHECK(!space);
}

void check_failures(CudaDevice &device, hx_context *context, Mock &mock) {
  const struct {
    int &error, code;
    hx_status status;
    const char *text;
  } failures[] = {{mock.device_memory_error, OUT_OF_MEMORY, HX_ERROR_MEMORY, "bytes of device memory"},
                  {mock.launch_error, LAUNCH_FAILED, HX_ERROR_DEVICE, "CUDA_ERROR_LAUNCH_FAILED"},
                  {mock.host_memory_error, OUT_OF_MEMORY, HX_ERROR_MEMORY, "bytes of pinned host memory"}};
  for (const auto &failure : failures) {
    if (&failure.error == &mock.host_memory_error && test_size() == 1) continue;
    hx_space *space;
    CHECK_OK(hx_space_create_cuda(context, 0, nullptr, &space));
    CHECK_OK(hx_space_set_stream(space, device.stream));
    Ring ring(context);
    Twin array(device, Ring::values(0, false));
    failure.error = failure.code;
    CHECK_FAILS(ring.exchange(array.data()), failure.status, failure.text);
    failure.error = 0;
    CHECK_OK(ring.exchange(array.data()));
    CHECK(array.read() == Ring::values(0, true));
    CHECK_OK(hx_space_destroy(space));
  }
}

void check_launches(CudaDevice &device, hx_context *context, Mock &mock) {
  const auto queued = device.driver.find<size_t(void *)>("mock_queued");
  // The other GPU's space comes first, and must leave this one's arrays alone.
  hx_space *other, *space;
  CHECK_OK(hx_space_create_cuda(context, 1, nullptr, &other));
  CHECK_OK(hx_space_create_cuda(context, 0, nullptr, &space));
  Ring ring(context);
  Twin array(device, Ring::values(0, false));
  device.synchronize();
  for (void *stream : {static_cast<void *>(nullptr), device.stream}) {
    CHECK_OK(hx_space_set_stream(space, stream));
    CHECK(queued(nullptr) == 0);
    mock.launches = 0;
    CHECK_OK(ring.exchange(array.data()));
    CHECK(mock.launches == 2 && mock.stream == stream && mock.word == sizeof(float));
    // The wait leaves the unpacking to the stream.
    CHECK(queued(stream) > 0);
  }
  CHECK(array.read() == Ring::values(0, true));

  Twin shifted(device, Ring::values(0, true), true, 1);
  const hx_grid_array entry = {ring.field, shifted.data()};
  CHECK_FAILS(hx_grid_exchange_reverse(ring.grid, HX_SUM, 0, 1, &entry), HX_ERROR_ARGUMENT, "not aligned");
  CHECK_OK(hx_space_destroy(space));
  CHECK_OK(hx_space_destroy(other));
}

void run(const Driver &driver, hx_context *context, Mock *mock) {
  const int ordinal = mock ? 0 : test_rank() % driver.count_gpus();
  CudaDevice device(driver, driver.start(ordinal));
  hx_space *space;
  CHECK_OK(hx_space_create_cuda(context, ordinal, nullptr, &space));
  CHECK_OK(hx_space_set_stream(space, device.stream));
  run_scenarios(device, context, 100, 24);
  CHECK_OK(hx_space_destroy(space));
  if (!mock) return;
  check_creation(context, *mock);
  check_failures(device, context, *mock);
  check_launches(device, context, *mock);
  // What remains is the test's own hold on the context.
  CHECK(mock->retained == 1 && mock->pushed == 1 && mock->modules == 0 && mock->allocated == 0);
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 3);
  const std::string wanted = argv[2];
  const Driver driver;
  const auto mock = driver.is_installed() ? driver.find<Mock *()>("mock_state") : nullptr;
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
  } else if (driver.is_installed()) {
    obstacle = "a driver is installed";
  } else {
    hx_space *space = nullptr;
    CHECK_FAILS(hx_space_create_cuda(context, 0, nullptr, &space), HX_ERROR_DEVICE, "libcuda.so.1");
    CHECK(!space);
  }
  CHECK_OK(hx_context_destroy(context));
  if (obstacle) printf("skipped: %s\n", obstacle);
  test_finish();
  return obstacle ? SKIPPED : 0;
}
