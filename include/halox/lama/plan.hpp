// Part of <halox/lama.hpp>: how many elements go to, or come from, each partner.
#ifndef HALOX_LAMA_PLAN_HPP
#define HALOX_LAMA_PLAN_HPP

#include <halox/lama/array.hpp>

namespace lama {

class Communicator;

// A plain value. A call that throws leaves it as it was.
class CommunicationPlan : public Printable {
public:
  struct Entry {
    PartitionId partitionId;
    IndexType quantity;
    IndexType offset;
  };

  CommunicationPlan() {}
  CommunicationPlan(const LAMAArray<IndexType> &quantities, bool compressFlag = true) {
    allocate(quantities, compressFlag);
  }
  explicit CommunicationPlan(const std::vector<IndexType> &quantities, bool compressFlag = true) {
    allocate(quantities, compressFlag);
  }
  CommunicationPlan(const IndexType quantities[], const PartitionId noPartitions, bool compressFlag = true) {
    allocate(quantities, noPartitions, compressFlag);
  }
  CommunicationPlan(const PartitionId noPartitions, const std::vector<PartitionId> &owners,
                    bool compressFlag = true) {
    allocate(noPartitions, owners, compressFlag);
  }
  // `other` for `quantities[i]` values for its element i.
  CommunicationPlan(const CommunicationPlan &other, const IndexType quantities[]) {
    create(other.mCompressed, hx_plan_create_expanded, other.checked(),
           detail::orNull(detail::widen(quantities, other.mTotal)));
  }
  // `other` for `n` values per element.
  CommunicationPlan(const CommunicationPlan &other, const IndexType n) {
    create(other.mCompressed, hx_plan_create_scaled, other.checked(), n);
  }

  void allocate(const LAMAArray<IndexType> &quantities, bool compressFlag = true) {
    allocate(ReadAccess<IndexType>(quantities).get(), quantities.size(), compressFlag);
  }
  void allocate(const std::vector<IndexType> &quantities, bool compressFlag = true) {
    allocate(quantities.data(), detail::narrow(quantities.size(), "the number of quantities"), compressFlag);
  }
  void allocate(const IndexType quantities[], const PartitionId noPartitions, bool compressFlag = true) {
    create(compressFlag, hx_plan_create, noPartitions,
           detail::orNull(detail::widen(quantities, noPartitions)), compressFlag);
  }
  void allocate(const PartitionId noPartitions, const std::vector<PartitionId> &owners,
                bool compressFlag = true) {
    create(compressFlag, hx_plan_create_from_owners, noPartitions, owners.size(), owners.data(),
           compressFlag);
  }
  // Collective.
  inline void allocateTranspose(const CommunicationPlan &plan, const Communicator &comm);

  void compress() { create(true, hx_plan_create_compressed, checked()); }
  void clear() { *this = CommunicationPlan(); }

  bool allocated() const { return mHandle != nullptr; }
  bool compressed() const { return mCompressed; }
  // The number of entries.
  PartitionId size() const { return static_cast<PartitionId>(mEntries.size()); }
  IndexType totalQuantity() const { return mTotal; }

  IndexType maxQuantity() const {
    checked();
    IndexType most = 0;
    for (const Entry &entry : mEntries) most = std::max(most, entry.quantity);
    return most;
  }

  const Entry &operator[](const PartitionId index) const {
    if (index < 0 || index >= size())
      detail::fail(HX_ERROR_ARGUMENT, "the index is ", index, ", but the plan has ", size(), " entries");
    return mEntries[index];
  }

  void writeAt(std::ostream &stream) const override {
    stream << "CommunicationPlan(size=" << size() << ",quantity=" << mTotal;
    for (const Entry &entry : mEntries) stream << ",->" << entry.partitionId << ":" << entry.quantity;
    stream << ")";
  }

  // Null unless allocated.
  const hx_plan *handle() const { return mHandle.get(); }

private:
  friend class Communicator;
  friend class HaloBuilder;

  const hx_plan *checked() const {
    if (!mHandle) detail::fail(HX_ERROR_STATE, "the plan has not been allocated");
    return handle();
  }

  template <class Create, class... Arguments>
  void create(bool compressed, Create function, Arguments... arguments) {
    std::shared_ptr<hx_plan> plan = detail::make(hx_plan_destroy, function, arguments...);
    const hx_plan_info info = detail::get<hx_plan_info>(hx_plan_describe, plan.get());
    const IndexType quantity = detail::narrow(info.total, "the plan's total quantity");
    std::vector<Entry> entries;
    for (int64_t index = 0; index < info.entries; index++) {
      const hx_plan_entry entry = detail::get<hx_plan_entry>(hx_plan_get, plan.get(), index);
      entries.push_back({entry.rank, IndexType(entry.quantity), IndexType(entry.offset)});
      compressed = compressed && entry.quantity > 0;
    }
    mHandle.swap(plan);
    mEntries.swap(entries);
    mTotal = quantity;
    mCompressed = compressed;
  }

  std::shared_ptr<hx_plan> mHandle;
  std::vector<Entry> mEntries;
  IndexType mTotal = 0;
  bool mCompressed = false;
};

} // namespace lama

#endif
