// A program's own memory space, on the pretend GPU, with an MPI that takes its pointers and one that does
// not.
#include "aware_mpi.hpp"
#include "pretend.hpp"
#include "scenarios.hpp"

#include <numeric>

namespace {

pretend::Gpu gpu;
bool mpi_knows_gpu;

struct PretendDevice : Device {
  char *allocate(size_t bytes) override { return static_cast<char *>(gpu.allocate(bytes, false)); }
  void release(char *memory) override { gpu.release(memory, false); }
  void copy(const void *from, bool from_device, void *to, bool to_device, size_t bytes) override {
    gpu.copy(nullptr, from, from_device, to, to_device, bytes);
  }
  void synchronize() override { gpu.synchronize(nullptr); }
} device;

// The name of the callback that fails.
std::string failing;
const hx_space_callbacks sound = pretend::callbacks(false);

// Those of 1.0, without boxes.
hx_space_callbacks callbacks() {
  hx_space_callbacks table = sound;
  table.allocate = [](void *user, int64_t bytes, int on_host) {
    return failing == (on_host ? "host memory" : "device memory") ? nullptr
                                                                  : sound.allocate(user, bytes, on_host);
  };
  table.copy = [](void *user, const void *from, void *to, int64_t bytes, int to_host) {
    return failing == "copy" ? 7 : sound.copy(user, from, to, bytes, to_host);
  };
  table.launch_move = [](void *user, const hx_move *kernel) {
    return failing == "launch_move" ? 7 : sound.launch_move(user, kernel);
  };
  table.launch_combine = [](void *user, const hx_combine *kernel) {
    return failing == "launch_combine" ? 7 : sound.launch_combine(user, kernel);
  };
  table.synchronize = [](void *) {
    gpu.synchronize(nullptr);
    if (failing != "synchronize") return 0;
    // Only once: halox frees nothing on a stream that keeps failing.
    failing.clear();
    return 7;
  };
  table.known_to_mpi = mpi_knows_gpu;
  return table;
}

struct Space {
  explicit Space(hx_context *context, hx_space_callbacks table = callbacks(), void *user = &gpu) {
    CHECK_OK(hx_space_create(context, &table, user, &handle));
  }
  Space(const Space &) = delete;
  ~Space() { CHECK_OK(hx_space_destroy(handle)); }
  hx_space *handle;
};

// Ten datums for each rank, among a thousand that go nowhere.
struct Spread {
  static const int COUNT = 1000, EACH = 10, SIZE = 96;
  explicit Spread(hx_context *context)
      : from(device, Bytes(COUNT * SIZE, 's')), to(device, Bytes(EACH * SIZE * test_size())) {
    hx_irregular_options options = {};
    options.may_drop = 1;
    CHECK_OK(hx_irregular_create(context, &options, &handle));
    plan();
  }
  ~Spread() { CHECK_OK(hx_irregular_destroy(handle)); }

  void plan() {
    std::vector<int> destinations(COUNT, HX_DROP);
    for (int at = 0; at < EACH * test_size(); at++) destinations[3 * at] = at % test_size();
    int64_t received;
    CHECK_OK(hx_irregular_create_data_uniform(handle, COUNT, destinations.data(), &received));
  }
  hx_status exchange() { return hx_irregular_exchange_uniform(handle, SIZE, from.data(), to.data()); }
  bool has_arrived() { return to.read() == Bytes(to.size(), 's'); }

