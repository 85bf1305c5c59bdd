// Borders and whole time steps of PetaVision's layers, on a line of ranks.
#include "bench.hpp"
#include "petsc.hpp"

#include <halox/petavision.hpp>

#include <algorithm>
#include <cstdint>

using namespace bench;

namespace {

struct Shape {
  const char *name;
  int nx, ny, nf, halo, nbatch;
  // Dense layers have 0, and no step.
  unsigned percent_active;
};

// With a single cut, an edge and its corners are one strip of `rows` runs in each batch element.
struct Layer {
  struct Side {
    int rank;
    size_t send, receive, their_send;
  };

  Layer(const Shape &shape, bool cut_x) : shape(shape), cut_x(cut_x) {
    const size_t halo = shape.halo, cells = cut_x ? shape.nx : shape.ny;
    stride = (shape.nx + 2 * halo) * shape.nf, element = stride * (shape.ny + 2 * halo);
    rows = cut_x ? shape.ny + 2 * halo : halo, run = cut_x ? halo * shape.nf : stride;
    const size_t unit = cut_x ? shape.nf : stride;
    if (rank() > 0) sides.push_back({rank() - 1, halo * unit, 0, cells * unit});
    if (rank() + 1 < ranks()) sides.push_back({rank() + 1, cells * unit, (cells + halo) * unit, halo * unit});
    activity.resize(element * shape.nbatch);
    cube.numItems = static_cast<int>(activity.size()), cube.data = activity.data();
    cube.loc.nx = shape.nx, cube.loc.ny = shape.ny, cube.loc.nf = shape.nf, cube.loc.nbatch = shape.nbatch;
    cube.loc.halo = {shape.halo, shape.halo, shape.halo, shape.halo};
  }

  template <class Visit> void each_row(Visit visit) const {
    for (int b = 0; b < shape.nbatch; b++)
      for (size_t row = 0; row < rows; row++) visit(b * element + row * stride);
  }

  Shape shape;
  bool cut_x;
  size_t stride, element, rows, run;
  std::vector<Side> sides;
  std::vector<float> activity;
  PVLayerCube cube = PVLayerCube();
};

// PetaVision's protocol: a message with a vector datatype for each direction and batch element.
class Datatypes {
public:
  explicit Datatypes(const Layer &layer) : layer_(layer) {
    const Shape &shape = layer.shape;
    const int edge = layer.cut_x ? shape.ny : shape.nx, stride = static_cast<int>(layer.stride);
    const int starts[] = {0, shape.halo, shape.halo + edge}, lengths[] = {shape.halo, edge, shape.halo};
    for (int part = 0; part < 3; part++) {
      offsets_[part] = starts[part] * (layer.cut_x ? stride : shape.nf);
      MPI_Type_vector(layer.cut_x ? lengths[part] : shape.halo,
                      (layer.cut_x ? shape.halo : lengths[part]) * shape.nf, stride, MPI_FLOAT,
                      &types_[part]);
      MPI_Type_commit(&types_[part]);
    }
    requests_.resize(6 * layer.sides.size() * shape.nbatch);
  }
  ~Datatypes() {
    for (MPI_Datatype &type : types_) MPI_Type_free(&type);
  }

  void exchange(float *data) {
    MPI_Request *next = requests_.data();
    for (int b = 0; b < layer_.shape.nbatch; b++, data += layer_.element)
      for (const Layer::Side &side : layer_.sides) {
        for (int part = 0; part < 3; part++)
          MPI_Irecv(data + side.receive + offsets_[part], 1, types_[part], side.rank, 4 * b + part,
                    MPI_COMM_WORLD, next++);
        for (int part = 0; part < 3; part++)
          MPI_Isend(data + side.send + offsets_[part], 1, types_[part], side.rank, 4 * b + part,
                    MPI_COMM_WORLD, next++);
      }
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE; // GCC takes MPICH's constant for an empty array
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), ignored);
  }

private:
  const Layer &layer_;
  MPI_Datatype types_[3];
  int offsets_[3];
  std::vector<MPI_Request> requests_;
};

// One hand-packed persistent message per neighbour.
class Packed {
public:
  explicit Packed(const Layer &layer) : layer_(layer), requests_(2 * layer.sides.size()) {
    const size_t count = layer.rows * layer.run * layer.shape.nbatch, sides = layer.sides.size();
    buffers_.assign(2 * sides, std::vector<float>(count));
    for (size_t at = 0; at < sides; at++) {
      const int peer = layer.sides[at].rank, length = static_cast<int>(count);
      MPI_Recv_init(buffers_[at].data(), length, MPI_FLOAT, peer, 3, MPI_COMM_WORLD, &requests_[at]);
      MPI_Send_init(buffers_[sides + at].data(), length, MPI_FLOAT, peer, 3, MPI_COMM_WORLD,
                    &requests_[sides + at]);
    }
  }
  ~Packed() {
    for (MPI_Request &request : requests_) MPI_Request_free(&request);
  }

