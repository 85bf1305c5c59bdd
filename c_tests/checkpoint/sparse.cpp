// PetaVision's sparse activity files load as the dense ones do, on any decomposition.
#include "store.hpp"

namespace {

// The dense `file` as one of kind 6, with each frame's entries in random order.
std::string as_sparse(const std::string &file, const Store &store, test_random *random) {
  const uint32_t cells = store.whole.nx * store.whole.ny * store.whole.nf;
  std::string sparse = file.substr(0, 80);
  sparse[4 * 2] = 6, sparse[4 * 8] = 8, sparse[4 * 9] = 4;
  for (size_t frame = 80; frame < file.size(); frame += 8 + 4 * cells) {
    std::vector<uint32_t> active;
    for (uint32_t cell = 0; cell < cells; cell++) {
      if (file.compare(frame + 8 + 4 * cell, 4, "\0\0\0\0", 4) == 0) continue;
      active.push_back(cell);
      std::swap(active.back(), active[test_random_int(random, 0, active.size() - 1)]);
    }
    sparse += file.substr(frame, 8);
    append(sparse, int32_t(active.size()));
    for (uint32_t cell : active) append(sparse, cell), sparse.append(file, frame + 8 + 4 * cell, 4);
  }
  return sparse;
}

void check(const Job &job, const Store &store, hx_triple grid, hx_checkpoint_format format,
           test_random *random) {
  const std::string path = job.folder + "/sparse.pvp", good = as_sparse(store.file(format, 2), store, random);
  const auto put = [&](const std::string &bytes) { on_first_rank([&] { write_file(path, bytes); }); };
  Tile tile(job.context, store, grid);
  tile.fill(1);

  // Only the ranks that hold the last frame read its last entry.
  std::string bad = good;
  bad.replace(bad.size() - 8, 4, "\xff\xff\xff\x7f");
  put(bad);
  CHECK_ALL_FAIL(tile.load(path, format), HX_ERROR_FILE, "has the index 2147483647");
  put(good.substr(0, good.size() - 1));
  CHECK_ALL_FAIL(tile.load(path, format), HX_ERROR_FILE, "entries, but the rest of the file holds");
  tile.check_holds(1);

  put(good);
  CHECK_OK(tile.load(path, format));
  tile.check_loaded(format, 2, 1);
}

} // namespace

static void check_all() {
  const Job job;
  test_random random = test_random_seed(15);
  const int ranks = test_size();
  for (int round = 0; round < 8; round++)
    check(job, {{3 * ranks, 2 * ranks, 3, ranks, 1, 2, 0, 1}, 3}, random_grid(&random, ranks),
          FORMATS[round % 2], &random);
  // Frames of several chunks, which the ranks of a row take turns at.
  check(job, {{240, 200, 24, 1, 1, 1, 1, 1}, 1}, {1, ranks, 1}, FORMATS[0], &random);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  check_all();
  return test_finish();
}
