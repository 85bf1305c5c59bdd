// Random sequences of every call on three objects, against the model. usage: RANKS SEED STEPS
#include "model.hpp"

// `common` gives every rank the same numbers. `own` decides what ranks may do differently.
static test_random common, own;
static std::vector<std::unique_ptr<Transfer>> in_flight;

static int pick(int low, int high) { return test_random_int(&common, low, high); }
static int pick(std::initializer_list<int> choices) { return choices.begin()[pick(0, choices.size() - 1)]; }
static int pick_size() { return pick({0, 1, 3, 4, 8, 8, 12, 16, 37, 96, 128}); }

static Ranks some_of(const Ranks &ranks) {
  Ranks some;
  int share = pick({1, 2, 4});
  for (int rank : ranks)
    if (pick(1, 4) <= share) some.insert(some.begin() + pick(0, some.size()), rank);
  return some;
}

struct Subject {
  bool may_drop = pick(0, 1);
  Object object = make_object(may_drop);
  Model model;
  bool planned = false, variable = false;
  // Each rank's list for augments, once there is one.
  std::vector<Ranks> listed;

  // Adds `count` datums, scattered or in runs.
  void add_datums(int source, Ranks targets, int count, bool drops) {
    if (drops && pick(0, 1)) targets.push_back(HX_DROP);
    if (targets.empty()) targets.push_back(source);
    int longest_run = pick({1, 1, 5, 300}), largest = pick({0, 1, 20, 200});
    while (count > 0) {
      int destination = targets[pick(0, targets.size() - 1)];
      for (int run = pick(1, longest_run); run > 0 && count > 0; run--, count--)
        model.add(source, destination, 1, pick(0, 3) ? pick(0, largest) : 0);
    }
  }

  template <class Targets> void new_model(bool drops, Targets targets_of) {
    model = Model();
    planned = true;
    variable = false;
    int most = pick({0, 3, 3, 40, 40, 400, 3000});
    for (int source : all_ranks()) {
      int count = pick(0, 3) ? pick(0, most) : 0;
      add_datums(source, some_of(targets_of(source)), count, drops);
    }
  }

  void new_model(bool drops) {
    new_model(drops, [](int) { return all_ranks(); });
  }

  void list_neighbours() {
    listed.clear();
    for (int rank = 0; rank < test_size(); rank++) listed.push_back(some_of(all_ranks()));
    plan_procs(object, listed[test_rank()]);
    planned = variable = false;
  }

  void augment_listed() {
    if (listed.empty()) list_neighbours();
    new_model(may_drop, [&](int source) {
      Ranks targets = listed[source];
      targets.push_back(source);
      return targets;
    });
    augment(object, model);
  }

  // Each result is the input of the next migration.
  void migrate_onwards() {
    new_model(may_drop);
    int size = pick_size();
    uint64_t stamp = fresh_stamp();
    void *held = migrate(object, model, size, stamp);
    std::vector<Bytes> holdings;
    for (int rank : all_ranks()) holdings.push_back(model.bytes(model.arrivals_at(rank), size, stamp));

    for (int hops = pick(0, 3); hops > 0; hops--) {
      Model previous = model;
      model = Model();
      for (int rank : all_ranks())
        add_datums(rank, some_of(all_ranks()), previous.arrivals_at(rank).size(), may_drop);
      std::vector<Bytes> next(test_size());
      for (int rank : all_ranks())
        for (Datum datum : model.arrivals_at(rank)) {
          auto first = holdings[datum.source].begin() + datum.index * size;
          next[rank].insert(next[rank].end(), first, first + size);
        }
      holdings.swap(next);
      held = migrate_from(object, model, size, held, holdings[test_rank()]);
    }
  }

  void plan() {
    switch (pick(0, 7)) {
    case 0:
      new_model(may_drop);
      return plan_uniform(object, model);
    case 1:
      new_model(false);
      for (Ranks &destinations : model.destinations) std::sort(destinations.begin(), destinations.end());
      return plan_grouped(object, model);
    case 2:
    case 3:
      new_model(may_drop);
      variable = true;
      return plan_variable(object, model);
    case 4:
      list_neighbours();
      return augment_listed();
    case 5:
      return augment_listed();
    default:
      return migrate_onwards();
    }
  }

  void use() {
    check_sources(object, model);
    if (variable) check_sizes(object, model);
    int size = variable && pick(0, 1) ? VARIABLE : pick_size();
    auto direction = size != VARIABLE && pick(0, 2) == 0 ? Transfer::REPLIES : Transfer::DATUMS;
    std::unique_ptr<Transfer> transfer(new Transfer(model, size, direction));
    // One rank's blocking call may meet another's begin.
    if (test_random_int(&own, 0, 1)) return transfer->run(object);
    transfer->begin(object);
    in_flight.push_back(std::move(transfer));
  }
};

static void finish_one() {
  auto chosen = in_flight.begin() + test_random_int(&own, 0, in_flight.size() - 1);
  int way = test_random_int(&own, 0, 2);
  if (way == 0) (*chosen)->wait();
  if (way == 1)
    while (!(*chosen)->test()) {}
  if ((*chosen)->test()) in_flight.erase(chosen);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 4);
  common = test_random_seed(atoi(argv[2]) * 100 + test_size());
  own = test_random_seed(test_random_next(&common) + test_rank());

  std::vector<Subject> subjects(3);
  for (int step = atoi(argv[3]); step > 0; step--) {
    Subject &subject = subjects[pick(0, 2)];
    if (pick(0, 49) == 0) subject = Subject();
    if (!subject.planned || pick(0, 1)) subject.plan();
    for (int uses = pick(0, 2); uses > 0; uses--) subject.use();
    while (!in_flight.empty() && test_random_int(&own, 0, 2) == 0) finish_one();
  }
  subjects.clear();
  while (!in_flight.empty()) finish_one();
  return test_finish();
}
