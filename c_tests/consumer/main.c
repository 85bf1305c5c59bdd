/* Compiled as C and as C++ against an installed halox. */
#include "../harness.h"

int main(int argc, char **argv) {
  hx_context *context = NULL;
  test_start(&argc, &argv);
  CHECK(strlen(hx_version()) > 0);
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  CHECK(context);
  hx_context_destroy(context);
  return test_finish();
}
