// A file of the exact format's version 1 must load for ever, so never write version1.ckp again.
// usage: version1 RANKS FILE
#include "store.hpp"

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 3);
  {
    const Job job;
    for (hx_triple grid : straight_grids()) {
      Tile tile(job.context, {{4, 2, 2, 2, 1, 2, 0, 1}, 2}, grid);
      tile.fill(2);
      CHECK_OK(tile.load(argv[2], HX_CHECKPOINT_EXACT));
      tile.check_holds(1);
    }
  }
  return test_finish();
}
