// Identity, process grids and collectives.
#include "support.hpp"

// The three headers go together.
#include <halox/petavision.hpp>
#include <halox/sparta.hpp>

namespace {

void identity(const Communicator &comm) {
  const int P = comm.getSize(), r = comm.getRank();
  const NoCommunicator serial;
  CHECK(comm == comm && comm.handle());
  if (comm.getType() == "none") {
    CHECK(P == 1 && r == 0 && comm == serial && printed(comm) == "NoComm");
    CHECK(comm.getThreadSafetyLevel() == Communicator::Multiple);
  } else {
    CHECK(comm.getType() == "MPI" && P == test_size() && r == test_rank() && comm != serial &&
          serial != comm);
    CHECK(printed(comm) == "MPI(" + std::to_string(r) + ":" + std::to_string(P) + ")");
    CHECK(comm == MPICommunicator(MPI_COMM_WORLD) && comm == MPICommunicator());

    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, r % 2, r, &half);
    const MPICommunicator part(half);
    MPI_Comm_free(&half);
    CHECK(part != comm && part.getRank() == r / 2 && part.sum(1) == (P + 1 - r % 2) / 2);
  }
  for (int pos = -P; pos <= P; pos++) CHECK(comm.getNeighbor(pos) == (P + r + pos) % P);
  CHECK_THROWS(HX_ERROR_ARGUMENT, "distance", comm.getNeighbor(P + 1));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "distance", comm.getNeighbor(-P - 1));
}

void grids(const Communicator &comm) {
  const int P = comm.getSize(), r = comm.getRank(), across[] = {0, 1, 1, 1, 2, 1, 2, 1};
  Ints plane(2), box(3), place2(2), place3(3);
  comm.factorize2(50, 50, plane.data());
  CHECK(plane == Ints{across[P], P / across[P]});
  comm.getGrid2Rank(place2.data(), plane.data());
  CHECK(place2 == Ints{r % plane[0], r / plane[0]});
  comm.factorize3(1, 900, 1, box.data());
  CHECK(box == Ints{1, P, 1});
  box = {plane[0], 1, plane[1]};
  comm.getGrid3Rank(place3.data(), box.data());
  CHECK(place3 == Ints{r % box[0], 0, r / box[0]});

  for (const char *name : {"NP4LAMA", "LAMA_NP"}) {
    setenv(name, "0x1_1", 1);
    comm.factorize2(1, 900, plane.data());
    comm.factorize3(1, 900, 1, box.data());
    CHECK(plane == Ints{P, 1} && box == Ints{P, 1, 1});
    setenv(name, "11", 1);
    CHECK_THROWS(HX_ERROR_ARGUMENT, "", comm.factorize2(1, 1, plane.data()));
    unsetenv(name);
  }
  CHECK_THROWS(HX_ERROR_ARGUMENT, "", comm.factorize3(0, 0, 1, box.data()));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "", comm.getGrid2Rank(place2.data(), Ints{P, 2}.data()));
}

// Buffers have one element more than they need, which must keep its -1.
template <class T> std::vector<T> guarded(std::vector<T> values) {
  values.push_back(-1);
  return values;
}

template <class T> void rooted(const Communicator &comm, int root) {
  typedef std::vector<T> Values;
  const int P = comm.getSize(), r = comm.getRank();
  const bool isRoot = r == root;

  Values data = series<T>(5, 10 * r);
  comm.bcast(data.data(), 4, root);
  CHECK(Values(data.begin(), data.end() - 1) == series<T>(4, 10 * root) && data[4] == 10 * r + 4);

  const Values even = series<T>(2 * P);
  Values mine(3, -1), all(2 * P + 1, -1);
  comm.scatter(mine.data(), 2, root, isRoot ? even.data() : nullptr);
  CHECK(mine == guarded(series<T>(2, 2 * r)));
  comm.gather(isRoot ? all.data() : nullptr, 2, root, mine.data());
  if (isRoot) CHECK(all == guarded(even));

  T *const none = nullptr;
  comm.bcast(none, 0, root);
  comm.scatter(none, 0, root, none);
  comm.gather(none, 0, root, none);

  // Rank p has p elements.
  const Ints sizes = series(P);
  const Values uneven = series<T>(P * (P - 1) / 2);
  mine.assign(r + 1, -1);
  all.assign(uneven.size() + 1, -1);
  comm.scatter(mine.data(), r, root, isRoot ? uneven.data() : nullptr, isRoot ? sizes.data() : nullptr);
  CHECK(mine == guarded(series<T>(r, r * (r - 1) / 2)));
  comm.gather(isRoot ? all.data() : nullptr, r, root, mine.data(), isRoot ? sizes.data() : nullptr);
  if (isRoot) CHECK(all == guarded(uneven));

  // The last two ranks tie, and the last has the smaller location.
  const T offer = T(std::min(r, std::max(P - 2, 0)) - 20);
  T value = offer;
  int location = 100 - r;
  comm.maxloc(value, location, root);
  CHECK(value == (isRoot ? std::max(P - 2, 0) - 20 : offer) && location == (isRoot ? 101 - P : 100 - r));
}

