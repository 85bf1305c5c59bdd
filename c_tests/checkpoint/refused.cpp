// A file that does not fit is refused with the same cause on every rank, and the publisher is unchanged.
#include "store.hpp"

const Store STORE = {{8, 4, 3, 4, 1, 2, 2, 1}, 3};
const int HELD = 1, SAVED = 2;

template <class T> static std::string with(std::string bytes, size_t offset, T value) {
  return bytes.replace(offset, sizeof value, reinterpret_cast<const char *>(&value), sizeof value);
}

static std::string flipped(std::string bytes, size_t offset) {
  bytes[offset] ^= 4;
  return bytes;
}

class Reader {
public:
  Reader(const Job &job, hx_triple grid, hx_checkpoint_format format)
      : job_(job), tile_(job.context, STORE, grid), format_(format), good_(STORE.file(format, SAVED)) {
    tile_.fill(HELD);
  }

  void run() {
    what_is_no_file();
    wrong_lengths();
    wrong_shapes();
    if (is_exact())
      damaged_exact();
    else
      damaged_pvp();
    bad_arguments();
    // The refusals have left nothing behind.
    CHECK_OK(tile_.load(path_, format_));
    tile_.check_loaded(format_, SAVED, HELD);
  }

private:
  bool is_exact() const { return format_ == HX_CHECKPOINT_EXACT; }

  void refuses_path(const std::string &path, const char *cause) {
    CHECK_ALL_FAIL(tile_.load(path, format_), HX_ERROR_FILE, cause);
    CHECK(strstr(hx_last_error(), path.c_str()) != nullptr);
    tile_.check_holds(HELD);
  }

  void refuses(const std::string &bytes, const char *cause) {
    on_first_rank([&] { write_file(path_, bytes); });
    refuses_path(path_, cause);
  }

  void what_is_no_file() {
    const std::string pipe = job_.folder + "/pipe";
    on_first_rank([&] { CHECK(mkfifo(pipe.c_str(), 0600) == 0 || errno == EEXIST); });
    refuses_path(job_.folder + "/missing", "No such file");
    refuses_path("", "No such file");
    for (const std::string &path : {job_.folder, pipe}) {
      refuses_path(path, "not a regular file");
      CHECK_ALL_FAIL(tile_.save(path, format_), HX_ERROR_FILE, "not a regular file");
    }
    CHECK_ALL_FAIL(tile_.save(job_.folder + "/missing/file", format_), HX_ERROR_FILE, "No such file");
  }

  void wrong_lengths() {
    const size_t header = is_exact() ? 248 : 80;
    for (size_t length : {size_t(0), size_t(5), header - 1, header, good_.size() / 2, good_.size() - 1})
      refuses(good_.substr(0, length), "cut short");
    refuses(good_ + '\0', "too long");
  }

  void wrong_shapes() {
    auto differing = [&](int64_t nx, int64_t ny, int64_t nf, int64_t nbatch, int levels) {
      return Store{{nx, ny, nf, nbatch, 1, 2, 2, 1}, levels}.file(format_, SAVED);
    };
    // The first two are as long as the right file.
    refuses(differing(4, 8, 3, 4, 3), is_exact() ? "shape" : "nx is 4, expected 8");
    refuses(differing(8, 3, 4, 4, 3), is_exact() ? "shape" : "ny is 3, expected 4");
    refuses(differing(8, 4, 2, 4, 3), is_exact() ? "shape" : "nf is 2, expected 3");
    refuses(differing(8, 4, 3, 2, 3), is_exact() ? "shape" : "frames is 6, expected 12");
    refuses(differing(8, 4, 3, 4, 2), is_exact() ? "levels is 2, expected 3" : "frames is 8, expected 12");
  }

  void damaged_pvp() {
    refuses(STORE.file(HX_CHECKPOINT_EXACT, SAVED), "it is an exact checkpoint");
    refuses(std::string(good_.size(), 'x'), "not a .pvp file");
    refuses(with(good_, 0, 80 << 24), "byte order");
    refuses(with(good_, 8, 6), "file type is 6");
    refuses(with(good_, 36, 2), "data type is 2");
    refuses(with(with(good_, 12, INT32_MAX), 16, INT32_MAX), "nx is 2147483647");
    refuses(with(good_, 20, -1), "nf is -1");
    refuses(with(good_, 68, INT32_MIN), "frames is -2147483648");
  }

