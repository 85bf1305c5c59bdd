/* The launcher gives every rank, on either node, the environment of its mode. */
#include "harness.h"

static int variable_is(const char *name, const char *expected) {
  const char *value = getenv(name);
  return value && strcmp(value, expected) == 0;
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(getenv("TEST_MODE"));
  CHECK(variable_is("TEST_GREETING", "hello"));
  if (test_mode_is("messages")) CHECK(variable_is("HALOX_SHARED_MEMORY", "0"));
  /* Ranks that outnumber cores and do not yield would run out of time here. */
  for (int i = 0; i < 500; i++) MPI_Barrier(MPI_COMM_WORLD);
  return test_finish();
}