template <class T> void typed(const Communicator &comm) {
  const int P = comm.getSize(), r = comm.getRank();
  for (int root = 0; root < P; root++) rooted<T>(comm, root);
  CHECK(comm.sum(T(r + 1)) == P * (P + 1) / 2 && comm.min(T(2 - r)) == 3 - P && comm.max(T(r - 9)) == P - 10);
}

void untyped(const Communicator &comm) {
  const int P = comm.getSize(), r = comm.getRank();
  CHECK(comm.sum(size_t(1) << 40) == size_t(P) << 40);
  CHECK(comm.sum(0.25) == 0.25 * P);

  Ints received(P);
  comm.all2all(received.data(), series(P, 100 * r).data());
  for (int p = 0; p < P; p++) CHECK(received[p] == 100 * p + r);

  std::vector<float> values(20, 7);
  comm.gather(values, float(r + 3));
  CHECK(values == series<float>(P, 3));

  if (P == 1) return comm.synchronize();
  // Rank 0 sends only after the barrier, so the last rank, which joins it late, can have nothing before.
  int early = 0;
  if (r == P - 1) {
    test_sleep_ms(30);
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &early, MPI_STATUS_IGNORE);
    if (!early) MPI_Iprobe(0, 0, MPI_COMM_WORLD, &early, MPI_STATUS_IGNORE);
  }
  comm.synchronize();
  if (r == 0) MPI_Send(nullptr, 0, MPI_INT, P - 1, 0, MPI_COMM_WORLD);
  if (r == P - 1) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CHECK(!early);
}

void refusals(const Communicator &comm) {
  const int P = comm.getSize(), r = comm.getRank();
  Ints mine(2, 5), all(2 * P, 6), sizes(P, 1);
  for (int root : {-1, P}) {
    CHECK_THROWS(HX_ERROR_ARGUMENT, "root", comm.bcast(mine.data(), 1, root));
    CHECK_THROWS(HX_ERROR_ARGUMENT, "root", comm.scatter(mine.data(), 1, root, all.data()));
    CHECK_THROWS(HX_ERROR_ARGUMENT, "root", comm.gather(all.data(), 1, root, mine.data()));
    CHECK_THROWS(HX_ERROR_ARGUMENT, "root", comm.scatter(mine.data(), 1, root, all.data(), sizes.data()));
    CHECK_THROWS(HX_ERROR_ARGUMENT, "root", comm.gather(all.data(), 1, root, mine.data(), sizes.data()));
    CHECK_THROWS(HX_ERROR_ARGUMENT, "root", comm.maxloc(mine[0], mine[1], root));
  }
  CHECK_THROWS(HX_ERROR_ARGUMENT, "-3", comm.bcast(mine.data(), -3, 0));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "null", comm.all2all(nullptr, all.data()));

  // One rank's mistake reaches all.
  const int n = r == P - 1 ? 2 : 1;
  CHECK_THROWS(HX_ERROR_MISMATCH, "count is 2", comm.gather(all.data(), n, 0, mine.data(), sizes.data()));
  CHECK_THROWS(HX_ERROR_MISMATCH, "count is 2", comm.scatter(mine.data(), n, 0, all.data(), sizes.data()));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "null", comm.gather(all.data(), 1, 0, mine.data(), nullptr));
  sizes[0] = -7;
  CHECK_THROWS(HX_ERROR_ARGUMENT, "-7", comm.scatter(mine.data(), 1, 0, all.data(), sizes.data()));
  CHECK(mine == Ints(2, 5) && all == Ints(2 * P, 6));
}

void everything(const CommunicatorPtr &comm) {
  identity(*comm);
  grids(*comm);
  refusals(*comm);
  typed<int>(*comm);
  typed<float>(*comm);
  typed<double>(*comm);
  untyped(*comm);
}

} // namespace

int main(int argc, char **argv) { return testMain(argc, argv, everything); }
