// Grids, fields and transfers. halox.h describes each call.
#ifndef HALOX_GRID_HPP
#define HALOX_GRID_HPP

#include <halox/context.hpp>

#include <vector>

namespace halox {

class Grid : public detail::Owner<hx_grid> {
public:
  // Each comes from Field::array.
  using Arrays = std::vector<hx_grid_array>;

  // Collective.
  Grid(const Context &context, const std::vector<hx_axis> &axes,
       const hx_grid_options &options = hx_grid_options())
      : Grid(context, detail::make(hx_grid_destroy, hx_grid_create, context.handle(), axes.size(),
                                   axes.data(), &options)) {}

  // Collective.
  static Grid fromTiles(const Context &context, const std::vector<hx_axis> &axes,
                        const std::vector<hx_tile> &tiles,
                        const hx_tile_options &options = hx_tile_options()) {
    return Grid(context, detail::make(hx_grid_destroy, hx_grid_create_from_tiles, context.handle(),
                                      axes.size(), axes.data(), tiles.size(), tiles.data(), &options));
  }

  // Collective.
  Grid balanced(const std::vector<double> &weights) const {
    return Grid(context_, detail::make(hx_grid_destroy, hx_grid_create_balanced, handle(), weights.size(),
                                       weights.data()));
  }

  const Context &context() const { return context_; }
  hx_grid_info info() const { return detail::get<hx_grid_info>(hx_grid_describe, handle()); }
  std::vector<hx_tile> tiles() const {
    std::vector<hx_tile> all(info().tile_count);
    return check(hx_grid_list_tiles(handle(), all.size(), all.data())), all;
  }

  void exchange(const Arrays &arrays, int width = 0) const {
    check(hx_grid_exchange(handle(), width, arrays.size(), arrays.data()));
  }
  Request begin(const Arrays &arrays, int width = 0) const {
    return detail::begin(hx_grid_begin, handle(), width, arrays.size(), arrays.data());
  }

  void exchangeReverse(hx_op op, const Arrays &arrays, int width = 0) const {
    check(hx_grid_exchange_reverse(handle(), op, width, arrays.size(), arrays.data()));
  }
  Request beginReverse(hx_op op, const Arrays &arrays, int width = 0) const {
    return detail::begin(hx_grid_begin_reverse, handle(), op, width, arrays.size(), arrays.data());
  }

  void exchangeAdjoint(const Arrays &arrays, int width = 0) const {
    check(hx_grid_exchange_adjoint(handle(), width, arrays.size(), arrays.data()));
  }
  Request beginAdjoint(const Arrays &arrays, int width = 0) const {
    return detail::begin(hx_grid_begin_adjoint, handle(), width, arrays.size(), arrays.data());
  }

  void exchangeSharedSum(const Arrays &arrays) const {
    check(hx_grid_exchange_shared_sum(handle(), arrays.size(), arrays.data()));
  }
  Request beginSharedSum(const Arrays &arrays) const {
    return detail::begin(hx_grid_begin_shared_sum, handle(), arrays.size(), arrays.data());
  }

  void exchangeSharedCopy(const Arrays &arrays) const {
    check(hx_grid_exchange_shared_copy(handle(), arrays.size(), arrays.data()));
  }
  Request beginSharedCopy(const Arrays &arrays) const {
    return detail::begin(hx_grid_begin_shared_copy, handle(), arrays.size(), arrays.data());
  }

  // Both are collective.
  void save(const std::string &path, const std::vector<const char *> &names, const Arrays &arrays) const {
    useFile(hx_grid_save, path, names, arrays);
  }
  void load(const std::string &path, const std::vector<const char *> &names, const Arrays &arrays) const {
    useFile(hx_grid_load, path, names, arrays);
  }

  void setName(const std::string &name) const { check(hx_grid_set_name(handle(), name.c_str())); }
  hx_statistics statistics() const { return detail::get<hx_statistics>(hx_grid_statistics, handle()); }

private:
  Grid(const Context &context, std::shared_ptr<hx_grid> handle)
      : Owner(std::move(handle)), context_(context) {}

  // A mistake here fails the call on all ranks, so that none is left waiting.
  void useFile(decltype(hx_grid_save) call, const std::string &path, const std::vector<const char *> &names,
               const Arrays &arrays) const {
    const size_t needed = names.size() * info().tile_count;
    const hx_status status =
        call(handle(), path.c_str(), arrays.size() == needed ? int64_t(names.size()) : -1, names.data(),
             arrays.data());
    if (arrays.size() != needed)
      throw Error(HX_ERROR_ARGUMENT, "there are " + std::to_string(arrays.size()) + " arrays, expected " +
                                         std::to_string(needed));
    check(status);
  }

