// Part of <halox/lama.hpp>: halos, and their updates.
#ifndef HALOX_LAMA_HALO_HPP
#define HALOX_LAMA_HALO_HPP

#include <halox/lama/distribution.hpp>

#include <atomic>
#include <mutex>

namespace lama {

// Copies share one hx_halo, so ranks may mix a halo with its copies, but not with one that was built alike.
class Halo : public Printable {
public:
  void clear() { mState = nullptr; }

  const CommunicationPlan &getRequiredPlan() const { return state().requiredPlan; }
  const CommunicationPlan &getProvidesPlan() const { return state().providesPlan; }
  // Global indexes, in the order of the halo.
  const LAMAArray<IndexType> &getRequiredIndexes() const { return state().requiredIndexes; }
  // Local indexes, in ascending order of the rank that gets them.
  const LAMAArray<IndexType> &getProvidesIndexes() const { return state().providesIndexes; }
  IndexType getHaloSize() const { return getRequiredPlan().totalQuantity(); }
  bool isEmpty() const { return getHaloSize() == 0 && getProvidesPlan().totalQuantity() == 0; }

  // The last slot of `globalIndex`, or nIndex.
  IndexType global2halo(const IndexType globalIndex) const {
    const auto found = getMap().find(globalIndex);
    return found == getMap().end() ? nIndex : found->second;
  }

  // It costs more than all the rest of a halo, so it is made on first use. That may be in a parallel loop.
  const std::map<IndexType, IndexType> &getMap() const {
    State &own = state();
    if (own.mapped) return own.map;
    const std::lock_guard<std::mutex> guard(own.mapping);
    if (!own.mapped) {
      const HostReadAccess<IndexType> required(own.requiredIndexes);
      for (IndexType slot = 0; slot < required.size(); slot++) own.map[required[slot]] = slot;
      own.mapped = true;
    }
    return own.map;
  }

  void writeAt(std::ostream &stream) const override {
    stream << "Halo(size=" << getHaloSize() << ",required=" << getRequiredPlan()
           << ",provides=" << getProvidesPlan() << ")";
  }

  // Null until it has been built.
  hx_halo *handle() const { return state().handle.get(); }

private:
  friend class Communicator;
  friend class HaloBuilder;

  struct State {
    std::shared_ptr<hx_halo> handle;
    CommunicatorPtr comm;
    IndexType localSize = 0;
    CommunicationPlan requiredPlan, providesPlan;
    LAMAArray<IndexType> requiredIndexes, providesIndexes;
    std::map<IndexType, IndexType> map;
    std::atomic<bool> mapped{false};
    std::mutex mapping;
    // Room for an Update, kept so that a steady one allocates nothing.
    std::vector<detail::Lock> sources, targets;
    std::vector<hx_halo_array> arrays;
  };

  // The arrays of one call, locked and checked.
  class Update : private NonCopyable {
  public:
    enum Direction { Forward, Reverse };

    Update(const Communicator &comm, const Halo &halo, std::initializer_list<ArrayPair> pairs,
           Direction direction)
        : Update(halo.builtOn(comm)) {
      for (const ArrayPair &pair : pairs) {
        mState.sources.push_back(detail::Lock::toRead(*pair.mSource));
        mState.targets.push_back(detail::Lock::toWrite(*pair.mTarget));
        const IndexType local = (direction == Forward ? pair.mSource : pair.mTarget)->size();
        if (local < mState.localSize)
          detail::fail(HX_ERROR_ARGUMENT, "there are ", local, " local values, expected ", mState.localSize);
        if (direction == Reverse && pair.mSource->size() != halo.getHaloSize())
          detail::fail(HX_ERROR_ARGUMENT, "there are ", pair.mSource->size(), " halo values, expected ",
                       halo.getHaloSize());
      }
      for (const ArrayPair &pair : pairs) {
        detail::Lock &target = mState.targets[count()];
        if (direction == Forward) target.resize(halo.getHaloSize());
        hx_halo_array array = {mState.sources[count()].data(), target.data(), pair.mType, pair.mComponents};
        if (direction == Reverse) std::swap(array.owned, array.ghosts);
        mState.arrays.push_back(array);
      }
    }

