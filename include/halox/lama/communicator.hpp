// Part of <halox/lama.hpp>: the communicator. Its two kinds are in factory.hpp.
#ifndef HALOX_LAMA_COMMUNICATOR_HPP
#define HALOX_LAMA_COMMUNICATOR_HPP

#include <halox/lama/plan.hpp>
#include <halox/lama/token.hpp>

#include <initializer_list>

namespace lama {

class Distribution;
class Halo;

// One array of a halo update: the array that is written, and the one that is read.
class ArrayPair {
public:
  template <class T>
  ArrayPair(LAMAArray<T> &target, const LAMAArray<T> &source)
      : mTarget(&target), mSource(&source), mType(detail::typeOf<T>()),
        mComponents(mType == HX_BYTE ? int(sizeof(T)) : 1) {}

private:
  friend class Halo;

  _LAMAArray *mTarget;
  const _LAMAArray *mSource;
  hx_type mType;
  int mComponents;
};

class Communicator : public Printable, private NonCopyable {
public:
  enum ThreadSafetyLevel { Funneled = 1, Serialized = 2, Multiple = 3 };

  virtual bool isEqual(const Communicator &other) const = 0;
  bool operator==(const Communicator &other) const { return isEqual(other); }
  bool operator!=(const Communicator &other) const { return !isEqual(other); }

  virtual ThreadSafetyLevel getThreadSafetyLevel() const {
    return ThreadSafetyLevel(std::max<int>(Funneled, detail::get<int>(hx_context_thread_level, handle())));
  }
  virtual PartitionId getSize() const { return mSize; }
  virtual PartitionId getRank() const { return mRank; }
  PartitionId getNeighbor(int pos) const { return detail::get<int>(hx_context_neighbor, handle(), pos); }
  const std::string &getType() const { return mCommunicatorType; }
  void writeAt(std::ostream &stream) const override { stream << "Communicator"; }

  hx_context *handle() const { return mContext.get(); }

  // Process grids. They do not communicate.

  void factorize2(const double sizeX, const double sizeY, PartitionId procgrid[2]) const {
    detail::check(hx_factorize2(getSize(), sizeX, sizeY, procgrid));
  }
  void factorize3(const double sizeX, const double sizeY, const double sizeZ, PartitionId procgrid[3]) const {
    detail::check(hx_factorize3(getSize(), sizeX, sizeY, sizeZ, procgrid));
  }
  void getGrid2Rank(PartitionId pos[2], const PartitionId procgrid[2]) const {
    detail::check(hx_position2(getSize(), getRank(), procgrid, pos));
  }
  void getGrid3Rank(PartitionId pos[3], const PartitionId procgrid[3]) const {
    detail::check(hx_position3(getSize(), getRank(), procgrid, pos));
  }

  // Collectives and exchanges of plain arrays. These are overloads and not templates, as in LAMA, so that
  // arguments convert and a null pointer can be passed.

#define HALOX_LAMA_METHODS(T, TYPE)                                                                          \
  virtual void exchangeByPlan(T *const recvData, const CommunicationPlan &recvPlan, const T *const sendData, \
                              const CommunicationPlan &sendPlan) const {                                     \
    detail::check(hx_context_exchange_by_plan(handle(), TYPE, handleOf(sendPlan), sendData,                  \
                                              handleOf(recvPlan), recvData));                                \
  }                                                                                                          \
  virtual std::unique_ptr<SyncToken> exchangeByPlanAsync(                                                    \
      T *const recvData, const CommunicationPlan &recvPlan, const T *const sendData,                         \
      const CommunicationPlan &sendPlan) const {                                                             \
    return RequestToken::begin(hx_context_begin_by_plan, handle(), TYPE, handleOf(sendPlan), sendData,       \
                               handleOf(recvPlan), recvData);                                                \
  }                                                                                                          \
  virtual void bcast(T val[], const IndexType n, const PartitionId root) const {                             \
    detail::check(hx_context_broadcast(handle(), TYPE, root, n, val));                                       \
  }                                                                                                          \
  virtual void scatter(T myvals[], const IndexType n, const PartitionId root, const T allvals[]) const {     \
    detail::check(hx_context_scatter(handle(), TYPE, root, n, allvals, myvals));                             \
  }                                                                                                          \
  virtual void scatter(T myvals[], const IndexType n, const PartitionId root, const T allvals[],             \
                       const IndexType sizes[]) const {                                                      \
    detail::check(hx_context_scatter_variable(handle(), TYPE, root, n, detail::orNull(sizesOn(root, sizes)), \
                                              allvals, myvals));                                             \
  }                                                                                                          \
  virtual void gather(T allvals[], const IndexType n, const PartitionId root, const T myvals[]) const {      \
    detail::check(hx_context_gather(handle(), TYPE, root, n, myvals, allvals));                              \
  }                                                                                                          \
  virtual void gather(T allvals[], const IndexType n, const PartitionId root, const T myvals[],              \
                      const IndexType sizes[]) const {                                                       \
    detail::check(hx_context_gather_variable(handle(), TYPE, root, n, detail::orNull(sizesOn(root, sizes)),  \
                                             myvals, allvals));                                              \
  }                                                                                                          \
  virtual IndexType shift(T newVals[], const IndexType newSize, const T oldVals[], const IndexType oldSize,  \
                          const int direction) const {                                                       \
    return IndexType(detail::get<int64_t>(hx_context_shift, handle(), TYPE, direction, oldSize, oldVals,     \
                                          newSize, newVals));                                                \
  }                                                                                                          \
  virtual std::unique_ptr<SyncToken> shiftAsync(T newVals[], const T oldVals[], const IndexType size,        \
                                                const int direction) const {                                 \
    return RequestToken::begin(hx_context_begin_shift, handle(), TYPE, direction, size, oldVals, newVals);   \
  }                                                                                                          \
  virtual void swap(T val[], const IndexType n, const PartitionId partner) const {                           \
    detail::check(hx_context_swap(handle(), TYPE, partner, n, val));                                         \
  }                                                                                                          \
  virtual T sum(const T value) const { return reduce(HX_SUM, value); }                                       \
  virtual T min(const T value) const { return reduce(HX_MIN, value); }                                       \
  virtual T max(const T value) const { return reduce(HX_MAX, value); }                                       \
  virtual void maxloc(T &val, int &location, const PartitionId root) const {                                 \
    int64_t wide = location;                                                                                 \
    detail::check(hx_context_max_location(handle(), TYPE, root, &val, &wide));                               \
    location = int(wide);                                                                                    \
  }

