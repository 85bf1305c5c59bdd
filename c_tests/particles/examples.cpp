// The worked examples of the manual, and mistakes, on four ranks.
#include <halox/particles.hpp>
#include <harness.h>

#include <cmath>
#include <functional>

namespace {

using Numbers = std::vector<double>;
using Line = std::array<Numbers, 1>;
using halox::Particles;

hx_context *context;

Particles in_box(const hx_context *on, int count, double length, bool periodic, bool may_drop = false) {
  std::vector<hx_axis> axes(count);
  for (hx_axis &axis : axes) axis.cells = 4, axis.periodic = periodic;
  const auto grid = halox::detail::make(hx_grid_destroy, hx_grid_create, on, count, axes.data(), nullptr);
  return Particles(grid.get(), std::vector<hx_particles_axis>(count, {0, length, nullptr, {}}),
                   {may_drop, {}});
}

Line by_rank(std::vector<Numbers> all) { return all.resize(4), Line{{all[test_rank()]}}; }

void fails(hx_status status, const char *cause, std::function<void()> call) {
  try {
    call();
  } catch (const halox::Error &error) {
    if (error.status() == status && strstr(error.what(), cause)) return;
    test_fail(__FILE__, __LINE__, "'%s' lacks '%s'", error.what(), cause);
  }
  test_fail(__FILE__, __LINE__, "there is no error '%s'", cause);
}

template <class Real> void ends(Particles particles, Real start, int rank, Real end) {
  std::array<std::vector<Real>, 1> x = {{std::vector<Real>(test_rank() == 0, start)}};
  particles.migrate(x[0].size(), x);
  CHECK(x[0] == std::vector<Real>(test_rank() == rank, end));
}

void owners() {
  const Particles ring = in_box(context, 1, 8, true), walled = in_box(context, 1, 8, false),
                  open = in_box(context, 1, 8, false, true);
  ends(ring, 2.0, 1, 2.0), ends(ring, 1.9999999999999998, 0, 1.9999999999999998), ends(ring, 8.0, 0, 0.0);
  ends(ring, -1e-20, 0, 0.0), ends(ring, -1e-9f, 0, 0.f), ends(ring, 5.5, 2, 5.5), ends(ring, 21.0, 2, 5.0),
      ends(ring, -9.5, 3, 6.5);
  ends(walled, 0.0, 0, 0.0), ends(walled, 8.0, 3, 8.0), ends(open, 8.5, -1, 0.0), ends(open, -0.25, -1, 0.0);
  fails(HX_ERROR_ARGUMENT, "on rank 0: particle 0 is at 8.5 on axis 0, beyond",
        [&] { ends(walled, 8.5, -1, 0.0); });
  fails(HX_ERROR_ARGUMENT, "particle 0 is at -inf", [&] { ends(open, -HUGE_VAL, -1, 0.0); });
  ends(in_box(context, 1, 0.7, true), 0.5249999999999999, 3, 0.5249999999999999);
}

void order_and_nan() {
  Particles particles = in_box(context, 1, 8, true);
  Line x = by_rank({{5.5}, {}, {4.5, NAN}});
  fails(HX_ERROR_ARGUMENT, "on rank 2: particle 1 is at nan on axis 0",
        [&] { particles.migrate(x[0].size(), x); });
  CHECK(test_rank() != 0 || x[0] == Numbers{5.5});
  x = by_rank({{2.5, 0.25, 6.5, 0.5, 4.5, 0.75, 1}, {3, 1.5}});
  particles.migrate(x[0].size(), x);
  CHECK(x == by_rank({{1.5, 0.25, 1, 0.5, 0.75}, {3, 2.5}, {4.5}, {6.5}}));
}

void wide_cutoff() {
  Particles particles = in_box(context, 1, 8, true);
  Line x = by_rank({{0.5}, {3}, {4}, {7.5}});
  CHECK(particles.planGhosts(1, x, 0) == 0);
  particles.planGhosts(1, x, 1), particles.exchange(x);
  CHECK(x == by_rank({{0.5, -0.5}, {3, 4}, {4, 3}, {7.5, 8.5}}));
  particles.planGhosts(1, x, 4.5), particles.overlap([] { MPI_Barrier(MPI_COMM_WORLD); }, x);
  CHECK(x == by_rank({{0.5, 3, -4, 4, -0.5},
                      {3, 0.5, 4, -0.5, 7.5},
                      {4, 0.5, 8.5, 3, -0.5, 7.5},
                      {7.5, 8.5, 3, 11, 4, 12}}));
  std::vector<int> counts(x[0].size(), 1);
  counts[0] = 0;
  particles.exchangeReverse(HX_SUM, counts);
  CHECK(counts[0] == 4 + test_rank() / 2);
}

void one_rank() {
  using Plane = std::vector<std::array<double, 2>>;
  const auto alone = halox::detail::make(hx_context_destroy, hx_context_create_serial);
  Particles particles = in_box(alone.get(), 2, 4, true);
  Plane x = {{{0.5, 3.5}}};
  particles.planGhosts(1, x, 1), particles.exchange(x);
  CHECK(x == Plane{{{0.5, 3.5}}, {{0.5, -0.5}}, {{4.5, -0.5}}, {{4.5, 3.5}}});
  x[0][0] = -0.25, particles.exchange(x);
  CHECK(x == Plane{{{-0.25, 3.5}}, {{-0.25, -0.5}}, {{3.75, -0.5}}, {{3.75, 3.5}}});
  Numbers forces = {1, 10, 100, 1000};
  particles.exchangeReverse(HX_SUM, forces);
  CHECK(forces == Numbers{1111, 10, 100, 1000});
  x[0][0] = 0.5;
  CHECK(particles.planGhosts(1, x, 5) == 15);
}

// Neither a refused exchange nor a migration that is only planned costs a particle.
void plans_without_use() {
  Particles particles = in_box(context, 1, 8, true);
  Line x = by_rank({{0.5, 1.5}, {2.5}, {4.5}, {7.5}}), moved = by_rank({{4.5, 4.5}, {4.5}, {4.5}, {4.5}});
  const Line own = x;
  fails(HX_ERROR_STATE, "no ghosts are planned", [&] { particles.exchange(x); });
  CHECK(x == own && particles.info().with_ghosts == -1);
  const int64_t count = own[0].size(), all = count + particles.planGhosts(count, x, 1);
  const hx_positions elsewhere = {{moved[0].data()}, HX_DOUBLE, 1};
  int64_t owned;
  CHECK_OK(hx_particles_plan_migration(particles.handle(), count, &elsewhere, &owned));
  particles.exchange(x);
  CHECK(owned == (test_rank() == 2 ? 5 : 0) && int64_t(x[0].size()) == all);
  CHECK(std::equal(own[0].begin(), own[0].end(), x[0].begin()));
  particles.setBox({{0, 8, nullptr, {}}});
  CHECK(particles.info().owned == count && particles.info().room == all);
}

void mistakes() {
  Particles particles = in_box(context, 1, 8, true);
  Line x = by_rank({{0.5}, {3}, {4}, {7.5}}), stray = by_rank({{0.5}, {4}, {4}, {7.5}});
  Numbers none;
  const hx_positions given = {{x[0].data()}, HX_DOUBLE, 0};
  CHECK_FAILS(hx_particles_migrate(particles.handle(), 0, &given, nullptr), HX_ERROR_STATE,
              "no migration is planned");
  particles.planGhosts(1, x, 1);
  fails(HX_ERROR_ARGUMENT, "on rank 1: particle 0 is at 4.0 on axis 0, outside",
        [&] { particles.planGhosts(1, stray, 1); });
  fails(HX_ERROR_STATE, "no ghosts are planned", [&] { particles.exchange(x); });
  fails(HX_ERROR_ARGUMENT, "images, above the limit", [&] { particles.planGhosts(1, x, 1e300); });
  for (double cutoff : {-1.0, double(NAN)})
    fails(HX_ERROR_ARGUMENT, "the cutoff is", [&] { particles.planGhosts(1, x, cutoff); });
  fails(HX_ERROR_MISMATCH, "the cutoff: 1.0 on rank 0, 2.0 on rank 2",
        [&] { particles.planGhosts(1, x, 1 + test_rank() / 2); });
  fails(HX_ERROR_ARGUMENT, "", [&] { particles.migrate(test_rank() == 3, x, none); });
  const double descending[] = {3, 2, 5};
  fails(HX_ERROR_ARGUMENT, "face 1 is at 2.0, expected 3.0 to 8.0", [&] {
    particles.setBox({{0, 8, descending, {}}});
  });
  fails(HX_ERROR_ARGUMENT, "the box is [8.0, 8.0)", [&] { particles.setBox({{8, 8, nullptr, {}}}); });
  fails(HX_ERROR_MISMATCH, "the faces of axis 0", [&] {
    particles.setBox({{0, 8.0 + test_rank(), nullptr, {}}});
  });
  fails(HX_ERROR_ARGUMENT, "the weight of particle 0 is -1",
        [&] { particles.balance(1, x, {-1.0 * test_rank()}); });
  CHECK(particles.info().high[0] == 2 + 2 * test_rank());
  particles.planGhosts(1, x, 1);
  Numbers wide(1);
  std::vector<float> narrow(1);
  fails(HX_ERROR_MISMATCH, "the calls differ",
        [&] { test_rank() % 2 ? particles.exchangeColumns(wide) : particles.exchangeColumns(narrow); });
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  owners();
  order_and_nan();
  wide_cutoff();
  one_rank();
  plans_without_use();
  mistakes();
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
