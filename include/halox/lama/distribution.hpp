// Part of <halox/lama.hpp>: which rank owns which global index.
#ifndef HALOX_LAMA_DISTRIBUTION_HPP
#define HALOX_LAMA_DISTRIBUTION_HPP

#include <halox/lama/factory.hpp>

namespace lama {

class Distribution;
typedef std::shared_ptr<const Distribution> DistributionPtr;

// The base of the four distributions, and of the application's own.
class Distribution : public Printable, private NonCopyable {
public:
  Distribution(const IndexType globalSize, const CommunicatorPtr communicator)
      : mGlobalSize(globalSize), mCommunicator(communicator) {
    if (!communicator) detail::fail(HX_ERROR_ARGUMENT, "the communicator is null");
  }
  Distribution(const IndexType globalSize) : Distribution(globalSize, CommunicatorFactory::get("none")) {}

  const Communicator &getCommunicator() const { return *mCommunicator; }
  CommunicatorPtr getCommunicatorPtr() const { return mCommunicator; }
  PartitionId getNumPartitions() const { return mCommunicator->getSize(); }
  bool isReplicated() const { return getNumPartitions() == 1; }
  IndexType getGlobalSize() const { return mGlobalSize; }

  virtual IndexType getLocalSize() const = 0;
  virtual bool isLocal(const IndexType index) const = 0;
  virtual IndexType local2global(const IndexType localIndex) const = 0;
  // nIndex if it is not local.
  virtual IndexType global2local(const IndexType globalIndex) const = 0;

  // Collective unless the owners have a formula. An index that no rank owns gets -1.
  virtual void computeOwners(const std::vector<IndexType> &requiredIndexes,
                             std::vector<PartitionId> &owners) const {
    mCommunicator->computeOwners(requiredIndexes, *this, owners);
  }

  virtual bool isEqual(const Distribution &other) const = 0;
  bool operator==(const Distribution &other) const { return isEqual(other); }
  bool operator!=(const Distribution &other) const { return !isEqual(other); }
  void writeAt(std::ostream &stream) const override { stream << "Distribution"; }

  // Null for a class of the application's own.
  const hx_distribution *handle() const { return mHandle.get(); }

protected:
  IndexType mGlobalSize;
  CommunicatorPtr mCommunicator;
  std::shared_ptr<hx_distribution> mHandle;

  // Collective. A general distribution with the same indexes.
  static std::shared_ptr<hx_distribution> listed(const Distribution &other) {
    std::vector<int64_t> globals(other.getLocalSize());
    for (size_t local = 0; local < globals.size(); local++)
      globals[local] = other.local2global(IndexType(local));
    return detail::make(hx_distribution_destroy, hx_distribution_create_general,
                        other.mCommunicator->handle(), other.mGlobalSize, globals.size(), globals.data());
  }

private:
  friend class Communicator;
  friend class HaloBuilder;

  std::shared_ptr<hx_distribution> handleOrList() const { return mHandle ? mHandle : listed(*this); }
};

namespace detail {

class LibraryDistribution : public Distribution {
public:
  IndexType getLocalSize() const override {
    return IndexType(halox::detail::get<hx_distribution_info>(hx_distribution_describe, handle()).local_size);
  }

  bool isLocal(const IndexType index) const override { return global2local(index) != nIndex; }

  IndexType local2global(const IndexType localIndex) const override {
    return IndexType(get<int64_t>(hx_distribution_to_global, handle(), localIndex));
  }

  IndexType global2local(const IndexType globalIndex) const override {
    const int64_t local = get<int64_t>(hx_distribution_to_local, handle(), globalIndex);
    return local < 0 ? nIndex : IndexType(local);
  }

  bool isEqual(const Distribution &other) const override { return this == &other; }

protected:
  using Distribution::Distribution;

  template <class Create, class... Arguments> void create(Create function, Arguments... arguments) {
    mHandle = make(hx_distribution_destroy, function, mCommunicator->handle(), mGlobalSize, arguments...);
  }

  // `other`, if it is a Kind with the same size and communicator.
  template <class Kind> const Kind *alike(const Distribution &other) const {
    const bool same = other.getGlobalSize() == mGlobalSize && other.getCommunicator() == *mCommunicator;
    return same ? dynamic_cast<const Kind *>(&other) : nullptr;
  }
};

class FormulaDistribution : public LibraryDistribution {
public:
  // -1 for an index out of range.
  virtual PartitionId getOwner(const IndexType globalIndex) const {
    const int64_t global = globalIndex;
    return get<int>(hx_distribution_compute_owners, handle(), 1, &global);
  }

protected:
  using LibraryDistribution::LibraryDistribution;
};

} // namespace detail

// Ranges of globalSize / ranks indexes, rounded up.
class BlockDistribution : public detail::FormulaDistribution {
public:
  BlockDistribution(const IndexType globalSize, const CommunicatorPtr communicator)
      : FormulaDistribution(globalSize, communicator) {
    LibraryDistribution::create(hx_distribution_create_block);
  }

  static DistributionPtr create(const IndexType globalSize, const CommunicatorPtr communicator) {
    return std::make_shared<BlockDistribution>(globalSize, communicator);
  }

