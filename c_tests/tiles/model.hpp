// The rules for ghosts and shared points of a tile list, point by point. Every rank models the whole grid.
#ifndef HALOX_TEST_TILES_MODEL_HPP
#define HALOX_TEST_TILES_MODEL_HPP

#include <harness.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <vector>

using Index = std::array<int64_t, 3>;

struct Tile {
  int panel;
  Index begin, end;
  int rank;
};

struct Domain {
  int axes;
  Index cells, periodic;
  bool fortran_order;
  std::vector<Tile> tiles;
  std::vector<hx_seam> seams;
  bool is_regular = false;

  Domain(int axes, Index cells, Index periodic, bool fortran_order, std::vector<Tile> tiles,
         std::vector<hx_seam> seams)
      : axes(axes), cells(cells), periodic(periodic), fortran_order(fortran_order), tiles(tiles),
        seams(seams) {}

  // The axis that comes k-th in memory, from the innermost.
  int inner(int k) const { return fortran_order ? k : axes - 1 - k; }

  Index memory_key(const Index &index) const {
    Index key = {};
    for (int k = 0; k < axes; k++) key[axes - 1 - k] = index[inner(k)];
    return key;
  }

  std::vector<hx_axis> as_axes() const {
    std::vector<hx_axis> all(axes);
    for (int a = 0; a < axes; a++) all[a].cells = cells[a], all[a].periodic = periodic[a];
    return all;
  }
};

// One of the arrays of each tile. Its constants are 7000 and more, and its hole 9000 and more.
struct Slot {
  int batch, components;
  Index nodal, allocated;
  std::array<std::array<int, 2>, 3> halo, wall;
  bool star, has_hole, is_part;
  std::vector<int> along;
  hx_part part;

  int values() const { return batch * components; }
  int along_of(int value) const { return along.empty() ? 0 : along[value]; }
  static double constant(int axis, int side, int component) {
    return 7000 + 100 * axis + 10 * side + component;
  }

  bool selects(int value) const {
    const auto has = [](int at, int64_t first, int64_t count) {
      return !count || (at >= first && at < first + count);
    };
    return !is_part || (has(value / components, part.first_batch, part.batch_count) &&
                        has(value % components, part.first_component, part.component_count));
  }
};

// One number of one array. Points count from the tile's first own one.
struct Place {
  int tile, slot, value;
  Index point;
};

template <class Visit> void each_index(const Index &begin, const Index &end, Visit visit) {
  for (int64_t z = begin[2]; z < end[2]; z++)
    for (int64_t y = begin[1]; y < end[1]; y++)
      for (int64_t x = begin[0]; x < end[0]; x++) visit(Index{{x, y, z}});
}

struct Model {
  const Domain &domain;
  const std::vector<Slot> &slots;

  // A value somewhere on a panel, in half cells.
  struct Spot {
    int panel;
    Index at;
    int along, sign;
  };

  struct Source {
    enum { LEFT_ALONE, CONSTANT, POINT } kind;
    double constant;
    Place place;
    int sign;
    bool takes_wall;
  };

  Index points(int tile, int slot) const {
    Index count;
    for (int a = 0; a < 3; a++)
      count[a] = domain.tiles[tile].end[a] - domain.tiles[tile].begin[a] + slots[slot].nodal[a];
    return count;
  }

  int axes_outside(const Place &place) const {
    const Index count = points(place.tile, place.slot);
    int outside = 0;
    for (int a = 0; a < 3; a++) outside += place.point[a] < 0 || place.point[a] >= count[a];
    return outside;
  }

  bool is_exchanged(const Place &ghost, int width) const {
    const Slot &slot = slots[ghost.slot];
    const Index count = points(ghost.tile, ghost.slot);
    for (int a = 0; a < domain.axes; a++)
      for (int side = 0; side < 2; side++) {
        const int64_t depth = side ? ghost.point[a] - count[a] + 1 : -ghost.point[a];
        if ((width && depth > width) || (slot.is_part && depth > slot.part.reach[a][side])) return false;
      }
    const int outside = axes_outside(ghost);
    return slot.selects(ghost.value) &&
           (slot.star || (slot.is_part && slot.part.star) ? outside == 1 : outside > 0);
  }

