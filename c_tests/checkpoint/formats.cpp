// Files from random decompositions match a plain writer byte for byte, and load on other decompositions.
// usage: formats RANKS SMALL_TRIALS LARGE_TRIALS
#include "store.hpp"

struct Decomposition {
  explicit Decomposition(test_random *random) {
    auto sometimes = [&] { return test_random_int(random, 0, 4) == 0; };
    shape = grid = random_grid(random, sometimes() ? test_random_int(random, 1, test_size()) : test_size());
    for (int *size : {&shape.rows, &shape.columns, &shape.batches})
      if (sometimes()) *size = random_divisor(random, *size);
  }

  int blocks() const {
    return grid.rows / shape.rows * (grid.columns / shape.columns) * (grid.batches / shape.batches);
  }

  int block_of(const Tile &tile) const {
    const hx_triple at = tile.info.start;
    return (at.batches / shape.batches * (grid.rows / shape.rows) + at.rows / shape.rows) *
               (grid.columns / shape.columns) +
           at.columns / shape.columns;
  }

  hx_triple grid, shape;
};

static Store random_store(test_random *random, hx_triple one, hx_triple other, bool large) {
  auto common_multiple = [&](int a, int b, int most) {
    int least = a;
    while (least % b) least += a;
    return least * test_random_int(random, 1, most);
  };
  Store store;
  hx_layer &w = store.whole;
  store.levels = test_random_int(random, 1, large ? 2 : 4);
  w.nx = common_multiple(one.columns, other.columns, 4);
  w.ny = common_multiple(one.rows, other.rows, 4);
  w.nf = test_random_int(random, 1, 5);
  w.nbatch = common_multiple(one.batches, other.batches, 2);
  for (int64_t *halo : {&w.left, &w.right, &w.down, &w.up}) *halo = test_random_int(random, 0, 4);
  // Ranks take turns at chunks of 2 MB, so this makes for several rounds, or for ranks without a turn.
  int64_t *const sizes[] = {&w.nx, &w.ny, &w.nf};
  for (int n = 0; large && 4 * w.nx * w.ny * w.nf * w.nbatch * store.levels < 9 << 20; n++)
    *sizes[n % 3] *= 2;
  return store;
}

static void trial(const Job &job, int number, bool large) {
  test_random random = test_random_seed(test_size() * 100000 + number);
  const Decomposition from(&random), to(&random);
  const Store store = random_store(&random, from.shape, to.shape, large);
  const hx_checkpoint_format format = FORMATS[number % 3];
  // As in PetaVision, all blocks use one name in folders of their own.
  auto folder = [&](int block) { return job.folder + "/" + std::to_string(block); };
  const std::string name = "/V1_Delays.pvp";
  if (test_rank() == 0) fprintf(stderr, "trial %d\n", number);

  Tile writer(job.context, store, from.grid, from.shape, test_random_int(&random, 0, 1));
  Tile reader(job.context, store, to.grid, to.shape, test_random_int(&random, 0, 1));
  if (writer.publisher) {
    const int block = from.block_of(writer);
    CHECK(mkdir(folder(block).c_str(), 0700) == 0 || errno == EEXIST);
    writer.fill(number + block);
    CHECK_OK(writer.save(folder(block) + name, format));
    if (writer.info.rank == 0) check_file(folder(block) + name, store.file(format, number + block));
    writer.check_holds(number + block);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (reader.publisher) {
    const int block = to.block_of(reader) % from.blocks(), former = 2 * number + 1000;
    reader.fill(former);
    CHECK_OK(reader.load(folder(block) + name, format));
    reader.check_loaded(format, number + block, former);
  }
  on_first_rank([&] {
    for (int block = 0; block < from.blocks(); block++)
      CHECK(list_folder(folder(block)) == Names{name.substr(1)});
  });
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 4);
  {
    const Job job;
    const int small = atoi(argv[2]), large = atoi(argv[3]);
    for (int number = 0; number < small + large; number++) trial(job, number, number >= small);
  }
  return test_finish();
}
