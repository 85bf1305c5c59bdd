// Rank 2 does not begin until rank 0 has finished other work, so whatever waited for it would hang.
#include "support.hpp"

namespace {

void hold(int rank) {
  if (rank == 2) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void letGo() { MPI_Send(nullptr, 0, MPI_INT, 2, 0, MPI_COMM_WORLD); }

void plans(const Communicator &comm, int count) {
  const int r = comm.getRank();
  const LAMAArray<int> send = arrayOf(series(count, r));
  LAMAArray<int> early, late;
  const auto with = [&](int partner) { return planFor(partner, count); };
  hold(r);
  if (r != 0) {
    for (int round = 0; round < (r == 1 ? 100 : 1); round++)
      comm.exchangeByPlan(early, with(0), send, with(0));
    CHECK(valuesOf(early) == series(count, 0));
    return;
  }
  const auto token = comm.exchangeByPlanAsync(late, with(2), send, with(2));
  for (int round = 0; round < 100; round++) {
    early.clear();
    comm.exchangeByPlan(early, with(1), send, with(1));
    CHECK(valuesOf(early) == series(count, 1));
  }
  CHECK(!token->probe());
  letGo();
  token->wait();
  CHECK(valuesOf(late) == series(count, 2));
}

// Updates of different halos may begin in any order.
void halos(const CommunicatorPtr &comm) {
  const int r = comm->getRank();
  const BlockDistribution dist(3, comm);
  const LAMAArray<int> local(1, 10 + r), other(1, 20 + r);
  LAMAArray<int> first, second;
  Halo up, down;
  HaloBuilder::build(dist, {comm->getNeighbor(1)}, up);
  HaloBuilder::build(dist, {comm->getNeighbor(-1)}, down);
  std::unique_ptr<SyncToken> token;
  if (r != 1) token = comm->updateHaloAsync(first, local, up);
  const auto between = comm->updateHaloAsync(second, other, down);
  if (r == 1) token = comm->updateHaloAsync(first, local, up);
  between->wait();
  token->wait();
  CHECK(valuesOf(first) == Ints{10 + comm->getNeighbor(1)} &&
        valuesOf(second) == Ints{20 + comm->getNeighbor(-1)});
}

// After a time-out, a token is still pending and keeps its locks.
void timeOut() {
  setenv("HALOX_TIMEOUT", "1", 1);
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  const MPICommunicator comm(copy);
  const int r = comm.getRank();
  const LAMAArray<int> send(1, r);
  LAMAArray<int> recv;
  hold(r);
  if (r != 1) {
    const auto token = comm.exchangeByPlanAsync(recv, planFor(2 - r, 1), send, planFor(2 - r, 1));
    if (r == 0) {
      CHECK_THROWS(HX_ERROR_TIMEOUT, "rank 2", token->wait());
      CHECK_THROWS(HX_ERROR_STATE, "locked", recv.clear());
      CHECK(!token->isSynchronized());
      letGo();
    }
    while (!token->probe()) {}
    token->wait();
    CHECK(valuesOf(recv) == Ints{2 - r});
  }
  MPI_Comm_free(&copy);
}

void everything(const CommunicatorPtr &comm) {
  plans(*comm, 3);
  plans(*comm, 30000);
  halos(comm);
  timeOut();
}

} // namespace

int main(int argc, char **argv) { return testMain(argc, argv, everything); }
