// The exchanges of halos.py, made from C. It loads this as a library, so that both take turns in one run.
#include <halox.h>
#include <stddef.h>

hx_status repeat_exchange(int comm, int count, const int64_t *cells, int times, double *seconds) {
  hx_context *context = NULL;
  hx_grid *grid = NULL;
  hx_field *field = NULL;
  hx_grid_array array;
  hx_axis axes[3] = {{.cells = 0}};
  for (int a = 0; a < count; a++) axes[a] = (hx_axis){.cells = cells[a], .periodic = 1, .tiles = a > 0};
  hx_status status = hx_context_attach_fortran(comm, &context);
  if (!status) status = hx_grid_create(context, count, axes, NULL, &grid);
  if (!status) status = hx_field_create(grid, &(hx_field_spec){.type = HX_DOUBLE, .halo = 1}, &field);
  if (!status) status = hx_field_allocate(field, &array.data);
  array.field = field;
  // The first round warms up.
  for (int round = 0; round < 2; round++) {
    *seconds = -MPI_Wtime();
    for (int at = 0; at < times && !status; at++) status = hx_grid_exchange(grid, 0, 1, &array);
    *seconds += MPI_Wtime();
  }
  hx_field_destroy(field), hx_grid_destroy(grid), hx_context_destroy(context);
  return status;
}
