// Random fields go from tiling to tiling, by transfers, files and one rank. Each step is compared with the
// model.
#include "stage.hpp"

#include <device/aware_mpi.hpp>
#include <tiles/random_slots.hpp>

#include <memory>
#include <numeric>

namespace {

struct Stage {
  Stage(const hx_context *context, const Domain &given, const Slot &slot, int per_tile, bool allocated)
      : domain(given), slots(per_tile, slot), subject(context, domain, slots, allocated) {}
  Domain domain;
  std::vector<Slot> slots;
  Subject subject;
};

class Chain {
public:
  Chain(const Job &job, int number)
      : job_(job), dice_{test_random_seed(100 * number + test_size())}, number_(number) {
    // Large ones have several chunks, messages in parts and loans.
    const bool is_large = number % 25 == 24;
    Domain domain = {is_large ? 3 : dice_(1, 3), {{1, 1, 1}}, {}, true, {}, {}};
    for (int a = 0; a < domain.axes; a++) domain.cells[a] = is_large ? dice_(66, 72) : dice_(1, 9);
    panels_ = dice_.one_in(4) && !is_large ? dice_(2, 3) : 1, per_tile_ = is_large ? 1 : dice_(1, 2);
    Slot slot = random_slot(dice_, domain.axes, 0);
    if (is_large) slot.batch = slot.components = 1;
    std::unique_ptr<Stage> now = stage(domain, slot, {{0, 1, 2}}, false);
    for (int step = 0; step < (is_large ? 2 : 3); step++) {
      const int way = dice_(0, 3);
      Index axes = {{0, 1, 2}};
      for (int a = 1; a < domain.axes && way < 2; a++) std::swap(axes[a], axes[dice_(0, a)]);
      std::unique_ptr<Stage> next = stage(now->domain, now->slots[0], axes, way >= 2);
      now->subject.fill(before_[0] = {dice_(0, 999)}), next->subject.fill(before_[1] = {dice_(1000, 1999)});
      if (way < 2) transfer(*now, *next, axes);
      if (way == 2) through_file(*now, *next);
      if (way == 3) through_root(*now, *next);
      now = std::move(next);
    }
  }

private:
  // Another tiling of the cells of `like`, whose axes are taken in the order of `axes`.
  std::unique_ptr<Stage> stage(const Domain &like, const Slot &values, const Index &axes, bool keeps_order) {
    Domain domain = {like.axes, {{1, 1, 1}}, {}, keeps_order ? like.fortran_order : dice_.one_in(2), {}, {}};
    Slot slot = random_slot(dice_, like.axes, 2);
    slot.batch = values.batch, slot.components = values.components, slot.along.clear(), slot.wall = {};
    for (int a = 0; a < like.axes; a++)
      domain.cells[a] = like.cells[axes[a]], slot.nodal[a] = values.nodal[axes[a]],
      domain.periodic[a] = dice_.one_in(2);
    if (dice_.one_in(6) && test_rank() % 2) slot.allocated[0] = domain.cells[0] + 5;
    domain.is_regular = panels_ == 1 && domain.cells[0] >= test_size() && dice_.one_in(3);
    for (int rank = 0; rank < test_size() && domain.is_regular; rank++) {
      domain.tiles.push_back({0, {}, domain.cells, rank});
      domain.tiles.back().begin[0] = domain.cells[0] * rank / test_size(),
      domain.tiles.back().end[0] = domain.cells[0] * (rank + 1) / test_size();
    }
    const bool holes = dice_.one_in(2);
    for (int panel = 0; panel < panels_ && !domain.is_regular; panel++)
      add_tiles(dice_, domain, {panel, {}, domain.cells, 0}, dice_(0, 4), holes);
    return std::unique_ptr<Stage>(new Stage(job_.context, domain, slot, per_tile_, dice_.one_in(2)));
  }

  // What `source` has at a spot, where `wraps` takes the place of its periodicity. It is `otherwise` over a
  // hole.
  double value_at(const Stage &source, const Domain &wraps, const Model::Spot &spot, const Place &like,
                  double otherwise) const {
    for (const Place &holder : Model{wraps, source.slots}.holders(spot))
      return before_[0]({holder.tile, like.slot, like.value, holder.point});
    return otherwise;
  }

  static double hole(const Stage &source, const Place &place, double otherwise) {
    return source.slots[0].has_hole ? 9000 + place.value % source.slots[0].components : otherwise;
  }

  template <class Expected> void expect(const char *what, Stage &target, Expected expected) {
    target.subject.each([&](const Place &place, double found) {
      if (found != expected(place))
        test_fail(__FILE__, __LINE__, "chain %d, %s: (%d, %d, %d) of tile %d is %g, expected %g", number_,
                  what, int(place.point[0]), int(place.point[1]), int(place.point[2]), place.tile, found,
                  expected(place));
    });
  }

