// Tiles whose faces are long enough to be copied and summed directly, or to cross in parts.
#include "trial.hpp"

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context;
  int64_t direct = 0;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  for (int number = 0; number < atoi(argv[2]); number++) {
    Dice dice = {test_random_seed(100 * number + test_size())};
    Domain domain = {2, {{dice(1500, 2500), 6, 1}}, {{1, 0, 0}}, true, {}, {hx_seam()}};
    CHECK_OK(hx_seams_north_fold(2, domain.as_axes().data(), 0, 1, HX_PIVOT_F, &domain.seams[0]));
    for (int row = 0; row < 3; row++) {
      const int cut = dice(400, 1100);
      domain.tiles.push_back({0, {{0, 2 * row, 0}}, {{cut, 2 * row + 2, 1}}, row % test_size()});
      domain.tiles.push_back(
          {0, {{cut, 2 * row, 0}}, {{domain.cells[0], 2 * row + 2, 1}}, dice(0, test_size() - 1)});
    }
    std::vector<Slot> slots = {plain_slot(2, dice(1, 2))};
    slots[0].components = 3, slots[0].nodal[1] = dice.one_in(3);
    slots[0].along = dice.one_in(2) ? std::vector<int>{1, 2, 1} : std::vector<int>();
    Subject subject(context, domain, slots, number % 3);
    Trial(subject, dice, number).run();
    hx_statistics statistics;
    CHECK_OK(hx_grid_statistics(subject.grid, &statistics));
    CHECK(number % 3 || statistics.bytes_direct == 0);
    direct += statistics.bytes_direct;
  }
  CHECK(direct > 0);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
