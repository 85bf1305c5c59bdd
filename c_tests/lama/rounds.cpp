// Finding owners costs a rank as many MPI calls in a large job as in a small one.
#include "support.hpp"

namespace {
int sends, collectives;
}

#define COUNT_SEND(name)                                                                                     \
  extern "C" int name(const void *data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm,            \
                      MPI_Request *request) {                                                                \
    sends++;                                                                                                 \
    return P##name(data, n, type, to, tag, comm, request);                                                   \
  }
COUNT_SEND(MPI_Isend)
COUNT_SEND(MPI_Issend)

extern "C" int MPI_Iallreduce(const void *from, void *to, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                              MPI_Request *request) {
  collectives++;
  return PMPI_Iallreduce(from, to, n, type, op, comm, request);
}

extern "C" int MPI_Allreduce(const void *from, void *to, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  collectives++;
  return PMPI_Allreduce(from, to, n, type, op, comm);
}

namespace {

Ints costOfAsking(const Distribution &dist, int index, int owner) {
  Ints owners;
  sends = collectives = 0;
  dist.computeOwners({index}, owners);
  CHECK(owners == Ints{owner});
  return {sends, collectives};
}

Ints costOn(const CommunicatorPtr &comm) {
  const int P = comm->getSize(), next = comm->getNeighbor(1);
  CHECK(costOfAsking(BlockDistribution(P, comm), next, next) == Ints{0, 0});
  CHECK(costOfAsking(CyclicDistribution(P, 1, comm), next, next) == Ints{0, 0});
  CHECK(costOfAsking(GenBlockDistribution(P, 1, comm), next, next) == Ints{0, 0});
  // The owner is the farthest rank up the ring.
  return costOfAsking(GeneralDistribution(P, {comm->getNeighbor(2)}, comm), next, comm->getNeighbor(-1));
}

void everything(const CommunicatorPtr &comm) {
  MPI_Comm part;
  MPI_Comm_split(MPI_COMM_WORLD, comm->getRank() < 3, 0, &part);
  const Ints small = costOn(std::make_shared<MPICommunicator>(part)), large = costOn(comm);
  MPI_Comm_free(&part);
  CHECK(small == large && large[0] > 0 && large[0] <= 5 && large[1] <= 2);
}

} // namespace

int main(int argc, char **argv) { return testMain(argc, argv, everything); }