  Twin from, to;
  hx_irregular *handle;
};

void check_costs(hx_context *context) {
  Space space(context);
  Spread spread(context);
  const int others = test_size() - 1, staged = mpi_knows_gpu ? 0 : others;
  const int64_t packed = int64_t(staged) * Spread::EACH * Spread::SIZE;
  for (int step = 0; step < 8; step++) {
    const bool is_new = step % 4 == 0;
    if (is_new) spread.plan();
    gpu.counts = pretend::Counts(), device_messages = 0;
    CHECK_OK(spread.exchange());
    const pretend::Counts counts = gpu.counts;
    CHECK(counts.launches == 2);
    CHECK(counts.copies_down == (staged > 0) && counts.bytes_down == packed);
    CHECK(counts.copies_up == (staged > 0) + is_new && (is_new || counts.bytes_up == packed));
    // MPI may still have a buffer that it was given.
    CHECK(step == 0 || counts.allocations == 0 || mpi_knows_gpu);
    CHECK(device_messages == 2 * (others - staged));
    CHECK(spread.has_arrived());
  }
}

void check_border_and_plan(hx_context *context) {
  Space space(context);
  const hx_layer layer = {3, 4, 2, 2, 1, 2, 2, 1};
  std::vector<float> values(6 * 7 * 2 * 2);
  std::iota(values.begin(), values.end(), 1000 * test_rank());
  Twin array(device, bytes_of(values)), received(device, Bytes(array.size()));
  const std::vector<int64_t> quantities(test_size(), 5);
  hx_block *block;
  hx_border *border;
  hx_plan *plan;
  CHECK_OK(hx_block_create(context, nullptr, nullptr, &block));
  CHECK_OK(hx_border_create(block, &layer, nullptr, &border));
  CHECK_OK(hx_plan_create(test_size(), quantities.data(), 1, &plan));
  for (bool tested : {true, false}) {
    CHECK_OK(hx_border_exchange(border, reinterpret_cast<float *>(array.side(tested))));
    CHECK_OK(hx_context_exchange_by_plan(context, HX_FLOAT, plan, array.side(tested), plan,
                                         received.side(tested)));
  }
  CHECK(array.read() == array.reference && received.read() == received.reference);
  CHECK_OK(hx_plan_destroy(plan));
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_block_destroy(block));
}

// Every rank meets the same failure before it sends, so the exchange can be made again.
void check_failing_begins(hx_context *context) {
  for (const std::string name : {"device memory", "host memory", "copy", "launch_move", "synchronize"}) {
    Space space(context);
    Spread spread(context);
    failing = name;
    if (name.find("memory") != std::string::npos)
      CHECK_FAILS(spread.exchange(), HX_ERROR_MEMORY, ("bytes of " + name).c_str());
    else
      CHECK_FAILS(spread.exchange(), HX_ERROR_DEVICE, (name + " callback returned 7").c_str());
    failing.clear();
    CHECK(spread.to.read() == spread.to.reference);
    CHECK_OK(spread.exchange());
    CHECK(spread.has_arrived());
  }
}

void check_failing_unpacks(hx_context *context) {
  for (bool is_missing : {false, true}) {
    hx_space_callbacks table = callbacks();
    if (is_missing) table.launch_combine = nullptr;
    Space space(context, table);
    Ring ring(context);
    Twin twin(device, Ring::values(0, true));
    const hx_grid_array array = {ring.field, twin.data()};
    failing = "launch_combine";
    CHECK_FAILS(hx_grid_exchange_reverse(ring.grid, HX_SUM, 0, 1, &array), HX_ERROR_DEVICE,
                is_missing ? "no launch_combine callback" : "launch_combine callback returned 7");
    failing.clear();
    CHECK(twin.read() == twin.reference);
  }
}

void check_refusals(hx_context *context) {
  hx_space *none = nullptr;
  hx_space_callbacks table = callbacks();
  table.copy = nullptr;
  CHECK_FAILS(hx_space_create(context, &table, &gpu, &none), HX_ERROR_ARGUMENT, "copy callback is null");
  CHECK_FAILS(hx_space_create(context, nullptr, &gpu, &none), HX_ERROR_ARGUMENT, "callbacks");
  CHECK(!none);

  pretend::Gpu other_gpu;
  Space space(context), other(context, callbacks(), &other_gpu);
  CHECK_FAILS(hx_space_set_stream(space.handle, nullptr), HX_ERROR_ARGUMENT, "only a CUDA space");
  Spread spread(context);
  void *const elsewhere = other_gpu.allocate(spread.to.size(), false);
  const void *const pairs[][2] = {{spread.from.data(), spread.to.reference.data()},
                                  {spread.from.reference.data(), spread.to.data()},
                                  {spread.from.data(), elsewhere}};
  for (const auto &pair : pairs)
    CHECK_FAILS(
        hx_irregular_exchange_uniform(spread.handle, Spread::SIZE, pair[0], const_cast<void *>(pair[1])),
        HX_ERROR_ARGUMENT, "received in another");
  other_gpu.release(elsewhere, false);

  Ring ring(context);
  hx_publisher *publisher;
  CHECK_OK(hx_publisher_create_for_field(ring.field, 1, nullptr, &publisher));
  CHECK_FAILS(hx_publisher_publish(publisher, spread.from.data(), 0), HX_ERROR_ARGUMENT, "device memory");
  CHECK_OK(hx_publisher_destroy(publisher));

  hx_particles_axis box = {};
  box.high = 1;
  hx_particles *particles;
  hx_positions positions = {};
  positions.type = HX_DOUBLE, positions.axis[0] = spread.from.data();
  int64_t owned;
  CHECK_OK(hx_particles_create(ring.grid, &box, nullptr, &particles));
  CHECK_FAILS(hx_particles_plan_migration(particles, 1, &positions, &owned), HX_ERROR_ARGUMENT,
              "device memory");
  CHECK_OK(hx_particles_destroy(particles));

  Twin on_host(device, Ring::values(0, true), false), on_device(device, Ring::values(0, true));
  const hx_grid_array mixed[] = {{ring.field, on_host.data()}, {ring.field, on_device.data()}};
  CHECK_FAILS(hx_grid_exchange_adjoint(ring.grid, 0, 2, mixed), HX_ERROR_ARGUMENT,
              "different kinds of memory");
}

