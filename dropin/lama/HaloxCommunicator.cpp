// Gives LAMA the communicator type "halox". Like LAMA, it is C++98.
#include <lama/CommunicatorFactory.hpp>
#include <lama/CommunicatorManager.hpp>
#include <lama/ContextFactory.hpp>
#include <lama/SyncToken.hpp>

#include <halox.h>

#include <cstdio>
#include <cstdlib>
#include <list>

namespace lama {
namespace {

const char TYPE_NAME[] = "halox";

void check(hx_status status) {
  if (status != HX_OK) {
    LAMA_THROWEXCEPTION("halox: " << hx_last_error());
  }
}

class HaloxToken : public SyncToken {
public:
  HaloxToken() : request(NULL) {}

  // The arrays are released after this, so the exchange must be over or given up.
  ~HaloxToken() {
    if (hx_request_wait(&request) != HX_OK) std::fprintf(stderr, "halox: %s\n", hx_last_error());
    hx_request_destroy(request);
    if (!isSynchronized()) setSynchronized();
  }

  void wait() {
    check(hx_request_wait(&request));
    if (!isSynchronized()) setSynchronized();
  }

  bool probe() const {
    int done = 0;
    check(hx_request_test(&request, &done));
    return done != 0;
  }

  mutable hx_request *request;
};

// LAMA's plans have no room for a handle, and can change in place. So the latest are found by their contents.
class Plans {
public:
  ~Plans() {
    while (!latest_.empty()) drop_oldest();
  }

  const hx_plan *find(const CommunicationPlan &plan, int ranks) {
    if (!plan.allocated()) {
      LAMA_THROWEXCEPTION("halox: a communication plan has not been allocated");
    }
    std::list<Known>::iterator known = latest_.begin();
    while (known != latest_.end() && !known->equals(plan)) ++known;
    if (known == latest_.end()) return add(plan, ranks);
    latest_.splice(latest_.begin(), latest_, known);
    return known->handle;
  }

private:
  // Enough for both plans of every level of a multigrid solver.
  static const size_t MOST = 256;

  struct Known {
    bool equals(const CommunicationPlan &plan) const {
      if (total != plan.totalQuantity() || entries.size() != size_t(plan.size())) return false;
      for (PartitionId at = 0; at < plan.size(); at++)
        if (entries[at].partitionId != plan[at].partitionId || entries[at].quantity != plan[at].quantity)
          return false;
      return true;
    }

    IndexType total;
    std::vector<CommunicationPlan::Entry> entries;
    hx_plan *handle;
  };

  const hx_plan *add(const CommunicationPlan &plan, int ranks) {
    std::list<Known> added(1);
    std::vector<int64_t> quantities(ranks);
    for (PartitionId at = 0; at < plan.size(); at++) {
      const PartitionId rank = plan[at].partitionId;
      if (rank < 0 || rank >= ranks) {
        LAMA_THROWEXCEPTION("halox: a plan names partition " << rank << ", expected 0 to " << ranks - 1);
      }
      quantities[rank] = plan[at].quantity;
      added.front().entries.push_back(plan[at]);
    }
    added.front().total = plan.totalQuantity();
    check(hx_plan_create(ranks, &quantities[0], 1, &added.front().handle));
    latest_.splice(latest_.begin(), added);
    if (latest_.size() > MOST) drop_oldest();
    return latest_.front().handle;
  }

  void drop_oldest() {
    hx_plan_destroy(latest_.back().handle);
    latest_.pop_back();
  }

  std::list<Known> latest_;
};

class HaloxCommunicator : public Communicator {
public:
  // LAMA's own communicator starts MPI if nobody has, and ends it when its last holder goes.
  explicit HaloxCommunicator(CommunicatorPtr mpi) : Communicator(TYPE_NAME), mpi_(mpi) {
    check(hx_context_create(MPI_COMM_WORLD, NULL, &context_));
    hx_context_rank(context_, &rank_);
    hx_context_size(context_, &size_);
  }
  ~HaloxCommunicator() { hx_context_destroy(context_); }

  bool isEqual(const Communicator &other) const { return this == &other; }
  ThreadSafetyLevel getThreadSafetyLevel() const { return Funneled; }
  PartitionId getSize() const { return size_; }
  PartitionId getRank() const { return rank_; }
  void writeAt(std::ostream &stream) const { stream << TYPE_NAME << '(' << rank_ << ':' << size_ << ')'; }

  void synchronize() const { check(hx_context_barrier(context_)); }
  size_t sum(const size_t value) const { return reduce<uint64_t>(HX_UINT64, HX_SUM, value); }
  void all2all(int *to, const int *from) const {
    check(hx_context_all_to_all(context_, HX_INT32, 1, from, to));
  }
  void gather(std::vector<float> &all, float value) const {
    all.resize(size_);
    check(hx_context_all_gather(context_, HX_FLOAT, 1, &value, &all[0]));
  }

