// Distributions, and the halos of unstructured data. halox.h describes each call.
#ifndef HALOX_HALO_HPP
#define HALOX_HALO_HPP

#include <halox/context.hpp>

#include <vector>

namespace halox {

class Distribution : public detail::Owner<hx_distribution> {
public:
  static Distribution block(const Context &context, int64_t size) { return create(hx_distribution_create_block, context.handle(), size); }
  static Distribution cyclic(const Context &context, int64_t size, int64_t chunk) { return create(hx_distribution_create_cyclic, context.handle(), size, chunk); }
  // Collective.
  static Distribution fromOwnSize(const Context &context, int64_t size, int64_t own) { return create(hx_distribution_create_from_own_size, context.handle(), size, own); }
  // Collective.
  static Distribution general(const Context &context, int64_t size, const std::vector<int64_t> &owned) {
    return create(hx_distribution_create_general, context.handle(), size, owned.size(), owned.data());
  }

  hx_distribution_info info() const { return detail::get<hx_distribution_info>(hx_distribution_describe, handle()); }
  int64_t toLocal(int64_t global) const { return detail::get<int64_t>(hx_distribution_to_local, handle(), global); }
  int64_t toGlobal(int64_t local) const { return detail::get<int64_t>(hx_distribution_to_global, handle(), local); }

  // Collective on a general distribution.
  std::vector<int> owners(const std::vector<int64_t> &globals) const {
    std::vector<int> ranks(globals.size());
    return check(hx_distribution_compute_owners(handle(), globals.size(), globals.data(), ranks.data())), ranks;
  }

private:
  explicit Distribution(std::shared_ptr<hx_distribution> handle) : Owner(std::move(handle)) {}
  template <class... Arguments> static Distribution create(Arguments... arguments) { return Distribution(detail::make(hx_distribution_destroy, arguments...)); }
};

// An array has the owned elements and then the ghosts. It is a pointer, or a container like std::vector, whose length
// is then checked.
class Halo : public detail::Owner<hx_halo> {
public:
  // Collective.
  Halo(const Distribution &distribution, const std::vector<int64_t> &required, const hx_halo_options &options = hx_halo_options())
      : Halo(detail::make(hx_halo_destroy, hx_halo_create, distribution.handle(), required.size(), required.data(), &options)) {
    slots_.resize(required.size());
    check(hx_halo_slots(handle(), slots_.size(), slots_.data()));
  }

  // Collective. The global `columns` become subscripts of an array.
  static Halo fromColumns(const Distribution &rows, std::vector<int64_t> &columns, const hx_halo_options &options = hx_halo_options()) {
    return Halo(detail::make(hx_halo_destroy, hx_halo_create_from_columns, rows.handle(), columns.size(), columns.data(), columns.data(), &options));
  }

  // Collective.
  static Halo fromLists(const Context &context, int64_t owned, int64_t ghosts, const std::vector<hx_halo_neighbor> &neighbors) {
    return Halo(detail::make(hx_halo_destroy, hx_halo_create_from_lists, context.handle(), owned, ghosts, neighbors.size(), neighbors.data()));
  }

  size_t owned() const { return info_.owned; }
  size_t ghosts() const { return info_.ghosts; }
  // required[k] is ghost slots()[k].
  const std::vector<int64_t> &slots() const { return slots_; }

  // The ghosts' global indexes, in a halo from columns.
  std::vector<int64_t> ghostColumns() const {
    std::vector<int64_t> columns(ghosts());
    return check(hx_halo_ghost_columns(handle(), columns.size(), columns.data())), columns;
  }

  template <class... Arrays> void exchange(Arrays &&...arrays) const {
    const hx_halo_array all[] = {array(detail::written<Arrays, false>(arrays))...};
    check(hx_halo_exchange(handle(), sizeof...(Arrays), all));
  }

  template <class... Arrays> Request begin(Arrays &&...arrays) const {
    const hx_halo_array all[] = {array(detail::written<Arrays, true>(arrays))...};
    return detail::begin(hx_halo_begin, handle(), sizeof...(Arrays), all);
  }

  template <class... Arrays> void exchangeReverse(hx_op op, Arrays &&...arrays) const {
    const hx_halo_array all[] = {array(detail::written<Arrays, false>(arrays))...};
    check(hx_halo_exchange_reverse(handle(), op, sizeof...(Arrays), all));
  }

  template <class... Arrays> Request beginReverse(hx_op op, Arrays &&...arrays) const {
    const hx_halo_array all[] = {array(detail::written<Arrays, true>(arrays))...};
    return detail::begin(hx_halo_begin_reverse, handle(), op, sizeof...(Arrays), all);
  }

  void setName(const std::string &name) const { check(hx_halo_set_name(handle(), name.c_str())); }
  hx_statistics statistics() const { return detail::get<hx_statistics>(hx_halo_statistics, handle()); }

private:
  explicit Halo(std::shared_ptr<hx_halo> halo) : Owner(std::move(halo)), info_(detail::get<hx_halo_info>(hx_halo_describe, handle())) {}

  template <class T> hx_halo_array array(T *data) const { return {data, nullptr, Element<T>::type, Element<T>::components}; }
  template <class Container, class T = detail::Item<Container>> hx_halo_array array(Container &data) const {
    detail::requireLength(data.size() * sizeof(T), (owned() + ghosts()) * sizeof(T));
    return array(data.data());
  }

  hx_halo_info info_;
  std::vector<int64_t> slots_;
};

} // namespace halox

#endif
