// Watches halox through MPI's profiling interface, with every send made synchronous.
#include "model.hpp"

#include <set>

struct Traffic {
  int blocking_collectives = 0, reductions = 0, longest_reduction = 0, sends = 0, wildcards = 0;
  std::set<int> partners;
};

static Traffic seen;

static void note_partner(int rank) {
  if (rank == MPI_ANY_SOURCE)
    seen.wildcards++;
  else
    seen.partners.insert(rank);
}

extern "C" {
int MPI_Isend(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request) {
  return MPI_Issend(data, count, type, rank, tag, comm, request);
}

int MPI_Issend(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
               MPI_Request *request) {
  seen.sends++;
  note_partner(rank);
  return PMPI_Issend(data, count, type, rank, tag, comm, request);
}

int MPI_Send(const void *, int, MPI_Datatype, int, int, MPI_Comm) {
  test_fail(__FILE__, __LINE__, "a send blocks");
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request) {
  note_partner(rank);
  return PMPI_Irecv(data, count, type, rank, tag, comm, request);
}

int MPI_Iallreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request *request) {
  seen.reductions++;
  seen.longest_reduction = std::max(seen.longest_reduction, count);
  return PMPI_Iallreduce(in, out, count, type, op, comm, request);
}

int MPI_Barrier(MPI_Comm comm) {
  seen.blocking_collectives++;
  return PMPI_Barrier(comm);
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  seen.blocking_collectives++;
  return PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Reduce_scatter(const void *in, void *out, const int *counts, MPI_Datatype type, MPI_Op op,
                       MPI_Comm comm) {
  seen.blocking_collectives++;
  return PMPI_Reduce_scatter(in, out, counts, type, op, comm);
}

int MPI_Reduce_scatter_block(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                             MPI_Comm comm) {
  seen.blocking_collectives++;
  return PMPI_Reduce_scatter_block(in, out, count, type, op, comm);
}

int MPI_Alltoall(const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                 MPI_Datatype out_type, MPI_Comm comm) {
  seen.blocking_collectives++;
  return PMPI_Alltoall(in, in_count, in_type, out, out_count, out_type, comm);
}

int MPI_Allgather(const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                  MPI_Datatype out_type, MPI_Comm comm) {
  seen.blocking_collectives++;
  return PMPI_Allgather(in, in_count, in_type, out, out_count, out_type, comm);
}
}

static int beside(int step) { return (test_rank() + step + test_size()) % test_size(); }

static int ring_partners() { return std::min(2, test_size() - 1); }

static void check_only_ring_partners() {
  CHECK(seen.blocking_collectives == 0 && seen.wildcards == 0);
  for (int rank : seen.partners) CHECK(rank == beside(-1) || rank == beside(1));
  if (test_mode_is("shared")) CHECK(seen.sends == 0 && seen.reductions == 0);
}

static void planning_has_no_barrier(const Object &object) {
  Model model = ring(10, 7);
  seen = Traffic();
  plan_uniform(object, model);
  exchange(object, model, 96);
  // One count, then one message to each partner. This also shows that the wrappers are in use.
  if (test_mode_is("messages")) CHECK(seen.sends == 1 + ring_partners() && seen.reductions == 1);
  plan_grouped(object, model);
  plan_variable(object, model);
  exchange(object, model, VARIABLE);
  plan_procs(object, {beside(1)});
  check_only_ring_partners();
  CHECK(seen.longest_reduction <= 4);

  seen = Traffic();
  migrate(object, model, 96);
  check_only_ring_partners();
  if (test_mode_is("messages")) CHECK(seen.sends == 1);
}

static void augment_talks_to_neighbours_only(const Object &object) {
  plan_procs(object, test_size() > 2 ? Ranks{beside(-1), beside(1)} : Ranks{beside(1)});
  for (int count : {0, 10}) {
    Model model = ring(count);
    seen = Traffic();
    augment(object, model);
    exchange(object, model, 96);
    check_only_ring_partners();
    CHECK(seen.reductions == 0);
    if (test_mode_is("messages")) CHECK(seen.sends == ring_partners() * (count ? 2 : 1));
  }
}

// Ranks 0 and 1 finish their step before any other rank starts it.
static void augment_waits_for_neighbours_only(const Object &object) {
  const bool early = test_rank() < 2;
  plan_procs(object, early ? Ranks{0, 1} : Ranks{});
  Model model;
  model.add(0, 1, 3);
  model.add(1, 0, 4);
  if (!early) MPI_Barrier(MPI_COMM_WORLD);
  augment(object, model);
  exchange(object, model, 96);
  if (early) MPI_Barrier(MPI_COMM_WORLD);
}

static void everybody_sends_at_once(const Object &object) {
  plan_procs(object, all_ranks());
  for (int each : {1, 2000}) {
    Model model = dealt(each, 50);
    plan_variable(object, model);
    exchange(object, model, VARIABLE);
    augment(object, model);
    Transfer(model, 50, Transfer::REPLIES).run(object);
    migrate(object, model, 50);
  }
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  Object first = make_object();
  // The context exists now, and further objects must be cheap.
  seen = Traffic();
  Object object = make_object();
  CHECK(seen.blocking_collectives == 0 && seen.sends == 0 && seen.reductions <= 1);
  planning_has_no_barrier(object);
  augment_talks_to_neighbours_only(object);
  augment_waits_for_neighbours_only(object);
  everybody_sends_at_once(object);
  return test_finish();
}