  void damaged_exact() {
    auto sealed = [](const std::string &bytes) { return with(bytes, 244, crc32(bytes.substr(0, 244))); };
    refuses(STORE.file(HX_CHECKPOINT_LEVEL_MAJOR, SAVED), "not an exact checkpoint");
    refuses(sealed(with(good_, 80, UINT64_MAX)), "outer halos");
    refuses(sealed(with(good_, 44, 2)), "nodal axes");
    refuses(sealed(with(good_, 8, 3)), "version is 3");
    refuses(sealed(with(good_, 8, 2)), "version is 2");
    refuses(sealed(with(good_, 12, HX_INT32)), "element type");
    refuses(sealed(with(good_, 16, UINT64_MAX)), "element size");
    refuses(sealed(with(good_, 24, UINT64_MAX)), "number of levels");
    refuses(sealed(with(good_, 40, UINT64_MAX)), "number of axes");
    refuses(sealed(with(good_, 72, UINT64_MAX)), "shape");
    for (size_t offset : {32, 240, 247}) refuses(flipped(good_, offset), "header is corrupt");
    // Different ranks read these bytes.
    for (size_t offset : {size_t(248), size_t(256), good_.size() / 2, good_.size() - 1})
      refuses(flipped(good_, offset), "is corrupt: its checksum");
  }

  void bad_arguments() {
    const bool last = test_rank() == test_size() - 1;
    const char *path = path_.c_str();
    on_first_rank([&] { write_file(path_, good_); });
    CHECK_ALL_FAIL(tile_.load(path_, last ? 0 : format_), HX_ERROR_ARGUMENT, "the format is 0");
    CHECK_ALL_FAIL(tile_.save(path_, last ? 4 : format_), HX_ERROR_ARGUMENT, "the format is 4");
    CHECK_ALL_FAIL(hx_publisher_load(tile_.publisher, last ? nullptr : path, format_), HX_ERROR_ARGUMENT,
                   "the path");
    if (test_size() > 1) {
      CHECK_ALL_FAIL(tile_.load(last ? "./" + path_ : path_, format_), HX_ERROR_MISMATCH, "the path");
      CHECK_ALL_FAIL(tile_.save(path_, last ? format_ % 3 + 1 : format_), HX_ERROR_MISMATCH, "the format");
      CHECK_ALL_FAIL(hx_publisher_save(tile_.publisher, path, format_, last), HX_ERROR_MISMATCH, "the time");
      CHECK_ALL_FAIL(last ? tile_.save(path_, format_) : tile_.load(path_, format_), HX_ERROR_MISMATCH,
                     "the call");
    }
    tile_.check_holds(HELD);
    on_first_rank([&] { CHECK(list_folder(job_.folder) == Names{"file", "pipe"}); });
  }

  const Job &job_;
  Tile tile_;
  const hx_checkpoint_format format_;
  const std::string good_, path_ = job_.folder + "/file";
};

static void fields_without_a_format(const Job &job) {
  const std::string path = job.folder + "/field";
  hx_axis axes[3] = {};
  for (hx_axis &axis : axes) axis.cells = 4;
  hx_grid *grid;
  CHECK_OK(hx_grid_create(job.context, 3, axes, nullptr, &grid));
  for (bool nodal : {false, true}) {
    hx_field_spec spec = {};
    spec.type = nodal ? HX_FLOAT : HX_DOUBLE;
    spec.axes[1].nodal = nodal;
    hx_field *field;
    hx_publisher *publisher;
    CHECK_OK(hx_field_create(grid, &spec, &field));
    CHECK_OK(hx_publisher_create_for_field(field, 1, nullptr, &publisher));
    CHECK_ALL_FAIL(hx_publisher_save(publisher, path.c_str(), HX_CHECKPOINT_LEVEL_MAJOR, 0),
                   HX_ERROR_ARGUMENT, "use HX_CHECKPOINT_EXACT");
    CHECK_OK(hx_publisher_destroy(publisher));
    CHECK_OK(hx_field_destroy(field));
  }
  CHECK_OK(hx_grid_destroy(grid));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  {
    const Job job;
    fields_without_a_format(job);
    for (hx_triple grid : straight_grids())
      for (hx_checkpoint_format format : FORMATS) Reader(job, grid, format).run();
  }
  return test_finish();
}
