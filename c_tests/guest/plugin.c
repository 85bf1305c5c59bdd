// Leaves MPI with halox's callbacks: that for its end, and that of an attached context.
#include <halox.h>

int use(void) {
  hx_context *context = 0;
  return hx_context_attach(MPI_COMM_WORLD, &context) != HX_OK || hx_context_destroy(context) != HX_OK;
}
