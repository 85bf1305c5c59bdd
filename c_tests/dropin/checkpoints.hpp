// Writes and reads checkpoints on every process grid, with every cell that tiles it.
#ifndef HALOX_TEST_DROPIN_CHECKPOINTS_HPP
#define HALOX_TEST_DROPIN_CHECKPOINTS_HPP

#include "host.hpp"

#include <sstream>
#include <sys/stat.h>
#include <unistd.h>

enum { NX = 3, NY = 2, NF = 2, BATCH = 2, HALO = 1, LEVELS = 3 };
enum { WIDTH = NX + 2 * HALO, ELEMENT = WIDTH * (NY + 2 * HALO) * NF };

inline PVLayerLoc testLoc() {
  PVLayerLoc loc = PVLayerLoc();
  loc.nbatch = BATCH, loc.nx = NX, loc.ny = NY, loc.nf = NF;
  loc.halo = {HALO, HALO, HALO, HALO};
  return loc;
}

// Coordinates are global. Every third value is zero, which gives the active lists something to skip.
inline float valueAt(int delay, int batch, int y, int x, int f) {
  int const number = (((delay * 8 + batch) * 16 + y) * 16 + x) * NF + f + 1;
  return number % 3 ? static_cast<float>(number) : 0;
}

struct Layer {
  explicit Layer(hx_triple grid, int levels = LEVELS)
      : grid(grid), at{test_rank() / grid.columns % grid.rows, test_rank() % grid.columns,
                       test_rank() / grid.columns / grid.rows},
        block(MPI_COMM_WORLD, grid.rows, grid.columns, grid.batches, grid.rows, grid.columns, 1),
        activity(BATCH * ELEMENT), cube(), levels(levels) {
    cube.numItems = BATCH * ELEMENT, cube.data = activity.data(), cube.loc = testLoc();
#ifdef HOST_CURRENT
    publisher.reset(new PV::Publisher("layer", block, cube.data, &cube.loc, levels, true));
#else
    publisher.reset(new PV::Publisher(block, &cube, levels, true));
#endif
  }

  float expected(int delay, int k, bool withBorders) const {
    int const x = k % ELEMENT / NF % WIDTH - HALO, y = k % ELEMENT / NF / WIDTH - HALO;
    int const globalX = at.columns * NX + x, globalY = at.rows * NY + y;
    if (!withBorders && (x < 0 || x >= NX || y < 0 || y >= NY)) return 0;
    if (globalX < 0 || globalX >= grid.columns * NX || globalY < 0 || globalY >= grid.rows * NY) return 0;
    return valueAt(delay, at.batches * BATCH + k / ELEMENT, globalY, globalX, k % NF);
  }

  // Leaves the exchanges in flight.
  void fill() {
    for (int delay = levels - 1; delay >= 0; delay--) {
      for (int k = 0; k < BATCH * ELEMENT; k++) activity[k] = expected(delay, k, false);
      publisher->increaseTimeLevel();
      publisher->publish(-delay);
    }
  }

  void checkLevel(int delay, int filledAs) {
    PVLayerCube const level = publisher->createCube(delay);
    for (int b = 0; b < BATCH; b++) {
      hx_active const *list = static_cast<hx_active const *>(level.activeIndices) + b * ELEMENT;
      long active = 0;
      for (int k = 0; k < ELEMENT; k++) {
        float const value = expected(filledAs, b * ELEMENT + k, true);
        CHECK(level.data[b * ELEMENT + k] == value);
        if (value == 0) continue;
        CHECK(active < level.numActive[b] && list[active].value == value);
        CHECK(static_cast<int>(list[active++].index) == k);
      }
      CHECK(level.numActive[b] == active);
    }
  }

  void join(hx_triple cell) {
    checkpointer.cell = std::make_shared<PV::MPIBlock>(MPI_COMM_WORLD, grid.rows, grid.columns, grid.batches,
                                                       cell.rows, cell.columns, cell.batches);
    publisher->checkpointDataStore(&checkpointer, "layer", "Delays");
  }

#ifdef HOST_CURRENT
  PV::Place place(std::string const &directory) const {
    return PV::Place(new PV::FileManager{checkpointer.cell, directory});
  }
#else
  std::string place(std::string const &directory) const { return directory; }
#endif

  double read(std::string const &directory) {
    double time = 0;
    checkpointer.entry->read(place(directory), &time);
    return time;
  }

