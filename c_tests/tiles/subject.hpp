// A modelled tile list in halox, with arrays of doubles.
#ifndef HALOX_TEST_TILES_SUBJECT_HPP
#define HALOX_TEST_TILES_SUBJECT_HPP

#include "model.hpp"

#include <device/mirror.hpp>

// Each rank has one tile, and they are cut along the first axis.
inline hx_status create_regular(const hx_context *context, const Domain &domain, hx_grid **grid) {
  std::vector<hx_axis> axes = domain.as_axes();
  std::vector<int64_t> sizes;
  for (const Tile &tile : domain.tiles) sizes.push_back(tile.end[0] - tile.begin[0]);
  for (hx_axis &axis : axes) axis.tiles = 1;
  axes[0].tiles = sizes.size(), axes[0].sizes = sizes.data();
  hx_grid_options options = {};
  options.fortran_order = domain.fortran_order;
  return hx_grid_create(context, domain.axes, axes.data(), &options, grid);
}

inline hx_status create_grid(const hx_context *context, const Domain &domain, hx_grid **grid) {
  std::vector<hx_tile> mine;
  for (const Tile &tile : domain.tiles) {
    if (tile.rank != test_rank()) continue;
    mine.push_back(hx_tile());
    mine.back().panel = tile.panel;
    std::copy(tile.begin.begin(), tile.begin.end(), mine.back().cells.begin);
    std::copy(tile.end.begin(), tile.end.end(), mine.back().cells.end);
  }
  if (domain.is_regular) return create_regular(context, domain, grid);
  hx_tile_options options = {};
  options.fortran_order = domain.fortran_order, options.seam_count = domain.seams.size(),
  options.seams = domain.seams.data();
  return hx_grid_create_from_tiles(context, domain.axes, domain.as_axes().data(), mine.size(), mine.data(),
                                   &options, grid);
}

inline hx_status create_field(const hx_grid *grid, const Slot &slot, hx_field **field,
                              hx_type type = HX_DOUBLE) {
  double constants[3][2][8], hole[8];
  hx_field_spec spec = {};
  spec.type = type, spec.components = slot.components, spec.batch = slot.batch, spec.star = slot.star;
  spec.hole = slot.has_hole ? hole : nullptr, spec.along = slot.along.empty() ? nullptr : slot.along.data();
  for (int a = 0; a < 3; a++)
    for (int side = 0; side < 2; side++) {
      hx_field_axis &axis = spec.axes[a];
      axis.nodal = slot.nodal[a], axis.allocated = slot.allocated[a];
      axis.halo[side] = slot.halo[a][side], axis.wall[side] = slot.wall[a][side],
      axis.constant[side] = constants[a][side];
      for (int at = 0; at < 8; at++)
        constants[a][side][at] = Slot::constant(a, side, at), hole[at] = 9000 + at;
    }
  return hx_field_create(grid, &spec, field);
}

// Scalars with a halo on the first `axes`.
inline Slot plain_slot(int axes, int halo) {
  Slot slot = {};
  slot.batch = slot.components = 1;
  for (int a = 0; a < axes; a++) slot.halo[a] = {{halo, halo}};
  return slot;
}

class Subject {
public:
  Subject(const hx_context *context, const Domain &domain, const std::vector<Slot> &slots,
          bool allocated = false)
      : model{domain, slots}, is_allocated(allocated), first_array_(domain.tiles.size()) {
    CHECK_OK(create_grid(context, domain, &grid));
    std::vector<void *> memory(slots.size());
    for (size_t slot = 0; slot < slots.size(); slot++) {
      hx_field *whole, *part = nullptr;
      CHECK_OK(create_field(grid, slots[slot], &whole));
      if (allocated) CHECK_OK(hx_field_allocate(whole, &memory[slot]));
      if (slots[slot].is_part) CHECK_OK(hx_field_create_part(whole, &slots[slot].part, &part));
      fields_.push_back({whole, part});
    }
    for (int tile = 0, number = 0; tile < int(domain.tiles.size()); tile++) {
      if (domain.tiles[tile].rank != test_rank()) continue;
      first_array_[tile] = arrays.size();
      for (size_t slot = 0; slot < slots.size(); slot++) {
        const hx_field *view;
        infos_.emplace_back();
        CHECK_OK(hx_field_on_tile(fields_[slot].second ? fields_[slot].second : fields_[slot].first, number,
                                  &view));
        CHECK_OK(hx_field_describe(view, &infos_.back()));
        const hx_field_info &info = infos_.back();
        heap_.emplace_back(allocated ? 0 : info.length * slots[slot].components);
        arrays.push_back({view, allocated ? static_cast<char *>(memory[slot]) + info.offset
                                          : static_cast<void *>(heap_.back().data())});
        CHECK(info.panel == domain.tiles[tile].panel && info.offset % 128 == 0);
        for (int a = 0; a < domain.axes; a++)
          CHECK(info.origin[a] + info.own.begin[a] == domain.tiles[tile].begin[a]);
      }
      number++;
    }
  }
  Subject(const Subject &) = delete;

  ~Subject() {
    for (auto &both : fields_)
      CHECK_OK(hx_field_destroy(both.second)), CHECK_OK(hx_field_destroy(both.first));
    CHECK_OK(hx_grid_destroy(grid));
  }

  hx_field *field(int slot) const { return fields_[slot].first; }

  bool is_mine(const Place &place) const { return model.domain.tiles[place.tile].rank == test_rank(); }

  double &operator[](const Place &place) {
    const size_t array = first_array_[place.tile] + place.slot;
    const int components = model.slots[place.slot].components;
    int64_t element = place.value / components * infos_[array].batch_stride;
    for (int a = 0; a < model.domain.axes; a++)
      element += (infos_[array].own.begin[a] + place.point[a]) * infos_[array].stride[a];
    return static_cast<double *>(arrays[array].data)[element * components + place.value % components];
  }

  // Visits every number of all ranks' arrays.
  template <class Visit> void each_anywhere(Visit visit) const {
    for (int tile = 0; tile < int(model.domain.tiles.size()); tile++)
      for (int slot = 0; slot < int(model.slots.size()); slot++) {
        Index begin, end = model.points(tile, slot);
        for (int a = 0; a < 3; a++)
          begin[a] = -model.slots[slot].halo[a][0], end[a] += model.slots[slot].halo[a][1];
        for (int value = 0; value < model.slots[slot].values(); value++)
          each_index(begin, end, [&](const Index &point) { visit(Place{tile, slot, value, point}); });
      }
  }

  template <class Visit> void each(Visit visit) {
    each_anywhere([&](const Place &place) {
      if (is_mine(place)) visit(place, (*this)[place]);
    });
  }

  template <class Value> void fill(Value value) {
    each([&](const Place &place, double &number) { number = value(place); });
  }

  void exchange(int width = 0) { CHECK_OK(hx_grid_exchange(grid, width, arrays.size(), arrays.data())); }

  std::vector<hx_grid_array> arrays_in(Mirror &mirror) const {
    std::vector<hx_grid_array> all = arrays;
    for (size_t at = 0; at < all.size(); at++)
      all[at].data = mirror.of(
          all[at].data, infos_[at].length * model.slots[at % model.slots.size()].components * sizeof(double));
    return all;
  }

  const Model model;
  const bool is_allocated;
  hx_grid *grid;
  std::vector<hx_grid_array> arrays;

private:
  std::vector<std::pair<hx_field *, hx_field *>> fields_;
  std::vector<size_t> first_array_;
  std::vector<hx_field_info> infos_;
  std::vector<std::vector<double>> heap_;
};

#endif
