// Balancing keeps every tile, evens the weights out, follows a Hilbert curve, and does not care who had a
// tile.
#include "stage.hpp"

#include <tiles/trial.hpp>

namespace {

using Weigh = double (*)(const Tile &);

// All tiles afterwards, in order of rank.
std::vector<Tile> balance(const Job &job, const Domain &domain, Weigh weigh) {
  hx_grid *grid, *balanced;
  hx_grid_info info;
  std::vector<double> weights;
  for (const Tile &tile : domain.tiles)
    if (tile.rank == test_rank()) weights.push_back(weigh(tile));
  CHECK_OK(create_grid(job.context, domain, &grid));
  CHECK_OK(hx_grid_create_balanced(grid, weights.size(), weights.data(), &balanced));
  CHECK_OK(hx_grid_describe(balanced, &info));
  std::vector<hx_tile> own(info.tile_count);
  CHECK_OK(hx_grid_list_tiles(balanced, own.size(), own.data()));
  CHECK_OK(hx_grid_destroy(grid)), CHECK_OK(hx_grid_destroy(balanced));
  std::vector<Tile> all;
  for (int rank = 0; rank < test_size(); rank++) {
    int count = own.size();
    MPI_Bcast(&count, 1, MPI_INT, rank, MPI_COMM_WORLD);
    std::vector<hx_tile> theirs = rank == test_rank() ? own : std::vector<hx_tile>(count);
    MPI_Bcast(theirs.data(), count * sizeof(hx_tile), MPI_BYTE, rank, MPI_COMM_WORLD);
    for (const hx_tile &tile : theirs) {
      all.push_back({int(tile.panel), {}, {{1, 1, 1}}, rank});
      std::copy_n(tile.cells.begin, domain.axes, all.back().begin.begin()),
          std::copy_n(tile.cells.end, domain.axes, all.back().end.begin());
    }
  }
  return all;
}

bool same_box(const Tile &one, const Tile &other) {
  return one.panel == other.panel && one.begin == other.begin && one.end == other.end;
}

void random_tiling(const Job &job, int number) {
  const Weigh ways[] = {
      [](const Tile &tile) { return double(tile.end[0] - tile.begin[0]); },
      [](const Tile &tile) { return std::ldexp(tile.begin[0] % 3, tile.end[0] % 9 - 1040); },
      [](const Tile &tile) { return 1e300 / double(1 + tile.begin[0]); }, [](const Tile &) { return 0.0; }};
  const Weigh weigh = ways[number % 4];
  Dice dice = {test_random_seed(number)};
  Domain domain = {dice(1, 3), {{1, 1, 1}}, {}, dice.one_in(2), {}, {}};
  for (int a = 0; a < domain.axes; a++) domain.cells[a] = dice(1, dice.one_in(3) ? 1 << 30 : 50);
  for (int panel = 0, panels = dice(1, 3); panel < panels; panel++)
    add_tiles(dice, domain, {panel, {}, domain.cells, 0}, dice(0, 9), true);
  const std::vector<Tile> first = balance(job, domain, weigh);
  CHECK(first.size() == domain.tiles.size() &&
        std::is_permutation(first.begin(), first.end(), domain.tiles.begin(), same_box));
  std::vector<double> loads(test_size());
  double total = 0, heaviest = 0;
  for (const Tile &tile : first)
    loads[tile.rank] += weigh(tile), total += weigh(tile), heaviest = std::max(heaviest, weigh(tile));
  CHECK(*std::max_element(loads.begin(), loads.end()) <= total / test_size() + heaviest);
  std::reverse(domain.tiles.begin(), domain.tiles.end());
  for (Tile &tile : domain.tiles) tile.rank = test_size() - 1;
  const std::vector<Tile> second = balance(job, domain, weigh);
  for (size_t at = 0; at < first.size(); at++)
    CHECK(same_box(first[at], second[at]) && first[at].rank == second[at].rank);
}

void like_tiles(const Job &job) {
  Domain domain = {3, {{320, 192, 7}}, {}, false, {}, {}};
  for (int at = 0; at < 64 * 64; at++)
    domain.tiles.push_back(
        {0, {{at / 64 * 5, at % 64 * 3, 0}}, {{at / 64 * 5 + 5, at % 64 * 3 + 3, 7}}, at % test_size()});
  const std::vector<Tile> all = balance(job, domain, [](const Tile &) { return 1.0; });
  for (size_t at = 1; at < all.size(); at++)
    CHECK(std::abs(all[at].begin[0] - all[at - 1].begin[0]) / 5 +
              std::abs(all[at].begin[1] - all[at - 1].begin[1]) / 3 ==
          1);
}

void bad_weights(const Job &job) {
  hx_grid *grid, *balanced;
  CHECK_OK(create_grid(job.context, plane(6, 4, {box(0, 6, 0, 4, 0)}), &grid));
  for (const double weight : {-1.0, double(NAN), double(INFINITY)})
    CHECK_ALL_FAIL(hx_grid_create_balanced(grid, test_rank() == 0, &weight, &balanced), HX_ERROR_ARGUMENT,
                   "the weight of tile 0");
  CHECK_ALL_FAIL(hx_grid_create_balanced(grid, 0, nullptr, &balanced), HX_ERROR_ARGUMENT, "each of 1 tiles");
  CHECK_OK(hx_grid_destroy(grid));
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  {
    const Job job;
    for (int number = 0; number < 40; number++) random_tiling(job, number);
    like_tiles(job);
    bad_weights(job);
  }
  return test_finish();
}
