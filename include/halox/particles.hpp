// Particles by position, in vectors that grow as they need to.
#ifndef HALOX_PARTICLES_HPP
#define HALOX_PARTICLES_HPP

#include <halox/grid.hpp>

#include <algorithm>
#include <vector>

namespace halox {

// Positions are a std::vector<std::array<T, AXES>> or a std::array<std::vector<T>, AXES> of floats or
// doubles, and columns are vectors of any plain type. halox.h describes each call. Copies are the same
// object.
class Particles : public detail::Owner<hx_particles> {
public:
  // Collective.
  Particles(const hx_grid *grid, const std::vector<hx_particles_axis> &box,
            const hx_particles_options &options = hx_particles_options())
      : Owner(nullptr), axes_(detail::get<hx_grid_info>(hx_grid_describe, grid).axes) {
    handle_ = detail::make(hx_particles_destroy, hx_particles_create, grid, ifWhole(box), &options);
  }

  Particles(const Grid &grid, const std::vector<hx_particles_axis> &box,
            const hx_particles_options &options = hx_particles_options())
      : Particles(grid.handle(), box, options) {}

  hx_particles_info info() const { return detail::get<hx_particles_info>(hx_particles_describe, handle()); }

  // Collective. Moves the first `count` particles to their owners. The vectors then hold the rank's own,
  // whose number is returned.
  template <class Positions, class... Ts>
  size_t migrate(size_t count, Positions &positions, std::vector<Ts> &...columns) const {
    hx_positions given = describe(positions);
    const size_t owned = plan(hx_particles_plan_migration, count, shortest(positions, columns...), given);
    resize(std::max(count, owned), positions, columns...);
    const hx_halo_array arrays[] = {listed(columns)..., {}};
    check(hx_particles_migrate(handle(), sizeof...(Ts), &(given = describe(positions)), arrays));
    resize(owned, positions, columns...);
    return owned;
  }

  // Collective. Returns the number of ghosts.
  template <class Positions>
  size_t planGhosts(size_t count, const Positions &positions, double cutoff) const {
    const auto call = [cutoff](hx_particles *particles, int64_t own, const hx_positions *given,
                               int64_t *ghosts) {
      return hx_particles_plan_ghosts(particles, own, given, cutoff, ghosts);
    };
    return plan(call, count, shortest(positions), describe(positions));
  }

  // Gives the vectors their ghosts, after the own particles.
  template <class Positions, class... Ts>
  void exchange(Positions &positions, std::vector<Ts> &...columns) const {
    makeRoom(positions, columns...);
    const hx_positions given = describe(positions);
    const hx_halo_array arrays[] = {listed(columns)..., {}};
    check(hx_particles_exchange(handle(), sizeof...(Ts), &given, arrays));
  }

  // The same, and calls `work` meanwhile, which must leave the ghosts alone.
  template <class Work, class Positions, class... Ts>
  void overlap(Work work, Positions &positions, std::vector<Ts> &...columns) const {
    makeRoom(positions, columns...);
    const hx_positions given = describe(positions);
    const hx_halo_array arrays[] = {listed(columns)..., {}};
    Request request = detail::begin(hx_particles_begin, handle(), sizeof...(Ts), &given, arrays);
    work();
    request.wait();
  }

  // The same without the positions.
  template <class... Ts> void exchangeColumns(std::vector<Ts> &...columns) const {
    makeRoom(columns...);
    const hx_halo_array arrays[] = {listed(columns)...};
    check(hx_particles_exchange(handle(), sizeof...(Ts), nullptr, arrays));
  }

  // Combines every ghost into its owner.
  template <class... Ts> void exchangeReverse(hx_op op, std::vector<Ts> &...columns) const {
    require(shortest(columns...), std::max<int64_t>(info().with_ghosts, 0));
    const hx_halo_array arrays[] = {listed(columns)...};
    check(hx_particles_exchange_reverse(handle(), op, sizeof...(Ts), arrays));
  }

