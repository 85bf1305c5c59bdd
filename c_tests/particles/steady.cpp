// A steady rebuild allocates nothing, also in a box that breathes, and memory follows the number of
// particles. The larger case has plans that do not fit into a note.
#include <halox/particles.hpp>
#include <scaling/meter.h>

#include <cmath>

namespace {

// Returns what halox has allocated.
int64_t rebuild_often(const hx_grid *grid, size_t count) {
  std::vector<std::array<double, 3>> start(count), x;
  std::vector<int> copies;
  test_random random = test_random_seed(test_rank());
  for (auto &position : start)
    position = {{test_rank() + 1.1 * test_random_unit(&random), test_random_unit(&random),
                 test_random_unit(&random)}};
  meter_start();
  std::vector<hx_particles_axis> box = {
      {0, double(test_size()), nullptr, {}}, {0, 1, nullptr, {}}, {0, 1, nullptr, {}}};
  halox::Particles particles(grid, box);
  int64_t warm = 0;
  for (int step = 0; step < 12; step++) {
    if (step == 8) warm = meter[MEMORY];
    box[1].high = 1 + step % 2 / 1024.0;
    particles.setBox(box);
    const size_t owned = particles.migrate(count, x = start);
    int64_t ghosts = particles.planGhosts(owned, x, 0.5);
    particles.exchange(x);
    const hx_particles_info tile = particles.info();
    for (const auto &position : x)
      for (int a = 0; a < 3; a++)
        CHECK(position[a] >= tile.low[a] - 0.5 && position[a] <= tile.high[a] + 0.5);
    copies.assign(owned, 0), copies.resize(x.size(), 1);
    particles.exchangeReverse(HX_SUM, copies);
    // A tile with its cutoff is eight times as large as without.
    CHECK(step % 2 || std::count(copies.begin(), copies.begin() + owned, 7) == int64_t(owned));
    CHECK(std::abs(ghosts / 7.0 / count - 1) < 0.05);
  }
  metering = 0;
  CHECK(meter[MEMORY] == warm);
  return warm;
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context;
  hx_grid *grid;
  hx_axis axes[3] = {};
  for (int a = 0; a < 3; a++)
    axes[a].cells = test_size(), axes[a].periodic = 1, axes[a].tiles = a ? 1 : test_size();
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  CHECK_OK(hx_grid_create(context, 3, axes, nullptr, &grid));
  const int64_t few = rebuild_often(grid, 12000), many = rebuild_often(grid, 120000);
  CHECK(many <= 12 * few);
  CHECK_OK(hx_grid_destroy(grid)), CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