void check_real_requests_refuse(hx_context *context) {
  Space space(context);
  const hx_layer layer = {2, 2, 1, 1, 1, 1, 1, 1};
  hx_border_options options = {};
  options.mpi_requests = 1;
  hx_block *block;
  hx_border *border;
  int64_t count;
  CHECK_OK(hx_block_create(context, nullptr, nullptr, &block));
  CHECK_OK(hx_border_create(block, &layer, &options, &border));
  CHECK_OK(hx_border_count_mpi_requests(border, &count));
  std::vector<float> values(16);
  std::vector<MPI_Request> requests(count, MPI_REQUEST_NULL);
  Twin array(device, bytes_of(values));
  CHECK_FAILS(hx_border_begin_mpi(border, reinterpret_cast<float *>(array.data()), count, requests.data()),
              HX_ERROR_ARGUMENT, "the array lies in device memory");
  CHECK(requests == std::vector<MPI_Request>(count, MPI_REQUEST_NULL));
  CHECK_OK(hx_border_begin_mpi(border, values.data(), count, requests.data()));
  CHECK_OK(hx_request_wait_mpi(count, requests.data()));
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_block_destroy(block));
}

void check_lifetimes(hx_context *context) {
  Ring ring(context);
  Twin dropped(device, Ring::values(0, false)), kept(device, Ring::values(100, false));
  const hx_grid_array arrays[] = {{ring.field, dropped.data()}, {ring.field, kept.data()}};
  hx_request *requests[2];
  {
    Space space(context);
    for (int at : {0, 1}) CHECK_OK(hx_grid_begin(ring.grid, 0, 1, &arrays[at], &requests[at]));
  }
  const Bytes before = dropped.read();
  CHECK_OK(hx_request_destroy(requests[0]));
  CHECK_OK(hx_request_wait(&requests[1]));
  CHECK(kept.read() == Ring::values(100, true));
  CHECK(dropped.read() == before);
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  const int seeds = argc > 2 ? atoi(argv[2]) : 24;
  for (bool direct : {false, true}) {
    mpi_knows_gpu = direct, device_messages = 0;
    if (direct)
      open_for_mpi = [](const void *at, size_t bytes) {
        return gpu.contains(at) ? gpu.contents(at, bytes) : nullptr;
      };
    hx_context_options options = {};
    // Long messages then go in pieces.
    options.split_bytes = 20000;
    hx_context *context;
    CHECK_OK(hx_context_create(MPI_COMM_WORLD, &options, &context));
    {
      Space space(context);
      run_scenarios(device, context, direct * seeds, seeds);
    }
    CHECK((device_messages > 0) == (direct && test_size() > 1));
    check_border_and_plan(context);
    check_costs(context);
    check_failing_begins(context);
    check_failing_unpacks(context);
    check_refusals(context);
    if (test_size() > 1) check_real_requests_refuse(context);
    check_lifetimes(context);
    CHECK_OK(hx_context_destroy(context));
    CHECK(gpu.allocated() == 0);
  }
  return test_finish();
}
