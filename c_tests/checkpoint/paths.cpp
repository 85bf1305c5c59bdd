// Names that MPI-IO mistakes or cannot hold, links, modes, and drafts that are already there.
#include "store.hpp"

#include <fcntl.h>

const Store STORE = {{8, 4, 3, 4, 1, 2, 2, 1}, 2};
const hx_checkpoint_format FORMAT = HX_CHECKPOINT_EXACT;

static void round_trip(Tile &tile, const std::string &path) {
  static int seed;
  tile.fill(++seed);
  CHECK_OK(tile.save(path, FORMAT));
  check_file(path, STORE.file(FORMAT, seed));
  tile.fill(0);
  CHECK_OK(tile.load(path, FORMAT));
  tile.check_holds(seed);
}

static void odd_names(Tile &tile) {
  for (const char *name : {"with some spaces", "12:30", "ufs:file", "%s%n", "\xff\n\xc3\xa9"})
    round_trip(tile, name);
  for (size_t length : {100, 150, 190, 200, 201, 247}) round_trip(tile, std::string(length, 'n'));
  const std::string folder(150, 'd');
  on_first_rank([&] { CHECK(mkdir(folder.c_str(), 0700) == 0); });
  round_trip(tile, folder + "/" + std::string(149, 'f'));
  CHECK_ALL_FAIL(tile.save(std::string(300, 'n'), FORMAT), HX_ERROR_FILE, "too long");
  CHECK_ALL_FAIL(tile.load(std::string(300, 'n'), FORMAT), HX_ERROR_FILE, "too long");
}

static void links_and_modes_stay(Tile &tile) {
  struct stat found;
  on_first_rank([] {
    CHECK(mkdir("links", 0700) == 0 && symlink("../target", "links/latest") == 0);
    CHECK(symlink("loop", "loop") == 0);
  });
  // At first the link dangles.
  round_trip(tile, "links/latest");
  on_first_rank([] { CHECK(chmod("target", 0640) == 0); });
  round_trip(tile, "links/latest");
  CHECK(lstat("links/latest", &found) == 0 && S_ISLNK(found.st_mode));
  CHECK(lstat("target", &found) == 0 && (found.st_mode & 0777) == 0640);
  CHECK_ALL_FAIL(tile.save("loop", FORMAT), HX_ERROR_FILE, "symbolic links");
}

static void drafts_in_the_way(Tile &tile) {
  on_first_rank([] { write_file("file.partial", std::string(100000, 'x')); });
  round_trip(tile, "file");
  CHECK(access("file.partial", F_OK) != 0);

  const std::string old = read_file("file");
  int other_save = -1;
  on_first_rank([&] {
    write_file("file.partial", "busy");
    struct flock whole = {};
    whole.l_type = F_WRLCK;
    CHECK(fcntl(other_save = open("file.partial", O_WRONLY), F_OFD_SETLK, &whole) == 0);
  });
  CHECK_ALL_FAIL(tile.save("file", FORMAT), HX_ERROR_FILE, "another save is writing");
  check_file("file.partial", "busy");
  on_first_rank([&] {
    CHECK(close(other_save) == 0 && remove("file.partial") == 0 && symlink("file", "file.partial") == 0);
  });
  CHECK_ALL_FAIL(tile.save("file", FORMAT), HX_ERROR_FILE, "file.partial");
  check_file("file", old);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  {
    const Job job;
    Tile tile(job.context, STORE, {1, test_size(), 1});
    CHECK(chdir(job.folder.c_str()) == 0);
    odd_names(tile);
    links_and_modes_stay(tile);
    drafts_in_the_way(tile);
    CHECK(chdir("..") == 0);
  }
  return test_finish();
}
