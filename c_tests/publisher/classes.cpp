// <halox/petavision.hpp>, used as PetaVision uses its own classes.
#include "setup.h"

#include <halox/petavision.hpp>
#include <type_traits>
#include <unistd.h>

static_assert(sizeof(PVHalo) == 16 && offsetof(PVHalo, rt) == 4 && offsetof(PVHalo, dn) == 8, "");
static_assert(sizeof(PVLayerLoc) == 56 && offsetof(PVLayerLoc, nx) == 4 && offsetof(PVLayerLoc, nf) == 12,
              "");
static_assert(offsetof(PVLayerLoc, nbatchGlobal) == 16 && offsetof(PVLayerLoc, kb0) == 28, "");
static_assert(offsetof(PVLayerLoc, halo) == 40 && sizeof(PVLayerCube) == 104, "");
static_assert(offsetof(PVLayerCube, numItems) == 8 && offsetof(PVLayerCube, data) == 16, "");
static_assert(offsetof(PVLayerCube, loc) == 24 && offsetof(PVLayerCube, isSparse) == 80, "");
static_assert(offsetof(PVLayerCube, numActive) == 88 && offsetof(PVLayerCube, activeIndices) == 96, "");
static_assert(sizeof(hx_active) == 8 && offsetof(hx_active, value) == 4, "");
static_assert(std::has_virtual_destructor<PV::Publisher>::value, "");
static_assert(std::is_base_of<std::runtime_error, halox::Error>::value, "");

#define CHECK_THROWS(expression, text)                                                                       \
  try {                                                                                                      \
    expression;                                                                                              \
    test_fail(__FILE__, __LINE__, "%s did not throw", #expression);                                          \
  } catch (halox::Error const &error) {                                                                      \
    CHECK(error.status() == HX_ERROR_ARGUMENT && strstr(error.what(), text));                                \
  }

namespace {

using halox::petavision::Requests;
using PV::BorderExchange;

PVLayerLoc locOf(hx_layer const &l) {
  PVLayerLoc loc = PVLayerLoc();
  loc.nbatch = int(l.nbatch);
  loc.nx = int(l.nx);
  loc.ny = int(l.ny);
  loc.nf = int(l.nf);
  loc.halo = {int(l.left), int(l.right), int(l.down), int(l.up)};
  return loc;
}

// valgrind.supp names it.
__attribute__((noinline)) PV::MPIBlock wholeBlock() {
  return PV::MPIBlock(MPI_COMM_WORLD, square_grid().rows, square_grid().columns, 1, 0, -1, 0);
}

void checkGetters(hx_triple grid, hx_triple shape) {
  PV::MPIBlock const block(MPI_COMM_WORLD, grid.rows, grid.columns, grid.batches, shape.rows, shape.columns,
                           shape.batches);
  int const rank = test_rank(), column = rank % grid.columns, row = rank / grid.columns % grid.rows;
  int const batch = rank / grid.columns / grid.rows;
  int const r = row % shape.rows, c = column % shape.columns, b = batch % shape.batches;
  int const local = c + shape.columns * (r + shape.rows * b);
  CHECK(block.getGlobalComm() == MPI_COMM_WORLD && block.getGlobalRank() == rank && block.getRank() == local);
  CHECK(block.getGlobalNumRows() == grid.rows && block.getGlobalNumColumns() == grid.columns);
  CHECK(block.getGlobalBatchDimension() == grid.batches && block.getBatchDimension() == shape.batches);
  CHECK(block.getNumRows() == shape.rows && block.getNumColumns() == shape.columns);
  CHECK(block.getRowIndex() == r && block.getColumnIndex() == c && block.getBatchIndex() == b);
  CHECK(block.getStartRow() == row - r && block.getStartColumn() == column - c);
  CHECK(block.getStartBatch() == batch - b && block.calcRankFromRowColBatch(r, c, b) == local);
  CHECK(block.calcRowFromRank(local) == r && block.calcColumnFromRank(local) == c);
  CHECK(block.calcBatchIndexFromRank(local) == b);
  CHECK_THROWS(block.calcRowFromRank(block.getSize()), "rank");

  int commRank, commSize;
  MPI_Comm_rank(block.getComm(), &commRank);
  MPI_Comm_size(block.getComm(), &commSize);
  CHECK(commRank == local && commSize == shape.rows * shape.columns * shape.batches);
  CHECK(block.getSize() == commSize);

  // A diagonal counts if either of its two steps is possible.
  bool const n = r > 0, s = r<shape.rows - 1, w = c> 0, e = c < shape.columns - 1;
  BorderExchange const border(block, locOf(SMALL_LAYER));
  CHECK(border.getMPIBlock() == &block && border.getRank() == local);
  CHECK(border.getNumNeighbors() == 1 + n + s + w + e + (n || w) + (n || e) + (s || w) + (s || e));
}

void compass() {
  typedef BorderExchange B;
  int (*const ranks[])(int, int, int, int) = {B::northwest, B::north,     B::northeast, B::west,
                                              B::east,      B::southwest, B::south,     B::southeast};
  bool (*const has[])(int, int, int, int) = {B::hasNorthwesternNeighbor, B::hasNorthernNeighbor,
                                             B::hasNortheasternNeighbor, B::hasWesternNeighbor,
                                             B::hasEasternNeighbor,      B::hasSouthwesternNeighbor,
                                             B::hasSouthernNeighbor,     B::hasSoutheasternNeighbor};
  // From the places on the diagonal of 3 x 3 ranks.
  int const expected[3][8] = {
      {-1, -1, 1, -1, 1, 3, 3, 4}, {0, 1, 2, 3, 5, 6, 7, 8}, {4, 5, 5, 7, -1, 7, -1, -1}};
  for (int at = 0; at < 3; at++)
    for (int way = 0; way < 8; way++) {
      CHECK(ranks[way](at, at, 3, 3) == expected[at][way]);
      CHECK(has[way](at, at, 3, 3) == (expected[at][way] >= 0));
    }
}

// The block, the exchange and the vectors that it filled are all gone before the wait.
template <class Wait> void mergedRequests(hx_layer layer, Requests kind, Wait wait) {
  layer.nbatch = 3;
  model const m = model_of(square_grid(), layer);
  float *array = array_of(&m, 1);
  std::vector<MPI_Request> all;
  {
    auto block = wholeBlock();
    auto border = BorderExchange(block, locOf(layer), kind);
    auto copy = border;
    for (int b = 0; b < 3; b++) {
      std::vector<MPI_Request> requests(40, MPI_REQUEST_NULL);
      (b == 1 ? copy : border).exchange(array + b * m.length / 3, requests);
      CHECK(requests.size() < 40 && requests.empty() == (test_size() == 1));
      all.insert(test_rank() % 2 ? all.begin() : all.end(), requests.begin(), requests.end());
    }
  }
  // The application's own requests may be among them.
  int const sent = 42;
  int received = 0;
  all.resize(all.size() + 3, MPI_REQUEST_NULL);
  MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &all[all.size() - 1]);
  MPI_Isend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &all[all.size() - 2]);
  wait(all);
  CHECK(received == sent);
  CHECK_EXCHANGED(&m, array, 1);
  array_free(&m, array);
}

