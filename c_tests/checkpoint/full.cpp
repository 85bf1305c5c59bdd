// A save that runs out of space fails on all ranks, and leaves the old checkpoint and no draft.
#include "store.hpp"

#include <signal.h>
#include <sys/resource.h>

// More than two chunks, so that a rank must go on exchanging after its write has failed.
const Store STORE = {{96, 96, 20, 4, 1, 1, 1, 1}, 2};

static void limit_files(rlim_t bytes) {
  rlimit limit;
  CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static void trial(const Job &job, hx_triple grid, hx_checkpoint_format format) {
  const std::string path = job.folder + "/file", old = STORE.file(format, 1);
  Tile tile(job.context, STORE, grid);
  tile.fill(2);
  on_first_rank([&] { write_file(path, old); });
  const size_t all = old.size();
  const rlim_t first_only = test_rank() == 0 ? 1000 : RLIM_INFINITY,
               others_only = test_rank() == 0 && test_size() > 1 ? RLIM_INFINITY : 1000;
  for (rlim_t room : std::vector<rlim_t>{0, 50, all / 2, all - 1, first_only, others_only}) {
    limit_files(room);
    const hx_status status = tile.save(path, format);
    limit_files(RLIM_INFINITY);
    CHECK_ALL_FAIL(status, HX_ERROR_FILE, "File too large");
    on_first_rank([&] {
      check_file(path, old);
      CHECK(list_folder(job.folder) == Names{"file"});
    });
  }
  tile.check_holds(2);
  limit_files(all);
  CHECK_OK(tile.save(path, format));
  limit_files(RLIM_INFINITY);
  on_first_rank([&] { check_file(path, STORE.file(format, 2)); });
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
  {
    const Job job;
    const std::vector<hx_triple> grids = straight_grids();
    for (size_t n = 0; n < 3; n++) trial(job, grids[n % grids.size()], FORMATS[2 - n]);
  }
  return test_finish();
}
