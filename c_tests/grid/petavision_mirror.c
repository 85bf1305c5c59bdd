/* PetaVision mirrors a layer's edges on every rank and then exchanges borders. One exchange of a field with
 * even mirrors gives the same array. */
#include "setup.h"

static int64_t mirrored(int64_t at, int64_t before, int64_t cells) {
  return at < before ? 2 * before - 1 - at : at >= before + cells ? 2 * (before + cells) - 1 - at : at;
}

static void compare(const hx_context *context, int rows, hx_layer l) {
  const int columns = test_size() / rows;
  const int64_t width = l.left + l.nx + l.right, height = l.up + l.ny + l.down;
  const int64_t length = l.nbatch * height * width * l.nf;
  float *theirs = zeros(length, sizeof *theirs), *ours = zeros(length, sizeof *ours);
  for (int64_t i = 0; i < length; i++) {
    const int64_t f = i % l.nf, x = i / l.nf % width, y = i / l.nf / width % height,
                  b = i / l.nf / width / height;
    const int64_t source =
        ((b * height + mirrored(y, l.up, l.ny)) * width + mirrored(x, l.left, l.nx)) * l.nf + f;
    theirs[i] = (float)(test_rank() * length + source);
    ours[i] = source == i ? theirs[i] : -1;
  }

  hx_block *block;
  hx_border *border;
  CHECK_OK(hx_block_create(context, &(hx_triple){rows, columns, 1}, NULL, &block));
  CHECK_OK(hx_border_create(block, &l, NULL, &border));
  CHECK_OK(hx_border_exchange(border, theirs));

  hx_grid *grid = grid_new(
      context, 2,
      (hx_axis[]){{.cells = rows * l.ny, .tiles = rows}, {.cells = columns * l.nx, .tiles = columns}});
  const hx_field_spec spec = {.type = HX_FLOAT,
                              .components = (int)l.nf,
                              .batch = l.nbatch,
                              .axes = {{.halo = {l.up, l.down}, .wall = {HX_WALL_EVEN, HX_WALL_EVEN}},
                                       {.halo = {l.left, l.right}, .wall = {HX_WALL_EVEN, HX_WALL_EVEN}}}};
  hx_field *field = field_new(grid, spec);
  CHECK_OK(hx_grid_exchange(grid, 0, 1, &(hx_grid_array){field, ours}));
  CHECK(memcmp(ours, theirs, (size_t)length * sizeof *ours) == 0);

  CHECK_OK(hx_field_destroy(field));
  CHECK_OK(hx_grid_destroy(grid));
  CHECK_OK(hx_border_destroy(border));
  CHECK_OK(hx_block_destroy(block));
  free(ours);
  free(theirs);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = context_new(MPI_COMM_WORLD);
  for (int rows = 1; rows <= test_size(); rows++) {
    if (test_size() % rows) continue;
    compare(context, rows, (hx_layer){8, 8, 1, 1, 2, 2, 2, 2});
    compare(context, rows, (hx_layer){5, 4, 3, 2, 1, 5, 4, 2});
  }
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