  void exchange(float *data) {
    const size_t sides = layer_.sides.size(), run = layer_.run;
    for (size_t at = 0; at < sides; at++) MPI_Start(&requests_[at]);
    for (size_t at = 0; at < sides; at++) {
      float *to = buffers_[sides + at].data(), *from = data + layer_.sides[at].send;
      layer_.each_row([&](size_t row) { copy(from + row, to), to += run; });
      MPI_Start(&requests_[sides + at]);
    }
    for (MPI_Request &request : requests_) MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (size_t at = 0; at < sides; at++) {
      float *from = buffers_[at].data(), *to = data + layer_.sides[at].receive;
      layer_.each_row([&](size_t row) { copy(from, to + row), from += run; });
    }
  }

private:
  void copy(const float *from, float *to) const {
    if (layer_.run == 1)
      *to = *from;
    else
      std::copy_n(from, layer_.run, to);
  }

  const Layer &layer_;
  std::vector<MPI_Request> requests_;
  std::vector<std::vector<float>> buffers_;
};

#ifdef HALOX_BENCH_PETSC
// A star forest of the ghosts alone, in the largest unit that divides the layout.
class Forest {
public:
  explicit Forest(const Layer &layer) {
    const size_t width = layer.cut_x ? layer.shape.nf : layer.stride;
    std::vector<PetscInt> leaves;
    std::vector<PetscSFNode> roots;
    for (const Layer::Side &side : layer.sides)
      layer.each_row([&](size_t row) {
        for (size_t at = row; at < row + layer.run; at += width) {
          leaves.push_back((side.receive + at) / width);
          roots.push_back({side.rank, static_cast<PetscInt>((side.their_send + at) / width)});
        }
      });
    check_petsc(PetscSFCreate(MPI_COMM_WORLD, &forest_));
    check_petsc(PetscSFSetGraph(forest_, layer.activity.size() / width, leaves.size(), leaves.data(),
                                PETSC_COPY_VALUES, roots.data(), PETSC_COPY_VALUES));
    check_petsc(PetscSFSetUp(forest_));
    MPI_Type_contiguous(static_cast<int>(width), MPI_INT, &unit_);
    MPI_Type_commit(&unit_);
  }

  // Collective, and so not a destructor: one rank alone may be unwinding.
  void close() {
    check_petsc(PetscSFDestroy(&forest_));
    MPI_Type_free(&unit_);
  }

  void exchange(float *data) {
    check_petsc(PetscSFBcastBegin(forest_, unit_, data, data, MPI_REPLACE));
    check_petsc(PetscSFBcastEnd(forest_, unit_, data, data, MPI_REPLACE));
  }

private:
  PetscSF forest_;
  MPI_Datatype unit_;
};
#endif

float mark(unsigned stamp, int owner) {
  return static_cast<float>(1 + (stamp * 64 + owner % 64) % (1 << 23));
}

void measure_exchange(Table &table, const PV::MPIBlock &block, Layer &layer, const std::string &load) {
  PV::BorderExchange border(block, layer.cube.loc);
  PV::Publisher publisher(block, &layer.cube, 1, false);
  Datatypes datatypes(layer);
  Packed packed(layer);
  std::vector<std::vector<MPI_Request>> pending(layer.shape.nbatch);
  auto on = [&layer](float *array, const char *name, std::function<void()> run) {
    auto prepare = [&layer, array](unsigned stamp) {
      for (const Layer::Side &side : layer.sides)
        layer.each_row(
            [&](size_t row) { std::fill_n(array + side.send + row, layer.run, mark(stamp, rank())); });
    };
    auto check = [&layer, array](unsigned stamp) {
      size_t wrong = 0;
      for (const Layer::Side &side : layer.sides)
        layer.each_row([&](size_t row) {
          const float *ghosts = array + side.receive + row;
          wrong += layer.run - std::count(ghosts, ghosts + layer.run, mark(stamp, side.rank));
        });
      return wrong == 0;
    };
    return Method{name, prepare, run, check};
  };
  float *data = layer.activity.data();
  auto by_publisher = [&] { publisher.exchangeBorders(&layer.cube.loc), publisher.wait(); };
  auto by_border = [&] {
    for (size_t b = 0; b < pending.size(); b++) border.exchange(data + b * layer.element, pending[b]);
    for (std::vector<MPI_Request> &requests : pending) PV::BorderExchange::wait(requests);
  };
  std::vector<Method> methods = {on(publisher.createCube().data, "publisher", by_publisher),
                                 on(data, "border", by_border),
                                 on(data, "petavision", [&] { datatypes.exchange(data); }),
                                 on(data, "packed", [&] { packed.exchange(data); })};
#ifdef HALOX_BENCH_PETSC
  Forest forest(layer);
  methods.push_back(on(data, "PetscSF", [&] { forest.exchange(data); }));
#endif
  table.measure("exchange", load, methods);
#ifdef HALOX_BENCH_PETSC
  forest.close();
#endif
}

