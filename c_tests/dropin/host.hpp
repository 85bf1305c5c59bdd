// As much of a PetaVision as a publisher touches. HOST_2018, HOST_CURRENT or HOST_STANDALONE says which.
#ifndef HALOX_TEST_DROPIN_HOST_HPP
#define HALOX_TEST_DROPIN_HOST_HPP

#include "harness.h"

#include <algorithm>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#ifdef HOST_STANDALONE
#include <halox/petavision.hpp>
#else
#define PV_USE_MPI

struct PVLayerLoc {
  int nbatch, nx, ny, nf;
  struct {
    int lt, rt, dn, up;
  } halo;
};

struct PVLayerCube {
  int numItems;
#ifdef HOST_2018
  float *data;
#else
  float const *data;
#endif
  PVLayerLoc loc;
  bool isSparse;
  long const *numActive;
  void const *activeIndices;
};

namespace PV {

// Like PetaVision's, it never frees its communicator.
class MPIBlock {
public:
  MPIBlock(MPI_Comm world, int rows, int columns, int, int blockRows, int blockColumns, int blockBatches)
      : world_(world), rows_(blockRows), columns_(blockColumns), batches_(blockBatches) {
    int rank;
    MPI_Comm_rank(world, &rank);
    int const column = rank % columns, row = rank / columns % rows, batch = rank / columns / rows;
    int const root = rank - column % columns_ - columns * (row % rows_ + rows * (batch % batches_));
    MPI_Comm_split(world, root, rank, &comm_);
    MPI_Comm_rank(comm_, &rank_);
  }

  MPI_Comm getComm() const { return comm_; }
  MPI_Comm getGlobalComm() const { return world_; }
  int getRank() const { return rank_; }
  int getNumRows() const { return rows_; }
  int getNumColumns() const { return columns_; }
  int getBatchDimension() const { return batches_; }
  int getRowIndex() const { return rank_ / columns_ % rows_; }
  int getColumnIndex() const { return rank_ % columns_; }
  int getBatchIndex() const { return rank_ / columns_ / rows_; }

private:
  MPI_Comm world_, comm_;
  int rows_, columns_, batches_, rank_;
};

} // namespace PV
#endif

