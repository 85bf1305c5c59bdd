// Counts what libhalox.so takes from glibc's heap. usage: RANKS steady|scaling
#include "model.hpp"

#include <allocator.h>
#include <link.h>

static uintptr_t halox_start, halox_end;
static int64_t calls, bytes;

static int find_halox(dl_phdr_info *library, size_t, void *) {
  if (!strstr(library->dlpi_name, "libhalox.so")) return 0;
  halox_start = library->dlpi_addr;
  for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; part++)
    halox_end = std::max<uintptr_t>(halox_end, halox_start + part->p_vaddr + part->p_memsz);
  return 1;
}

static void note_allocation(void *caller, size_t size) {
  if (uintptr_t(caller) < halox_start || uintptr_t(caller) >= halox_end) return;
  calls++;
  bytes += size;
}

template <class Step> static void check_steady(const char *name, Step step) {
  calls = 0;
  Object object = make_object();
  plan_procs(object, all_ranks());
  for (int warm_up = 0; warm_up < 150; warm_up++) step(object);
  CHECK(calls > 0);
  calls = 0;
  for (int steps = 0; steps < 150; steps++) step(object);
  if (calls)
    test_fail(__FILE__, __LINE__, "150 steady steps of %s allocated %lld times", name, (long long)calls);
}

static void steady_steps_allocate_nothing() {
  for (const Model &model : {ring(12), ring(400), dealt(40)}) {
    check_steady("create", [&](const Object &object) {
      plan_uniform(object, model);
      exchange(object, model, 96);
    });
    check_steady("augment", [&](const Object &object) {
      augment(object, model);
      Transfer datums(model, 96);
      datums.begin(object);
      datums.wait();
      Transfer(model, 8, Transfer::REPLIES).run(object);
    });
    check_steady("migrate", [&](const Object &object) { migrate(object, model, 96); });
  }
}

// The least of several tries, since an early message can cost a buffer.
static int64_t bytes_for_a_ring_of(int ranks) {
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, test_rank() / ranks, 0, &comm);
  Model model = ring(10, 5, Model(ranks, test_rank() % ranks));
  int64_t least = INT64_MAX;
  for (int tries = 0; tries < 10; tries++) {
    Object object = make_object(false, comm);
    bytes = 0;
    plan_procs(object, {model.mine()[0]});
    augment(object, model);
    exchange(object, model, 96);
    plan_variable(object, model);
    exchange(object, model, VARIABLE);
    migrate(object, model, 96);
    least = std::min(least, bytes);
  }
  MPI_Comm_free(&comm);
  return least;
}

static void memory_does_not_grow_with_the_job() {
  int64_t half = bytes_for_a_ring_of(test_size() / 2), whole = bytes_for_a_ring_of(test_size());
  CHECK(half > 0 && whole == half);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 3);
  CHECK(dl_iterate_phdr(find_halox, nullptr));
  if (strcmp(argv[2], "steady") == 0)
    steady_steps_allocate_nothing();
  else
    memory_does_not_grow_with_the_job();
  return test_finish();
}
