// Partners that disagree about a quantity get an error, and their next exchange works. Rank 2 looks on.
#include "support.hpp"

namespace {

void goodExchange(const Communicator &comm, int mark) {
  LAMAArray<int> recv;
  comm.exchangeByPlan(recv, planFor(comm.getNeighbor(-1), 600), arrayOf(series(600, mark + comm.getRank())),
                      planFor(comm.getNeighbor(1), 600));
  CHECK(valuesOf(recv) == series(600, mark + comm.getNeighbor(-1)));
}

// Rank 0 sends `sent` ints to rank 1, which expects another number. Rank 2's share arrives all the same.
void unequalPlans(const Communicator &comm, int sent, int expected, bool async) {
  const int r = comm.getRank();
  const CommunicationPlan nothing{Ints()};
  const Ints source = series(sent + 1);
  if (r != 1) return comm.exchangeByPlan(nullptr, nothing, source.data(), planFor(1, r == 0 ? sent : 1));

  const int counts[] = {expected, 1};
  const CommunicationPlan plan(CommunicationPlan(Ints{1, 0, 1}), counts);
  Ints target(expected + 2, -1);
  if (async) {
    const auto token = comm.exchangeByPlanAsync(target.data(), plan, nullptr, nothing);
    while (!token->probe()) {}
    CHECK_THROWS(HX_ERROR_MISMATCH, "rank 0", token->wait());
    CHECK(token->isSynchronized());
    token->wait();
  } else {
    CHECK_THROWS(HX_ERROR_MISMATCH, "rank 0", comm.exchangeByPlan(target.data(), plan, nullptr, nothing));
  }
  CHECK(target[expected] == 0 && target[expected + 1] == -1);
}

void unequalPairs(const Communicator &comm, int first, int second) {
  const int r = comm.getRank(), count = r == 0 ? first : second;
  Ints values(count), shifted(count);
  if (r < 2) CHECK_THROWS(HX_ERROR_MISMATCH, "rank", comm.swap(values.data(), count, 1 - r));
  const auto token = comm.shiftAsync(shifted.data(), values.data(), count, 1);
  if (r < 2) CHECK_THROWS(HX_ERROR_MISMATCH, "rank", token->wait());
  token->wait();
}

void everything(const CommunicatorPtr &comm) {
  // 250 ints fill one piece of a message that is split at 1000 bytes.
  const int cases[][2] = {{3, 5},     {5, 3},     {0, 4},     {4, 0},     {250, 249},   {249, 250},
                          {100, 900}, {900, 100}, {500, 750}, {750, 500}, {20000, 300}, {300, 20000}};
  int mark = 0;
  for (const auto &counts : cases) {
    for (bool async : {false, true}) {
      unequalPlans(*comm, counts[0], counts[1], async);
      goodExchange(*comm, mark += 10);
    }
    unequalPairs(*comm, counts[0], counts[1]);
    goodExchange(*comm, mark += 10);
  }
}

} // namespace

int main(int argc, char **argv) { return testMain(argc, argv, everything); }
