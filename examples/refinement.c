// A blob is carried through a periodic square, under a finer level that follows it. The fine tiles are chosen
// and balanced anew every few steps. Half-way the run is saved, and fewer ranks restart from there and reach
// the same bits.
//
// A level is a grid with holes. Each fine tile has a shadow, a coarse box on its own rank, and transfers
// between the shadows and the coarse level bring ghosts up, and averages and fluxes down.
//
// usage: mpiexec -n RANKS refinement [PICTURE.png]
#include "support.h"

#include <math.h>

enum { N = 128, COARSE_SIDE = 32, BLOCK = 8, MOST = (N / BLOCK) * (N / BLOCK), STEPS = 120, REGRID = 6 };
enum { FLUX_X, FLUX_Y, DENSITY, FIELDS };

// In fine cells per step.
static const double SPEED[2] = {0.55, 0.35};

typedef struct {
  hx_grid *grid;
  int side, count;
  hx_tile tiles[MOST];
  hx_field *fields[FIELDS];
  void *memory[FIELDS], *data[FIELDS][MOST];
  hx_grid_array densities[MOST];
} level;

typedef struct {
  const hx_context *context;
  level *coarse, *fine, *shadow;
  hx_transfer *up, *down[FIELDS];
} hierarchy;

// Subscripts count from the first own point, and only the density has ghosts.
static double *at(const level *l, int field, int k, int i, int j) {
  return (double *)l->data[field][k] +
         (field == DENSITY ? i + 1 + (j + 1) * (l->side + 2) : i + j * (l->side + (field == FLUX_X)));
}

#define EACH(l, first, end_x, end_y)                                                                         \
  for (int k = 0; k < (l)->count; k++)                                                                       \
    for (int j = first; j < end_y; j++)                                                                      \
      for (int i = first; i < end_x; i++)

static hx_grid *create_grid(const hx_context *context, int cells, int count, const hx_tile *tiles) {
  const hx_axis axes[] = {{.cells = cells, .periodic = 1}, {.cells = cells, .periodic = 1}};
  hx_grid *grid;
  check(hx_grid_create_from_tiles(context, 2, axes, count, tiles, &(hx_tile_options){.fortran_order = 1},
                                  &grid));
  return grid;
}

static hx_tile square(int64_t x, int64_t y, int side) {
  return (hx_tile){.cells = {{x, y}, {x + side, y + side}}};
}

static level *create_level(hx_grid *grid, int side) {
  level *l = zeros(1, sizeof *l);
  hx_grid_info info;
  check(hx_grid_describe(grid, &info));
  l->grid = grid, l->side = side, l->count = (int)info.tile_count;
  check(hx_grid_list_tiles(grid, l->count, l->tiles));
  for (int f = 0; f < FIELDS; f++) {
    const hx_field_spec spec = {
        .type = HX_DOUBLE, .halo = f == DENSITY, .axes = {{.nodal = f == FLUX_X}, {.nodal = f == FLUX_Y}}};
    check(hx_field_create(grid, &spec, &l->fields[f]));
    check(hx_field_allocate(l->fields[f], &l->memory[f]));
    for (int k = 0; k < l->count; k++) {
      const hx_field *view;
      hx_field_info layout;
      check(hx_field_on_tile(l->fields[f], k, &view));
      check(hx_field_describe(view, &layout));
      l->data[f][k] = (char *)l->memory[f] + layout.offset;
      if (f == DENSITY) l->densities[k] = (hx_grid_array){view, l->data[f][k]};
    }
  }
  return l;
}

static void destroy_level(level *l) {
  if (!l) return;
  for (int f = 0; f < FIELDS; f++) check(hx_field_destroy(l->fields[f]));
  check(hx_grid_destroy(l->grid));
  free(l);
}

static void copy(hx_transfer *transfer, int field, const level *from, const level *to) {
  check(
      hx_transfer_exchange(transfer, HX_REPLACE, 1, (const void *const *)from->data[field], to->data[field]));
}

static void forget_shadows(hierarchy *h) {
  check(hx_transfer_destroy(h->up));
  for (int f = 0; f < FIELDS; f++) check(hx_transfer_destroy(h->down[f]));
  destroy_level(h->shadow);
}

