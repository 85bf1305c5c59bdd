// PetaVision's BorderExchange and Publisher over any block and geometry types.
//
// A Host names the types Block, Loc and Cube, and has
//   static std::shared_ptr<hx_block> handleOf(Block const &);
#ifndef HALOX_PETAVISION_BASIC_HPP
#define HALOX_PETAVISION_BASIC_HPP

#include <halox/common.hpp>

#include <cstring>
#include <vector>

namespace halox {
namespace petavision {

// What BorderExchange::exchange puts into its vector.
enum class Requests {
  Tokens, // for BorderExchange::wait; the fast way
  Mpi     // for MPI_Waitall and its kin as well; MPI messages only
};

template <class Loc> hx_layer layerOf(Loc const &loc, int nbatch) {
  hx_layer const layer = {loc.nx, loc.ny, loc.nf, nbatch, loc.halo.lt, loc.halo.rt, loc.halo.dn, loc.halo.up};
  return layer;
}

// The compass. Each direction gives a rank within one batch, or -1.
class Directions {
public:
  static int northwest(int row, int column, int rows, int columns) {
    return step(row, column, rows, columns, -1, -1);
  }
  static int north(int row, int column, int rows, int columns) {
    return step(row, column, rows, columns, -1, 0);
  }
  static int northeast(int row, int column, int rows, int columns) {
    return step(row, column, rows, columns, -1, 1);
  }
  static int west(int row, int column, int rows, int columns) {
    return step(row, column, rows, columns, 0, -1);
  }
  static int east(int row, int column, int rows, int columns) {
    return step(row, column, rows, columns, 0, 1);
  }
  static int southwest(int row, int column, int rows, int columns) {
    return step(row, column, rows, columns, 1, -1);
  }
  static int south(int row, int column, int rows, int columns) {
    return step(row, column, rows, columns, 1, 0);
  }
  static int southeast(int row, int column, int rows, int columns) {
    return step(row, column, rows, columns, 1, 1);
  }

