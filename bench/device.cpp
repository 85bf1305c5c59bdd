// Packs faces and scattered datums on a GPU. A rank exchanges with itself, so one is enough.
#include "../c_tests/device/driver.hpp"
#include "bench.hpp"

#include <halox/common.hpp>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <random>

using namespace bench;
using halox::detail::make;

namespace {

const int64_t DATUM = 96, HALO = 2;

class Gpu {
public:
  Gpu(const Driver &driver, int ordinal)
      : driver(driver), stream((driver.start(ordinal), driver.create_stream())) {}

  std::shared_ptr<char> allocate(size_t bytes, bool on_host = false) const {
    return {driver.allocate(bytes, on_host), [=](char *memory) { driver.release(memory, on_host); }};
  }

  void copy(const void *from, void *to, size_t bytes) const {
    driver.copy(from, true, to, true, bytes, stream);
  }
  void upload(const void *from, void *to, size_t bytes) const {
    driver.copy(from, false, to, true, bytes, stream), fence();
  }
  void download(const void *from, void *to, size_t bytes) const {
    driver.copy(from, true, to, false, bytes, stream), fence();
  }
  void fence() const { driver.synchronize(stream); }

  void copy_rows(char *from, size_t from_pitch, char *to, size_t to_pitch, size_t width,
                 size_t height) const {
    const int device_to_device = 3, device_memory = 2;
    if (driver.is_hip)
      return driver.call("", "hipMemcpy2DAsync", to, to_pitch, from, from_pitch, width, height,
                         device_to_device, stream);
    const struct {
      struct {
        size_t x, y;
        int type;
        void *host, *device, *array;
        size_t pitch;
      } from, to;
      size_t width, height;
    } rows = {{0, 0, device_memory, nullptr, from, nullptr, from_pitch},
              {0, 0, device_memory, nullptr, to, nullptr, to_pitch},
              width,
              height};
    driver.call("cuMemcpy2DAsync_v2", "", &rows, stream);
  }

  // What an exchange of so many bytes would cost if packing and unpacking were plain copies.
  Method two_copies(size_t bytes) const {
    const auto first = allocate(bytes), second = allocate(bytes), third = allocate(bytes);
    const auto host = std::make_shared<std::vector<char>>(bytes);
    const auto prepare = [=](unsigned stamp) {
      host->assign(bytes, char(stamp)), upload(host->data(), first.get(), bytes);
    };
    const auto run = [=] {
      copy(first.get(), second.get(), bytes), copy(second.get(), third.get(), bytes), fence();
    };
    const auto check = [=](unsigned stamp) {
      download(third.get(), host->data(), bytes);
      return size_t(std::count(host->begin(), host->end(), char(stamp))) == bytes;
    };
    return {"two copies", prepare, run, check};
  }