// Gives the fine ghosts, or all fine points, the value of their coarse cell.
static void interpolate(const hierarchy *h, int only_ghosts) {
  copy(h->up, DENSITY, h->coarse, h->shadow);
  EACH(h->fine, -1, 2 * BLOCK + 1, 2 * BLOCK + 1)
  if (!only_ghosts || i < 0 || j < 0 || i == 2 * BLOCK || j == 2 * BLOCK)
    *at(h->fine, DENSITY, k, i, j) = *at(h->shadow, DENSITY, k, (i + 2) / 2 - 1, (j + 2) / 2 - 1);
}

// Refines the blocks that the blob touches.
static void regrid(hierarchy *h) {
  hx_tile tiles[MOST];
  double weights[MOST];
  int count = 0;
  EACH(h->coarse, 0, COARSE_SIDE / BLOCK, COARSE_SIDE / BLOCK) {
    const int64_t *corner = h->coarse->tiles[k].cells.begin;
    double highest = 0;
    for (int c = 0; c < BLOCK * BLOCK; c++)
      highest = fmax(highest, *at(h->coarse, DENSITY, k, i * BLOCK + c % BLOCK, j * BLOCK + c / BLOCK));
    if (highest > 0.01)
      weights[count] = 1,
      tiles[count++] = square(2 * (corner[0] + i * BLOCK), 2 * (corner[1] + j * BLOCK), 2 * BLOCK);
  }
  hx_grid *flagged = create_grid(h->context, 2 * N, count, tiles), *balanced;
  check(hx_grid_create_balanced(flagged, count, weights, &balanced));
  check(hx_grid_destroy(flagged));

  level *old = h->fine;
  forget_shadows(h);
  h->fine = create_level(balanced, 2 * BLOCK);
  for (int k = 0; k < h->fine->count; k++)
    tiles[k] = square(h->fine->tiles[k].cells.begin[0] / 2, h->fine->tiles[k].cells.begin[1] / 2, BLOCK);
  h->shadow = create_level(create_grid(h->context, N, h->fine->count, tiles), BLOCK);
  check(hx_transfer_create(h->coarse->fields[DENSITY], h->shadow->fields[DENSITY],
                           &(hx_transfer_options){.ghosts = 1}, &h->up));
  for (int f = 0; f < FIELDS; f++)
    check(hx_transfer_create(h->shadow->fields[f], h->coarse->fields[f], NULL, &h->down[f]));

  interpolate(h, 0);
  if (!old) return;
  hx_transfer *kept;
  check(hx_transfer_create(old->fields[DENSITY], h->fine->fields[DENSITY], NULL, &kept));
  copy(kept, DENSITY, old, h->fine);
  check(hx_transfer_destroy(kept));
  destroy_level(old);
}

static void find_fluxes(const level *l) {
  check(hx_grid_exchange(l->grid, 0, l->count, l->densities));
  for (int a = 0; a < 2; a++)
    EACH(l, 0, l->side + 1 - a, l->side + a) * at(l, a, k, i, j) =
        SPEED[a] * *at(l, DENSITY, k, i + a - 1, j - a);
}

static void apply_fluxes(const level *l, double cell) {
  EACH(l, 0, l->side, l->side) * at(l, DENSITY, k, i, j) -=
      (*at(l, FLUX_X, k, i + 1, j) - *at(l, FLUX_X, k, i, j) + *at(l, FLUX_Y, k, i, j + 1) -
       *at(l, FLUX_Y, k, i, j)) /
      cell;
}

// Replaces a coarse field by the mean of the fine one, where there is one.
static void average_down(const hierarchy *h, int f) {
  const int x = f != FLUX_X, y = f != FLUX_Y;
  EACH(h->shadow, 0, BLOCK + !x, BLOCK + !y) * at(h->shadow, f, k, i, j) =
      (*at(h->fine, f, k, 2 * i, 2 * j) + *at(h->fine, f, k, 2 * i + x, 2 * j) +
       *at(h->fine, f, k, 2 * i, 2 * j + y) + *at(h->fine, f, k, 2 * i + x, 2 * j + y)) /
      4;
  copy(h->down[f], f, h->shadow, h->coarse);
}

// Both levels use the fine fluxes where they meet, so no mass is lost.
static void advance(const hierarchy *h) {
  interpolate(h, 1);
  find_fluxes(h->coarse), find_fluxes(h->fine);
  average_down(h, FLUX_X), average_down(h, FLUX_Y);
  apply_fluxes(h->coarse, 2), apply_fluxes(h->fine, 1);
  average_down(h, DENSITY);
}