  typedef const CommunicationPlan &Plan;
  typedef std::auto_ptr<SyncToken> Token;

// Virtual methods cannot be templates.
#define HALOX_METHODS(T, TYPE)                                                                               \
  void exchangeByPlan(T *const to, Plan in, const T *const from, Plan out) const {                           \
    check(hx_context_exchange_by_plan(context_, TYPE, plans_.find(out, size_), from, plans_.find(in, size_), \
                                      to));                                                                  \
  }                                                                                                          \
  Token exchangeByPlanAsync(T *const to, Plan in, const T *const from, Plan out) const {                     \
    std::auto_ptr<HaloxToken> token(new HaloxToken);                                                         \
    check(hx_context_begin_by_plan(context_, TYPE, plans_.find(out, size_), from, plans_.find(in, size_),    \
                                   to, &token->request));                                                    \
    return Token(token.release());                                                                           \
  }                                                                                                          \
  IndexType shift(T *to, IndexType room, const T *from, IndexType count, int direction) const {              \
    int64_t received = 0;                                                                                    \
    check(hx_context_shift(context_, TYPE, direction, count, from, room, to, &received));                    \
    return IndexType(received);                                                                              \
  }                                                                                                          \
  Token shiftAsync(T *to, const T *from, IndexType count, int direction) const {                             \
    std::auto_ptr<HaloxToken> token(new HaloxToken);                                                         \
    check(hx_context_begin_shift(context_, TYPE, direction, count, from, to, &token->request));              \
    return Token(token.release());                                                                           \
  }                                                                                                          \
  void swap(T *values, IndexType count, PartitionId partner) const {                                         \
    check(hx_context_swap(context_, TYPE, partner, count, values));                                          \
  }                                                                                                          \
  void bcast(T *values, IndexType count, PartitionId root) const {                                           \
    check(hx_context_broadcast(context_, TYPE, root, count, values));                                        \
  }                                                                                                          \
  void scatter(T *mine, IndexType count, PartitionId root, const T *all) const {                             \
    check(hx_context_scatter(context_, TYPE, root, count, all, mine));                                       \
  }                                                                                                          \
  void scatter(T *mine, IndexType count, PartitionId root, const T *all, const IndexType *sizes) const {     \
    check(hx_context_scatter_variable(context_, TYPE, root, count, &widened(sizes, root)[0], all, mine));    \
  }                                                                                                          \
  void gather(T *all, IndexType count, PartitionId root, const T *mine) const {                              \
    check(hx_context_gather(context_, TYPE, root, count, mine, all));                                        \
  }                                                                                                          \
  void gather(T *all, IndexType count, PartitionId root, const T *mine, const IndexType *sizes) const {      \
    check(hx_context_gather_variable(context_, TYPE, root, count, &widened(sizes, root)[0], mine, all));     \
  }                                                                                                          \
  void maxloc(T &value, int &location, PartitionId root) const {                                             \
    int64_t wide = location;                                                                                 \
    check(hx_context_max_location(context_, TYPE, root, &value, &wide));                                     \
    location = int(wide);                                                                                    \
  }                                                                                                          \
  T sum(const T value) const { return reduce(TYPE, HX_SUM, value); }                                         \
  T min(const T value) const { return reduce(TYPE, HX_MIN, value); }                                         \
  T max(const T value) const { return reduce(TYPE, HX_MAX, value); }

  HALOX_METHODS(int, HX_INT32)
  HALOX_METHODS(float, HX_FLOAT)
  HALOX_METHODS(double, HX_DOUBLE)
#undef HALOX_METHODS

private:
  ContextPtr getCommunicationContext() const { return ContextFactory::getContext(Context::Host); }

  template <class T> T reduce(hx_type type, hx_op op, T value) const {
    T result = value;
    check(hx_context_all_reduce(context_, type, op, 1, &value, &result));
    return result;
  }

  // Only the root has sizes.
  std::vector<int64_t> widened(const IndexType *sizes, PartitionId root) const {
    return rank_ == root ? std::vector<int64_t>(sizes, sizes + size_) : std::vector<int64_t>(1);
  }

  CommunicatorPtr mpi_;
  hx_context *context_;
  int rank_, size_;
  mutable Plans plans_;
};

typedef boost::shared_ptr<CommunicatorManager> ManagerPtr;

class HaloxManager : public CommunicatorManager {
public:
  explicit HaloxManager(ManagerPtr mpi) : CommunicatorManager(TYPE_NAME), mpi_(mpi) {}

  CommunicatorPtr getCommunicator(int &argc, char **&argv) {
    if (!only_) only_.reset(new HaloxCommunicator(mpi_->getCommunicator(argc, argv)));
    return only_;
  }

private:
  ManagerPtr mpi_;
  CommunicatorPtr only_;
};

// This file is linked after LAMA's manager for MPI, so that has been registered.
const struct Registration {
  Registration() {
    CommunicatorFactory &factory = CommunicatorFactory::getFactory();
    const ManagerPtr manager(new HaloxManager(factory.getCommunicatorManager("MPI")));
    factory.addCommunicatorManager(TYPE_NAME, manager);
    // Parts of LAMA ask for "MPI" by name, and distributions of two communicators do not mix.
    const char *const chosen = std::getenv("LAMA_COMMUNICATOR");
    if (chosen && std::string(chosen) == TYPE_NAME) factory.addCommunicatorManager("MPI", manager);
  }
} registration;

} // namespace
} // namespace lama