  static bool hasNorthwesternNeighbor(int r, int c, int rows, int columns) {
    return northwest(r, c, rows, columns) >= 0;
  }
  static bool hasNorthernNeighbor(int r, int c, int rows, int columns) {
    return north(r, c, rows, columns) >= 0;
  }
  static bool hasNortheasternNeighbor(int r, int c, int rows, int columns) {
    return northeast(r, c, rows, columns) >= 0;
  }
  static bool hasWesternNeighbor(int r, int c, int rows, int columns) {
    return west(r, c, rows, columns) >= 0;
  }
  static bool hasEasternNeighbor(int r, int c, int rows, int columns) {
    return east(r, c, rows, columns) >= 0;
  }
  static bool hasSouthwesternNeighbor(int r, int c, int rows, int columns) {
    return southwest(r, c, rows, columns) >= 0;
  }
  static bool hasSouthernNeighbor(int r, int c, int rows, int columns) {
    return south(r, c, rows, columns) >= 0;
  }
  static bool hasSoutheasternNeighbor(int r, int c, int rows, int columns) {
    return southeast(r, c, rows, columns) >= 0;
  }

private:
  static int step(int row, int column, int rows, int columns, int south, int east) {
    hx_triple const shape = {rows, columns, 1}, position = {row, column, 0};
    return detail::get<int>(hx_block_neighbor, &shape, &position, south, east);
  }
};

// Creating one is collective over the block. Copies are the same object.
template <class Host> class BasicBorderExchange : public Directions {
public:
  BasicBorderExchange(typename Host::Block const &block, typename Host::Loc const &loc,
                      Requests requests = Requests::Tokens)
      : block_(&block), hasHalo_(loc.halo.lt || loc.halo.rt || loc.halo.dn || loc.halo.up) {
    std::shared_ptr<hx_block> const ranks = Host::handleOf(block);
    hx_layer const layer = layerOf(loc, 1);
    hx_border_options options = hx_border_options();
    options.mpi_requests = requests == Requests::Mpi;
    handle_ = detail::make(hx_border_destroy, hx_border_create, ranks.get(), &layer, &options);
    info_ = detail::get<hx_block_info>(hx_block_describe, ranks.get());
    requestCount_ = detail::get<int64_t>(hx_border_count_mpi_requests, handle());
  }

  // Begins exchanging one batch element, and replaces the contents of `requests`.
  void exchange(float *data, std::vector<MPI_Request> &requests) {
    if (!hasHalo_) return;
    requests.resize(static_cast<std::size_t>(requestCount_));
#ifdef HALOX_HAS_MPI
    hx_status const status = hx_border_begin_mpi(handle(), data, requestCount_, requests.data());
#else
    hx_status const status = hx_border_exchange(handle(), data);
#endif
    if (status != HX_OK) requests.clear();
    check(status);
  }

  // Finishes the requests of any number of exchanges and objects, and empties the vector.
  static int wait(std::vector<MPI_Request> &requests) {
#ifdef HALOX_HAS_MPI
    check(hx_request_wait_mpi(static_cast<int64_t>(requests.size()), requests.data()));
#endif
    requests.clear();
    return 0;
  }

  typename Host::Block const *getMPIBlock() const { return block_; }
  int getRank() const { return info_.rank; }
  int getNumNeighbors() const { return info_.neighbor_count; }
  hx_border *handle() const { return handle_.get(); }

private:
  typename Host::Block const *block_;
  bool hasHalo_;
  std::shared_ptr<hx_border> handle_;
  hx_block_info info_;
  int64_t requestCount_;
};

// Creating one is collective over the block.
template <class Host> class BasicPublisher {
public:
  typedef typename Host::Cube Cube;
  typedef typename Host::Loc Loc;

  // Keeps the address of `cube`, and publishes whatever its data pointer is at the time.
  BasicPublisher(typename Host::Block const &block, Cube *cube, int numLevels, bool isSparse) : cube_(cube) {
    create(block, numLevels, isSparse);
  }

  // Copies `loc`, and publishes from `data`.
  BasicPublisher(char const *name, typename Host::Block const &block, float const *data, Loc const *loc,
                 int numLevels, bool isSparse)
      : ownCube_(), cube_(loc ? &ownCube_ : nullptr) {
    ownCube_.data = const_cast<float *>(data);
    if (loc) ownCube_.loc = *loc;
    create(block, numLevels, isSparse);
    if (name) check(hx_publisher_set_name(handle(), name));
  }

  BasicPublisher(BasicPublisher const &) = delete;
  BasicPublisher &operator=(BasicPublisher const &) = delete;
  virtual ~BasicPublisher() {}

  int publish(double lastUpdateTime) {
    return done(hx_publisher_publish(handle(), cube_->data, lastUpdateTime));
  }
  void copyForward(double lastUpdateTime) { check(hx_publisher_copy_forward(handle(), lastUpdateTime)); }
  void increaseTimeLevel() { check(hx_publisher_increase_time_level(handle())); }
  int wait(int delay = 0) { return done(hx_publisher_wait(handle(), delay)); }
  void updateActiveIndices(int delay = 0) { check(hx_publisher_update_active_indices(handle(), delay)); }
  void updateAllActiveIndices() { check(hx_publisher_update_all_active_indices(handle())); }

  // Publishing without the copy: write into what acquire returns, then commit.
  float *acquire() { return static_cast<float *>(detail::get<void *>(hx_publisher_acquire, handle())); }
  int commit(double lastUpdateTime) { return done(hx_publisher_commit(handle(), lastUpdateTime)); }

  int exchangeBorders(Loc const *loc, int delay = 0) {
    hx_layer const given = loc ? layerOf(*loc, loc->nbatch) : hx_layer();
    if (std::memcmp(&given, &layer_, sizeof given) != 0) {
      throw Error(HX_ERROR_ARGUMENT,
                  "exchangeBorders needs the geometry that the publisher was created with");
    }
    return done(hx_publisher_exchange_borders(handle(), delay));
  }

  int isExchangeFinished(int delay = 0) {
    return detail::get<int>(hx_publisher_is_exchange_finished, handle(), delay);
  }

  Cube createCube(int delay = 0) {
    static_assert(sizeof(long) == sizeof(int64_t), "PetaVision's active counts are longs");
    hx_cube const level = detail::get<hx_cube>(hx_publisher_create_cube, handle(), delay);
    Cube cube = Cube();
    cube.numItems = static_cast<int>(level.length);
    if (cube.numItems != level.length) cube.numItems = -1;
    cube.data = static_cast<float *>(const_cast<void *>(level.data));
    cube.loc = cube_->loc;
    cube.isSparse = level.active != nullptr;
    cube.numActive = reinterpret_cast<long const *>(level.active_counts);
    cube.activeIndices = level.active;
    return cube;
  }

  double getLastUpdateTime(int batchElement, int delay = 0) const {
    return detail::get<double>(hx_publisher_last_update_time, handle(), batchElement, delay);
  }

  hx_publisher *handle() const { return handle_.get(); }

protected:
  Loc const &loc() const { return cube_->loc; }
  int numLevels() const { return numLevels_; }
  hx_triple blockShape() const { return blockShape_; }

private:
  void create(typename Host::Block const &block, int numLevels, bool isSparse) {
    hx_publisher_options options = hx_publisher_options();
    options.sparse = isSparse;
    numLevels_ = numLevels;
    if (cube_) layer_ = layerOf(cube_->loc, cube_->loc.nbatch);
    // The C interface reads 0 as "not given", so an empty cube is passed on as an impossible length.
    if (cube_ && cube_ != &ownCube_) options.array_length = cube_->numItems ? cube_->numItems : -1;
    std::shared_ptr<hx_block> const ranks = Host::handleOf(block);
    blockShape_ = detail::get<hx_block_info>(hx_block_describe, ranks.get()).shape;
    handle_ = detail::make(hx_publisher_destroy, hx_publisher_create, ranks.get(), cube_ ? &layer_ : nullptr,
                           numLevels, &options);
  }

  static int done(hx_status status) {
    check(status);
    return 0;
  }

  Cube ownCube_;
  Cube const *cube_;
  hx_layer layer_;
  int numLevels_;
  hx_triple blockShape_;
  std::shared_ptr<hx_publisher> handle_;
};

} // namespace petavision
} // namespace halox

#endif
