// A layer whose cells are a function of their global place, so that it is the same on every decomposition,
// and a plain writer of its files that follows docs/checkpoints.md.
#ifndef HALOX_TEST_CHECKPOINT_STORE_HPP
#define HALOX_TEST_CHECKPOINT_STORE_HPP

#include "files.hpp"

const hx_checkpoint_format FORMATS[] = {HX_CHECKPOINT_BATCH_MAJOR, HX_CHECKPOINT_LEVEL_MAJOR,
                                        HX_CHECKPOINT_EXACT};
const double SAVE_TIME = 100.75;

template <class T> void append(std::string &bytes, T value) {
  bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
}

inline uint32_t crc32(const std::string &bytes) {
  uint32_t table[256], crc = ~0u;
  for (uint32_t byte = 0; byte < 256; byte++) {
    table[byte] = byte;
    for (int bit = 0; bit < 8; bit++) table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xedb88320;
  }
  for (unsigned char byte : bytes) crc = crc >> 8 ^ table[(crc ^ byte) & 0xff];
  return ~crc;
}

// All levels of a whole layer. A seed chooses what they hold.
struct Store {
  hx_layer whole;
  int levels;

  // Arbitrary bits, NaNs among them, or a zero of either sign. The outer halo has such cells too.
  static uint32_t cell(int seed, int delay, int64_t b, int64_t y, int64_t x, int64_t f) {
    test_random random =
        test_random_seed(((((seed * INT64_C(16) + delay) * 128 + b) * 4096 + y) * 4096 + x) * 4096 + f);
    const uint64_t draw = test_random_next(&random);
    return uint32_t(draw >> 32) & (draw % 3 ? ~0u : 0x80000000);
  }

  static double update_time(int seed, int delay) { return seed - delay / 3.0; }

  std::string file(hx_checkpoint_format format, int seed) const {
    const hx_layer &w = whole;
    const bool exact = format == HX_CHECKPOINT_EXACT, by_batch = format == HX_CHECKPOINT_BATCH_MAJOR;
    std::string header, frames;
    for (int64_t frame = 0; frame < w.nbatch * levels; frame++) {
      const int delay = by_batch ? frame % levels : frame / w.nbatch;
      const int64_t b = by_batch ? frame / levels : frame % w.nbatch;
      append(frames, exact ? update_time(seed, delay) : SAVE_TIME);
      for (int64_t y = -w.up * exact; y < w.ny + w.down * exact; y++)
        for (int64_t x = -w.left * exact; x < w.nx + w.right * exact; x++)
          for (int64_t f = 0; f < w.nf; f++) append(frames, cell(seed, delay, b, y, x, f));
    }
    if (!exact) {
      const int64_t words[] = {80, 20, 4,    w.nx, w.ny, w.nf, 1, w.nx * w.ny * w.nf, 4, 3,
                               1,  1,  w.nx, w.ny, 0,    0,    1, w.nbatch * levels};
      for (int32_t word : words) append(header, word);
      append(header, 0.0);
      return header + frames;
    }
    header = "HALOXCKP";
    for (uint32_t word : {1, HX_FLOAT}) append(header, word);
    for (uint64_t word : {4, levels}) append(header, word);
    append(header, SAVE_TIME);
    append(header, uint64_t(4));
    const int64_t shape[8][3] = {{w.nf}, {w.nx, w.left, w.right}, {w.ny, w.up, w.down}, {w.nbatch}};
    header.append(reinterpret_cast<const char *>(shape), sizeof shape);
    append(header, crc32(frames));
    append(header, crc32(header));
    return header + frames;
  }
};

inline int random_divisor(test_random *random, int n) {
  for (;;) {
    const int divisor = test_random_int(random, 1, n);
    if (n % divisor == 0) return divisor;
  }
}

inline hx_triple random_grid(test_random *random, int ranks) {
  const int batches = test_random_int(random, 0, 2) ? 1 : random_divisor(random, ranks);
  const int rows = random_divisor(random, ranks / batches);
  return {rows, ranks / batches / rows, batches};
}

// All ranks along x, along y, and along the batch.
inline std::vector<hx_triple> straight_grids() {
  if (test_size() == 1) return {{1, 1, 1}};
  return {{1, test_size(), 1}, {test_size(), 1, 1}, {1, 1, test_size()}};
}

// One rank's sparse or dense publisher of a store. Ranks beyond the grid have none.
class Tile {
public:
  Tile(const hx_context *context, const Store &store, hx_triple grid)
      : Tile(context, store, grid, grid, true) {}

