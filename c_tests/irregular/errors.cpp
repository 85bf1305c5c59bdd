// Bad arguments are named, leave outputs alone, and leave the object fit for the next plan.
#include "model.hpp"

#include <halox/sparta.hpp>

#include <climits>
#include <string>

static void check_no_plan_then_recover(const Object &object) {
  CHECK_FAILS(hx_irregular_exchange_uniform(object.get(), 0, nullptr, nullptr), HX_ERROR_STATE, "no plan");
  Model model = dealt(3);
  plan_uniform(object, model);
  exchange(object, model, 8);
}

#define CHECK_ALL_REFUSE(call, status, text)                                                                 \
  (CHECK_FAILS(call, status, text), check_same_message_everywhere(), check_no_plan_then_recover(object))

static void a_destination_out_of_range(const Object &object) {
  const int ranks = test_size();
  int culprit = 0;
  for (int bad : {ranks, -1, INT_MIN, INT_MAX}) {
    culprit = (culprit + 1) % ranks;
    Ranks to = all_ranks();
    to.push_back(test_rank() == culprit ? bad : test_rank());
    const int64_t count = to.size();
    Sizes values(count, 8);
    int64_t received = -7, bytes = -7;
    void *arrived = &bytes;
    std::string text =
        std::to_string(ranks) + " is " + std::to_string(bad) + ", expected 0 to " + std::to_string(ranks - 1);
    if (ranks > 1) text = "on rank " + std::to_string(culprit) + ": the destination of datum " + text;
    const char *named = text.c_str();

    CHECK_ALL_REFUSE(hx_irregular_create_data_uniform(object.get(), count, to.data(), &received),
                     HX_ERROR_ARGUMENT, named);
    CHECK_ALL_REFUSE(
        hx_irregular_create_data_variable(object.get(), count, to.data(), values.data(), &received, &bytes),
        HX_ERROR_ARGUMENT, named);
    CHECK_ALL_REFUSE(
        hx_irregular_migrate(object.get(), count, to.data(), 8, values.data(), &received, &arrived),
        HX_ERROR_ARGUMENT, named);
    CHECK_ALL_REFUSE(hx_irregular_create_procs(object.get(), count, to.data()), HX_ERROR_ARGUMENT,
                     strstr(named, " is "));
    CHECK(received == -7 && bytes == -7 && arrived == &bytes);
  }
}

static void other_bad_plans(const Object &object) {
  const bool culprit = test_rank() == test_size() - 1;
  const int to[2] = {0, 0};
  const int64_t sizes[2] = {4, culprit ? -5 : 5};
  Sizes counts(test_size());
  counts[0] = culprit ? 3 : 2;
  int64_t received, bytes;
  void *arrived;
  hx_irregular *handle = object.get();
  CHECK_ALL_REFUSE(hx_irregular_create_data_uniform(handle, culprit ? -3 : 2, to, &received),
                   HX_ERROR_ARGUMENT, "-3");
  CHECK_ALL_REFUSE(hx_irregular_create_data_uniform(handle, 2, culprit ? nullptr : to, &received),
                   HX_ERROR_ARGUMENT, "destinations");
  CHECK_ALL_REFUSE(hx_irregular_create_data_uniform(handle, 2, to, culprit ? nullptr : &received),
                   HX_ERROR_ARGUMENT, "received");
  CHECK_ALL_REFUSE(hx_irregular_create_data_variable(handle, 2, to, sizes, &received, &bytes),
                   HX_ERROR_ARGUMENT, "datum 1 is -5");
  CHECK_ALL_REFUSE(hx_irregular_create_data_uniform_grouped(handle, 2, counts.data(), &received),
                   HX_ERROR_ARGUMENT, "add up to 3, expected 2");
  CHECK_ALL_REFUSE(hx_irregular_migrate(handle, 2, to, 8, culprit ? nullptr : sizes, &received, &arrived),
                   HX_ERROR_ARGUMENT, "send buffer");
  if (test_size() == 1) return;
  CHECK_ALL_REFUSE(hx_irregular_create_procs(handle, culprit ? 2 : 1, to), HX_ERROR_ARGUMENT,
                   "names 0 twice");
  CHECK_ALL_REFUSE(hx_irregular_migrate(handle, 2, to, test_rank() == 2 ? 4 : 8, sizes, &received, &arrived),
                   HX_ERROR_MISMATCH,
                   "migrate: ranks disagree about the datum size: 8 on rank 0, 4 on rank 2");
}

