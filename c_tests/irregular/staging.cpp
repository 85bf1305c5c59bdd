// One huge exchange does not leave huge buffers behind.
#include "model.hpp"

#include <functional>

const int64_t SIZE = 4096, HUGE_COUNT = 2048, HUGE_BYTES = SIZE * HUGE_COUNT;
const int RECENT_STEPS = 300;

using Step = std::function<void(const Object &, const Model &)>;

// Each second datum stays, so that the others must be packed.
static Model alternating(int count) {
  Model model;
  for (int rank : all_ranks())
    for (int index = 0; index < count; index++) model.add(rank, (rank + index % 2) % test_size());
  return model;
}

static void shrinks_again(const char *name, Step step, const Model &afterwards) {
  Object object = make_object();
  plan_procs(object, all_ranks());
  step(object, alternating(HUGE_COUNT));
  int64_t peak = statistics_of(object).staging_bytes;
  for (int steps = 0; steps < RECENT_STEPS; steps++) step(object, afterwards);
  int64_t held = statistics_of(object).staging_bytes;
  if (peak <= 0 || peak > 3 * HUGE_BYTES || held > HUGE_BYTES / 32)
    test_fail(__FILE__, __LINE__, "%s: staging went from %lld to %lld bytes in steps of %lld datums", name,
              (long long)peak, (long long)held, (long long)afterwards.count());
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  for (const Model &afterwards : {alternating(4), Model()}) {
    shrinks_again(
        "create",
        [](const Object &object, const Model &model) {
          plan_uniform(object, model);
          exchange(object, model, SIZE);
        },
        afterwards);
    shrinks_again(
        "augment",
        [](const Object &object, const Model &model) {
          augment(object, model);
          exchange(object, model, SIZE);
        },
        afterwards);
    shrinks_again(
        "migrate", [](const Object &object, const Model &model) { migrate(object, model, SIZE); },
        afterwards);
  }
  return test_finish();
}
