// A steady step allocates nothing. The allocator is replaced by one that notes its callers; this needs glibc.
// argv[2...]: the numbers of levels to try.
#include "setup.h"

#include <allocator.h>
#include <dlfcn.h>
#include <halox/petavision.hpp>

namespace {

// MPI's own threads are not watched.
thread_local bool watching = false;
void *callers[1024];
int callerCount = 0;

} // namespace

static void note_allocation(void *caller, size_t) {
  if (!watching) return;
  for (int i = 0; i < callerCount; i++)
    if (callers[i] == caller) return;
  if (callerCount == COUNT(callers)) abort();
  callers[callerCount++] = caller;
}

namespace {

// The file that allocates during `work`, or "". Where MPI carries messages, what it allocates is excused.
template <class Work> std::string whoAllocates(Work work) {
  callerCount = 0;
  watching = true;
  work();
  watching = false;
  for (int i = 0; i < callerCount; i++) {
    Dl_info place;
    CHECK(dladdr(callers[i], &place) != 0);
    std::string const path = place.dli_fname, file = path.substr(path.rfind('/') + 1);
    for (char const *ours : {"libhalox.so", "libstdc++", "libc++", "test_publisher"})
      if (file.find(ours) == 0 || test_mode_is("shared")) return file;
  }
  return "";
}

template <class Step> void checkSteady(char const *name, Step step) {
  for (int i = 0; i < 40; i++) step(i);
  // Long enough to include the occasional trimming of buffers.
  std::string const culprit = whoAllocates([&] {
    for (int i = 0; i < 300; i++) step(i);
  });
  if (!culprit.empty()) test_fail(__FILE__, __LINE__, "%s allocates in %s", culprit.c_str(), name);
}

void publisherSteps(hx_block const *block, model const &m, int levels, bool sparse) {
  hx_publisher *publisher = publisher_new(block, &m, levels, sparse);
  float *activity = array_of(&m, 1);
  checkSteady("a publisher's step", [&](int step) {
    hx_cube cube;
    void *level;
    CHECK_OK(hx_publisher_increase_time_level(publisher));
    if (step % 4 == 2) {
      CHECK_OK(hx_publisher_copy_forward(publisher, step));
    } else if (step % 4 == 3) {
      CHECK_OK(hx_publisher_acquire(publisher, &level));
      memcpy(level, activity, model_bytes(&m));
      CHECK_OK(hx_publisher_commit(publisher, step));
    } else {
      CHECK_OK(hx_publisher_publish(publisher, activity, step));
    }
    for (int done = 0; !done;) CHECK_OK(hx_publisher_is_exchange_finished(publisher, levels / 2, &done));
    CHECK_OK(hx_publisher_create_cube(publisher, levels - 1, &cube));
  });
  CHECK_LEVEL(&m, publisher, 0, 1);
  array_free(&m, activity);
  CHECK_OK(hx_publisher_destroy(publisher));
}

void borderSteps(hx_block const *block, model const &m) {
  hx_border *border = border_new(block, &m);
  float *first = array_of(&m, 1), *second = array_of(&m, 2);
  checkSteady("a border exchange", [&](int) {
    hx_request *older, *newer;
    CHECK_OK(hx_border_begin(border, first, &older));
    CHECK_OK(hx_border_begin(border, second, &newer));
    CHECK_OK(hx_request_wait(&newer));
    CHECK_OK(hx_request_wait(&older));
    CHECK_OK(hx_border_exchange(border, first));
  });
  CHECK_EXCHANGED(&m, second, 2);
  array_free(&m, first);
  array_free(&m, second);
  CHECK_OK(hx_border_destroy(border));
}

void classSteps(PV::MPIBlock const &block, model const &m) {
  hx_layer const l = m.layer;
  PVLayerLoc const loc = {1,
                          int(l.nx),
                          int(l.ny),
                          int(l.nf),
                          0,
                          0,
                          0,
                          0,
                          0,
                          0,
                          {int(l.left), int(l.right), int(l.down), int(l.up)}};
  float *array = array_of(&m, 1);
  PV::Publisher publisher("layer", block, array, &loc, 3, true);
  PV::BorderExchange border(block, loc);
  std::vector<MPI_Request> requests;
  checkSteady("the classes", [&](int step) {
    publisher.increaseTimeLevel();
    publisher.publish(step);
    border.exchange(array, requests);
    PV::BorderExchange::wait(requests);
    publisher.createCube(1);
  });
  CHECK_EXCHANGED(&m, array, 1);
  CHECK_LEVEL(&m, publisher.handle(), 0, 1);
  array_free(&m, array);
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc > 2);
  hx_triple const grid = square_grid();
  PV::MPIBlock const block(MPI_COMM_WORLD, grid.rows, grid.columns, 1, 0, 0, 0);

  // The watch does see halox and C++ allocate.
  hx_context *context;
  std::vector<int> numbers;
  CHECK(whoAllocates([&] { CHECK_OK(hx_context_create_serial(&context)); }).find("libhalox") == 0);
  CHECK(!whoAllocates([&] { numbers.resize(100); }).empty());
  CHECK_OK(hx_context_destroy(context));

  for (hx_layer const &layer : {SMALL_LAYER, hx_layer{8, 8, 64, 1, 2, 2, 2, 2}}) {
    model const m = model_of(grid, layer);
    for (int i = 2; i < argc; i++)
      for (bool sparse : {false, true}) publisherSteps(block.handle(), m, atoi(argv[i]), sparse);
    borderSteps(block.handle(), m);
    classSteps(block, m);
  }
  return test_finish();
}
