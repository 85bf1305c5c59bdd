// Saves and loads a layer, beside plain writes and reads of as many bytes by the same ranks.
// The files are in the current directory. Reads find them in the page cache, which is the harder comparison.
#include "cube.hpp"

#include <fcntl.h>
#include <halox/common.hpp>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <stdexcept>

using namespace bench;
using halox::check;

namespace {

const int LEVELS = 4, NF = 16, HALO = 2;

void require(bool succeeded, const std::string &path) {
  if (!succeeded) throw std::runtime_error("cannot use " + path + ": " + std::strerror(errno));
}

// Collective. A name of this job's own, whose file ends with the object.
class File {
public:
  explicit File(const char *suffix) {
    int job = getpid();
    MPI_Bcast(&job, 1, MPI_INT, 0, MPI_COMM_WORLD);
    path = "halox-bench-" + std::to_string(job) + suffix;
  }
  ~File() {
    if (rank() == 0) unlink(path.c_str());
  }

  // Collective, because another rank may still be checking the file.
  void remove() const {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank() == 0) unlink(path.c_str());
  }

  bool has(off_t offset, float expected) const {
    float found = -1;
    const int file = open(path.c_str(), O_RDONLY);
    require(file >= 0 && pread(file, &found, sizeof found, offset) >= 0 && close(file) == 0, path);
    return found == expected;
  }

  std::string path;
};

float stamped(unsigned stamp, int64_t place) { return float((stamp * 7919 + place) % 1000003); }

// Each rank has one stretch of the file, and moves it to or from one array.
class Plain {
public:
  explicit Plain(size_t floats) : cells_(floats, 1.f) {}

  Method write() {
    return {"plain-write",
            [this](unsigned stamp) {
              file_.remove();
              mark(stamp);
              saved_ = stamp;
            },
            [this] { move(true); },
            [this](unsigned stamp) {
              const size_t last = cells_.size() - 1;
              return file_.has(start() + last * sizeof(float), stamped(stamp, last));
            }};
  }

  Method read() {
    return {"plain-read", [this](unsigned stamp) { mark(stamp); }, [this] { move(false); },
            [this](unsigned) { return cells_.back() == stamped(saved_, cells_.size() - 1); }};
  }

private:
  off_t start() const { return rank() * cells_.size() * sizeof(float); }
  void mark(unsigned stamp) { cells_.back() = stamped(stamp, cells_.size() - 1); }

  void move(bool writing) {
    const int file = open(file_.path.c_str(), writing ? O_WRONLY | O_CREAT : O_RDONLY, 0600);
    require(file >= 0, file_.path);
    char *bytes = reinterpret_cast<char *>(cells_.data());
    for (size_t done = 0, all = cells_.size() * sizeof(float); done < all;) {
      const ssize_t moved = writing ? pwrite(file, bytes + done, all - done, start() + done)
                                    : pread(file, bytes + done, all - done, start() + done);
      require(moved > 0, file_.path);
      done += moved;
    }
    require((!writing || fsync(file) == 0) && close(file) == 0, file_.path);
  }

  File file_{".plain"};
  std::vector<float> cells_;
  unsigned saved_ = 0;
};

// A dense publisher. A stamp goes into the first cell of some rows, which keeps the untimed work short.
class Layer {
public:
  Layer(int64_t side, hx_triple grid)
      : side_(side), layer_{side / grid.columns, side / grid.rows, NF, 1, HALO, HALO, HALO, HALO} {
    hx_context *context;
    hx_block *block;
    check(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
    check(hx_block_create(context, &grid, nullptr, &block));
    check(hx_block_describe(block, &info_));
    check(hx_publisher_create(block, &layer_, LEVELS, nullptr, &publisher_));
    hx_block_destroy(block);
    hx_context_destroy(context);
    for (int delay = 0; delay < LEVELS; delay++)
      std::fill_n(level(delay), width() * (layer_.ny + 2 * HALO) * NF, 1.f);
  }
  Layer(const Layer &) = delete;
  ~Layer() { hx_publisher_destroy(publisher_); }

  Method save(bool exact) {
    return {exact ? "save-as-exact" : "save-as-pvp",
            [=](unsigned stamp) {
              files_[exact].remove();
              mark(saved_[exact] = stamp);
            },
            [=] { check(hx_publisher_save(publisher_, files_[exact].path.c_str(), format(exact), 0)); },
            [=](unsigned stamp) {
              return all_marks([&](int delay, int64_t y, float &) {
                return files_[exact].has(offset(exact, delay, y), stamped(stamp, offset(false, delay, y)));
              });
            }};
  }

  Method load(bool exact) {
    return {exact ? "load-as-exact" : "load-as-pvp", [=](unsigned stamp) { mark(stamp); },
            [=] { check(hx_publisher_load(publisher_, files_[exact].path.c_str(), format(exact))); },
            [=](unsigned) {
              return all_marks([&](int delay, int64_t y, float &cell) {
                return cell == stamped(saved_[exact], offset(false, delay, y));
              });
            }};
  }

private:
  static hx_checkpoint_format format(bool exact) {
    return exact ? HX_CHECKPOINT_EXACT : HX_CHECKPOINT_LEVEL_MAJOR;
  }
  int64_t width() const { return layer_.nx + 2 * HALO; }

  float *level(int delay) {
    void *cells;
    check(hx_publisher_edit(publisher_, delay, &cells));
    return static_cast<float *>(cells);
  }

  // Where a file has the first cell of this rank's row y.
  off_t offset(bool exact, int delay, int64_t y) const {
    const int64_t halo = exact ? HALO : 0, side = side_ + 2 * halo, cell = NF * sizeof(float);
    const int64_t row = halo + info_.position.rows * layer_.ny + y,
                  column = halo + info_.position.columns * layer_.nx;
    return (exact ? 248 : 80) + delay * (8 + side * side * cell) + 8 + (row * side + column) * cell;
  }

  bool all_marks(const std::function<bool(int delay, int64_t y, float &cell)> &visit) {
    for (int delay = 0; delay < LEVELS; delay++)
      for (int64_t y = 0; y < layer_.ny; y += 7)
        if (!visit(delay, y, level(delay)[((HALO + y) * width() + HALO) * NF])) return false;
    return true;
  }

  void mark(unsigned stamp) {
    all_marks([&](int delay, int64_t y, float &cell) {
      cell = stamped(stamp, offset(false, delay, y));
      return true;
    });
  }

  int64_t side_;
  hx_layer layer_;
  hx_block_info info_;
  hx_publisher *publisher_;
  File files_[2] = {File(".pvp"), File(".exact")};
  unsigned saved_[2] = {};
};

// A grid's array in a NetCDF file. A save is checked by loading some of it back.
class Variable {
public:
  Variable(int64_t doubles, bool along_x)
      : context_(halox::detail::make(hx_context_destroy, hx_context_create, MPI_COMM_WORLD, nullptr)),
        grid_(slabs(context_.get(), {{512, 512, doubles / 512 / 512}}, along_x ? 0 : 2)),
        cube_(grid_.get(), HALO, 1, false) {}