static void refused_uses_keep_the_plan() {
  Object object = make_object();
  hx_irregular *handle = object.get();
  int64_t words[4] = {};
  int sources[3] = {-7, -7, -7};
  CHECK_FAILS(hx_irregular_augment_data_uniform(handle, 0, nullptr, words), HX_ERROR_STATE, "create_procs");
  CHECK_FAILS(hx_irregular_sources(handle, 0, nullptr), HX_ERROR_STATE, "no plan");
  Model model = ring(2);
  plan_uniform(object, model);
  CHECK_FAILS(hx_irregular_sources(handle, 3, sources), HX_ERROR_ARGUMENT, "is 3, but 2");
  CHECK(sources[0] == -7);
  CHECK_FAILS(hx_irregular_received_sizes(handle, 2, words), HX_ERROR_STATE, "create_data_variable");
  CHECK_FAILS(hx_irregular_exchange_variable(handle, words, words + 2), HX_ERROR_STATE,
              "create_data_variable");
  CHECK_FAILS(hx_irregular_exchange_uniform(handle, -8, words, words + 2), HX_ERROR_ARGUMENT, "-8");
  CHECK_FAILS(hx_irregular_exchange_uniform(handle, INT64_MAX, words, words + 2), HX_ERROR_ARGUMENT,
              "9223372036854775807");
  CHECK_FAILS(hx_irregular_exchange_uniform(handle, 8, words, nullptr), HX_ERROR_ARGUMENT, "receive buffer");
  CHECK_FAILS(hx_irregular_exchange_uniform(handle, 8, words, words + 1), HX_ERROR_ARGUMENT, "overlap");
  CHECK_FAILS(hx_irregular_begin_uniform(handle, 8, words, words + 2, nullptr), HX_ERROR_ARGUMENT, "request");
  exchange(object, model, 8);
}

// On a ring, rank 1 sends to rank 0, which it has not listed.
static void an_augment_outside_the_plan(const Object &object, bool is_sent_to) {
  const int me = test_rank();
  plan_procs(object, {(me + 1) % test_size()});
  Model wanted;
  for (int rank : all_ranks()) {
    for (int destination : {(rank + 1) % test_size(), rank}) {
      if (rank != 0 || destination != 1 || is_sent_to) wanted.add(rank, destination, 2);
    }
  }
  wanted.add(1, 0);
  Model possible = wanted;
  possible.destinations[1].clear();

  Transfer transfer(possible, 24);
  if (me == 1) {
    int64_t received = -7;
    CHECK_FAILS(hx_irregular_augment_data_uniform(object.get(), wanted.count(), wanted.mine(), &received),
                HX_ERROR_ARGUMENT, "datum 4 is 0, which create_procs did not list");
    CHECK(received == -7);
    CHECK_FAILS(transfer.attempt(object), HX_ERROR_STATE, "no plan");
  } else if (me == 0 && is_sent_to) {
    augment(object, possible);
    CHECK_FAILS(transfer.attempt(object), HX_ERROR_STATE, "failed on rank 1, so the 2 datums");
    CHECK(transfer.has_arrived());
  } else {
    augment(object, possible);
    transfer.run(object);
  }

  Model next = ring(5);
  augment(object, next);
  exchange(object, next, 24);
}

static void the_class_throws_on_every_rank() {
  halox::sparta::Irregular irregular(MPI_COMM_WORLD);
  int to = test_rank() == 0 ? 4711 : 0;
  try {
    irregular.create_data_uniform(1, &to);
    CHECK(!"rank 4711 exists");
  } catch (const halox::Error &error) {
    CHECK(error.status() == HX_ERROR_ARGUMENT && strstr(error.what(), "is 4711"));
  }
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  Object object = make_object();
  a_destination_out_of_range(object);
  other_bad_plans(object);
  refused_uses_keep_the_plan();
  if (test_size() > 2)
    for (bool is_sent_to : {true, false}) an_augment_outside_the_plan(object, is_sent_to);
  the_class_throws_on_every_rank();
  return test_finish();
}