void waitWithHalox(std::vector<MPI_Request> &requests) {
  CHECK(BorderExchange::wait(requests) == 0 && requests.empty());
}

void waitWithMpi(std::vector<MPI_Request> &requests) {
  std::vector<MPI_Status> statuses(requests.size());
  CHECK(MPI_Waitall(int(requests.size()), requests.data(), statuses.data()) == MPI_SUCCESS);
}

void pollWithMpi(std::vector<MPI_Request> &requests) {
  std::vector<MPI_Status> statuses(requests.size());
  for (int done = 0; !done;) MPI_Testall(int(requests.size()), requests.data(), &done, statuses.data());
}

// Waits with MPI_Waitall and returns what that printed.
std::string printedByWaitall(hx_layer layer, Requests kind) {
  char text[1024] = "";
  mergedRequests(layer, kind, [&](std::vector<MPI_Request> &requests) {
    FILE *capture = tmpfile();
    int const original = dup(STDERR_FILENO);
    CHECK(capture && original >= 0 && dup2(fileno(capture), STDERR_FILENO) >= 0);
    waitWithMpi(requests);
    CHECK(dup2(original, STDERR_FILENO) >= 0 && pread(fileno(capture), text, sizeof text - 1, 0) >= 0);
    close(original);
    fclose(capture);
  });
  return text;
}