// Advance, publish, wait and list the active cells.
void measure_step(Table &table, const PV::MPIBlock &block, Layer &layer, const std::string &load) {
  PV::Publisher publisher(block, &layer.cube, 1, true);
  PVLayerCube seen = PVLayerCube();
  Datatypes datatypes(layer);
  std::vector<float> &activity = layer.activity, level(activity.size());
  std::vector<hx_active> lists(activity.size());
  std::vector<long> counts(layer.shape.nbatch);

  auto value = [&](int owner, size_t cell, unsigned stamp) {
    uint32_t hash = (static_cast<uint32_t>(cell) + (stamp * 64 + owner) * 0x9e3779b9u) * 0x85ebca6bu;
    hash = (hash ^ hash >> 15) * 0xc2b2ae35u;
    return (hash >> 8) % 100 < layer.shape.percent_active ? mark(stamp, owner) : 0.0f;
  };
  auto prepare = [&](unsigned stamp) {
    for (size_t cell = 0; cell < activity.size(); cell++) activity[cell] = value(rank(), cell, stamp);
  };
  auto list = [&](const float *cells, hx_active *entries) {
    long count = 0;
    for (uint32_t cell = 0; cell < layer.element; cell++)
      if (cells[cell] != 0) entries[count++] = {cell, cells[cell]};
    return count;
  };
  auto is_right = [&](const float *data, const long *count, const void *all, unsigned stamp) {
    for (const Layer::Side &side : layer.sides)
      layer.each_row([&](size_t row) {
        for (size_t at = row; at < row + layer.run; at++)
          activity[side.receive + at] = value(side.rank, side.their_send + at, stamp);
      });
    bool right = std::equal(activity.begin(), activity.end(), data);
    std::vector<hx_active> expected(layer.element);
    for (size_t b = 0; b < counts.size(); b++) {
      const hx_active *entries = static_cast<const hx_active *>(all) + b * layer.element;
      right = right && count[b] == list(&activity[b * layer.element], expected.data()) &&
              !std::memcmp(entries, expected.data(), count[b] * sizeof(hx_active));
    }
    return right;
  };
  auto by_publisher = [&] {
    publisher.increaseTimeLevel(), publisher.publish(0), seen = publisher.createCube();
  };
  // The simulator has computed straight into the level.
  auto prepare_in_place = [&](unsigned stamp) {
    prepare(stamp);
    publisher.increaseTimeLevel();
    std::copy(activity.begin(), activity.end(), publisher.acquire());
  };
  auto by_commit = [&] { publisher.commit(0), seen = publisher.createCube(); };
  auto sees_right = [&](unsigned stamp) {
    return is_right(seen.data, seen.numActive, seen.activeIndices, stamp);
  };
  auto by_petavision = [&] {
    level = activity;
    datatypes.exchange(level.data());
    for (size_t b = 0; b < counts.size(); b++)
      counts[b] = list(&level[b * layer.element], &lists[b * layer.element]);
  };
  table.measure(
      "sparse step", load,
      {{"publisher", prepare, by_publisher, sees_right},
       {"commit", prepare_in_place, by_commit, sees_right},
       {"petavision", prepare, by_petavision,
        [&](unsigned stamp) { return is_right(level.data(), counts.data(), lists.data(), stamp); }}},
      31);
}

void run(Table &table) {
  table.compare({"publisher-vs-petavision", "publisher", {"petavision"}});
  table.compare({"publisher-vs-best", "publisher", {"petavision", "packed", "PetscSF"}});
  table.compare({"border-vs-petavision", "border", {"petavision"}});
  table.compare({"commit-vs-petavision", "commit", {"petavision"}});
  const Shape shapes[] = {{"tiny", 16, 16, 1, 1, 1, 0},     {"stencil", 512, 512, 1, 1, 1, 0},
                          {"residual", 16, 32, 3, 7, 1, 0}, {"error", 16, 32, 3, 3, 20, 0},
                          {"energy", 8, 16, 48, 4, 1, 5},   {"features", 32, 32, 128, 3, 1, 1},
                          {"cifar", 8, 16, 128, 2, 20, 2}};
  for (bool cut_x : {true, false}) {
    const PV::MPIBlock block(MPI_COMM_WORLD, cut_x ? 1 : ranks(), cut_x ? ranks() : 1, 1, 0, 0, 0);
    for (const Shape &shape : shapes) {
      if (table.quick() && shape.nf > 48) continue;
      Layer layer(shape, cut_x);
      const std::string load = shape.name + std::string(cut_x ? ", cut x" : ", cut y");
      measure_exchange(table, block, layer, load);
      if (shape.percent_active) measure_step(table, block, layer, load);
    }
  }
}

const Suite
    suite("borders",
          "a layer's borders and sparse steps, beside PetaVision's protocol, packed messages and PetscSF",
          run);

} // namespace
