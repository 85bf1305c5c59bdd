// Transposed plans, exchanges by plan, shifts and swaps.
#include "support.hpp"

namespace {

int quantity(int from, int to) { return (2 * to + from) % 3; }

template <class T> void checkLocked(LAMAArray<T> &recv, LAMAArray<T> &send) {
  CHECK_THROWS(HX_ERROR_STATE, "locked", HostReadAccess<T> access(recv));
  CHECK_THROWS(HX_ERROR_STATE, "locked", HostWriteAccess<T> access(send));
  CHECK(HostReadAccess<T>(send).size() == send.size());
}

template <class T> void finish(SyncToken &token, LAMAArray<T> &recv, LAMAArray<T> &send) {
  while (!token.probe()) {}
  CHECK(!token.isSynchronized());
  checkLocked(recv, send);
  token.wait();
  token.wait();
  CHECK(token.isSynchronized() && token.probe() && HostWriteAccess<T>(send).size() == send.size());
}

void transposes(const Communicator &comm) {
  const int P = comm.getSize(), r = comm.getRank();
  Ints quantities(P);
  std::vector<Ints> due;
  int total = 0;
  for (int p = 0; p < P; p++) {
    quantities[p] = quantity(r, p);
    if (quantity(p, r) > 0) due.push_back({p, quantity(p, r), total});
    total += quantity(p, r);
  }
  const CommunicationPlan plan(quantities, false);
  CommunicationPlan transposed;
  transposed.allocateTranspose(plan, comm);
  CHECK(transposed.compressed() && entriesOf(transposed) == due && transposed.totalQuantity() == total);

  const CommunicationPlan unallocated, tooWide = planFor(P, 1);
  CHECK_THROWS(HX_ERROR_ARGUMENT, "null",
               transposed.allocateTranspose(r == P - 1 ? unallocated : plan, comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "entry for rank",
               transposed.allocateTranspose(r == 0 ? tooWide : plan, comm));
  transposed.allocateTranspose(transposed, comm);
  CHECK(entriesOf(transposed) == entriesOf(CommunicationPlan(quantities)));
}

template <class T> void byPlan(const Communicator &comm, int scale, bool compress) {
  const int P = comm.getSize(), r = comm.getRank();
  Ints out(P), in(P);
  std::vector<T> sent, due;
  for (int p = 0; p < P; p++) {
    out[p] = scale * (p == r ? 2 : quantity(r, p));
    in[p] = scale * (p == r ? 2 : quantity(p, r));
    append(sent, series<T>(out[p], 1000 * r + 100 * p));
    append(due, series<T>(in[p], 1000 * p + 100 * r));
  }
  const CommunicationPlan sendPlan(out, compress), recvPlan(in, compress);

  std::vector<T> first(due.size(), -1), second = first, third = first;
  comm.exchangeByPlan(first.data(), recvPlan, sent.data(), sendPlan);
  const auto token = comm.exchangeByPlanAsync(second.data(), recvPlan, sent.data(), sendPlan);
  comm.exchangeByPlanAsync(third.data(), recvPlan, sent.data(), sendPlan); // its destructor waits
  CHECK(third == due);
  token->wait();
  CHECK(first == due && second == due);

  LAMAArray<T> send = arrayOf(sent), large(int(due.size()) + 9, T(-1)), small;
  comm.exchangeByPlan(large, recvPlan, send, sendPlan);
  const auto held = comm.exchangeByPlanAsync(small, recvPlan, send, sendPlan);
  CHECK(small.size() == int(due.size()));
  finish(*held, small, send);
  CHECK(valuesOf(large) == due && valuesOf(small) == due);
}

void refusedPlans(const Communicator &comm) {
  const int P = comm.getSize(), r = comm.getRank();
  LAMAArray<int> recv(5, 8), send(2, 9), none;
  const CommunicationPlan two = planFor(r, 2), three = planFor(r, 3), unallocated;
  CHECK_THROWS(HX_ERROR_ARGUMENT, "its plan has 3", comm.exchangeByPlan(recv, three, send, three));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "same array", comm.exchangeByPlan(send, two, send, two));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "same array", comm.exchangeByPlanAsync(send, two, send, two));
  CHECK(valuesOf(recv) == Ints(5, 8) && valuesOf(send) == Ints(2, 9));
  if (comm.getType() == "none") {
    comm.exchangeByPlan(recv, unallocated, none, unallocated);
    CHECK(recv.size() == 0);
  } else {
    CHECK_THROWS(HX_ERROR_STATE, "allocated", comm.exchangeByPlan(recv, unallocated, none, unallocated));
    CHECK(recv.size() == 5);
  }
  CHECK_THROWS(HX_ERROR_MISMATCH, "sends itself 2", comm.exchangeByPlan(recv, three, send, two));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "entry for rank", comm.exchangeByPlan(recv, two, send, planFor(P, 2)));
}

