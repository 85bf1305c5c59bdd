/* Reaches halox as Fortran does, past the header's check at link time. Prints why it gets no context. */
#include <halox.h>
#include <stdio.h>

int main(void) {
  hx_context *context = NULL;
  int started;
  MPI_Initialized(&started);
  hx_status status = hx_context_create_fortran(0, NULL, &context);
  puts(hx_last_error());
  return status == HX_ERROR_STATE && !context ? 0 : 1;
}
