// Loads at which the exchange changes its method, and those that SPARTA's class gets wrong.
#include "model.hpp"

#include <halox/sparta.hpp>

static void by_every_call(const Object &object, const Model &model, int64_t size) {
  plan_uniform(object, model);
  exchange(object, model, size);
  Transfer(model, size, Transfer::REPLIES).run(object);
  plan_variable(object, model);
  check_sizes(object, model);
  exchange(object, model, VARIABLE);
  // SPARTA's neighbour list does not survive a variable plan.
  augment(object, model);
  exchange(object, model, size);
  migrate(object, model, size);
  check_sources(object, model);
}

static void nobody_or_one_rank_sends(const Object &object) {
  Model model;
  by_every_call(object, model, 96);
  model.add(test_size() - 1, 0, 5, 96);
  by_every_call(object, model, 96);
}

// Around multiples of a split size of 1000, a mailbox's cell, and the most that travels with a count.
static void sizes_at_the_limits(const Object &object) {
  for (int limit : {96, 1000, 2000, 32760})
    for (int bytes = limit - 1; bytes <= limit + 1; bytes++) {
      by_every_call(object, ring(1, bytes), bytes);
      if (bytes < 3000) by_every_call(object, dealt(bytes, 1), 1);
    }
}

static void grouped_with_several_datums_for_a_rank(const Object &object) {
  Model model;
  for (int source : all_ranks())
    for (int destination : all_ranks()) model.add(source, destination, 2 + source);
  plan_grouped(object, model);
  exchange(object, model, 8);
}

static void a_rank_gets_only_empty_datums(const Object &object) {
  Model model;
  model.add(0, 1 % test_size(), 1, 0);
  model.add(0, 2 % test_size(), 1, 8);
  by_every_call(object, model, 8);
}

// Planning needs no buffers, so these totals cost nothing.
static void totals_beyond_32_bits(const Object &object) {
  plan_variable(object, ring(2049, 1 << 20));
  Model model = ring(1, INT64_C(5) << 30);
  plan_variable(object, model);
  check_sizes(object, model);

  halox::sparta::Irregular irregular(MPI_COMM_WORLD);
  Ranks self(3, test_rank()), sizes(3, 1 << 30);
  int64_t wide = 0;
  CHECK(irregular.create_data_variable(3, self.data(), sizes.data(), wide) == 3 && wide == INT64_C(3) << 30);
  int narrow = 7;
  try {
    irregular.create_data_variable(3, self.data(), sizes.data(), narrow);
    CHECK(!"3 GiB fit into an int");
  } catch (const halox::Error &error) {
    CHECK(strstr(error.what(), "3221225472") && narrow == 7);
  }
}

static void the_applications_messages_are_left_alone(const Object &object) {
  const int TAGS = 20, next = (test_rank() + 1) % test_size(), sent = 12345;
  int got = 0, done = 0;
  MPI_Request sends[TAGS], receive;
  for (int tag = 0; tag < TAGS; tag++) MPI_Isend(&sent, 1, MPI_INT, next, tag, MPI_COMM_WORLD, &sends[tag]);
  by_every_call(object, dealt(1, 4), 4);
  for (int tag = 0; tag < TAGS; tag++, got = 0) {
    MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(got == sent);
  }
  MPI_Waitall(TAGS, sends, MPI_STATUSES_IGNORE);

  MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &receive);
  by_every_call(object, dealt(1, 4), 4);
  MPI_Test(&receive, &done, MPI_STATUS_IGNORE);
  CHECK(!done);
  MPI_Cancel(&receive);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
}

// Rank 0 begins and is in a barrier before any other rank begins, and then waits after all the others.
static void a_sender_is_not_held_up(const Object &object) {
  Model model = dealt(1000);
  plan_uniform(object, model);
  Transfer transfer(model, 96);
  if (test_rank() == 0) transfer.begin(object);
  MPI_Barrier(MPI_COMM_WORLD);
  if (test_rank() != 0) {
    transfer.begin(object);
    transfer.wait();
  }
  MPI_Barrier(MPI_COMM_WORLD);
  transfer.wait();
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  Object object = make_object();
  plan_procs(object, all_ranks());
  nobody_or_one_rank_sends(object);
  sizes_at_the_limits(object);
  grouped_with_several_datums_for_a_rank(object);
  a_rank_gets_only_empty_datums(object);
  totals_beyond_32_bits(object);
  the_applications_messages_are_left_alone(object);
  a_sender_is_not_held_up(object);
  return test_finish();
}
