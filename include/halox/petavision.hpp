// PetaVision's MPIBlock, BorderExchange and Publisher, for use without PetaVision.
#ifndef HALOX_PETAVISION_HPP
#define HALOX_PETAVISION_HPP

#include <halox/petavision/basic.hpp>
#include <halox/petavision/entry.hpp>

#include <cstddef>

struct PVHalo {
  int lt, rt, dn, up;
};

struct PVLayerLoc {
  int nbatch, nx, ny, nf;
  int nbatchGlobal, nxGlobal, nyGlobal;
  int kb0, kx0, ky0;
  PVHalo halo;
};

struct PVLayerCube {
  std::size_t size;
  int numItems; // halo and batch included; createCube gives -1 if that does not fit
  float *data;
  PVLayerLoc loc;
  int isSparse;
  long const *numActive;
  void const *activeIndices; // hx_active
};

namespace PV {

// Creating one is collective over `comm`. Copies are the same block; the last frees its communicator.
class MPIBlock {
public:
  // A block size of 0 or less means the global size.
  MPIBlock(MPI_Comm comm, int globalNumRows, int globalNumColumns, int globalBatchDimension, int blockNumRows,
           int blockNumColumns, int blockBatchDimension)
      : globalComm_(comm), comm_(comm) {
    using namespace halox::detail;
    hx_triple const grid = {globalNumRows, globalNumColumns, globalBatchDimension};
    hx_triple const shape = {orZero(blockNumRows), orZero(blockNumColumns), orZero(blockBatchDimension)};
    handle_ = make(hx_block_destroy, hx_block_create, contextOf(comm).get(), &grid, &shape);
    info_ = get<hx_block_info>(hx_block_describe, handle());
#ifdef HALOX_HAS_MPI
    comm_ = get<MPI_Comm>(hx_block_comm, handle());
#endif
  }

  MPI_Comm getComm() const { return comm_; }
  MPI_Comm getGlobalComm() const { return globalComm_; }
  int getRank() const { return info_.rank; }
  int getGlobalRank() const { return info_.global_rank; }
  int getGlobalNumRows() const { return info_.grid.rows; }
  int getGlobalNumColumns() const { return info_.grid.columns; }
  int getGlobalBatchDimension() const { return info_.grid.batches; }
  int getNumRows() const { return info_.shape.rows; }
  int getNumColumns() const { return info_.shape.columns; }
  int getBatchDimension() const { return info_.shape.batches; }
  int getSize() const { return getNumRows() * getNumColumns() * getBatchDimension(); }
  int getStartRow() const { return info_.start.rows; }
  int getStartColumn() const { return info_.start.columns; }
  int getStartBatch() const { return info_.start.batches; }
  int getRowIndex() const { return info_.position.rows; }
  int getColumnIndex() const { return info_.position.columns; }
  int getBatchIndex() const { return info_.position.batches; }

  int calcRankFromRowColBatch(int row, int column, int batch) const {
    return below(getNumColumns(), column, "column") +
           getNumColumns() * (below(getNumRows(), row, "row") +
                              getNumRows() * below(getBatchDimension(), batch, "batch index"));
  }
  int calcRowFromRank(int rank) const {
    return below(getSize(), rank, "rank") / getNumColumns() % getNumRows();
  }
  int calcColumnFromRank(int rank) const { return below(getSize(), rank, "rank") % getNumColumns(); }
  int calcBatchIndexFromRank(int rank) const {
    return below(getSize(), rank, "rank") / getNumColumns() / getNumRows();
  }
  void calcRowColBatchFromRank(int rank, int &row, int &column, int &batch) const {
    row = calcRowFromRank(rank);
    column = calcColumnFromRank(rank);
    batch = calcBatchIndexFromRank(rank);
  }

  hx_block *handle() const { return handle_.get(); }

  // The types of this header, for the class templates.
  struct Host {
    typedef MPIBlock Block;
    typedef PVLayerLoc Loc;
    typedef PVLayerCube Cube;
    static std::shared_ptr<hx_block> handleOf(MPIBlock const &block) { return block.handle_; }
  };

private:
  static int orZero(int size) { return size > 0 ? size : 0; }

  static int below(int limit, int value, std::string const &name) {
    if (value >= 0 && value < limit) return value;
    throw halox::Error(HX_ERROR_ARGUMENT, "the " + name + " is " + std::to_string(value) +
                                              ", expected 0 to " + std::to_string(limit - 1));
  }

  MPI_Comm globalComm_, comm_;
  std::shared_ptr<hx_block> handle_;
  hx_block_info info_;
};

class BorderExchange : public halox::petavision::BasicBorderExchange<MPIBlock::Host> {
public:
  using BasicBorderExchange::BasicBorderExchange;
};

class Publisher : public halox::petavision::BasicPublisher<MPIBlock::Host> {
public:
  using BasicPublisher::BasicPublisher;

  // Registers an entry for all levels. The publisher must outlive the checkpointer's reads and writes.
  template <class Checkpointer>
  void checkpointDataStore(Checkpointer *checkpointer, char const *objectName, char const *bufferName) {
    using namespace halox::petavision;
    typedef typename decltype(entryBaseOf(&Checkpointer::registerCheckpointEntry))::element_type Base;
    checkpointer->registerCheckpointEntry(
        std::make_shared<Entry<Base, MPIBlock>>(objectName, bufferName, checkpointer->getMPIBlock(), handle(),
                                                blockShape(), layerOf(loc(), loc().nbatch), numLevels()),
        false);
  }
};

} // namespace PV

#endif
