// Rounds that follow each other without a barrier never mix, whoever is late. usage: RANKS ROUNDS
#include "model.hpp"

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 3);
  test_random own = test_random_seed(test_rank()), common = test_random_seed(99);
  auto dawdle = [&] {
    if (test_random_int(&own, 0, 100 * test_size()) == 0) test_sleep_ms(1);
  };
  Object objects[2] = {make_object(), make_object()};
  for (const Object &object : objects)
    plan_procs(object, {(test_rank() + 1) % test_size(), (test_rank() + 2) % test_size()});

  for (int round = 0, rounds = atoi(argv[2]); round < rounds; round++) {
    Model model;
    for (int rank : all_ranks()) model.add(rank, (rank + 1 + round % 2) % test_size());
    const Object &object = objects[test_random_int(&common, 0, 1)];
    // Stretches of one kind of call, since each kind holds the ranks together in its own way.
    int kind = round / 50 % 4;
    if (kind == 3) kind = test_random_int(&common, 0, 2);
    dawdle();
    if (kind == 0) {
      migrate(object, model, 8);
    } else {
      (kind == 1 ? plan_uniform : augment)(object, model);
      dawdle();
      exchange(object, model, 8);
    }
    check_sources(object, model);
  }
  return test_finish();
}