template <class T> void shifts(const Communicator &comm) {
  const int P = comm.getSize(), r = comm.getRank();
  Ints directions = series(2 * P + 1, -P);
  directions.push_back(-3 * P);
  for (int d : directions) {
    const int from = comm.getNeighbor(-d % P);
    std::vector<T> plain(P, -1), due = series<T>(from, 10 * from);
    CHECK(comm.shift(plain.data(), P, series<T>(r, 10 * r).data(), r, d) == from);
    due.resize(P, -1);
    CHECK(plain == due);

    // It grows and shrinks to what arrives.
    LAMAArray<T> recv(1, T(-1)), send = arrayOf(series<T>(700 * r, r));
    comm.shift(recv, send, d);
    CHECK(valuesOf(recv) == series<T>(700 * from, from));

    send = arrayOf(series<T>(3, r));
    finish(*comm.shiftAsync(recv, send, d), recv, send);
    CHECK(valuesOf(recv) == series<T>(3, from));
    comm.shiftAsync(plain.data(), HostReadAccess<T>(send).get(), 1, d)->wait();
    CHECK(plain[0] == from);
  }

  // Once round the ring, an array collects every rank's mark.
  LAMAArray<T> marks(P, T(-1)), next;
  for (int step = 0; step < P; step++) {
    HostWriteAccess<T>{marks}[r] = T(r);
    comm.shift(next, marks, 1);
    marks.swap(next);
  }
  CHECK_THROWS(HX_ERROR_ARGUMENT, "same array", comm.shift(marks, marks, 1));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "same array", comm.shiftAsync(marks, marks, 1));
  if (P > 1) {
    const LAMAArray<T> one(1, T(0));
    CHECK_THROWS(HX_ERROR_ARGUMENT, "distance", comm.shift(marks, one, P + 1));
    CHECK_THROWS(HX_ERROR_ARGUMENT, "distance", comm.shiftAsync(marks, one, P + 1));
  }
  CHECK(valuesOf(marks) == series<T>(P));

  // Too little room fails on that rank alone.
  for (int d : {0, 1}) {
    const std::vector<T> three = series<T>(3);
    std::vector<T> room(3, -1);
    if (r == 0) CHECK_THROWS(HX_ERROR_ARGUMENT, "room for 2", comm.shift(room.data(), 2, three.data(), 3, d));
    if (r != 0) CHECK(comm.shift(room.data(), 3, three.data(), 3, d) == 3);
    CHECK(room == (r == 0 ? std::vector<T>(3, -1) : three));
  }
}

template <class T> void swaps(const Communicator &comm) {
  const int P = comm.getSize(), r = comm.getRank(), partner = P - 1 - r;
  for (int n : {0, 10, 50000}) {
    std::vector<T> values = series<T>(n + 1, r), due = series<T>(n, partner);
    due.push_back(values[n]);
    comm.swap(values.data(), n, partner);
    CHECK(values == due);
    CHECK_THROWS(HX_ERROR_ARGUMENT, "partner", comm.swap(values.data(), n, P));
  }
}

template <class T> void typed(const Communicator &comm) {
  for (int scale : {1, 20000})
    for (bool compress : {false, true}) byPlan<T>(comm, scale, compress);
  shifts<T>(comm);
  swaps<T>(comm);
}

void everything(const CommunicatorPtr &comm) {
  transposes(*comm);
  refusedPlans(*comm);
  typed<int>(*comm);
  typed<float>(*comm);
  typed<double>(*comm);
}

} // namespace

int main(int argc, char **argv) { return testMain(argc, argv, everything); }