  // What the root of a cell must find in its file.
  std::string file(hx_triple cell, double time) const {
    int const batch = BATCH * cell.batches;
    std::string bytes = PV::pvpHeader(NX * cell.columns, NY * cell.rows, NF, batch * levels);
    for (int frame = 0; frame < batch * levels; frame++) {
#ifdef HOST_CURRENT
      int const delay = frame / batch, b = frame % batch;
#else
      int const delay = frame % levels, b = frame / levels;
#endif
      bytes.append(reinterpret_cast<char *>(&time), sizeof time);
      for (int y = 0; y < NY * cell.rows; y++)
        for (int k = 0; k < NX * cell.columns * NF; k++) {
          float const value =
              valueAt(delay, at.batches * BATCH + b, at.rows * NY + y, at.columns * NX + k / NF, k % NF);
          bytes.append(reinterpret_cast<char const *>(&value), sizeof value);
        }
    }
    return bytes;
  }

  hx_triple grid, at;
  PV::MPIBlock block;
  std::vector<float> activity;
  PVLayerCube cube;
  int levels;
  std::unique_ptr<PV::Publisher> publisher;
  PV::Checkpointer checkpointer;
};

// Each rank works in a directory of its own, so a relative path stands for a disk that only the root has.
struct Scratch {
  Scratch() {
    char name[] = "/tmp/halox-dropin-XXXXXX";
    CHECK(mkdtemp(name) && chdir(name) == 0);
    path = name;
  }
  ~Scratch() { CHECK(rmdir(path.c_str()) == 0); }
  std::string path;
};

static char const FILE_NAME[] = "layer_Delays.pvp";

enum class Setting { Plain, Verified, RootsOwnDisk };

inline void roundTrip(hx_triple grid, hx_triple cell, Setting setting, Scratch const &scratch) {
  Layer saved(grid), restored(grid);
  saved.join(cell), restored.join(cell);
  bool const isRoot = saved.checkpointer.cell->getRank() == 0;
  std::string const directory = !isRoot                            ? "nowhere"
                                : setting == Setting::RootsOwnDisk ? "disk"
                                                                   : scratch.path;
  std::string const path = directory + "/" + FILE_NAME;
  CHECK(!isRoot || setting != Setting::RootsOwnDisk || mkdir("disk", 0700) == 0);
  PV::hostTransfers() = 0;

  saved.fill();
  saved.checkpointer.entry->write(saved.place(directory), 7.5, setting == Setting::Verified);
  if (isRoot) {
    std::ostringstream found;
    found << std::ifstream(path).rdbuf();
    CHECK(found.str() == saved.file(cell, 7.5));
  }
  CHECK(restored.read(directory) == 7.5);
  for (int delay = 0; delay < LEVELS; delay++) {
    saved.checkLevel(delay, delay), restored.checkLevel(delay, delay);
    CHECK(saved.publisher->getLastUpdateTime(1, delay) == -delay);
    CHECK(restored.publisher->getLastUpdateTime(1, delay) == 7.5);
  }

#ifdef HOST_STANDALONE
  saved.checkpointer.entry->remove(directory);
  CHECK(!isRoot || access(path.c_str(), F_OK) != 0);
#else
  bool const direct = cell.rows == grid.rows && cell.columns == grid.columns && cell.batches == 1 &&
                      (setting != Setting::RootsOwnDisk || cell.rows * cell.columns == 1);
  CHECK(PV::hostTransfers() == (!direct ? 2 : setting == Setting::Verified ? 1 : 0));
  CHECK(!isRoot || unlink(path.c_str()) == 0);
  CHECK(!isRoot || setting != Setting::RootsOwnDisk || rmdir("disk") == 0);
#endif
}

inline void checkEveryCell(Setting setting, Scratch const &scratch) {
  auto const divides = [](int part, int whole) { return whole % part == 0; };
  int const n = test_size();
  for (int rows = 1; rows <= n; rows++)
    for (int columns = 1; columns <= n; columns++) {
      if (!divides(rows * columns, n)) continue;
      hx_triple const grid = {rows, columns, n / rows / columns};
      for (int k = 0; k < n; k++) {
        hx_triple const cell = {k % rows + 1, k / rows % columns + 1, k / rows / columns + 1};
        if (divides(cell.rows, rows) && divides(cell.columns, columns) && divides(cell.batches, grid.batches))
          roundTrip(grid, cell, setting, scratch);
      }
    }
}

inline void checkMissingFile(Scratch const &scratch) {
  hx_triple const grid = {1, test_size(), 1};
  Layer layer(grid);
  layer.join(grid);
  layer.fill();
  hx_status status = HX_OK;
  try {
    layer.read(scratch.path);
  } catch (halox::Error const &error) {
    status = error.status();
    CHECK(strstr(error.what(), FILE_NAME));
  }
  CHECK(status == HX_ERROR_FILE);
  for (int delay = 0; delay < LEVELS; delay++) layer.checkLevel(delay, delay);
}

#endif