void checkCube(model const &m, PVLayerCube const &cube, bool sparse, uint64_t seed) {
  float *state = model_exchanged(&m, seed);
  PVLayerLoc const loc = locOf(m.layer);
  hx_cube const view = {cube.data,
                        cube.numItems,
                        reinterpret_cast<int64_t const *>(cube.numActive),
                        static_cast<hx_active const *>(cube.activeIndices),
                        cube.loc.nbatch,
                        {}};
  CHECK(cube.isSparse == sparse && (cube.numActive != nullptr) == sparse);
  CHECK(memcmp(&cube.loc, &loc, sizeof loc) == 0);
  CHECK_CUBE(&m, view, state);
  free(state);
}

void publisher(bool sparse) {
  hx_layer layer = SMALL_LAYER;
  layer.nbatch = 2;
  model const m = model_of(square_grid(), layer);
  float *first = array_of(&m, 1), *second = array_of(&m, 2);
  PVLayerCube cube = PVLayerCube();
  cube.loc = locOf(layer);
  cube.data = first;

  CHECK_THROWS(PV::Publisher(wholeBlock(), &cube, 4, sparse), "");
  cube.numItems = test_rank() == 0 ? 12345 : int(m.length);
  CHECK_THROWS(PV::Publisher(wholeBlock(), &cube, 4, sparse), "12345");
  cube.numItems = int(m.length);
  CHECK_THROWS(PV::Publisher(wholeBlock(), test_rank() == 0 ? nullptr : &cube, 4, sparse), "null");

  PV::Publisher publisher(wholeBlock(), &cube, 4, sparse);
  CHECK(publisher.publish(1) == 0);
  publisher.increaseTimeLevel();
  cube.data = second;
  CHECK(publisher.publish(2) == 0);
  publisher.increaseTimeLevel();
  publisher.copyForward(3);
  publisher.increaseTimeLevel();
  array_fill(&m, publisher.acquire(), 4);
  CHECK(publisher.commit(4) == 0);
  CHECK(publisher.exchangeBorders(&cube.loc, 3) == 0);
  while (!publisher.isExchangeFinished()) {}
  publisher.updateActiveIndices(2);
  publisher.updateAllActiveIndices();
  CHECK(publisher.wait(3) == 0);

  uint64_t const seeds[] = {4, 2, 2, 1};
  for (int delay = 0; delay < 4; delay++) {
    checkCube(m, publisher.createCube(delay), sparse, seeds[delay]);
    CHECK(publisher.getLastUpdateTime(1, delay) == 4 - delay);
  }
  PVLayerLoc const other = locOf(LARGE_LAYER);
  CHECK_THROWS(publisher.exchangeBorders(&other), "geometry");
  CHECK_THROWS(publisher.exchangeBorders(nullptr), "geometry");
  CHECK_THROWS(publisher.createCube(4), "delay is 4");
  array_free(&m, first);
  array_free(&m, second);
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  int const size = test_size();
  compass();
  checkGetters(square_grid(), square_grid());
  checkGetters({1, size, 1}, {1, size, 1});
  checkGetters(square_grid(), {1, square_grid().columns, 1});
  if (size == 12) checkGetters({2, 3, 2}, {2, 1, 2});
  if (size == 12) checkGetters({3, 2, 2}, {3, 2, 1});
  CHECK_THROWS(PV::MPIBlock(MPI_COMM_WORLD, 2, size, 1, 0, 0, 0), "ranks");

  for (hx_layer const &layer : {SMALL_LAYER, LARGE_LAYER}) {
    mergedRequests(layer, Requests::Tokens, waitWithHalox);
    mergedRequests(layer, Requests::Mpi, waitWithHalox);
    mergedRequests(layer, Requests::Mpi, pollWithMpi);
    CHECK(printedByWaitall(layer, Requests::Mpi).empty());
  }
  // Tokens that reach MPI still bring the ghosts, with one warning, and later tokens are sound.
  std::string const warning = printedByWaitall(LARGE_LAYER, Requests::Tokens);
  CHECK((warning.find("BorderExchange::wait") != std::string::npos) == (size > 1));
  CHECK(printedByWaitall(SMALL_LAYER, Requests::Tokens).empty());
  mergedRequests(SMALL_LAYER, Requests::Tokens, pollWithMpi);
  mergedRequests(SMALL_LAYER, Requests::Tokens, waitWithHalox);

  publisher(false);
  publisher(true);

  // These are destroyed after MPI_Finalize.
  auto const block = wholeBlock();
  BorderExchange const border(block, locOf(SMALL_LAYER));
  return test_finish();
}
