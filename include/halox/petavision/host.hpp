// What the files in dropin/petavision share. A Block is the host's own MPIBlock.
#ifndef HALOX_PETAVISION_HOST_HPP
#define HALOX_PETAVISION_HOST_HPP

#include <halox/petavision/basic.hpp>

#include <fstream>
#include <sys/stat.h>
#include <utility>

namespace halox {
namespace petavision {

#ifdef HALOX_HAS_MPI
// One context for each ordered group of ranks, until the program ends. PetaVision makes a communicator
// for every read of a layer file and never frees it, so contexts attached to those would pile up.
inline hx_context *contextOfRanks(MPI_Comm comm) {
  static std::vector<std::pair<MPI_Group, std::shared_ptr<hx_context>>> known;
  MPI_Group group;
  MPI_Comm_group(comm, &group);
  for (auto const &entry : known) {
    int relation;
    MPI_Group_compare(group, entry.first, &relation);
    if (relation != MPI_IDENT) continue;
    MPI_Group_free(&group);
    return entry.second.get();
  }
  known.emplace_back(group, detail::make(hx_context_destroy, hx_context_create, comm, nullptr));
  return known.back().second.get();
}

inline bool haveSameRanks(MPI_Comm one, MPI_Comm other) {
  int relation;
  MPI_Comm_compare(one, other, &relation);
  return relation == MPI_IDENT || relation == MPI_CONGRUENT;
}

inline void takeFromRoot(std::string &text, MPI_Comm comm) {
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, 0, comm);
  text.resize(static_cast<std::size_t>(length));
  MPI_Bcast(&text[0], length, MPI_CHAR, 0, comm);
}

inline bool holdsOnAll(int condition, MPI_Comm comm) {
  MPI_Allreduce(MPI_IN_PLACE, &condition, 1, MPI_INT, MPI_LAND, comm);
  return condition != 0;
}
#else
inline hx_context *contextOfRanks(MPI_Comm comm) {
  static std::shared_ptr<hx_context> const serial = detail::contextOf(comm);
  return serial.get();
}
inline bool haveSameRanks(MPI_Comm, MPI_Comm) { return true; }
inline void takeFromRoot(std::string &, MPI_Comm) {}
inline bool holdsOnAll(int condition, MPI_Comm) { return condition != 0; }
#endif

// Collective.
template <class Block> std::shared_ptr<hx_block> handleOfHostBlock(Block const &block) {
  hx_triple const shape = {block.getNumRows(), block.getNumColumns(), block.getBatchDimension()};
  return detail::make(hx_block_destroy, hx_block_create, contextOfRanks(block.getComm()), &shape, &shape);
}

// A publisher as a checkpoint entry sees it. A `cell` is the block of ranks that share one file, and only
// its root's `path` counts. halox writes and reads the file where it can; otherwise the host's `fallback`
// does, through `element`.
template <class Block> class Levels {
public:
  Levels(hx_publisher *publisher, Block const &block, int count, int batch, hx_checkpoint_format format)
      : publisher_(publisher), comm_(block.getComm()), rows_(block.getNumRows()),
        columns_(block.getNumColumns()), batches_(block.getBatchDimension()), batch_(batch), format_(format),
        starts_(static_cast<std::size_t>(count)), times_(starts_.size()) {}

  int count() const { return static_cast<int>(starts_.size()); }

  // For the fallback.
  float *element(int batchElement, int delay) const { return starts_[delay] + batchElement * length_; }
  void setTime(int delay, double time) { times_[delay] = time; }

  // Collective over the cell. Only the host can read back what it writes, as `verify` asks.
  template <class Fallback>
  void write(Block const &cell, std::string path, double time, bool verify, Fallback fallback) {
    takeFromRoot(path, cell.getComm());
    bool const shared = isRootsFile(path.substr(0, path.rfind('/') + 1) + ".", cell);
    if (holdsOnAll(shared && !verify && isOurBlock(cell), cell.getComm())) {
      return check(hx_publisher_save(publisher_, path.c_str(), format_, time));
    }
    locate();
    fallback();
  }

  // Collective over `readers`, the ranks over which the fallback is. Gives the time of the newest level.
  template <class Fallback>
  double read(Block const &cell, MPI_Comm readers, std::string path, Fallback fallback) {
    takeFromRoot(path, cell.getComm());
    bool const shared = isRootsFile(path, cell);
    if (holdsOnAll(shared && isOurBlock(cell) && (cell.getRank() != 0 || !hasOtherFrames(path)), readers)) {
      check(hx_publisher_load(publisher_, path.c_str(), format_));
    } else {
      locate();
      for (int delay = 0; delay < count(); delay++) {
        starts_[delay] = static_cast<float *>(detail::get<void *>(hx_publisher_edit, publisher_, delay));
      }
      fallback();
      // A full turn of the ring gives each level its time, and the borders that lie in other cells.
      for (int delay = count() - 1; delay >= 0; delay--) {
        check(hx_publisher_increase_time_level(publisher_));
        check(hx_publisher_commit(publisher_, times_[delay]));
        check(hx_publisher_wait(publisher_, 0));
      }
    }
    return detail::get<double>(hx_publisher_last_update_time, publisher_, 0, 0);
  }

private:
  bool isOurBlock(Block const &cell) const {
    return cell.getNumRows() == rows_ && cell.getNumColumns() == columns_ &&
           cell.getBatchDimension() == batches_ && haveSameRanks(cell.getComm(), comm_);
  }

  // False where the root has a disk of its own. Device numbers differ between the clients of one file system.
  static bool isRootsFile(std::string const &path, Block const &cell) {
    struct stat found;
    std::string const ours = stat(path.c_str(), &found) != 0
                                 ? "missing"
                                 : std::to_string(found.st_ino) + " " + std::to_string(found.st_mtime);
    std::string roots = ours;
    takeFromRoot(roots, cell.getComm());
    return ours == roots;
  }

  // PetaVision has rules of its own for a file of another batch size or number of delays.
  bool hasOtherFrames(std::string const &path) const {
    int32_t header[18];
    return std::ifstream(path, std::ios::binary).read(reinterpret_cast<char *>(header), sizeof header) &&
           header[17] != int64_t(count()) * batch_ * batches_;
  }

  // Leaves the active lists alone, which hx_publisher_edit would not.
  void locate() {
    for (int delay = 0; delay < count(); delay++) {
      hx_cube const level = detail::get<hx_cube>(hx_publisher_create_cube, publisher_, delay);
      starts_[delay] = static_cast<float *>(const_cast<void *>(level.data));
      length_ = level.length / batch_;
    }
  }

  hx_publisher *publisher_;
  MPI_Comm comm_;
  int rows_, columns_, batches_, batch_;
  hx_checkpoint_format format_;
  std::vector<float *> starts_;
  std::vector<double> times_;
  int64_t length_ = 0;
};

} // namespace petavision
} // namespace halox

#endif