  HALOX_LAMA_METHODS(int, HX_INT32)
  HALOX_LAMA_METHODS(float, HX_FLOAT)
  HALOX_LAMA_METHODS(double, HX_DOUBLE)
#undef HALOX_LAMA_METHODS

  virtual size_t sum(const size_t value) const { return reduce(HX_SUM, value); }

  virtual void all2all(int *recvValues, const int *sendValues) const {
    detail::check(hx_context_all_to_all(handle(), HX_INT32, 1, sendValues, recvValues));
  }

  // Every rank gets all values.
  virtual void gather(std::vector<float> &values, float value) const {
    std::vector<float> all(mSize);
    detail::check(hx_context_all_gather(handle(), HX_FLOAT, 1, &value, all.data()));
    values.swap(all);
  }

  virtual void synchronize() const { detail::check(hx_context_barrier(handle())); }

  // Collective. An index that no rank owns gets -1.
  inline void computeOwners(const std::vector<IndexType> &requiredIndexes, const Distribution &distribution,
                            std::vector<PartitionId> &owners) const;

  // Exchanges of LAMAArrays. They resize the array that receives, and a token locks both until its wait.

  template <class T>
  void exchangeByPlan(LAMAArray<T> &recvArray, const CommunicationPlan &recvPlan,
                      const LAMAArray<T> &sendArray, const CommunicationPlan &sendPlan) const {
    Transfer<T> arrays(recvArray, sendArray);
    fit(arrays, recvPlan, sendPlan);
    exchangeByPlan(arrays.to(), recvPlan, arrays.from(), sendPlan);
  }

  template <class T>
  std::unique_ptr<SyncToken> exchangeByPlanAsync(LAMAArray<T> &recvArray, const CommunicationPlan &recvPlan,
                                                 const LAMAArray<T> &sendArray,
                                                 const CommunicationPlan &sendPlan) const {
    Transfer<T> arrays(recvArray, sendArray);
    fit(arrays, recvPlan, sendPlan);
    return arrays.heldBy(exchangeByPlanAsync(arrays.to(), recvPlan, arrays.from(), sendPlan));
  }

  // The sizes may differ between ranks.
  template <class T> void shift(LAMAArray<T> &recv, const LAMAArray<T> &send, const int direction) const {
    Transfer<T> arrays(recv, send);
    const IndexType leaving = send.size();
    IndexType coming = 0;
    shiftAsync(&coming, &leaving, 1, direction)->wait();
    arrays.target.resize(coming);
    shift(arrays.to(), coming, arrays.from(), leaving, direction);
  }

  // The size is the same on all ranks.
  template <class T>
  std::unique_ptr<SyncToken> shiftAsync(LAMAArray<T> &recvArray, const LAMAArray<T> &sendArray,
                                        const int direction) const {
    Transfer<T> arrays(recvArray, sendArray);
    if (direction % mSize != 0) getNeighbor(direction); // refuses a bad direction before the resize
    arrays.target.resize(sendArray.size());
    return arrays.heldBy(shiftAsync(arrays.to(), arrays.from(), sendArray.size(), direction));
  }

