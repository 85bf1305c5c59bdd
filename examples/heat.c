// The heat equation in a box that is periodic from west to east, insulated at the sides and heated from
// below. Each step updates the core of a tile while its ghosts travel. The box is simulated on all ranks,
// then on one, and the two results are compared bit for bit.
//
// usage: mpiexec -n RANKS heat
#include "support.h"

enum { NZ = 40, NY = 50, NX = 60, STEPS = 200 };
enum { Z, Y, X }; // in the order of an array's subscripts

static const double RATE = 0.15, FLOOR = 100, CEILING = 0;

// A hot ball, off centre and close to the periodic seam.
static double *initial_state(void) {
  double *box = zeros(NZ * NY * NX, sizeof *box), *cell = box;
  for (int z = 0; z < NZ; z++)
    for (int y = 0; y < NY; y++)
      for (int x = 0; x < NX; x++)
        *cell++ = (z - 22) * (z - 22) + (y - 20) * (y - 20) + (x - 10) * (x - 10) < 81 ? 500 : 0;
  return box;
}

static void update(const hx_box *box, const int64_t *stride, const double *now, double *next) {
  const int64_t row = stride[Y], plane = stride[Z];
  for (int64_t z = box->begin[Z]; z < box->end[Z]; z++)
    for (int64_t y = box->begin[Y]; y < box->end[Y]; y++)
      for (int64_t x = box->begin[X]; x < box->end[X]; x++) {
        const int64_t i = z * plane + y * row + x;
        const double around =
            now[i - 1] + now[i + 1] + now[i - row] + now[i + row] + now[i - plane] + now[i + plane];
        next[i] = now[i] + RATE * (around - 6 * now[i]);
      }
}

// Advances `whole`, which only rank 0 of the context has.
static void simulate(const hx_context *context, double *whole) {
  const hx_axis axes[] = {[Z] = {.cells = NZ}, [Y] = {.cells = NY}, [X] = {.cells = NX, .periodic = 1}};
  const hx_field_spec spec = {
      .type = HX_DOUBLE,
      .halo = 1,
      .star = 1, // the stencil reads no edges or corners
      .axes[Y] = {.wall = {HX_WALL_EVEN, HX_WALL_EVEN}},
      .axes[Z] = {.wall = {HX_WALL_CONSTANT, HX_WALL_CONSTANT}, .constant = {&FLOOR, &CEILING}},
  };
  hx_grid *grid;
  hx_field *temperature;
  hx_field_info layout;
  hx_overlap parts;
  void *arrays[2];
  check(hx_grid_create(context, 3, axes, NULL, &grid));
  check(hx_field_create(grid, &spec, &temperature));
  check(hx_field_describe(temperature, &layout));
  check(hx_field_describe_overlap(temperature, 0, &parts));
  for (int i = 0; i < 2; i++) check(hx_field_allocate(temperature, &arrays[i]));

  check(hx_field_scatter(temperature, 0, whole, arrays[0]));
  for (int step = 0; step < STEPS; step++) {
    double *now = arrays[step % 2], *next = arrays[(step + 1) % 2];
    hx_request *request;
    check(hx_grid_begin(grid, 0, 1, &(hx_grid_array){temperature, now}, &request));
    update(&parts.core, layout.stride, now, next);
    check(hx_request_wait(&request));
    for (int i = 0; i < parts.rim_count; i++) update(&parts.rim[i], layout.stride, now, next);
  }
  check(hx_field_gather(temperature, 0, arrays[STEPS % 2], whole));

  check(hx_field_destroy(temperature)); // and its arrays
  check(hx_grid_destroy(grid));
}

static void compare_with_one_rank(const double *result, int ranks) {
  hx_context *serial;
  double *expected = initial_state(), sum = 0;
  check(hx_context_create_serial(&serial));
  simulate(serial, expected);
  check(hx_context_destroy(serial));
  if (memcmp(result, expected, NZ * NY * NX * sizeof *result))
    fail("the result differs from that of one rank");
  free(expected);

  for (int i = 0; i < NZ * NY * NX; i++) sum += result[i];
  printf("After %d steps the mean temperature is %.6f, with the same bits on %d ranks as on one.\n", STEPS,
         sum / (NZ * NY * NX), ranks);
}

int main(int argc, char **argv) {
  hx_context *context;
  int rank, ranks;
  MPI_Init(&argc, &argv);
  check(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  check(hx_context_rank(context, &rank));
  check(hx_context_size(context, &ranks));

  double *whole = rank == 0 ? initial_state() : NULL;
  simulate(context, whole);
  if (rank == 0) compare_with_one_rank(whole, ranks);

  free(whole);
  check(hx_context_destroy(context));
  MPI_Finalize();
  return 0;
}
