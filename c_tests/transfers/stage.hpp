// One tiling of a field, with the whole field beside it as a plain model.
#ifndef HALOX_TEST_TRANSFERS_STAGE_HPP
#define HALOX_TEST_TRANSFERS_STAGE_HPP

#include <checkpoint/files.hpp>
#include <tiles/subject.hpp>

inline std::vector<void *> data_of(const std::vector<hx_grid_array> &arrays) {
  std::vector<void *> all;
  for (const hx_grid_array &array : arrays) all.push_back(array.data);
  return all;
}

struct Transfer {
  Transfer(const Subject &from, const Subject &to, bool ghosts = false, const int64_t *axes = nullptr)
      : from(data_of(from.arrays)), to(data_of(to.arrays)), per_tile(from.model.slots.size()) {
    hx_transfer_options options = {};
    options.ghosts = ghosts, options.axes = axes;
    CHECK_OK(hx_transfer_create(from.field(0), to.field(0), &options, &handle));
  }
  Transfer(const Transfer &) = delete;
  ~Transfer() { CHECK_OK(hx_transfer_destroy(handle)); }

  hx_status run(hx_op op, bool blocks = true) {
    hx_request *request;
    if (blocks) return hx_transfer_exchange(handle, op, per_tile, from.data(), to.data());
    const hx_status status = hx_transfer_begin(handle, op, per_tile, from.data(), to.data(), &request);
    return status == HX_OK ? hx_request_wait(&request) : status;
  }

  hx_transfer *handle;
  std::vector<void *> from, to;
  int64_t per_tile;
};

inline hx_status use_file(decltype(hx_grid_save) call, const Subject &subject, const std::string &path,
                          std::vector<const char *> names = {"u"}) {
  Mirror mirror;
  return call(subject.grid, path.c_str(), names.size(), names.data(), subject.arrays_in(mirror).data());
}

// The cell or node that a place stands for.
inline Index global(const Subject &subject, const Place &place) {
  Index at = subject.model.wrapped(subject.model.spot_of(place).at);
  for (int64_t &one : at) one >>= 1;
  return at;
}

inline Domain plane(int64_t width, int64_t height, std::vector<Tile> tiles) {
  return {2, {{width, height, 1}}, {{1, 0, 0}}, true, tiles, {}};
}

inline Tile box(int64_t x0, int64_t x1, int64_t y0, int64_t y1, int rank) {
  return {0, {{x0, y0, 0}}, {{x1, y1, 1}}, rank};
}

#endif
