// Packs scattered datums on a GPU. No message is sent, so one rank is enough.
#include "../c_tests/device/driver.hpp"
#include "bench.hpp"

#include <halox/common.hpp>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <numeric>
#include <random>

using namespace bench;

namespace {

const int64_t DATUM = 96, PEERS = 26;

class Gpu {
public:
  Gpu(const Driver &driver, int ordinal) : driver(driver), stream(driver.start(ordinal)) {
    // The library never packs without unpacking, so its kernel is loaded here to be timed alone.
    std::ifstream file(HALOX_BENCH_KERNELS);
    if (!file) throw std::runtime_error("cannot read " HALOX_BENCH_KERNELS);
    const std::string ptx(std::istreambuf_iterator<char>(file), {});
    driver.call("cuModuleLoadData", &module_, ptx.c_str());
    driver.call("cuModuleGetFunction", &mover_, module_, "halox_move");
  }
  Gpu(const Gpu &) = delete;
  ~Gpu() { driver.find<int(void *)>("cuModuleUnload")(module_); }

  std::shared_ptr<char> allocate(size_t bytes, bool on_host = false) const {
    char *memory = nullptr;
    driver.call(on_host ? "cuMemAllocHost_v2" : "cuMemAlloc_v2", &memory, bytes);
    return {memory, driver.find<int(void *)>(on_host ? "cuMemFreeHost" : "cuMemFree_v2")};
  }

  // With the launch shape that the library uses.
  void pack(int64_t count, const char *from, const char *indexes, char *to) const {
    int64_t size = DATUM, word = 16, in_order = 0;
    void *arguments[] = {&count, &size, &word, &from, &indexes, &to, &in_order}, **extra = nullptr;
    const unsigned threads = 256,
                   blocks = std::min<int64_t>((count * size / word + threads - 1) / threads, 65536);
    driver.call("cuLaunchKernel", mover_, blocks, 1u, 1u, threads, 1u, 1u, 0u, stream, arguments, extra);
  }

  void copy(const void *from, void *to, size_t bytes) const {
    driver.call("cuMemcpyDtoDAsync_v2", to, from, bytes, stream);
  }
  void upload(const void *from, void *to, size_t bytes) const {
    driver.call("cuMemcpyHtoDAsync_v2", to, from, bytes, stream);
    fence();
  }
  void download(const void *from, void *to, size_t bytes) const {
    driver.call("cuMemcpyDtoHAsync_v2", to, from, bytes, stream);
    fence();
  }
  void fence() const { driver.call("cuStreamSynchronize", stream); }

  const Driver &driver;
  void *const stream;

private:
  void *module_ = nullptr, *mover_ = nullptr;
};

// Datums in random order. Each word of one holds its position plus the stamp.
class Load {
public:
  Load(const Gpu &gpu, int64_t count)
      : count(count), bytes(count * DATUM), order(count), from(gpu.allocate(bytes)), to(gpu.allocate(bytes)),
        indexes(gpu.allocate(count * sizeof(int64_t))), host(gpu.allocate(bytes, true)), gpu_(gpu) {
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937());
    gpu.upload(order.data(), indexes.get(), count * sizeof(int64_t));
  }

  enum Result { COPIED, PACKED, PACKED_ON_HOST };

  Method method(const char *name, Result result, std::function<void()> run) const {
    int64_t *const words = reinterpret_cast<int64_t *>(host.get());
    const int64_t each = DATUM / sizeof *words;
    const auto prepare = [=](unsigned stamp) {
      std::iota(words, words + count * each, int64_t(stamp));
      gpu_.upload(words, from.get(), bytes);
    };
    const auto check = [=](unsigned stamp) {
      if (result != PACKED_ON_HOST) gpu_.download(to.get(), words, bytes);
      for (int64_t at = 0; at < count * each; at++)
        if (words[at] != stamp + (result == COPIED ? at : order[at / each] * each + at % each)) return false;
      return true;
    };
    return {name, prepare, run, check};
  }

  const int64_t count, bytes;
  std::vector<int64_t> order;
  const std::shared_ptr<char> from, to, indexes, host;

private:
  const Gpu &gpu_;
};

void measure_packing(Table &table, const Gpu &gpu, const hx_context *context, int64_t count) {
  const Load load(gpu, count);
  char *const from = load.from.get(), *const to = load.to.get();
  std::vector<int64_t> ghosts(count);
  std::iota(ghosts.begin(), ghosts.end(), 0);
  const hx_halo_neighbor self = {0, count, load.order.data(), count, ghosts.data()};
  const auto halo =
      halox::detail::make(hx_halo_destroy, hx_halo_create_from_lists, context, count, count, 1, &self);
  const hx_halo_array array = {from, to, HX_BYTE, DATUM};
  const auto copy = [&] { gpu.copy(from, to, load.bytes), gpu.fence(); };
  const auto pack = [&] { gpu.pack(count, from, load.indexes.get(), to), gpu.fence(); };
  const auto exchange = [&] { halox::check(hx_halo_exchange(halo.get(), 1, &array)), gpu.fence(); };
  table.measure("on the device", std::to_string(count) + " datums",
                {load.method("copy", Load::COPIED, copy), load.method("pack", Load::PACKED, pack),
                 load.method("self exchange", Load::PACKED, exchange)},
                21);
}

void measure_peers(Table &table, const Gpu &gpu, int64_t each) {
  const Load load(gpu, PEERS * each);
  char *const from = load.from.get(), *const to = load.to.get();
  const auto at_once = [&] {
    gpu.pack(load.count, from, load.indexes.get(), to);
    gpu.download(to, load.host.get(), load.bytes);
  };
  const auto per_peer = [&] {
    for (int64_t first = 0; first < load.count; first += each) {
      gpu.pack(each, from, load.indexes.get() + first * sizeof(int64_t), to);
      gpu.fence();
      gpu.download(to, load.host.get() + first * DATUM, each * DATUM);
    }
  };
  table.measure("to the host for 26 peers", std::to_string(each) + " datums each",
                {load.method("at once", Load::PACKED_ON_HOST, at_once),
                 load.method("per peer", Load::PACKED_ON_HOST, per_peer)},
                21);
}

void run(Table &table) {
  const Driver driver;
  int gpus = driver.count_gpus();
  MPI_Allreduce(MPI_IN_PLACE, &gpus, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (gpus == 0) {
    if (rank() == 0) std::puts("\ndevice: skipped, because there is no NVIDIA GPU");
    return;
  }
  const Gpu gpu(driver, rank() % gpus);
  const auto context = halox::detail::make(hx_context_destroy, hx_context_create_serial);
  const auto space =
      halox::detail::make(hx_space_destroy, hx_space_create_cuda, context.get(), rank() % gpus, nullptr);
  halox::check(hx_space_set_stream(space.get(), gpu.stream));
  table.compare({"pack/copy", "pack", {"copy"}});
  table.compare({"at once/per peer", "at once", {"per peer"}});
  for (int64_t count : {1000, 100000, 2000000})
    if (count == 1000 || !table.quick()) measure_packing(table, gpu, context.get(), count);
  for (int64_t each : {10, 100, 1000, 10000})
    if (each == 10 || !table.quick()) measure_peers(table, gpu, each);
}

const Suite suite("device", "packing on an NVIDIA GPU, against a plain copy and a launch for each peer", run);

} // namespace