static void use_file(const level *l, const char *path, int saves) {
  const char *name = "density";
  check((saves ? hx_grid_save : hx_grid_load)(l->grid, path, 1, &name, l->densities));
}

static double mass(const hierarchy *h) {
  double own = 0, all;
  EACH(h->coarse, 0, COARSE_SIDE, COARSE_SIDE) own += *at(h->coarse, DENSITY, k, i, j);
  check(hx_context_all_reduce(h->context, HX_DOUBLE, HX_SUM, 1, &own, &all));
  return all;
}

// Leaves both levels on rank 0. What `fine` has over holes stays.
static void simulate(const hx_context *context, int restarts, double *coarse, double *fine) {
  hx_tile tiles[MOST];
  int rank, ranks, count = 0;
  check(hx_context_rank(context, &rank));
  check(hx_context_size(context, &ranks));
  for (int k = rank, across = N / COARSE_SIDE; k < across * across; k += ranks)
    tiles[count++] = square(k % across * COARSE_SIDE, k / across * COARSE_SIDE, COARSE_SIDE);
  hierarchy h = {.context = context,
                 .coarse = create_level(create_grid(context, N, count, tiles), COARSE_SIDE)};
  EACH(h.coarse, 0, COARSE_SIDE, COARSE_SIDE) {
    const double radius = hypot(tiles[k].cells.begin[0] + i - 35.5, tiles[k].cells.begin[1] + j - 40.5);
    *at(h.coarse, DENSITY, k, i, j) = radius > 15 && radius < 23;
  }
  const double first_mass = mass(&h);

  if (restarts) use_file(h.coarse, "refinement-coarse.nc", 0);
  for (int step = restarts ? STEPS / 2 : 0; step < STEPS; step++) {
    if (step % REGRID == 0) regrid(&h);
    if (step == STEPS / 2 && !restarts) use_file(h.coarse, "refinement-coarse.nc", 1);
    if (step == STEPS / 2) use_file(h.fine, "refinement-fine.nc", !restarts);
    advance(&h);
  }
  if (fabs(mass(&h) / first_mass - 1) > 1e-13) fail("mass has been lost");
  check(hx_field_gather(h.coarse->fields[DENSITY], 0, h.coarse->memory[DENSITY], coarse));
  check(hx_field_gather(h.fine->fields[DENSITY], 0, h.fine->memory[DENSITY], fine));
  forget_shadows(&h), destroy_level(h.fine), destroy_level(h.coarse);
}

static void write_picture(const char *path, const double *coarse, const double *fine) {
  enum { SIZE = 4 * N };
  colour *pixels = zeros(SIZE * SIZE, sizeof *pixels);
  for (int k = 0; k < SIZE * SIZE; k++) {
    const int x = k % SIZE, y = SIZE - 1 - k / SIZE, is_fine = fine[y / 2 * 2 * N + x / 2] >= 0,
              side = 4 * (is_fine ? BLOCK : COARSE_SIDE);
    const int is_edge = (x + 1) % side < 2 || (y + 1) % side < 2;
    pixels[k] = is_edge ? is_fine ? (colour){30, 88, 170} : (colour){170, 170, 170}
                        : shade(is_fine ? fine[y / 2 * 2 * N + x / 2] : coarse[y / 4 * N + x / 4]);
  }
  write_png(path, SIZE, SIZE, pixels);
  free(pixels);
}

int main(int argc, char **argv) {
  static struct { double coarse[N * N], fine[4 * N * N]; } results[2];
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int counts[] = {ranks, ranks > 1 ? ranks - 1 : 1};
  for (int run = 0; run < 2; run++) {
    for (int k = 0; k < 4 * N * N; k++) results[run].fine[k] = -1;
    hx_context *context = first_ranks(counts[run]);
    if (context) simulate(context, run, results[run].coarse, results[run].fine);
    check(hx_context_destroy(context));
  }
  if (memcmp(&results[0], &results[1], sizeof *results)) fail("the restarted run differs");
  if (rank == 0)
    printf("Mass is conserved, and %d ranks restart to the same bits as %d reach.\n", counts[1], ranks);
  if (rank == 0) write_picture(argc > 1 ? argv[1] : "refinement.png", results[0].coarse, results[0].fine);
  MPI_Finalize();
  return 0;
}
