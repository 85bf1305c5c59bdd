// A pretend LAMA: as much of its interface as the drop-in uses.
#ifndef HALOX_TEST_LAMA_HOST_HPP
#define HALOX_TEST_LAMA_HOST_HPP

#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace boost {
using std::shared_ptr;
}

#define LAMA_THROWEXCEPTION(words)                                                                           \
  std::ostringstream text;                                                                                   \
  text << words;                                                                                             \
  throw std::runtime_error(text.str())

namespace lama {

using IndexType = int;
using PartitionId = int;
using ContextPtr = int;

struct Context {
  enum { Host };
};

struct ContextFactory {
  static ContextPtr getContext(int kind) { return kind; }
};

struct CommunicationPlan {
  struct Entry {
    PartitionId partitionId;
    IndexType quantity;
  };
  bool allocated() const { return true; }
  PartitionId size() const { return entries.size(); }
  const Entry &operator[](PartitionId at) const { return entries[at]; }
  IndexType totalQuantity() const {
    IndexType total = 0;
    for (const Entry &entry : entries) total += entry.quantity;
    return total;
  }
  std::vector<Entry> entries;
};

class SyncToken {
public:
  virtual ~SyncToken() = default;
  virtual void wait() = 0;
  virtual bool probe() const = 0;
  bool isSynchronized() const { return times_synchronized == 1; }

protected:
  void setSynchronized() { times_synchronized++; }
  int times_synchronized = 0;
};

// The methods for doubles stand for those of all three types.
struct Communicator {
  enum ThreadSafetyLevel { Funneled };
  explicit Communicator(const std::string &) {}
  virtual ~Communicator() = default;
  virtual PartitionId getRank() const = 0;
  virtual void exchangeByPlan(double *, const CommunicationPlan &, const double *,
                              const CommunicationPlan &) const = 0;
  virtual std::auto_ptr<SyncToken> exchangeByPlanAsync(double *, const CommunicationPlan &, const double *,
                                                       const CommunicationPlan &) const = 0;
  virtual IndexType shift(double *, IndexType, const double *, IndexType, int) const = 0;
  virtual std::auto_ptr<SyncToken> shiftAsync(double *, const double *, IndexType, int) const = 0;
  virtual void gather(double *, IndexType, PartitionId, const double *, const IndexType *) const = 0;
  virtual void scatter(double *, IndexType, PartitionId, const double *, const IndexType *) const = 0;
  virtual void maxloc(double &, int &, PartitionId) const = 0;
  virtual size_t sum(size_t) const = 0;
};

using CommunicatorPtr = std::shared_ptr<const Communicator>;

struct CommunicatorManager {
  explicit CommunicatorManager(const char *) {}
  virtual ~CommunicatorManager() = default;
  virtual CommunicatorPtr getCommunicator(int &, char **&) = 0;
};

// The test starts MPI.
struct MpiManager : CommunicatorManager {
  MpiManager() : CommunicatorManager("MPI") {}
  CommunicatorPtr getCommunicator(int &, char **&) override { return nullptr; }
};

struct CommunicatorFactory {
  static CommunicatorFactory &getFactory() {
    static CommunicatorFactory only;
    return only;
  }
  static CommunicatorPtr get(const std::string &type, int &argc, char **&argv) {
    return getFactory().getCommunicatorManager(type)->getCommunicator(argc, argv);
  }
  std::shared_ptr<CommunicatorManager> getCommunicatorManager(const std::string &type) {
    return managers.at(type);
  }
  void addCommunicatorManager(const std::string &type, std::shared_ptr<CommunicatorManager> manager) {
    managers[type] = manager;
  }
  std::map<std::string, std::shared_ptr<CommunicatorManager>> managers{
      {"MPI", std::make_shared<MpiManager>()}};
};

} // namespace lama

#endif
