// A steady update allocates nothing. The allocator is replaced by one that counts; this needs glibc.
#include "support.hpp"

#include <allocator.h>
#include <dlfcn.h>

namespace {

// MPI's own threads are not watched.
thread_local bool watching = false;
bool excuseMpi;
int allocations;

} // namespace

static void note_allocation(void *caller, size_t) {
  if (!watching) return;
  Dl_info place;
  bool counts = !excuseMpi || !dladdr(caller, &place);
  for (const char *ours : {"libhalox.so", "libstdc++", "libc++", "test_lama"})
    counts = counts || strstr(place.dli_fname, ours);
  allocations += counts;
}

namespace {

template <class Work> int allocationsIn(int repeats, Work work) {
  allocations = 0;
  watching = true;
  for (int i = 0; i < repeats; i++) work();
  watching = false;
  return allocations;
}

// Long enough to include the occasional trimming of buffers.
template <class Work> bool isSteady(Work work) {
  allocationsIn(40, work);
  return allocationsIn(200, work) == 0;
}

void everything(const CommunicatorPtr &comm) {
  excuseMpi = !test_mode_is("shared");
  const int size = 900 * comm->getSize();
  const BlockDistribution dist(size, comm);
  Ints required;
  for (int i = 0; i < 500; i++) required.push_back(i * 7919 % size);
  Halo halo;
  LAMAArray<double> x(900, 1.0), xHalo;
  LAMAArray<int> id(900, 2), idHalo;

  // The watch does see the library and the arrays allocate.
  hx_context *context;
  CHECK(allocationsIn(1, [&] { CHECK_OK(hx_context_create_serial(&context)); }) > 0);
  CHECK(allocationsIn(1, [&] { idHalo = id; }) > 0);
  CHECK_OK(hx_context_destroy(context));

  HaloBuilder::build(dist, required, halo);
  CHECK(isSteady([&] { comm->updateHalo(xHalo, x, halo); }));
  CHECK(isSteady([&] { comm->updateHalo({{xHalo, x}, {idHalo, id}}, halo); }));
  CHECK(valuesOf(idHalo) == Ints(500, 2));
  CHECK(isSteady([&] {
    comm->updateHalo(xHalo, x, halo);
    comm->reverseHalo(id, idHalo, halo, HX_MAX);
  }));

  std::vector<float> appended(1400);
  const hx_halo_array array = {appended.data(), nullptr, HX_FLOAT, 1};
  CHECK(isSteady([&] {
    hx_request *request;
    CHECK_OK(hx_halo_begin(halo.handle(), 1, &array, &request));
    CHECK_OK(hx_request_wait(&request));
  }));

  const CommunicationPlan up = planFor(comm->getNeighbor(1), 900), down = planFor(comm->getNeighbor(-1), 900);
  CHECK(isSteady([&] { comm->exchangeByPlan(xHalo, down, x, up); }));
}

} // namespace

int main(int argc, char **argv) { return testMain(argc, argv, everything); }