  Method save() {
    return {"save-as-netcdf", [this](unsigned stamp) { file_.remove(), mark(saved_ = stamp); },
            [this] { use(hx_grid_save); },
            [this](unsigned) { return mark(0), use(hx_grid_load), is_as_saved(); }};
  }

  Method load() {
    return {"load-as-netcdf", [this](unsigned) { mark(0); }, [this] { use(hx_grid_load); },
            [this](unsigned) { return is_as_saved(); }};
  }

private:
  void mark(unsigned stamp) {
    cube_.each(7, [=](const Point &at, double &value) { value = bench::stamped(stamp, at); });
  }

  bool is_as_saved() {
    bool right = true;
    cube_.each(7, [&](const Point &at, double value) { right &= value == bench::stamped(saved_, at); });
    return right;
  }

  void use(decltype(hx_grid_save) call) {
    const char *name = "u";
    const hx_grid_array array = {cube_.field.get(), cube_.data};
    check(call(grid_.get(), file_.path.c_str(), 1, &name, &array));
  }

  std::shared_ptr<hx_context> context_;
  std::shared_ptr<hx_grid> grid_;
  Cube cube_;
  File file_{".nc"};
  unsigned saved_ = 0;
};

double status_megabytes(const std::string &key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.compare(0, key.size(), key) == 0) return std::stod(line.substr(key.size())) * 1024 / 1e6;
  throw std::runtime_error("/proc/self/status has no " + key);
}

// Collective. How far any rank's resident memory rises while the methods run for the first time.
void print_extra_memory(const std::string &load, const std::vector<Method> &methods) {
  // Memory that an earlier load has freed would otherwise be reused unseen.
  malloc_trim(0);
  const bool has_reset_peak = !(std::ofstream("/proc/self/clear_refs") << 5 << std::flush).fail();
  const double before = status_megabytes("VmRSS:");
  for (const Method &method : methods) {
    method.prepare(0);
    MPI_Barrier(MPI_COMM_WORLD);
    method.run();
  }
  double extra = status_megabytes("VmHWM:") - before;
  MPI_Allreduce(MPI_IN_PLACE, &extra, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank() == 0)
    std::printf("checkpoints, %s: %s%.1f MB of extra peak memory per rank\n", load.c_str(),
                has_reset_peak ? "" : "at most ", extra);
}

void measure(Table &table, bool along_x) {
  const int64_t side = ((table.quick() ? 128 : 2048) + ranks() - 1) / ranks() * ranks(),
                floats = side * side * NF * LEVELS;
  const std::string load =
      std::to_string(floats * sizeof(float) / 1000000) + " MB cut along " + (along_x ? "x" : "y");
  Layer layer(side, along_x ? hx_triple{1, ranks(), 1} : hx_triple{ranks(), 1, 1});
  Variable variable(floats / 2, along_x);
  print_extra_memory(load, {layer.save(false), layer.load(false), layer.save(true), layer.load(true),
                            variable.save(), variable.load()});
  Plain plain(floats / ranks());
  table.measure("saving", load, {layer.save(false), layer.save(true), variable.save(), plain.write()}, 3);
  table.measure("loading", load, {layer.load(false), layer.load(true), variable.load(), plain.read()}, 3);
}

void run(Table &table) {
  table.compare({"pvp-vs-write", "save-as-pvp", {"plain-write"}});
  table.compare({"exact-vs-write", "save-as-exact", {"plain-write"}});
  table.compare({"netcdf-vs-write", "save-as-netcdf", {"plain-write"}});
  table.compare({"netcdf-vs-read", "load-as-netcdf", {"plain-read"}});
  table.compare({"pvp-vs-read", "load-as-pvp", {"plain-read"}});
  table.compare({"exact-vs-read", "load-as-exact", {"plain-read"}});
  for (bool along_x : {true, false}) measure(table, along_x);
}

const Suite suite("checkpoints", "files of 1 GB in the current directory, beside a plain write and read",
                  run);

} // namespace