  void transfer(Stage &from, Stage &to, const Index &axes) {
    const hx_op ops[] = {HX_REPLACE, HX_REPLACE, HX_SUM, HX_MIN, HX_MAX};
    const bool ghosts = dice_.one_in(2);
    Domain wraps = from.domain;
    for (int a = 0; a < 3; a++) wraps.periodic[axes[a]] |= to.domain.periodic[a];
    Transfer transfer(from.subject, to.subject, ghosts, axes.data());
    for (hx_op op : {ops[dice_(0, 4)], ops[dice_(0, 4)]}) {
      to.subject.fill(before_[1]);
      {
        Mirror sources, targets;
        transfer.from = data_of(from.subject.arrays_in(sources)),
        transfer.to = data_of(to.subject.arrays_in(targets));
        CHECK_OK(transfer.run(op, dice_.one_in(2)));
      }
      expect("transfer", to, [&](const Place &place) {
        const Model::Spot own = to.subject.model.spot_of(place);
        Model::Spot spot = own;
        bool takes_part =
            !to.subject.model.axes_outside(place) || (ghosts && to.subject.model.is_exchanged(place, 0));
        for (int a = 0; a < 3; a++)
          spot.at[axes[a]] = own.at[a],
          takes_part &= to.domain.periodic[a] || (own.at[a] >= 0 && own.at[a] <= 2 * to.domain.cells[a]);
        const double old = before_[1](place),
                     value = takes_part ? value_at(from, wraps, spot, place,
                                                   op == HX_REPLACE ? hole(from, place, old) : NAN)
                                        : NAN;
        return std::isnan(value)  ? old
               : op == HX_REPLACE ? value
               : op == HX_SUM     ? old + value
               : op == HX_MIN     ? std::min(old, value)
                                  : std::max(old, value);
      });
    }
  }

  void through_file(Stage &from, Stage &to) {
    const std::vector<const char *> names = {"first", "second"},
                                    used(names.begin(), names.begin() + per_tile_);
    CHECK_OK(use_file(hx_grid_save, from.subject, job_.folder + "/file", used));
    CHECK_OK(use_file(hx_grid_load, to.subject, job_.folder + "/file", used));
    expect("file", to, [&](const Place &place) {
      if (to.subject.model.axes_outside(place)) return before_[1](place);
      return value_at(from, from.domain, to.subject.model.spot_of(place), place, hole(from, place, 0));
    });
  }

  // The arrays of the first slot, as an allocation has them.
  static std::vector<double> end_to_end(Subject &subject, std::vector<double> all = {}, bool back = false) {
    for (size_t at = 0; at < subject.arrays.size(); at += subject.model.slots.size()) {
      hx_field_info info;
      CHECK_OK(hx_field_describe(subject.arrays[at].field, &info));
      const size_t first = info.offset / sizeof(double),
                   count = info.length * subject.model.slots[0].components;
      double *const own = static_cast<double *>(subject.arrays[at].data);
      if (back)
        std::copy_n(&all[first], count, own);
      else
        all.resize(first), all.insert(all.end(), own, own + count);
    }
    return all;
  }

  void through_root(Stage &from, Stage &to) {
    const int root = dice_(0, test_size() - 1);
    hx_field_info info;
    CHECK_OK(hx_field_describe(from.subject.field(0), &info));
    std::vector<double> whole(test_rank() == root ? info.global_length * from.slots[0].components : 0, -5),
        arrays = end_to_end(to.subject);
    {
      std::vector<double> sources = end_to_end(from.subject);
      Mirror mirrors[3];
      void *const global = mirrors[0].of(whole);
      CHECK_OK(hx_field_gather(from.subject.field(0), root, mirrors[1].of(sources), global));
      CHECK_OK(hx_field_scatter(to.subject.field(0), root, global, mirrors[2].of(arrays)));
    }
    end_to_end(to.subject, arrays, true);
    Domain wraps = from.domain;
    if (wraps.is_regular) wraps.periodic = {};
    expect("gather", to, [&](const Place &place) {
      if (place.slot || to.subject.model.axes_outside(place)) return before_[1](place);
      return value_at(from, wraps, to.subject.model.spot_of(place), place, hole(from, place, -5));
    });
  }

  const Job &job_;
  Dice dice_;
  int number_, panels_, per_tile_;
  Noise before_[2];
};

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  {
    const Job job;
    const TestSpace space(job.context, open_for_mpi);
    for (int number = 0; number < atoi(argv[2]); number++) Chain(job, number);
  }
  return test_finish();
}
