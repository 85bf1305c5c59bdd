// The communicator for the real LAMA, in a pretend one. Its manager outlives MPI, as it can there.
#include "lama_host.hpp"

#include <harness.h>

using namespace lama;
using Values = std::vector<double>;

static int beside(int steps) { return (test_rank() + steps + test_size()) % test_size(); }

// One plan changes in place, and goes through more contents than the communicator keeps.
static void check_plans(const Communicator &comm) {
  CommunicationPlan out, in;
  for (int round = 0; round < 700; round++) {
    const int count = round % 300, steps = round % 2 ? 1 : -1;
    out.entries = {{beside(steps), count}}, in.entries = {{beside(-steps), count}};
    const Values sent(count, round + test_rank());
    Values received(count);
    if (round % 3 == 0) {
      comm.exchangeByPlan(received.data(), in, sent.data(), out);
    } else {
      // A token that is only destroyed waits too.
      const std::auto_ptr<SyncToken> token = comm.exchangeByPlanAsync(received.data(), in, sent.data(), out);
      for (int waits = 0; waits < 2 && round % 3 == 1; waits++) token->wait();
      CHECK(token->isSynchronized() == (round % 3 == 1));
    }
    CHECK(received == Values(count, round + beside(-steps)));
  }
  out.entries = {{test_size(), 1}};
  try {
    comm.exchangeByPlan(nullptr, in, nullptr, out);
    CHECK(!"it throws");
  } catch (const std::runtime_error &error) {
    CHECK(strstr(error.what(), "a plan names partition"));
  }
}

static void check_shifts(const Communicator &comm) {
  const Values sent(5, test_rank());
  Values received(5);
  CHECK(comm.shift(received.data(), 5, sent.data(), 1 + test_rank(), 1) == 1 + beside(-1));
  CHECK(received[beside(-1)] == beside(-1));
  const std::auto_ptr<SyncToken> token = comm.shiftAsync(received.data(), sent.data(), 5, -1);
  while (!token->probe()) {}
  token->wait();
  CHECK(received == Values(5, beside(1)));
}

static void check_collectives(const Communicator &comm) {
  const int root = test_size() - 1, sizes[] = {0, 1, 2}, *const known = test_rank() == root ? sizes : nullptr;
  Values mine(test_rank(), test_rank()), back(test_rank()), all(3);
  comm.gather(all.data(), test_rank(), root, mine.data(), known);
  comm.scatter(back.data(), test_rank(), root, all.data(), known);
  CHECK(back == mine && (test_rank() < 2 || all == Values{1, 2, 2}));
  double value = -test_rank();
  int location = 7 + test_rank();
  comm.maxloc(value, location, root);
  CHECK(test_rank() != root || (value == 0 && location == 7));
  CHECK(comm.sum(size_t(1) << 40) == size_t(test_size()) << 40);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  const CommunicatorPtr comm = CommunicatorFactory::get("halox", argc, argv);
  CHECK(comm == CommunicatorFactory::get("MPI", argc, argv) && comm->getRank() == test_rank());
  check_plans(*comm);
  check_shifts(*comm);
  check_collectives(*comm);
  return test_finish();
}
