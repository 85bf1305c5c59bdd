// The simplest exchanges, where plain MPI is at its best: each rank sends both faces of a slab round a ring.
#include "bench.hpp"

#include <halox/common.hpp>

#include <cstring>

using namespace bench;
using halox::check;

namespace {

// An array of `outer` x (cells + 2 width) x `inner` doubles, cut along its middle axis. The faces are
// contiguous if `outer` is 1, and thin if `inner` is.
class Slab {
public:
  Slab(const hx_context *context, int outer, int cells, int width, int inner, int fields)
      : outer_(outer), cells_(cells), width_(width), inner_(inner), fields_(fields),
        row_(size_t(width) * inner), pitch_(size_t(cells + 2 * width) * inner),
        heap_(fields * outer * pitch_), staged_(4 * fields * outer * row_) {
    hx_axis axes[3] = {};
    axes[0].cells = outer, axes[1].cells = int64_t(cells) * ranks(), axes[2].cells = inner;
    axes[0].tiles = axes[2].tiles = 1, axes[1].periodic = 1;
    hx_field_spec spec = {};
    spec.type = HX_DOUBLE, spec.axes[1].halo[0] = spec.axes[1].halo[1] = width;
    grid_ = halox::detail::make(hx_grid_destroy, hx_grid_create, context, 3, axes, nullptr);
    field_ = halox::detail::make(hx_field_destroy, hx_field_create, grid_.get(), &spec);
    for (int field = 0; field < fields; field++) {
      own_.push_back({field_.get(), &heap_[field * outer * pitch_]});
      allocated_.push_back({field_.get(), nullptr});
      check(hx_field_allocate(field_.get(), &allocated_.back().data));
    }
  }

  // With `cycle`, writing the faces and reading the ghosts are timed too, so no method can push its cost onto
  // them.
  std::vector<Method> methods(bool sums, bool cycle) {
    std::vector<Method> all = {method("halox", own_, sums, [=] { by_halox(own_, sums); }),
                               method("allocated", allocated_, sums, [=] { by_halox(allocated_, sums); }),
                               method("MPI", own_, sums, [=] { by_mpi(sums); })};
    for (Method &one : all) {
      if (!cycle) break;
      const auto state = std::make_shared<std::pair<unsigned, bool>>();
      const Method parts = one;
      one = {one.name, [state](unsigned stamp) { state->first = stamp; },
             [state, parts] {
               parts.prepare(state->first), parts.run(), state->second = parts.check(state->first);
             },
             [state](unsigned) { return state->second; }};
    }
    return all;
  }

private:
  using Arrays = std::vector<hx_grid_array>;

  static int neighbour(int side) { return (rank() + (side ? 1 : ranks() - 1)) % ranks(); }
  size_t face(int side, bool ghosts) const {
    return size_t(inner_) * (ghosts ? side * (cells_ + width_) : side ? cells_ : width_);
  }

  // Visits each row of a face, with the number of its first cell.
  template <class Visit> void each_row(const Arrays &arrays, int side, bool ghosts, Visit visit) const {
    for (int field = 0; field < fields_; field++)
      for (size_t row = 0; row < size_t(outer_); row++)
        visit(static_cast<double *>(arrays[field].data) + row * pitch_ + face(side, ghosts),
              (field * outer_ + row) * row_);
  }

  Method method(const char *name, const Arrays &arrays, bool sums, std::function<void()> run) {
    const auto mark = [](unsigned stamp, int rank, int side) { return double(stamp) * 64 + rank * 2 + side; };
    const auto prepare = [=, &arrays](unsigned stamp) {
      for (int side = 0; side < 2; side++) {
        const double first = mark(stamp, rank(), side);
        each_row(arrays, side, sums, [&](double *row, size_t number) {
          for (int at = 0; at < int(row_); at++) row[at] = first + number + at;
        });
        if (sums) each_row(arrays, side, false, [&](double *row, size_t) { std::fill_n(row, row_, 1); });
      }
    };
    const auto is_right = [=, &arrays](unsigned stamp) {
      size_t wrong = 0;
      for (int side = 0; side < 2; side++) {
        const double first = mark(stamp, neighbour(side), 1 - side) + sums;
        each_row(arrays, side, !sums, [&](double *row, size_t number) {
          for (int at = 0; at < int(row_); at++) wrong += row[at] != first + number + at;
        });
      }
      return wrong == 0;
    };
    return {name, prepare, run, is_right};
  }

