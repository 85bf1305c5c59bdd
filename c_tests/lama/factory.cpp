// The factory, and who starts and ends MPI. argv[2]: "application", "factory", or "factory-but-ended" if the
// application ends what the factory started. argv[3]: the level of thread safety that is due.
#include "support.hpp"

#include <unistd.h>

namespace {

int endings;

// It is made before main, and so destroyed after everything of the factory's.
struct Witness {
  ~Witness() {
    if (endings == 1) return;
    fprintf(stderr, "MPI was ended %d times\n", endings);
    _exit(1);
  }
} witness;

// These outlive MPI.
CommunicatorPtr world;
Halo halo;

bool mpiHasStarted() {
  int started;
  MPI_Initialized(&started);
  return started;
}

void defaults() {
  const CommunicatorFactory &factory = CommunicatorFactory::getFactory();
  setenv("LAMA_COMMUNICATOR", "none", 1);
  CHECK(factory.getDefaultCommunicatorType() == "none" && CommunicatorFactory::get()->getType() == "none");
  CHECK(CommunicatorFactory::get("pigeon") == CommunicatorFactory::get("none"));
  CommunicatorFactory::release();
  setenv("LAMA_COMMUNICATOR", "pigeon", 1);
  CHECK(factory.getDefaultCommunicatorType() == "MPI");
  factory.setDefaultCommunicatorType("none");
  CHECK(CommunicatorFactory::get()->getType() == "none");
  CHECK_THROWS(HX_ERROR_ARGUMENT, "pigeon", factory.setDefaultCommunicatorType("pigeon"));
  CommunicatorFactory::release();
  unsetenv("LAMA_COMMUNICATOR");
}

} // namespace

extern "C" int MPI_Finalize() {
  endings++;
  return PMPI_Finalize();
}

int main(int argc, char **argv) {
  CHECK(argc == 4);
  const std::string starter = argv[2];
  defaults();
  CHECK(!mpiHasStarted());
  int granted;
  if (starter == "application") MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &granted);

  const CommunicatorPtr first = CommunicatorFactory::get("MPI", argc, argv);
  CHECK(mpiHasStarted());
  test_start(&argc, &argv);
  CHECK(first == CommunicatorFactory::get() && first == CommunicatorFactory::get("pigeon"));
  CHECK(first->getThreadSafetyLevel() == atoi(argv[3]));

  CommunicatorFactory::release();
  world = CommunicatorFactory::get("MPI");
  CHECK(world != first && *world == *first && first->sum(1) == test_size() && endings == 0);

  LAMAArray<int> ghosts;
  HaloBuilder::build(BlockDistribution(test_size(), first), {world->getNeighbor(1)}, halo);
  world->updateHalo(ghosts, LAMAArray<int>(1, test_rank()), halo);
  CHECK(valuesOf(ghosts) == Ints{world->getNeighbor(1)});

  if (starter == "factory") return 0;
  test_finish();
  CHECK_THROWS(HX_ERROR_STATE, "MPI", world->synchronize());
  return 0;
}
