/* Runs the README's lines as they stand, and then checks what they have set up. */
#include "harness.h"

int main(int argc, char **argv) {
  test_start(&argc, &argv);
#include "README-1.inc"
  CHECK(*hx_last_error() == 0);

  double *cells = u.data;
  const int64_t plane = info.stride[0], middle = 2 * info.stride[1] + 2;
  for (int64_t z = info.own.begin[0]; z < info.own.end[0]; z++)
    cells[z * plane + middle] = info.origin[0] + z;
  CHECK_OK(hx_grid_exchange(grid, 0, 1, &u));
  for (int64_t z = 0; z < info.extent[0]; z++)
    CHECK(cells[z * plane + middle] == (info.origin[0] + z + axes[0].cells) % axes[0].cells);

  free(cells);
  CHECK_OK(hx_field_destroy(field));
  CHECK_OK(hx_grid_destroy(grid));
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
