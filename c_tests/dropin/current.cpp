// The drop-in files for the current PetaVision.
#include "columns/Publisher.hpp"

#include "checkpoints.hpp"

static int communicators;

extern "C" int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *made) {
  communicators++;
  return PMPI_Comm_dup(comm, made);
}
extern "C" int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *made, MPI_Request *request) {
  communicators++;
  return PMPI_Comm_idup(comm, made, request);
}
extern "C" int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *made) {
  communicators++;
  return PMPI_Comm_split(comm, color, key, made);
}
extern "C" int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made) {
  communicators++;
  return PMPI_Comm_split_type(comm, type, key, info, made);
}

// What PetaVision does after each read of a layer file. The grid varies, and the ranks stay the same.
static void checkManyReads() {
  int const n = test_size();
  Layer const layers[] = {Layer({1, n, 1}), Layer({n, 1, 1}), Layer({1, 1, n})};
  // More than the layers' own blocks shows that the count sees halox.
  CHECK(communicators > 3);

  int const reads = 1000, before = communicators;
  for (int read = 0; read < reads; read++) {
    Layer const &layer = layers[read % 3];
    hx_triple const grid = layer.grid;
    std::vector<float> data(BATCH * ELEMENT);
    for (int k = 0; k < BATCH * ELEMENT; k++) data[k] = layer.expected(read, k, false);

    auto block = PV::MPIBlock(MPI_COMM_WORLD, grid.rows, grid.columns, grid.batches, grid.rows, grid.columns,
                              grid.batches);
    auto border = PV::BorderExchange(block, testLoc());
    std::vector<MPI_Request> all;
    for (int b = 0; b < BATCH; b++) {
      std::vector<MPI_Request> some;
      border.exchange(&data[b * ELEMENT], some);
      all.insert(all.end(), some.begin(), some.end());
    }
    CHECK(border.wait(all) == 0 && all.empty());
    for (int k = 0; k < BATCH * ELEMENT; k++) CHECK(data[k] == layer.expected(read, k, true));
  }
  CHECK(communicators - before == reads); // the host's own, and none of halox's
}

// One cell has a file of one level, which only the host can read. The other cells must go along.
static void checkShortFile(Scratch const &scratch) {
  hx_triple const grid = {1, 1, test_size()}, cell = {1, 1, 1};
  Layer saved(grid, test_rank() == 0 ? 1 : LEVELS), restored(grid);
  saved.join(cell), restored.join(cell);
  saved.fill();
  saved.checkpointer.entry->write(saved.place(scratch.path), 2, false);
  CHECK(restored.read(scratch.path) == 2);
  for (int delay = 0; delay < LEVELS; delay++) restored.checkLevel(delay, delay % saved.levels);
  CHECK(unlink(FILE_NAME) == 0);
}

static void checkNewMethods() {
  Layer layer({1, test_size(), 1});
  layer.fill();
  for (PV::Timer const *timer :
       {layer.publisher->getIncreaseLevelTimer(), layer.publisher->getIncreaseLevelWaitTimer()})
    CHECK(timer->started == LEVELS && timer->stopped == LEVELS);
  CHECK(layer.publisher->cleanup() == PV::Response::SUCCESS);
  for (int delay = 0; delay < LEVELS; delay++) CHECK(layer.publisher->isExchangeFinished(delay));

  layer.join(layer.grid);
  bool refused = false;
  try {
    layer.join(layer.grid);
  } catch (halox::Error const &error) {
    refused = strstr(error.what(), "layer_Delays") != nullptr;
  }
  CHECK(refused);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  checkManyReads();
  Scratch const scratch;
  for (Setting setting : {Setting::Plain, Setting::Verified, Setting::RootsOwnDisk})
    checkEveryCell(setting, scratch);
  checkMissingFile(scratch);
  checkShortFile(scratch);
  checkNewMethods();
  return test_finish();
}