  Tile(const hx_context *context, const Store &store, hx_triple grid, hx_triple shape, bool sparse)
      : layer(store.whole), store_(store), sparse_(sparse) {
    hx_block *block;
    CHECK_OK(hx_block_create(context, &grid, &shape, &block));
    CHECK_OK(hx_block_describe(block, &info));
    CHECK(layer.nx % shape.columns == 0 && layer.ny % shape.rows == 0 && layer.nbatch % shape.batches == 0);
    layer.nx /= shape.columns;
    layer.ny /= shape.rows;
    layer.nbatch /= shape.batches;
    const hx_publisher_options options = {sparse, 0, {}};
    if (info.in_grid) CHECK_OK(hx_publisher_create(block, &layer, store.levels, &options, &publisher));
    CHECK_OK(hx_block_destroy(block));
  }
  Tile(const Tile &) = delete;
  ~Tile() { CHECK_OK(hx_publisher_destroy(publisher)); }

  // Publishes every level, and leaves the exchanges in flight.
  void fill(int seed) {
    // Differing turns of the ring must not show in a file.
    for (int turn = 0; turn < seed % 3; turn++) CHECK_OK(hx_publisher_increase_time_level(publisher));
    for (int delay = store_.levels - 1; delay >= 0; delay--) {
      CHECK_OK(hx_publisher_increase_time_level(publisher));
      CHECK_OK(hx_publisher_publish(publisher, level(delay, seed, seed, false).data(),
                                    Store::update_time(seed, delay)));
    }
  }

  hx_status save(const std::string &path, hx_checkpoint_format format) {
    return hx_publisher_save(publisher, path.c_str(), format, SAVE_TIME);
  }

  hx_status load(const std::string &path, hx_checkpoint_format format) {
    return hx_publisher_load(publisher, path.c_str(), format);
  }

  // Checks the cells, lists and times of all levels.
  void check_holds(int seed) { check(seed, seed, true); }

  // The same after loading the file of `seed` over the levels of `former`.
  void check_loaded(hx_checkpoint_format format, int seed, int former) {
    const bool exact = format == HX_CHECKPOINT_EXACT;
    check(seed, exact ? seed : former, exact);
  }

  hx_publisher *publisher = nullptr;
  hx_block_info info;
  hx_layer layer;

private:
  // Before the exchange, the cells that other ranks provide hold rubbish.
  std::vector<uint32_t> level(int delay, int inner_seed, int outer_seed, bool exchanged) const {
    const hx_layer &l = layer, &w = store_.whole;
    const hx_triple at = info.position;
    auto nearest = [](int64_t place, int64_t cells) {
      return std::max<int64_t>(0, std::min(place, cells - 1));
    };
    std::vector<uint32_t> cells;
    for (int64_t b = at.batches * l.nbatch; b < (at.batches + 1) * l.nbatch; b++)
      for (int64_t y = at.rows * l.ny - l.up; y < (at.rows + 1) * l.ny + l.down; y++)
        for (int64_t x = at.columns * l.nx - l.left; x < (at.columns + 1) * l.nx + l.right; x++) {
          const int64_t near_y = nearest(y, w.ny), near_x = nearest(x, w.nx);
          const bool known = exchanged || (near_y / l.ny == at.rows && near_x / l.nx == at.columns);
          const int seed = near_y == y && near_x == x ? inner_seed : outer_seed;
          for (int64_t f = 0; f < l.nf; f++)
            cells.push_back(known ? Store::cell(seed, delay, b, y, x, f) : 0xdeadbeef);
        }
    return cells;
  }

  void check(int inner_seed, int outer_seed, bool has_update_times) {
    for (int delay = 0; delay < store_.levels; delay++) {
      const std::vector<uint32_t> cells = level(delay, inner_seed, outer_seed, true);
      const int64_t each = cells.size() / layer.nbatch;
      hx_cube cube;
      CHECK_OK(hx_publisher_create_cube(publisher, delay, &cube));
      CHECK(cube.length == int64_t(cells.size()) && memcmp(cube.data, cells.data(), 4 * cells.size()) == 0);
      for (int64_t b = 0; b < layer.nbatch; b++) {
        double time;
        CHECK_OK(hx_publisher_last_update_time(publisher, b, delay, &time));
        CHECK(time == (has_update_times ? Store::update_time(inner_seed, delay) : SAVE_TIME));
        if (sparse_) check_list(&cells[b * each], each, cube.active + b * each, cube.active_counts[b]);
      }
    }
  }

  static void check_list(const uint32_t *cells, int64_t length, const hx_active *list, int64_t count) {
    int64_t seen = 0;
    for (int64_t i = 0; i < length; i++) {
      if (cells[i] << 1 == 0) continue;
      CHECK(seen < count && list[seen].index == i && memcmp(&list[seen].value, cells + i, 4) == 0);
      seen++;
    }
    CHECK(seen == count);
  }

  Store store_;
  bool sparse_;
};

#endif