  Context context_;
};

// In an exchange, an array is a pointer, or a container like std::vector, whose length is then checked.
class Field : public detail::Owner<hx_field> {
public:
  // Collective.
  Field(const Grid &grid, const hx_field_spec &spec)
      : Field(grid, detail::make(hx_field_destroy, hx_field_create, grid.handle(), &spec)) {}

  // Collective. One T for each cell.
  template <class T> static Field of(const Grid &grid, int64_t halo) {
    hx_field_spec spec = {};
    spec.type = Element<T>::type, spec.components = Element<T>::components, spec.halo = halo;
    return Field(grid, spec);
  }

  // Collective.
  Field part(const hx_part &part) const {
    return Field(grid_, detail::make(hx_field_destroy, hx_field_create_part, handle(), &part));
  }

  // The view of one of the rank's tiles.
  Field onTile(int64_t tile) const {
    hx_field *const view =
        const_cast<hx_field *>(detail::get<const hx_field *>(hx_field_on_tile, handle(), tile));
    return Field(grid_, std::shared_ptr<hx_field>(handle_, view));
  }

  const Grid &grid() const { return grid_; }
  const hx_field_info &info() const { return info_; }
  hx_overlap split(int width = 0) const {
    return detail::get<hx_overlap>(hx_field_describe_overlap, handle(), width);
  }

  // Collective. A zeroed array that the ranks of a node copy between directly. It keeps the field alive.
  template <class T> std::shared_ptr<T> allocate() const {
    const std::shared_ptr<hx_field> field = handle_;
    void *const data = detail::get<void *>(hx_field_allocate, handle());
    return std::shared_ptr<T>(static_cast<T *>(data),
                              [field](T *start) { hx_field_free(field.get(), start); });
  }

  template <class T> hx_grid_array array(T *data) const { return {handle(), data}; }
  template <class Container, class T = detail::Item<Container>> hx_grid_array array(Container &data) const {
    detail::requireLength(data.size() * sizeof(T), info_.length * info_.element_bytes);
    return {handle(), const_cast<T *>(data.data())};
  }

  template <class... Arrays> void exchange(Arrays &&...arrays) const {
    const hx_grid_array all[] = {array(detail::written<Arrays, false>(arrays))...};
    check(hx_grid_exchange(grid_.handle(), 0, sizeof...(Arrays), all));
  }

  template <class... Arrays> Request begin(Arrays &&...arrays) const {
    const hx_grid_array all[] = {array(detail::written<Arrays, true>(arrays))...};
    return detail::begin(hx_grid_begin, grid_.handle(), 0, sizeof...(Arrays), all);
  }

  // Collective. The whole field on `root`, and nothing on the other ranks.
  template <class T> std::vector<T> gather(int root, const T *data) const {
    const bool fits = info_.global_length > 0 && grid_.context().rank() == root;
    std::vector<T> whole(fits ? (info_.global_length * info_.element_bytes + sizeof(T) - 1) / sizeof(T) : 0);
    return check(hx_field_gather(handle(), root, data, whole.data())), whole;
  }

  // Collective.
  template <class T> void scatter(int root, const T *whole, T *data) const {
    check(hx_field_scatter(handle(), root, whole, data));
  }

private:
  Field(const Grid &grid, std::shared_ptr<hx_field> field)
      : Owner(std::move(field)), grid_(grid), info_(detail::get<hx_field_info>(hx_field_describe, handle())) {
  }

  Grid grid_;
  hx_field_info info_;
};

// Both lists have the same number of arrays for each of the rank's tiles, tile by tile.
class Transfer : public detail::Owner<hx_transfer> {
public:
  using Sources = std::vector<const void *>;
  using Targets = std::vector<void *>;

  // Collective.
  Transfer(const Field &from, const Field &to, const hx_transfer_options &options = hx_transfer_options())
      : Owner(detail::make(hx_transfer_destroy, hx_transfer_create, from.handle(), to.handle(), &options)),
        sources_(from.grid().info().tile_count), targets_(to.grid().info().tile_count) {}

  void exchange(hx_op op, const Sources &from, const Targets &to) const {
    check(hx_transfer_exchange(handle(), op, perTile(from, to), from.data(), to.data()));
  }
  Request begin(hx_op op, const Sources &from, const Targets &to) const {
    return detail::begin(hx_transfer_begin, handle(), op, perTile(from, to), from.data(), to.data());
  }

  void setName(const std::string &name) const { check(hx_transfer_set_name(handle(), name.c_str())); }
  hx_statistics statistics() const { return detail::get<hx_statistics>(hx_transfer_statistics, handle()); }

private:
  size_t perTile(const Sources &from, const Targets &to) const {
    const size_t each = sources_ ? from.size() / sources_ : targets_ ? to.size() / targets_ : 0;
    if (from.size() != each * sources_ || to.size() != each * targets_)
      throw Error(HX_ERROR_ARGUMENT, "the lists do not have the same number of arrays for each tile");
    return each;
  }

  size_t sources_, targets_;
};

} // namespace halox

#endif