  Spot spot_of(const Place &place) const {
    Spot spot = {domain.tiles[place.tile].panel, {}, slots[place.slot].along_of(place.value), 1};
    for (int a = 0; a < 3; a++)
      spot.at[a] = 2 * (domain.tiles[place.tile].begin[a] + place.point[a]) + !slots[place.slot].nodal[a];
    return spot;
  }

  Index wrapped(Index at) const {
    for (int a = 0; a < 3; a++)
      if (domain.periodic[a])
        at[a] = (at[a] % (2 * domain.cells[a]) + 2 * domain.cells[a]) % (2 * domain.cells[a]);
    return at;
  }

  // Those that touch a spot, from the last cell in memory order on.
  std::vector<Place> holders(const Spot &spot) const {
    std::vector<Place> all;
    const Index at = wrapped(spot.at);
    for (int corner = 0; corner < 1 << domain.axes; corner++) {
      Index below = {}, centre = at;
      bool exists = true;
      for (int k = 0; k < domain.axes; k++) {
        const int a = domain.inner(k);
        below[a] = corner >> k & 1;
        if (at[a] % 2)
          exists &= !below[a];
        else
          centre[a] += below[a] ? -1 : 1;
      }
      centre = wrapped(centre);
      for (size_t number = 0; number < domain.tiles.size() && exists; number++) {
        const Tile &tile = domain.tiles[number];
        Place place = {int(number), 0, 0, {}};
        bool holds = tile.panel == spot.panel;
        for (int a = 0; a < 3; a++) {
          holds &= centre[a] > 2 * tile.begin[a] && centre[a] < 2 * tile.end[a];
          place.point[a] = centre[a] / 2 - tile.begin[a] + below[a];
        }
        if (holds) all.push_back(place);
      }
    }
    return all;
  }

  std::vector<Spot> images(const Spot &spot) const {
    std::vector<Spot> all;
    for (const hx_seam &seam : domain.seams) {
      Spot image = {int(seam.from_panel), {{1, 1, 1}}, 0, spot.sign};
      bool is_inside = seam.panel == spot.panel;
      for (int a = 0; a < domain.axes; a++) {
        int64_t at = wrapped(spot.at)[a];
        if (domain.periodic[a] && at < 2 * seam.cells.begin[a]) at += 2 * domain.cells[a];
        is_inside &= at >= 2 * seam.cells.begin[a] && at <= 2 * seam.cells.end[a];
        image.at[seam.axis[a]] = 2 * seam.offset[a] + seam.step[a] * at;
        if (std::abs(spot.along) == a + 1) image.along = (spot.along > 0 ? 1 : -1) * int(seam.axis[a] + 1);
        if (spot.along == a + 1) image.sign *= int(seam.step[a]);
      }
      image.at = wrapped(image.at);
      if (is_inside) all.push_back(image);
    }
    return all;
  }

  // Gives `holder` the value of `like`, or its partner if the vector has turned.
  Place with_value(Place holder, const Place &like, int along) const {
    std::vector<std::pair<int, int>> ours, theirs;
    const int own_along = slots[like.slot].along_of(like.value);
    for (int slot = 0; slot < int(slots.size()); slot++)
      for (int value = 0; value < slots[slot].values(); value++) {
        if (slots[slot].selects(value) && slots[slot].along_of(value) == own_along)
          ours.push_back({slot, value});
        if (slots[slot].selects(value) && slots[slot].along_of(value) == along)
          theirs.push_back({slot, value});
      }
    std::tie(holder.slot, holder.value) =
        theirs.at(std::find(ours.begin(), ours.end(), std::make_pair(like.slot, like.value)) - ours.begin());
    return holder;
  }