namespace PV {

inline std::string pvpHeader(int nx, int ny, int nf, int frames) {
  int32_t const words[20] = {80, 20, 4, nx, ny, nf, 1, nx * ny * nf, 4, 3, 1, 1, nx, ny, 0, 0, 1, frames};
  return std::string(reinterpret_cast<char const *>(words), sizeof words);
}

// How often the host has written or read a file itself.
inline int &hostTransfers() {
  static int count;
  return count;
}

#ifdef HOST_CURRENT
namespace Response {
enum Status { SUCCESS };
}

struct Timer {
  Timer(char const *, char const *, char const *) {}
  void start() { started++; }
  void stop() { stopped++; }
  int started = 0, stopped = 0;
};

struct FileManager {
  std::shared_ptr<MPIBlock const> getMPIBlock() const { return cell; }
  std::string makeBlockFilename(std::string const &name) const { return directory + "/" + name; }
  std::shared_ptr<MPIBlock const> cell;
  std::string directory;
};

typedef std::shared_ptr<FileManager const> Place;
#else
typedef std::string const &Place;
#endif

class CheckpointEntry {
public:
  CheckpointEntry(std::string const &object, std::string const &buffer, MPIBlock const *cell = nullptr)
      : name_(object + "_" + buffer), cell_(cell) {}
  virtual ~CheckpointEntry() {}
  virtual void write(Place, double time, bool verify) const = 0;
  virtual void read(Place, double *time) const = 0;
  virtual void remove(Place) const {}
  std::string const &getName() const { return name_; }

protected:
  MPIBlock const *getMPIBlock() const { return cell_; }
  std::string generateFilename(std::string const &extension) const { return name_ + "." + extension; }
  std::string generatePath(std::string const &directory, std::string const &extension) const {
    return directory + "/" + generateFilename(extension);
  }
  void deleteFile(std::string const &directory, std::string const &extension) const {
    if (cell_->getRank() == 0) std::remove(generatePath(directory, extension).c_str());
  }

private:
  std::string name_;
  MPIBlock const *cell_;
};

// Only the cell's root opens the file. A read leaves all halos zero, and goes round a file that is too short.
template <class T> class CheckpointEntryPvp : public CheckpointEntry {
public:
  CheckpointEntryPvp(char const *object, char const *buffer, MPIBlock const *cell, PVLayerLoc const *loc,
                     bool)
      : CheckpointEntry(object, buffer, cell), loc_(loc) {}
  CheckpointEntryPvp(char const *object, char const *buffer, PVLayerLoc const *loc, bool)
      : CheckpointEntry(object, buffer), loc_(loc) {}

  void write(Place place, double time, bool) const override {
    hostTransfers()++;
    MPIBlock const &cell = cellOf(place);
    std::string bytes =
        pvpHeader(loc_->nx * cell.getNumColumns(), loc_->ny * cell.getNumRows(), loc_->nf, frames(cell));
    for (int frame = 0; frame < frames(cell); frame++) {
      std::vector<T> whole(frameLength(cell));
      if (T *own = ownPart(cell, frame)) visit(cell, [&](int here, int there) { whole[there] = own[here]; });
      MPI_Allreduce(MPI_IN_PLACE, whole.data(), frameLength(cell), MPI_FLOAT, MPI_SUM, cell.getComm());
      bytes.append(reinterpret_cast<char *>(&time), sizeof time);
      bytes.append(reinterpret_cast<char *>(whole.data()), whole.size() * sizeof(T));
    }
    if (cell.getRank() == 0) CHECK(std::ofstream(pathOf(place)) << bytes);
  }

  void read(Place place, double *time) const override {
    hostTransfers()++;
    MPIBlock const &cell = cellOf(place);
    std::ifstream file;
    if (cell.getRank() == 0) file.open(pathOf(place));
    file.seekg(80);
    std::vector<double> times;
    for (int frame = 0; frame < frames(cell); frame++) {
      std::vector<T> whole(2 + frameLength(cell));
      if (cell.getRank() == 0) {
        if (file.peek() == EOF) file.seekg(80);
        CHECK(file.read(reinterpret_cast<char *>(whole.data()), whole.size() * sizeof(T)));
      }
      MPI_Bcast(whole.data(), static_cast<int>(whole.size() * sizeof(T)), MPI_BYTE, 0, cell.getComm());
      memcpy(time, whole.data(), sizeof *time);
      times.push_back(*time);
      if (T *own = ownPart(cell, frame)) {
        std::fill_n(own, width() * (loc_->halo.up + loc_->ny + loc_->halo.dn) * loc_->nf, 0);
        visit(cell, [&](int here, int there) { own[here] = whole[2 + there]; });
      }
    }
#ifdef HOST_CURRENT
    MPI_Barrier(cell.getGlobalComm());
#endif
    applyTimestamps(times);
  }

protected:
  PVLayerLoc const *getLayerLoc() const { return loc_; }
  virtual void applyTimestamps(std::vector<double> const &) const = 0;

#ifdef HOST_CURRENT
  virtual int getNumIndices() const = 0;
  virtual T *calcBatchElementStart(int batchElement, int index) const = 0;

private:
  MPIBlock const &cellOf(Place place) const { return *place->cell; }
  std::string pathOf(Place place) const { return generatePath(place->directory, "pvp"); }
  int frames(MPIBlock const &cell) const { return getNumIndices() * loc_->nbatch * cell.getBatchDimension(); }
  T *ownPart(MPIBlock const &cell, int frame) const {
    int const batch = loc_->nbatch * cell.getBatchDimension();
    if (frame % batch / loc_->nbatch != cell.getBatchIndex()) return nullptr;
    return calcBatchElementStart(frame % loc_->nbatch, frame / batch);
  }
#else
  virtual int getNumFrames() const = 0;
  virtual int calcMPIBatchIndex(int frame) const = 0;
  virtual T *calcBatchElementStart(int frame) const = 0;

private:
  MPIBlock const &cellOf(Place) const { return *getMPIBlock(); }
  std::string pathOf(Place place) const { return generatePath(place, "pvp"); }
  int frames(MPIBlock const &) const { return getNumFrames(); }
  T *ownPart(MPIBlock const &cell, int frame) const {
    return calcMPIBatchIndex(frame) == cell.getBatchIndex() ? calcBatchElementStart(frame) : nullptr;
  }
#endif

  int width() const { return loc_->halo.lt + loc_->nx + loc_->halo.rt; }
  int frameLength(MPIBlock const &cell) const {
    return loc_->nx * cell.getNumColumns() * loc_->ny * cell.getNumRows() * loc_->nf;
  }

  // Pairs each interior value's place in the tile with its place in the frame.
  template <class Visitor> void visit(MPIBlock const &cell, Visitor visitor) const {
    int const row = loc_->nx * loc_->nf;
    for (int y = 0; y < loc_->ny; y++)
      for (int k = 0; k < row; k++)
        visitor(((loc_->halo.up + y) * width() + loc_->halo.lt) * loc_->nf + k,
                ((cell.getRowIndex() * loc_->ny + y) * cell.getNumColumns() + cell.getColumnIndex()) * row +
                    k);
  }

  PVLayerLoc const *loc_;
};

struct Checkpointer {
  MPIBlock const *getMPIBlock() const { return cell.get(); }
  bool registerCheckpointEntry(std::shared_ptr<CheckpointEntry> added, bool constant) {
    CHECK(!constant);
    if (entry) return false;
    entry = added;
    return true;
  }

  std::shared_ptr<MPIBlock const> cell;
  std::shared_ptr<CheckpointEntry> entry;
};

} // namespace PV

#endif