  const Driver &driver;
  void *const stream;
};

// Periodic cubes of doubles. Each point holds its position in the domain, counted through all arrays.
void measure_faces(Table &table, const Gpu &gpu, const hx_context *context, int64_t n, int count) {
  hx_axis axes[3] = {};
  for (hx_axis &axis : axes) axis.cells = n, axis.periodic = 1;
  hx_field_spec spec = {};
  spec.type = HX_DOUBLE, spec.halo = HALO;
  const auto grid = make(hx_grid_destroy, hx_grid_create, context, 3, axes, nullptr);
  const auto field = make(hx_field_destroy, hx_field_create, grid.get(), &spec);
  const int64_t side = n + 2 * HALO, length = side * side * side, bytes = count * length * sizeof(double);
  const auto memory = gpu.allocate(bytes), buffer = gpu.allocate(HALO * side * side * sizeof(double));
  std::vector<hx_grid_array> arrays;
  for (int at = 0; at < count; at++)
    arrays.push_back({field.get(), memory.get() + at * length * sizeof(double)});

  // The arrays are large, so the inputs stay on the GPU, and even and odd stamps take turns.
  const std::shared_ptr<char> inputs[] = {gpu.allocate(bytes), gpu.allocate(bytes)};
  std::vector<double> due[2];
  for (int odd : {0, 1}) {
    std::vector<double> input;
    const auto is_ghost = [=](int64_t index) { return index < 0 || index >= n; };
    for (int array = 0; array < count; array++)
      for (int64_t z = -HALO; z < n + HALO; z++)
        for (int64_t y = -HALO; y < n + HALO; y++) {
          const int64_t row = ((array * n + (z + n) % n) * n + (y + n) % n) * n + odd;
          for (int64_t x = -HALO; x < n + HALO; x++) {
            due[odd].push_back(row + (x < 0 ? x + n : x < n ? x : x - n));
            input.push_back(is_ghost(x) || is_ghost(y) || is_ghost(z) ? -1 : due[odd].back());
          }
        }
    gpu.upload(input.data(), inputs[odd].get(), bytes);
  }
  const auto result = gpu.allocate(bytes, true);
  const auto prepare = [&](unsigned stamp) {
    gpu.copy(inputs[stamp % 2].get(), memory.get(), bytes), gpu.fence();
  };
  const auto check = [&](unsigned stamp) {
    gpu.download(memory.get(), result.get(), bytes);
    return std::memcmp(result.get(), due[stamp % 2].data(), bytes) == 0;
  };
  const auto exchange = [&] {
    halox::check(hx_grid_exchange(grid.get(), 0, count, arrays.data())), gpu.fence();
  };
  // Axis by axis, so that the edges and corners come along. Like halox, it goes through a buffer.
  const auto per_face = [&] {
    for (const hx_grid_array &array : arrays)
      for (size_t step = sizeof(double), rows = side * side; rows > 0; step *= side, rows /= side)
        for (const std::pair<int64_t, int64_t> &way :
             {std::make_pair(n, int64_t(0)), std::make_pair(HALO, n + HALO)}) {
          char *const start = static_cast<char *>(array.data);
          gpu.copy_rows(start + way.first * step, side * step, buffer.get(), HALO * step, HALO * step, rows);
          gpu.copy_rows(buffer.get(), HALO * step, start + way.second * step, side * step, HALO * step, rows);
        }
    gpu.fence();
  };
  table.measure("faces", std::to_string(count) + " x " + std::to_string(n) + "^3",
                {{"halox", prepare, exchange, check},
                 {"per face", prepare, per_face, check},
                 gpu.two_copies(count * (length - n * n * n) * sizeof(double))},
                11);
}

// Datums in random order. Each word of one holds its position plus the stamp.
void measure_datums(Table &table, const Gpu &gpu, const hx_context *context, int64_t count) {
  const int64_t bytes = count * DATUM, each = DATUM / sizeof(int64_t);
  std::vector<int64_t> ghosts(count), host(count * each);
  std::iota(ghosts.begin(), ghosts.end(), 0);
  std::vector<int64_t> order = ghosts;
  std::shuffle(order.begin(), order.end(), std::mt19937());
  const auto from = gpu.allocate(bytes), to = gpu.allocate(bytes);
  const hx_halo_neighbor self = {0, count, order.data(), count, ghosts.data()};
  const auto halo = make(hx_halo_destroy, hx_halo_create_from_lists, context, count, count, 1, &self);
  const hx_halo_array array = {from.get(), to.get(), HX_BYTE, DATUM};
  const auto prepare = [&](unsigned stamp) {
    std::iota(host.begin(), host.end(), int64_t(stamp));
    gpu.upload(host.data(), from.get(), bytes);
  };
  const auto check = [&](unsigned stamp) {
    gpu.download(to.get(), host.data(), bytes);
    for (int64_t at = 0; at < count * each; at++)
      if (host[at] != stamp + order[at / each] * each + at % each) return false;
    return true;
  };
  const auto exchange = [&] { halox::check(hx_halo_exchange(halo.get(), 1, &array)), gpu.fence(); };
  table.measure("scattered datums", std::to_string(count) + " of 96 bytes",
                {{"halox", prepare, exchange, check}, gpu.two_copies(bytes)}, 21);
}

void run(Table &table) {
  const Driver driver(Driver().count_gpus() == 0);
  int gpus = driver.count_gpus();
  MPI_Allreduce(MPI_IN_PLACE, &gpus, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (gpus == 0) {
    if (rank() == 0) std::puts("\ndevice: skipped, because there is no GPU");
    return;
  }
  const Gpu gpu(driver, rank() % gpus);
  const auto context = make(hx_context_destroy, hx_context_create_serial);
  const auto space = make(hx_space_destroy, driver.is_hip ? hx_space_create_hip : hx_space_create_cuda,
                          context.get(), rank() % gpus, nullptr);
  halox::check(hx_space_set_stream(space.get(), gpu.stream));
  table.compare({"vs copies", "halox", {"two copies"}});
  table.compare({"vs per face", "halox", {"per face"}});
  for (int64_t n : {8, 64, 256})
    for (int count : {1, 5})
      if (n == 8 || !table.quick()) measure_faces(table, gpu, context.get(), n, count);
  for (int64_t count : {100, 100000, 2000000})
    if (count == 100 || !table.quick()) measure_datums(table, gpu, context.get(), count);
}

const Suite suite("device", "packing on a GPU, against plain copies and a copy for each face", run);

} // namespace
