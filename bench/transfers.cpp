// Transposes a cube from slabs along z to slabs along x or y, beside MPI_Alltoallw.
#include "cube.hpp"

using namespace bench;
using halox::check;
using halox::detail::make;

namespace {

// One datatype for each rank, which lists a box in the order of the target's memory. `axes` are the source's.
class Alltoallw {
public:
  Alltoallw(Cube &from, Cube &to, int64_t side, const Point &axes, int cut)
      : from_(from), to_(to), ones_(ranks(), 1) {
    const int64_t share = side / ranks();
    for (int end = 0; end < 2; end++)
      for (int rank = 0; rank < ranks(); rank++) {
        MPI_Datatype type = MPI_DOUBLE;
        for (int a = 0; a < 3; a++) {
          const int count = axes[a] == 1 - cut ? side : share;
          const int64_t stride = end ? to.info.stride[a] : from.info.stride[axes[a]];
          MPI_Datatype inner = type;
          if (a == 0 && stride == 1)
            MPI_Type_contiguous(count, inner, &type);
          else
            MPI_Type_create_hvector(count, 1, stride * sizeof(double), inner, &type);
          if (a > 0) MPI_Type_free(&inner);
          if (axes[a] == (end ? 2 : cut)) offsets_[end].push_back(rank * share * stride * sizeof(double));
        }
        MPI_Type_commit(&type);
        types_[end].push_back(type);
      }
  }
  ~Alltoallw() {
    for (auto &types : types_)
      for (MPI_Datatype &type : types) MPI_Type_free(&type);
  }

  void run() {
    MPI_Alltoallw(from_.data, ones_.data(), offsets_[0].data(), types_[0].data(), to_.data, ones_.data(),
                  offsets_[1].data(), types_[1].data(), MPI_COMM_WORLD);
  }

private:
  Cube &from_, &to_;
  std::vector<int> ones_, offsets_[2];
  std::vector<MPI_Datatype> types_[2];
};

void transpose(Table &table, const hx_context *context, int64_t side, int cut, const Point &axes,
               const char *order) {
  const Point cells = {{side, side, side}};
  const auto source = slabs(context, cells, 2), target = slabs(context, cells,
                                                               axes[0] == cut   ? 0
                                                               : axes[1] == cut ? 1
                                                                                : 2);
  Cube from(source.get(), 0, 1, false), to(target.get(), 0, 1, false), shared_from(source.get(), 0, 1, true),
      shared_to(target.get(), 0, 1, true);
  hx_transfer_options options = {};
  options.axes = axes.data();
  const auto create = [&](Cube &one, Cube &other) {
    return make(hx_transfer_destroy, hx_transfer_create, one.field.get(), other.field.get(), &options);
  };
  const auto method = [&](const char *name, Cube &one, Cube &other, std::function<void()> run) {
    const auto is_right = [&axes, &other](unsigned stamp) {
      bool right = true;
      other.each(1, [&](const Point &at, double value) {
        Point turned;
        for (int a = 0; a < 3; a++) turned[axes[a]] = at[a];
        right &= value == stamped(stamp, turned);
      });
      return right;
    };
    return Method{name,
                  [&one](unsigned stamp) {
                    one.each(1, [=](const Point &at, double &value) { value = stamped(stamp, at); });
                  },
                  run, is_right};
  };
  const auto by_halox = [&](const char *name, Cube &one, Cube &other) {
    const auto transfer = create(one, other);
    return method(name, one, other, [transfer, &one, &other] {
      const void *source = one.data;
      void *target = other.data;
      check(hx_transfer_exchange(transfer.get(), HX_REPLACE, 1, &source, &target));
    });
  };
  Alltoallw alltoallw(from, to, side, axes, cut);
  const std::string load = std::to_string(side) + "^3 to " + "xy"[cut] + ", " + order;
  table.measure("from slabs along z", load,
                {by_halox("halox", from, to), by_halox("allocated", shared_from, shared_to),
                 method("alltoallw", from, to, [&] { alltoallw.run(); })},
                15);
  std::shared_ptr<hx_transfer> made;
  table.measure("set-up", load,
                {{"create", [&](unsigned) { made.reset(); }, [&] { made = create(from, to); },
                  [&](unsigned) { return bool(made); }}},
                15);
}

void run(Table &table) {
  table.compare({"halox/alltoallw", "halox", {"alltoallw"}});
  table.compare({"allocated/alltoallw", "allocated", {"alltoallw"}});
  const auto context = make(hx_context_destroy, hx_context_create, MPI_COMM_WORLD, nullptr);
  for (int side : table.quick() ? std::vector<int>{24} : std::vector<int>{64, 128}) {
    side = (side + ranks() - 1) / ranks() * ranks();
    transpose(table, context.get(), side, 0, {{0, 1, 2}}, "x stays fastest");
    transpose(table, context.get(), side, 1, {{0, 1, 2}}, "x stays fastest");
    transpose(table, context.get(), side, 1, {{1, 0, 2}}, "y becomes fastest");
    transpose(table, context.get(), side, 1, {{2, 0, 1}}, "z becomes fastest");
  }
}

const Suite suite("transfers", "transposes, beside MPI_Alltoallw", run);

} // namespace
