// The Kokkos adapter and SPARTA's drop-in files, on the default execution space.
#include "scenarios.hpp"

// As part of this file, so that Kokkos's headers are compiled once.
#include <irregular.cpp>
#include <irregular_kokkos.cpp>

namespace {

using View = Kokkos::View<char *, DeviceType>;
using HostView = Kokkos::View<char *, Kokkos::HostSpace>;

int launches;

struct KokkosDevice : Device {
  char *allocate(size_t bytes) override {
    const View view("array", bytes);
    views.push_back(view);
    space->add(view);
    return view.data();
  }
  void release(char *memory) override {
    space->remove(memory);
    views.remove_if([=](const View &view) { return view.data() == memory; });
  }
  void copy(const void *from, bool from_device, void *to, bool to_device, size_t bytes) override {
    char *const source = static_cast<char *>(const_cast<void *>(from)), *const target =
                                                                            static_cast<char *>(to);
    if (!from_device)
      Kokkos::deep_copy(DeviceType(), View(target, bytes), HostView(source, bytes));
    else if (!to_device)
      Kokkos::deep_copy(DeviceType(), HostView(target, bytes), View(source, bytes));
    else
      Kokkos::deep_copy(DeviceType(), View(target, bytes), View(source, bytes));
  }
  void synchronize() override { DeviceType().fence(); }

  halox::kokkos::Space<> *space;
  std::list<View> views;
};

View view_of(Bytes bytes) {
  const View view("datums", bytes.size());
  Kokkos::deep_copy(view, HostView(bytes.data(), bytes.size()));
  return view;
}

Bytes contents(const View &view) {
  Bytes bytes(view.size());
  Kokkos::deep_copy(HostView(bytes.data(), bytes.size()), view);
  return bytes;
}

// The exchange of views against that of host arrays, on the same plan.
template <class Irregular> void check_views(Irregular &irregular, bool packs) {
  test_random random = test_random_seed(test_rank());
  for (int size : {96, 8, 12, 5}) {
    std::vector<int> destinations(size == 12 && test_rank() == 1 ? 0 : 50);
    for (int &rank : destinations) rank = test_random_int(&random, 0, test_size() - 1);
    Bytes datums(destinations.size() * size);
    for (char &byte : datums) byte = char(test_random_next(&random));
    Bytes due(irregular.create_data_uniform(destinations.size(), destinations.data()) * size);
    launches = 0;
    irregular.exchange_uniform(datums.data(), size, due.data());
    CHECK(launches == 0);

    const View send = view_of(datums), receive("receive", due.size());
    irregular.exchange_uniform(send, size, nullptr, receive);
    CHECK(launches == (packs ? !datums.empty() + !due.empty() : 0));
    CHECK(contents(receive) == due);

    // Migration appends to the particles through the pointer, and passes an unrelated view.
    const View particles = view_of(Bytes(size + due.size(), 'p'));
    irregular.exchange_uniform(send, size, particles.data() + size, View());
    due.insert(due.begin(), size, 'p');
    CHECK(contents(particles) == due);
  }
}

template <class Exception, class Irregular> void check_needs_plan(Irregular &irregular) {
  std::string message;
  try {
    irregular.exchange_uniform(View(), 8, nullptr, View());
  } catch (const Exception &error) {
    message = error.what();
  }
  CHECK(message.find("there is no plan") != std::string::npos);
}

void run() {
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](const char *name, uint32_t, uint64_t *) { launches += strncmp(name, "halox::", 7) == 0; });
  const bool on_host = Kokkos::SpaceAccessibility<Kokkos::HostSpace, View::memory_space>::accessible;
  SPARTA_NS::SPARTA::Package package = {0};
  SPARTA_NS::Error error;
  SPARTA_NS::SPARTA sparta = {&package, &error};
  SPARTA_NS::IrregularKokkos drop_in(&sparta);
  halox::kokkos::Irregular<DeviceType, true> packing(MPI_COMM_WORLD);
  check_needs_plan<std::logic_error>(drop_in);
  check_needs_plan<halox::Error>(packing);

  // Any MPI is aware of host memory.
  for (int aware = 0; aware <= on_host; aware++) {
    package.gpu_aware_flag = aware;
    packing.set_gpu_aware_mpi(aware);
    check_views(drop_in, !on_host);
    check_views(packing, true);

    const auto context = halox::detail::contextOf(MPI_COMM_WORLD);
    halox::kokkos::Space<> space(context.get(), aware);
    KokkosDevice device;
    device.space = &space;
    launches = 0;
    run_scenarios(device, context.get(), 200 + 12 * aware, 12);
    CHECK(launches > 0);
  }
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  Kokkos::initialize();
  run();
  Kokkos::finalize();
  return test_finish();
}
