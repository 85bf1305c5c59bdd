/* The C side of the comparison. */
#include <halox.h>

int exchange_from_c(hx_grid *grid, const hx_field *field, double *data, int repeats) {
  for (int i = 0; i < repeats; i++) {
    hx_grid_array array = {field, data};
    hx_status status = hx_grid_exchange(grid, 0, 1, &array);
    if (status != HX_OK) return status;
  }
  return HX_OK;
}
