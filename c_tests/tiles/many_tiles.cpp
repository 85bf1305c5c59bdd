// However many tiles there are, an exchange sends one message to each neighbour and allocates nothing, and a
// rank's memory follows its own tiles.
#include "subject.hpp"

#include <scaling/meter.h>

namespace {

// Rank 0 has the first ten rows of tiles, and the others share the rest. Returns what creation has allocated.
int64_t create_and_exchange(const hx_context *context, int rows) {
  Domain domain = {2, {{2 * rows, 200, 1}}, {{1, 1, 0}}, false, {}, {}};
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < 100; column++)
      domain.tiles.push_back({0,
                              {{2 * row, 2 * column, 0}},
                              {{2 * row + 2, 2 * column + 2, 1}},
                              row < 10 ? 0 : 1 + (row - 10) * 3 / (rows - 10)});
  const std::vector<Slot> slots = {plain_slot(2, 1)};
  meter_start();
  Subject subject(context, domain, slots);
  const int64_t allocated = meter[MEMORY];
  const auto name = [&](const Place &place) {
    const Index at = subject.model.wrapped(subject.model.spot_of(place).at);
    return at[0] * 1000 + at[1];
  };
  subject.fill([&](const Place &place) { return subject.model.axes_outside(place) ? 0 : name(place); });
  for (int step = 0; step < 8; step++) meter_start(), subject.exchange();
  metering = 0;
  CHECK(meter[MEMORY] == 0 && meter[COLLECTIVES] == 0 && meter[MESSAGES] == 2);
  subject.each([&](const Place &place, double number) { CHECK(number == name(place)); });
  return allocated;
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  const int64_t few = create_and_exchange(context, 40), many = create_and_exchange(context, 400);
  // Rank 0 also keeps its share of the directory, and answers for it.
  CHECK(many < (test_rank() ? 16 : 8) * few);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