  void by_halox(const Arrays &arrays, bool sums) {
    check(sums ? hx_grid_exchange_reverse(grid_.get(), HX_SUM, 0, fields_, arrays.data())
               : hx_grid_exchange(grid_.get(), 0, fields_, arrays.data()));
  }

  // A message for each face: in place where that is possible, and otherwise packed by hand.
  void by_mpi(bool sums) {
    const size_t count = staged_.size() / 4;
    const bool packs = outer_ * fields_ > 1, unpacks = packs || sums;
    MPI_Request requests[4];
    for (int side = 0; side < 2; side++)
      MPI_Irecv(unpacks ? &staged_[side * count] : &heap_[face(side, true)], count, MPI_DOUBLE,
                neighbour(side), 1 - side, MPI_COMM_WORLD, requests + side);
    for (int side = 0; side < 2; side++) {
      double *message = packs ? &staged_[(2 + side) * count] : &heap_[face(side, sums)];
      if (packs) each_row(own_, side, sums, [&](double *row, size_t number) { copy(row, message + number); });
      MPI_Isend(message, count, MPI_DOUBLE, neighbour(side), side, MPI_COMM_WORLD, requests + 2 + side);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int side = 0; side < 2 && unpacks; side++)
      each_row(own_, side, !sums, [&](double *row, size_t number) {
        const double *message = &staged_[side * count + number];
        if (!sums) return copy(message, row);
        for (size_t at = 0; at < row_; at++) row[at] += message[at];
      });
  }

  void copy(const double *from, double *to) const {
    switch (row_) {
    case 1:
      return void(*to = *from);
    case 2:
      return void(std::memcpy(to, from, 2 * sizeof *to));
    case 4:
      return void(std::memcpy(to, from, 4 * sizeof *to));
    default:
      std::memcpy(to, from, row_ * sizeof *to);
    }
  }

  int outer_, cells_, width_, inner_, fields_;
  size_t row_, pitch_;
  std::vector<double> heap_, staged_;
  std::shared_ptr<hx_grid> grid_;
  std::shared_ptr<hx_field> field_;
  Arrays own_, allocated_;
};

std::shared_ptr<hx_context> new_context(bool messages_only) {
  hx_context_options options = {};
  options.no_shared_memory = messages_only;
  return halox::detail::make(hx_context_destroy, hx_context_create, MPI_COMM_WORLD, &options);
}

void run(Table &table) {
  table.compare({"halox/MPI", "halox", {"MPI"}});
  table.compare({"allocated/MPI", "allocated", {"MPI"}});
  const auto context = new_context(false), messages = new_context(true);
  for (int kb = 1; kb <= (table.quick() ? 256 : 16384); kb *= 4) {
    Slab slab(context.get(), 1, 2, 1, kb * 128, 1);
    const std::string name = std::to_string(kb) + " KB";
    const int samples = kb > 1024 ? 9 : 41;
    table.measure("contiguous", name, slab.methods(false, false), samples);
    table.measure("contiguous, with writing and reading", name, slab.methods(false, true), samples);
    table.measure("contiguous, summed", name, slab.methods(true, false), samples);
  }
  for (int bytes = 64; bytes <= 32768; bytes *= 2)
    table.measure("contiguous, without shared memory", std::to_string(bytes) + " B",
                  Slab(messages.get(), 1, 2, 1, bytes / 8, 1).methods(false, false));
  for (int cells = 32; cells <= (table.quick() ? 32 : 256); cells *= 2)
    for (int width : {1, 2, 4})
      table.measure("thin", std::to_string(cells) + "^3, width " + std::to_string(width),
                    Slab(context.get(), cells * cells, cells, width, 1, 1).methods(false, false), 21);
  if (!table.quick())
    table.measure("thin", "960^2, width 2, 6 fields",
                  Slab(context.get(), 960, 960, 2, 1, 6).methods(false, false));
}

const Suite suite("faces", "contiguous and thin faces of any size, against plain MPI", run);

} // namespace