  Source source(const Place &ghost) const {
    const Slot &slot = slots[ghost.slot];
    const int component = ghost.value % slot.components;
    const Source hole = {
        slot.has_hole ? Source::CONSTANT : Source::LEFT_ALONE, 9000.0 + component, {}, 1, false};
    Spot spot = spot_of(ghost);
    for (bool takes_wall = false;; takes_wall = true) {
      std::vector<Spot> candidates = images(spot);
      candidates.insert(candidates.begin(), spot);
      for (const Spot &one : candidates)
        for (const Place &holder : holders(one))
          return {Source::POINT, 0, with_value(holder, ghost, one.along), one.sign, takes_wall};
      if (candidates.size() > 1) return hole;
      int axis = -1, side = 0;
      bool is_beyond = false;
      for (int k = 0; k < domain.axes; k++) {
        const int a = domain.inner(k), high = spot.at[a] > 2 * domain.cells[a];
        if (domain.periodic[a] || (spot.at[a] >= 0 && !high)) continue;
        is_beyond = true;
        if (slot.wall[a][high] != HX_WALL_LEAVE) axis = a, side = high;
      }
      if (axis < 0) return is_beyond ? Source{Source::LEFT_ALONE, 0, {}, 1, false} : hole;
      const int wall = slot.wall[axis][side];
      if (wall == HX_WALL_CONSTANT)
        return {Source::CONSTANT, spot.sign * Slot::constant(axis, side, component), {}, 1, true};
      const int64_t outward = side ? 1 : -1, face = side * 2 * domain.cells[axis],
                    last = face - outward * !slot.nodal[axis];
      const bool is_about_point = wall == HX_WALL_EVEN_ABOUT_POINT || wall == HX_WALL_ODD_ABOUT_POINT;
      if (wall == HX_WALL_REPEAT || (is_about_point && domain.cells[axis] + slot.nodal[axis] == 1))
        spot.at[axis] = last;
      else
        spot.at[axis] = 2 * (wall == HX_WALL_SLIP ? face
                             : is_about_point     ? last
                                                  : last + outward) -
                        spot.at[axis];
      if (wall == HX_WALL_ODD || wall == HX_WALL_ODD_ABOUT_POINT ||
          (wall == HX_WALL_SLIP && spot.along == axis + 1))
        spot.sign *= -1;
    }
  }

  // An own point and all its images, the first in order at the front. It is empty if that is its own
  // negative.
  std::vector<Spot> orbit(const Place &place) const {
    std::vector<Spot> all = {spot_of(place)};
    all[0].at = wrapped(all[0].at);
    const auto key = [&](const Spot &spot) {
      return std::make_tuple(spot.panel, domain.memory_key(spot.at),
                             spot.along ? domain.inner(std::abs(spot.along) - 1) : 0);
    };
    const auto has = [&](const Spot &spot, int sign) {
      return std::any_of(all.begin(), all.end(),
                         [&](const Spot &known) { return key(known) == key(spot) && known.sign == sign; });
    };
    for (size_t next = 0; next < all.size(); next++)
      for (const Spot &image : images(all[next]))
        if (!holders(image).empty() && !has(image, image.sign)) all.push_back(image);
    std::stable_sort(all.begin(), all.end(),
                     [&](const Spot &one, const Spot &other) { return key(one) < key(other); });
    return has(all[0], -all[0].sign) ? std::vector<Spot>() : all;
  }

  template <class Value> double shared_copy(const Place &place, Value value) const {
    for (const Spot &first : orbit(place))
      return first.sign * value(with_value(holders(first)[0], place, first.along));
    return 0;
  }

  template <class Value> double shared_sum(const Place &place, Value value) const {
    std::vector<std::pair<std::tuple<int, Index, Index, int>, double>> terms;
    for (const Spot &image : orbit(place))
      for (const Place &holder : holders(image)) {
        const auto key =
            std::make_tuple(image.panel, domain.memory_key(domain.tiles[holder.tile].begin),
                            domain.memory_key(spot_of(with_value(holder, place, image.along)).at),
                            image.along ? domain.inner(std::abs(image.along) - 1) : 0);
        if (std::none_of(terms.begin(), terms.end(),
                         [&](const std::pair<std::tuple<int, Index, Index, int>, double> &term) {
                           return term.first == key;
                         }))
          terms.push_back({key, image.sign * value(with_value(holder, place, image.along))});
      }
    std::sort(terms.begin(), terms.end());
    double sum = 0;
    for (const auto &term : terms) sum += term.second;
    return sum;
  }
};

#endif