    ~Update() {
      mState.sources.clear();
      mState.targets.clear();
      mState.arrays.clear();
    }

    int count() const { return int(mState.arrays.size()); }
    const hx_halo_array *arrays() const { return mState.arrays.data(); }

    std::unique_ptr<SyncToken> heldBy(std::unique_ptr<SyncToken> token) const {
      for (detail::Lock &target : mState.targets) detail::holdUntilWait(*token, target);
      return token;
    }

  private:
    // Once this has returned, the destructor runs even if the other constructor throws.
    explicit Update(State &state) : mState(state) {}

    State &mState;
  };

  State &state() const {
    if (mState) return *mState;
    static State unbuilt;
    return unbuilt;
  }

  State &builtOn(const Communicator &comm) const {
    if (!mState) detail::fail(HX_ERROR_STATE, "the halo has not been built");
    if (mState->comm.get() != &comm && *mState->comm != comm)
      detail::fail(HX_ERROR_ARGUMENT, "the halo belongs to another communicator");
    return *mState;
  }

  std::shared_ptr<State> mState;
};

class HaloBuilder {
public:
  // Collective. Slots are in ascending order of owner, and as required within an owner. If it throws, `halo`
  // stays as it was.
  static void build(const Distribution &distribution, const std::vector<IndexType> &requiredIndexes,
                    Halo &halo) {
    const auto state = std::make_shared<Halo::State>();
    std::vector<int64_t> wide = detail::widen(requiredIndexes);
    state->handle = detail::make(hx_halo_destroy, hx_halo_create, distribution.handleOrList().get(),
                                 wide.size(), wide.data(), nullptr);
    const hx_halo *handle = state->handle.get();
    state->comm = distribution.getCommunicatorPtr();
    state->localSize = distribution.getLocalSize();
    state->requiredPlan.create(true, hx_plan_create_required, handle);
    state->providesPlan.create(true, hx_plan_create_provided, handle);

    detail::check(hx_halo_slots(handle, wide.size(), wide.data()));
    HostWriteOnlyAccess<IndexType> required(state->requiredIndexes, state->requiredPlan.totalQuantity());
    for (size_t at = 0; at < wide.size(); at++) required[IndexType(wide[at])] = requiredIndexes[at];

    wide.resize(state->providesPlan.totalQuantity());
    detail::check(hx_halo_provided(handle, wide.size(), wide.data()));
    HostWriteOnlyAccess<IndexType> provided(state->providesIndexes, IndexType(wide.size()));
    for (IndexType at = 0; at < provided.size(); at++) provided[at] = IndexType(wide[at]);

    halo.mState = state;
  }
};

inline void Communicator::updateHalo(std::initializer_list<ArrayPair> arrays, const Halo &halo) const {
  const Halo::Update update(*this, halo, arrays, Halo::Update::Forward);
  detail::check(hx_halo_exchange(halo.handle(), update.count(), update.arrays()));
}

inline std::unique_ptr<SyncToken> Communicator::updateHaloAsync(std::initializer_list<ArrayPair> arrays,
                                                                const Halo &halo) const {
  const Halo::Update update(*this, halo, arrays, Halo::Update::Forward);
  return update.heldBy(RequestToken::begin(hx_halo_begin, halo.handle(), update.count(), update.arrays()));
}

inline void Communicator::reverseHalo(std::initializer_list<ArrayPair> arrays, const Halo &halo,
                                      hx_op op) const {
  const Halo::Update update(*this, halo, arrays, Halo::Update::Reverse);
  detail::check(hx_halo_exchange_reverse(halo.handle(), op, update.count(), update.arrays()));
}

inline std::unique_ptr<SyncToken> Communicator::reverseHaloAsync(std::initializer_list<ArrayPair> arrays,
                                                                 const Halo &halo, hx_op op) const {
  const Halo::Update update(*this, halo, arrays, Halo::Update::Reverse);
  return update.heldBy(
      RequestToken::begin(hx_halo_begin_reverse, halo.handle(), op, update.count(), update.arrays()));
}

} // namespace lama

#endif
