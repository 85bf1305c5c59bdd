// Part of <halox/lama.hpp>: the two kinds of communicator, and the factory that shares them.
#ifndef HALOX_LAMA_FACTORY_HPP
#define HALOX_LAMA_FACTORY_HPP

#include <halox/lama/communicator.hpp>

#include <cstdlib>
#include <map>

namespace lama {

// One rank. It never calls MPI.
class NoCommunicator : public Communicator {
public:
  NoCommunicator() : Communicator("none", detail::make(hx_context_destroy, hx_context_create_serial)) {}

  bool isEqual(const Communicator &other) const override {
    return dynamic_cast<const NoCommunicator *>(&other) != nullptr;
  }
  void writeAt(std::ostream &stream) const override { stream << "NoComm"; }

protected:
  // An unallocated plan counts as empty.
  const hx_plan *handleOf(const CommunicationPlan &plan) const override {
    return (plan.allocated() ? plan : mEmptyPlan).handle();
  }

private:
  CommunicationPlan mEmptyPlan{std::vector<IndexType>()};
};

#ifdef HALOX_HAS_MPI
namespace detail {

// Starts MPI if nobody has, and in that case ends it with the program: it could not be started again.
class MPISession {
public:
  static MPI_Comm world(int *argc, char ***argv) {
    int started = 0;
    MPI_Initialized(&started);
    if (!started) {
      // Made after MPI has started, it is destroyed before anything that MPI set up.
      static MPISession session(argc, argv);
    }
    return MPI_COMM_WORLD;
  }

  static bool &isOurs() {
    static bool ours = false;
    return ours;
  }

private:
  MPISession(int *argc, char ***argv) {
    const char *setting = std::getenv("LAMA_MPICOMM_THREAD_SAFETY");
    const std::string name = setting ? setting : "";
    const int level = name == "Multiple"     ? MPI_THREAD_MULTIPLE
                      : name == "Serialized" ? MPI_THREAD_SERIALIZED
                                             : MPI_THREAD_FUNNELED;
    int granted;
    if (MPI_Init_thread(argc, argv, level, &granted) != MPI_SUCCESS)
      fail(HX_ERROR_MPI, "MPI_Init_thread failed");
    isOurs() = true;
  }

  ~MPISession() {
    int ended = 0;
    MPI_Finalized(&ended);
    if (!ended) MPI_Finalize();
  }
};

} // namespace detail

// The first one for an MPI_Comm is created collectively. Its messages never meet the application's.
class MPICommunicator : public Communicator {
public:
  // The world. These two start MPI if nobody has.
  MPICommunicator() : MPICommunicator(detail::MPISession::world(nullptr, nullptr)) {}
  MPICommunicator(int &argc, char **&argv) : MPICommunicator(detail::MPISession::world(&argc, &argv)) {}
  explicit MPICommunicator(MPI_Comm comm)
      : Communicator("MPI", halox::detail::contextOf(comm)), mComm(comm) {}

  bool isEqual(const Communicator &other) const override {
    const MPICommunicator *same = dynamic_cast<const MPICommunicator *>(&other);
    return same && same->mComm == mComm;
  }

  ThreadSafetyLevel getThreadSafetyLevel() const override {
    return detail::MPISession::isOurs() ? Communicator::getThreadSafetyLevel() : Funneled;
  }

  void writeAt(std::ostream &stream) const override {
    stream << "MPI(" << getRank() << ":" << getSize() << ")";
  }

private:
  MPI_Comm mComm;
};
#endif

// Hands out one communicator of each type: "MPI" and "none". An unknown type gives the default.
class CommunicatorFactory : private NonCopyable {
public:
  static CommunicatorPtr get(const std::string &type, int &argc, char **&argv) {
    return getFactory().shared(type, &argc, &argv);
  }
  static CommunicatorPtr get(const std::string &type) { return getFactory().shared(type, nullptr, nullptr); }
  static CommunicatorPtr get() { return get(""); }

  // Forgets the communicators and the default type. Pointers stay valid, and MPI keeps running.
  static void release() {
    getFactory().mShared.clear();
    getFactory().mDefaultType.clear();
  }

  static CommunicatorFactory &getFactory() {
    static CommunicatorFactory factory;
    return factory;
  }

  // LAMA_COMMUNICATOR if it names a type, else "MPI" if there is MPI.
  const std::string &getDefaultCommunicatorType() const {
    if (mDefaultType.empty()) {
      const char *setting = std::getenv("LAMA_COMMUNICATOR");
      mDefaultType = setting && isKnown(setting) ? setting : isKnown("MPI") ? "MPI" : "none";
    }
    return mDefaultType;
  }

  void setDefaultCommunicatorType(const std::string &type) const {
    if (!isKnown(type)) detail::fail(HX_ERROR_ARGUMENT, "there is no communicator of type \"", type, "\"");
    mDefaultType = type;
  }

private:
  CommunicatorFactory() {}

  static bool isKnown(const std::string &type) {
#ifdef HALOX_HAS_MPI
    if (type == "MPI") return true;
#endif
    return type == "none";
  }

  CommunicatorPtr shared(const std::string &wanted, int *argc, char ***argv) {
    const std::string &type = isKnown(wanted) ? wanted : getDefaultCommunicatorType();
    CommunicatorPtr &comm = mShared[type];
#ifdef HALOX_HAS_MPI
    if (!comm && type == "MPI")
      comm = std::make_shared<MPICommunicator>(detail::MPISession::world(argc, argv));
#else
    (void)argc, (void)argv;
#endif
    if (!comm) comm = std::make_shared<NoCommunicator>();
    return comm;
  }

  std::map<std::string, CommunicatorPtr> mShared;
  mutable std::string mDefaultType;
};

} // namespace lama

#endif