  // Collective.
  void setBox(const std::vector<hx_particles_axis> &box) const {
    check(hx_particles_set_box(handle(), ifWhole(box)));
  }

  // Collective. Without weights, particles count alike.
  template <class Positions>
  void balance(size_t count, const Positions &positions, const std::vector<double> &weights = {}) const {
    const auto call = [&weights](hx_particles *particles, int64_t own, const hx_positions *given, int64_t *) {
      return hx_particles_balance(particles, own, given, weights.empty() ? nullptr : weights.data());
    };
    plan(call, count, weights.empty() ? shortest(positions) : shortest(positions, weights),
         describe(positions));
  }

  void setName(const std::string &name) const { check(hx_particles_set_name(handle(), name.c_str())); }
  hx_statistics statistics() const { return detail::get<hx_statistics>(hx_particles_statistics, handle()); }

private:
  const hx_particles_axis *ifWhole(const std::vector<hx_particles_axis> &box) const {
    return box.size() == axes_ ? box.data() : nullptr;
  }

  // A mistake here fails the call on all ranks, so that none is left waiting.
  template <class Call> size_t plan(Call call, size_t count, size_t held, const hx_positions &given) const {
    int64_t result = 0;
    const hx_status status = call(handle(), held < count ? -1 : int64_t(count), &given, &result);
    require(held, count);
    return check(status), result;
  }

  static void require(size_t held, size_t needed) {
    if (held < needed)
      throw Error(HX_ERROR_ARGUMENT, "a vector has " + std::to_string(held) +
                                         " particles, expected at least " + std::to_string(needed));
  }

  template <class... Vectors> void makeRoom(Vectors &...vectors) const {
    const hx_particles_info now = info();
    // Without a plan, the call that follows is refused.
    if (now.with_ghosts < 0) return;
    require(shortest(vectors...), now.with_ghosts - now.ghosts);
    resize(now.with_ghosts, vectors...);
  }

  template <class T, size_t N> hx_positions blank(int stride) const {
    static_assert(N <= 3 && std::is_floating_point<T>::value,
                  "positions are floats or doubles on at most 3 axes");
    if (N != axes_)
      throw Error(HX_ERROR_ARGUMENT, "the positions have " + std::to_string(N) + " axes, but the box has " +
                                         std::to_string(axes_));
    return {{}, Element<T>::type, stride};
  }

  template <class T, size_t N> hx_positions describe(const std::vector<std::array<T, N>> &positions) const {
    hx_positions given = blank<T, N>(N);
    for (size_t axis = 0; axis < N && !positions.empty(); axis++)
      given.axis[axis] = const_cast<T *>(&positions[0][axis]);
    return given;
  }

  template <class T, size_t N> hx_positions describe(const std::array<std::vector<T>, N> &positions) const {
    hx_positions given = blank<T, N>(1);
    for (size_t axis = 0; axis < N; axis++) given.axis[axis] = const_cast<T *>(positions[axis].data());
    return given;
  }

  template <class T> static hx_halo_array listed(std::vector<T> &column) {
    return {column.data(), nullptr, Element<T>::type, Element<T>::components};
  }

  template <class T> static size_t length(const std::vector<T> &column) { return column.size(); }
  template <class T, size_t N> static size_t length(const std::array<std::vector<T>, N> &axes) {
    size_t least = SIZE_MAX;
    for (const auto &axis : axes) least = std::min(least, axis.size());
    return least;
  }
  template <class... Vectors> static size_t shortest(const Vectors &...vectors) {
    return std::min({length(vectors)...});
  }

  static void resize(size_t) {}
  template <class T, class... Rest> static void resize(size_t count, std::vector<T> &column, Rest &...rest) {
    column.resize(count), resize(count, rest...);
  }
  template <class T, size_t N, class... Rest>
  static void resize(size_t count, std::array<std::vector<T>, N> &axes, Rest &...rest) {
    for (auto &axis : axes) axis.resize(count);
    resize(count, rest...);
  }

  size_t axes_;
};

} // namespace halox

#endif