  // The first and last index of `rank` among `size` ranks. An empty range has ub = lb - 1.
  static void getRange(IndexType &lb, IndexType &ub, const IndexType n, const PartitionId rank,
                       const PartitionId size) {
    if (n < 0 || rank < 0 || rank >= size)
      detail::fail(HX_ERROR_ARGUMENT, "there is no range of ", n, " indexes for rank ", rank, " of ", size);
    const int64_t block = (int64_t(n) + size - 1) / size;
    lb = IndexType(std::min<int64_t>(n, rank * block));
    ub = IndexType(std::min<int64_t>(n, (rank + 1) * block) - 1);
  }

  bool isEqual(const Distribution &other) const override { return alike<BlockDistribution>(other); }
  void writeAt(std::ostream &stream) const override { stream << "BlockDistribution(" << mGlobalSize << ")"; }
};

// Chunks that are dealt out to the ranks in turn.
class CyclicDistribution : public detail::FormulaDistribution {
public:
  CyclicDistribution(const IndexType globalSize, const IndexType chunkSize,
                     const CommunicatorPtr communicator)
      : FormulaDistribution(globalSize, communicator), mChunkSize(chunkSize) {
    create(hx_distribution_create_cyclic, chunkSize);
  }

  IndexType chunkSize() const { return mChunkSize; }

  bool isEqual(const Distribution &other) const override {
    const CyclicDistribution *cyclic = alike<CyclicDistribution>(other);
    return cyclic && cyclic->mChunkSize == mChunkSize;
  }

  void writeAt(std::ostream &stream) const override {
    stream << "CyclicDistribution(" << mGlobalSize << ",chunk=" << mChunkSize << ")";
  }

private:
  IndexType mChunkSize;
};

// Consecutive ranges of any sizes. The constructors that describe only this rank's range are collective.
class GenBlockDistribution : public detail::FormulaDistribution {
public:
  GenBlockDistribution(const IndexType globalSize, const std::vector<IndexType> &localSizes,
                       const CommunicatorPtr communicator)
      : FormulaDistribution(globalSize, communicator) {
    create(hx_distribution_create_from_sizes, localSizes.size(), detail::widen(localSizes).data());
  }
  GenBlockDistribution(const IndexType globalSize, const IndexType firstGlobalIdx,
                       const IndexType lastGlobalIdx, const CommunicatorPtr communicator)
      : FormulaDistribution(globalSize, communicator) {
    create(hx_distribution_create_from_own_range, firstGlobalIdx,
           int64_t(lastGlobalIdx) - firstGlobalIdx + 1);
  }
  GenBlockDistribution(const IndexType globalSize, const IndexType localSize,
                       const CommunicatorPtr communicator)
      : FormulaDistribution(globalSize, communicator) {
    create(hx_distribution_create_from_own_size, localSize);
  }
  GenBlockDistribution(const IndexType globalSize, const float weight, const CommunicatorPtr communicator)
      : FormulaDistribution(globalSize, communicator) {
    create(hx_distribution_create_from_own_weight, weight);
  }

  // This rank's first and last index. An empty range has ub = lb - 1.
  void getLocalRange(IndexType &lb, IndexType &ub) const {
    lb = start(mCommunicator->getRank());
    ub = lb + getLocalSize() - 1;
  }

  bool isEqual(const Distribution &other) const override {
    if (this == &other) return true;
    const GenBlockDistribution *ranges = alike<GenBlockDistribution>(other);
    for (PartitionId rank = 1; ranges && rank < getNumPartitions(); rank++)
      if (ranges->start(rank) != start(rank)) return false;
    return ranges;
  }

  void writeAt(std::ostream &stream) const override {
    stream << "GenBlockDistribution(" << mGlobalSize << ",local=" << getLocalSize() << ")";
  }

private:
  // Owners ascend, so this finds the start of an empty range too.
  IndexType start(PartitionId rank) const {
    IndexType low = 0, high = mGlobalSize;
    while (low < high) {
      const IndexType middle = low + (high - low) / 2;
      if (getOwner(middle) < rank)
        low = middle + 1;
      else
        high = middle;
    }
    return low;
  }
};

// Each rank lists its indexes, in the order of its local array. Creating one is collective, and it equals
// only itself.
class GeneralDistribution : public detail::LibraryDistribution {
public:
  GeneralDistribution(const IndexType globalSize, const std::vector<IndexType> &myGlobalIndexes,
                      const CommunicatorPtr communicator)
      : LibraryDistribution(globalSize, communicator) {
    create(hx_distribution_create_general, myGlobalIndexes.size(), detail::widen(myGlobalIndexes).data());
  }
  explicit GeneralDistribution(const Distribution &other)
      : LibraryDistribution(other.getGlobalSize(), other.getCommunicatorPtr()) {
    mHandle = listed(other);
  }

  void writeAt(std::ostream &stream) const override {
    stream << "GeneralDistribution(" << mGlobalSize << ",local=" << getLocalSize() << ")";
  }
};

inline void Communicator::computeOwners(const std::vector<IndexType> &requiredIndexes,
                                        const Distribution &distribution,
                                        std::vector<PartitionId> &owners) const {
  if (distribution.getCommunicator() != *this)
    detail::fail(HX_ERROR_ARGUMENT, "the distribution belongs to another communicator");
  std::vector<PartitionId> found(requiredIndexes.size());
  detail::check(hx_distribution_compute_owners(distribution.handleOrList().get(), found.size(),
                                               detail::widen(requiredIndexes).data(), found.data()));
  owners.swap(found);
}

} // namespace lama

#endif
