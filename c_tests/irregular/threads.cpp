// Two threads plan and exchange at once, each on a communicator of its own.
#include "model.hpp"

#include <thread>

static void work(const Object &object, Model model, uint64_t first_stamp) {
  for (uint64_t stamp = first_stamp; stamp < first_stamp + 100; stamp++) {
    plan_uniform(object, model);
    check_sources(object, model);
    Transfer(model, 24, Transfer::DATUMS, stamp).run(object);
  }
}

int main(int argc, char **argv) {
  int level;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  test_start(&argc, &argv);
  CHECK(level == MPI_THREAD_MULTIPLE);
  MPI_Comm other;
  MPI_Comm_dup(MPI_COMM_WORLD, &other);
  {
    Object first = make_object(), second = make_object(false, other);
    std::thread thread(work, std::cref(second), dealt(7), 1000);
    work(first, dealt(3), 0);
    thread.join();
  }
  MPI_Comm_free(&other);
  return test_finish();
}