  // Halo updates, for elements of any type. A token locks only the arrays that are written.

  template <class T>
  void updateHalo(LAMAArray<T> &haloValues, const LAMAArray<T> &localValues, const Halo &halo) const {
    updateHalo({ArrayPair(haloValues, localValues)}, halo);
  }

  template <class T>
  std::unique_ptr<SyncToken> updateHaloAsync(LAMAArray<T> &haloValues, const LAMAArray<T> &localValues,
                                             const Halo &halo) const {
    return updateHaloAsync({ArrayPair(haloValues, localValues)}, halo);
  }

  // Not in LAMA: several arrays in one message, as in updateHalo({{xHalo, x}, {idHalo, id}}, halo).
  inline void updateHalo(std::initializer_list<ArrayPair> arrays, const Halo &halo) const;
  inline std::unique_ptr<SyncToken> updateHaloAsync(std::initializer_list<ArrayPair> arrays,
                                                    const Halo &halo) const;

  // Not in LAMA: combines each halo value into its owner's local value, by HX_SUM, HX_MIN or HX_MAX.
  template <class T>
  void reverseHalo(LAMAArray<T> &localValues, const LAMAArray<T> &haloValues, const Halo &halo,
                   hx_op op = HX_SUM) const {
    reverseHalo({ArrayPair(localValues, haloValues)}, halo, op);
  }

  template <class T>
  std::unique_ptr<SyncToken> reverseHaloAsync(LAMAArray<T> &localValues, const LAMAArray<T> &haloValues,
                                              const Halo &halo, hx_op op = HX_SUM) const {
    return reverseHaloAsync({ArrayPair(localValues, haloValues)}, halo, op);
  }

  inline void reverseHalo(std::initializer_list<ArrayPair> arrays, const Halo &halo, hx_op op = HX_SUM) const;
  inline std::unique_ptr<SyncToken> reverseHaloAsync(std::initializer_list<ArrayPair> arrays,
                                                     const Halo &halo, hx_op op = HX_SUM) const;

protected:
  Communicator(const std::string &type, std::shared_ptr<hx_context> context)
      : mCommunicatorType(type), mContext(std::move(context)),
        mRank(detail::get<int>(hx_context_rank, handle())),
        mSize(detail::get<int>(hx_context_size, handle())) {}

  virtual ContextPtr getCommunicationContext() const { return std::make_shared<Context>(); }
  virtual const hx_plan *handleOf(const CommunicationPlan &plan) const { return plan.checked(); }

  std::string mCommunicatorType;

private:
  template <class T> struct Transfer {
    Transfer(LAMAArray<T> &recv, const LAMAArray<T> &send)
        : source(detail::Lock::toRead(distinct(recv, send))), target(detail::Lock::toWrite(recv)) {}

    static const LAMAArray<T> &distinct(const LAMAArray<T> &recv, const LAMAArray<T> &send) {
      if (&recv == &send) detail::fail(HX_ERROR_ARGUMENT, "the same array cannot both send and receive");
      return send;
    }

    const T *from() const { return static_cast<const T *>(source.data()); }
    T *to() const { return static_cast<T *>(target.data()); }

    std::unique_ptr<SyncToken> heldBy(std::unique_ptr<SyncToken> token) {
      detail::holdUntilWait(*token, source);
      detail::holdUntilWait(*token, target);
      return token;
    }

    detail::Lock source, target;
  };

  template <class T>
  void fit(Transfer<T> &arrays, const CommunicationPlan &recvPlan, const CommunicationPlan &sendPlan) const {
    // An unallocated plan is refused before the resize.
    handleOf(recvPlan);
    handleOf(sendPlan);
    if (arrays.source.size() != sendPlan.totalQuantity())
      detail::fail(HX_ERROR_ARGUMENT, "the send array has ", arrays.source.size(),
                   " elements, but its plan has ", sendPlan.totalQuantity());
    arrays.target.resize(recvPlan.totalQuantity());
  }

  template <class T> T reduce(hx_op op, T value) const {
    return detail::get<T>(hx_context_all_reduce, handle(), detail::typeOf<T>(), op, 1, &value);
  }

  std::vector<int64_t> sizesOn(PartitionId root, const IndexType sizes[]) const {
    return detail::widen(sizes, root == mRank ? mSize : 0);
  }

  std::shared_ptr<hx_context> mContext;
  PartitionId mRank, mSize;
};

typedef std::shared_ptr<const Communicator> CommunicatorPtr;

// An unallocated plan goes in as null, so that all ranks hear of it.
inline void CommunicationPlan::allocateTranspose(const CommunicationPlan &plan, const Communicator &comm) {
  create(true, hx_plan_create_transposed, comm.handle(), plan.handle());
}

} // namespace lama

#endif
