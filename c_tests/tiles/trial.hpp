// Every exchange of a tile list, against the model.
#ifndef HALOX_TEST_TILES_TRIAL_HPP
#define HALOX_TEST_TILES_TRIAL_HPP

#include "subject.hpp"

#include <map>

struct Dice {
  test_random random;
  int operator()(int64_t low, int64_t high) { return test_random_int(&random, int(low), int(high)); }
  bool one_in(int count) { return (*this)(1, count) == 1; }
};

// Cuts a box again and again, and leaves some pieces out if `holes` are allowed.
inline void add_tiles(Dice &dice, Domain &domain, Tile box, int cuts, bool holes) {
  const int axis = dice(0, domain.axes - 1);
  if (cuts > 0 && box.end[axis] - box.begin[axis] > 1) {
    Tile other = box;
    box.end[axis] = other.begin[axis] = dice(box.begin[axis] + 1, box.end[axis] - 1);
    if (dice.one_in(2)) std::swap(box, other);
    add_tiles(dice, domain, box, cuts - dice(1, 2), holes), add_tiles(dice, domain, other, cuts - 1, holes);
  } else if (!holes || !dice.one_in(4) || domain.tiles.empty() || domain.tiles.back().panel != box.panel) {
    box.rank = dice(0, test_size() - 1);
    domain.tiles.push_back(box);
  }
}

using Key = std::tuple<int, int, int, Index>;
inline Key key_of(const Place &place) { return Key(place.tile, place.slot, place.value, place.point); }

// Whole numbers, so that their sums are exact in any order. Holders of one point disagree.
struct Noise {
  int seed;
  double operator()(const Place &place) const {
    test_random random = test_random_seed(
        ((((seed * 1009ull + place.tile) * 7 + place.slot) * 31 + place.value) * 1021 + place.point[0]) *
            1021 * 1021 +
        place.point[1] * 1021 + place.point[2]);
    return test_random_int(&random, -999, 999);
  }
};

class Trial {
public:
  Trial(Subject &subject, Dice &dice, int number)
      : subject_(subject), model_(subject.model), dice_(dice), number_(number) {}

  void run() {
    for (int width : {0, dice_(1, 2)}) {
      ghosts_.clear();
      subject_.each_anywhere([&](const Place &place) {
        if (model_.is_exchanged(place, width)) ghosts_.push_back({place, model_.source(place)});
      });
      forward_and_adjoint(width);
      const hx_op ops[] = {HX_SUM, HX_MIN, HX_MAX, HX_REPLACE};
      reverse(width, ops[dice_(0, 3)]);
    }
    shared();
  }

private:
  using Changes = std::map<Key, double>;

  template <class Blocking, class Begin, class... Arguments>
  hx_status call(Blocking blocking, Begin begin, Arguments... arguments) {
    hx_request *request;
    Mirror mirror(subject_.is_allocated);
    const auto arrays = subject_.arrays_in(mirror);
    if (!dice_.one_in(3)) return blocking(subject_.grid, arguments..., arrays.size(), arrays.data());
    const hx_status status = begin(subject_.grid, arguments..., arrays.size(), arrays.data(), &request);
    return status == HX_OK ? hx_request_wait(&request) : status;
  }

  template <class Before> void expect(const char *what, Before before, const Changes &changes) {
    subject_.each([&](const Place &place, double found) {
      const auto change = changes.find(key_of(place));
      const double expected = change == changes.end() ? before(place) : change->second;
      if (found != expected)
        test_fail(__FILE__, __LINE__,
                  "grid %d, %s: value %d of slot %d at (%d, %d, %d) of tile %d is %.17g, expected %.17g",
                  number_, what, place.value, place.slot, int(place.point[0]), int(place.point[1]),
                  int(place.point[2]), place.tile, found, expected);
    });
  }

  double dot(Noise other) {
    double sum = 0;
    subject_.each([&](const Place &place, double number) { sum += number * other(place); });
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
  }

  void forward_and_adjoint(int width) {
    const Noise x = {dice_(0, 999)}, y = {dice_(1000, 1999)};
    Changes filled, transposed;
    double from_constants = 0;
    for (const auto &ghost : ghosts_) {
      const Model::Source &source = ghost.second;
      if (source.kind == Model::Source::LEFT_ALONE) continue;
      transposed[key_of(ghost.first)] = 0;
      filled[key_of(ghost.first)] =
          source.kind == Model::Source::POINT ? source.sign * x(source.place) : source.constant;
      if (source.kind == Model::Source::CONSTANT)
        from_constants += source.constant * y(ghost.first);
      else
        transposed.emplace(key_of(source.place), y(source.place)).first->second +=
            source.sign * y(ghost.first);
    }
    subject_.fill(x);
    CHECK_OK(call(hx_grid_exchange, hx_grid_begin, width));
    expect("exchange", x, filled);
    const double forward = dot(y) - from_constants;
    subject_.fill(y);
    CHECK_OK(call(hx_grid_exchange_adjoint, hx_grid_begin_adjoint, width));
    expect("adjoint", y, transposed);
    CHECK(dot(x) == forward);
  }

  void reverse(int width, hx_op op) {
    const Noise x = {dice_(0, 999)};
    Changes changes;
    bool has_two = false, is_staggered = false;
    for (const auto &ghost : ghosts_) {
      const Model::Source &source = ghost.second;
      if (source.kind != Model::Source::POINT || source.takes_wall) continue;
      const auto entry = changes.emplace(key_of(source.place), x(source.place));
      const double arriving = source.sign * x(ghost.first), old = entry.first->second;
      entry.first->second = op == HX_SUM   ? old + arriving
                            : op == HX_MIN ? std::min(old, arriving)
                            : op == HX_MAX ? std::max(old, arriving)
                                           : arriving;
      has_two |= !entry.second, is_staggered |= source.place.slot != ghost.first.slot;
    }
    // Whether vectors may replace is judged for each field by itself.
    if (op == HX_REPLACE && is_staggered) return;
    subject_.fill(x);
    const hx_status status = call(hx_grid_exchange_reverse, hx_grid_begin_reverse, op, width);
    if (op == HX_REPLACE && has_two) {
      if (!subject_.arrays.empty()) CHECK_FAILS(status, HX_ERROR_ARGUMENT, "cannot both replace");
      changes.clear();
    } else {
      CHECK_OK(status);
    }
    expect("reverse", x, changes);
  }

  void shared() {
    const Noise noise = {dice_(0, 999)};
    // Sums of these depend on their order.
    const auto x = [noise](const Place &place) { return noise(place) / 7; };
    for (bool sums : {false, true}) {
      Changes changes;
      subject_.each([&](const Place &place, double &number) {
        number = x(place);
        if (!model_.axes_outside(place) && model_.slots[place.slot].selects(place.value))
          changes[key_of(place)] = sums ? model_.shared_sum(place, x) : model_.shared_copy(place, x);
      });
      CHECK_OK(sums ? call(hx_grid_exchange_shared_sum, hx_grid_begin_shared_sum)
                    : call(hx_grid_exchange_shared_copy, hx_grid_begin_shared_copy));
      expect(sums ? "shared sum" : "shared copy", x, changes);
    }
  }

  Subject &subject_;
  const Model &model_;
  Dice &dice_;
  int number_;
  std::vector<std::pair<Place, Model::Source>> ghosts_;
};

#endif
