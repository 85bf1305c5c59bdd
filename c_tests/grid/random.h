/* Random grids and fields. All ranks draw the same numbers. */
#ifndef HALOX_TEST_GRID_RANDOM_H
#define HALOX_TEST_GRID_RANDOM_H

#include "model.h"

enum { MOST_RANKS = 16 };
enum { CHOSEN, GIVEN, LISTED, OWN, CARTESIAN, TILINGS };

static inline int one_in(test_random *r, int cases) { return test_random_int(r, 1, cases) == 1; }

/* Each mode and job size gets grids of its own. */
static inline test_random random_for_job(int test) {
  const int mode = test_mode_is("messages") + 2 * test_mode_is("two-nodes");
  return test_random_seed((uint64_t)(test * 1000 + test_size() * 10 + mode));
}

/* The context of a Cartesian communicator, from which `axes` then take their tiles and periodicity. */
static inline hx_context *cartesian_context(test_random *r, const model_grid *g, hx_axis *axes) {
  int dimensions[HX_MAX_AXES], periods[HX_MAX_AXES], count = 0;
  const int all = one_in(r, 2);
  MPI_Comm comm;
  for (int a = 0; a < g->count; a++) {
    if (!all && a > 0 && axes[a].tiles == 1) continue;
    dimensions[count] = (int)axes[a].tiles;
    periods[count++] = (int)axes[a].periodic;
    axes[a].tiles = axes[a].periodic = 0;
  }
  MPI_Cart_create(g->comm, count, dimensions, periods, 0, &comm);
  hx_context *context = context_new(comm);
  MPI_Comm_free(&comm);
  return context;
}

/* Where `rank` lies among the tiles of `axis`. */
static inline int64_t position_of(const model_grid *g, int rank, int axis) {
  int64_t faster = 1;
  for (int a = 0; a < g->count; a++)
    if (g->options.first_axis_ranks ? a < axis : a > axis) faster *= g->axes[a].tiles;
  return rank / faster % g->axes[axis].tiles;
}

/* `sizes` is null for even tiles. */
static inline int64_t tile_start(const hx_axis *axis, const int64_t *sizes, int64_t position) {
  int64_t start = 0;
  for (int64_t t = 0; t < position; t++)
    start += sizes ? sizes[t] : axis->cells / axis->tiles + (t < axis->cells % axis->tiles);
  return start;
}

/* Collective over `comm`, whose ranks are those of `context`. */
static inline model_grid random_grid(test_random *r, const hx_context *context, MPI_Comm comm, int number) {
  static const int counts[] = {1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6}, longest[] = {0, 30, 12, 7, 5, 3, 3};
  model_grid g = {.number = number, .comm = comm, .count = counts[test_random_int(r, 0, COUNT(counts) - 1)]};
  int rank, ranks, tiling = number % TILINGS;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  CHECK(ranks <= MOST_RANKS);
  /* A context costs as much as many grids, and a serial one has no communicator. */
  if (tiling == CARTESIAN && (number % 4 || comm == MPI_COMM_SELF)) tiling = LISTED;
  g.options.fortran_order = one_in(r, 2);
  g.options.first_axis_ranks = one_in(r, 2) && tiling != CARTESIAN;
  g.options.own_tiles = tiling == OWN;
  g.options.cartesian = tiling == CARTESIAN;

  for (int a = 0; a < g.count; a++) g.axes[a].tiles = 1;
  const int spread = one_in(r, 2);
  for (int left = ranks, factor = 2, a = test_random_int(r, 0, 5); left > 1; left /= factor) {
    while (left % factor) factor++;
    a += spread ? 1 : test_random_int(r, 0, 5);
    g.axes[a % g.count].tiles *= factor;
  }

  hx_axis axes[HX_MAX_AXES];
  int64_t sizes[HX_MAX_AXES][MOST_RANKS] = {{0}};
  const int uneven = tiling == LISTED || tiling == OWN;
  for (int a = 0; a < g.count; a++) {
    const int tiles = (int)g.axes[a].tiles;
    g.axes[a].cells = test_random_int(r, 1, longest[g.count]);
    if (!one_in(r, 4)) g.axes[a].cells += tiles - 1;
    g.axes[a].periodic = one_in(r, 2);
    for (int cell = 0; cell < g.axes[a].cells; cell++) sizes[a][test_random_int(r, 0, tiles - 1)]++;
  }
  for (int a = 0; a < g.count; a++) {
    const int64_t position = position_of(&g, rank, a);
    axes[a] = g.axes[a];
    if (tiling == CHOSEN && (axes[a].tiles > 1 || one_in(r, 2))) axes[a].tiles = 0;
    if (tiling == LISTED) axes[a].sizes = sizes[a];
    if (tiling == OWN && axes[a].tiles > 1) {
      axes[a].own_start = tile_start(&axes[a], sizes[a], position);
      axes[a].own_cells = sizes[a][position];
    }
  }

  hx_context *cartesian = tiling == CARTESIAN ? cartesian_context(r, &g, axes) : NULL;
  CHECK_OK(hx_grid_create(cartesian ? cartesian : context, g.count, axes, &g.options, &g.handle));
  CHECK_OK(hx_context_destroy(cartesian));
  model_grid_describe(&g);

  int64_t product = 1;
  for (int a = 0; a < g.count; a++) {
    if (tiling == CHOSEN && axes[a].tiles == 0) g.axes[a].tiles = g.tile.tiles[a];
    product *= g.axes[a].tiles;
  }
  CHECK(g.tile.axes == g.count && product == ranks);
  for (int a = 0; a < g.count; a++) {
    const int64_t position = position_of(&g, rank, a), *listed = uneven ? sizes[a] : NULL;
    CHECK(g.tile.tiles[a] == g.axes[a].tiles && g.tile.position[a] == position);
    CHECK(g.tile.start[a] == tile_start(&g.axes[a], listed, position));
    CHECK(g.tile.start[a] + g.tile.cells[a] == tile_start(&g.axes[a], listed, position + 1));
  }
  return g;
}

static inline int is_mirror(hx_wall wall) { return wall >= HX_WALL_EVEN; }

static inline hx_wall random_wall(test_random *r, hx_type type) {
  const hx_wall wall = larger(test_random_int(r, -2, HX_WALL_ODD_ABOUT_POINT), HX_WALL_LEAVE);
  return !has_sign(type) && (wall == HX_WALL_ODD || wall == HX_WALL_ODD_ABOUT_POINT) ? wall - 1 : wall;
}

/* With `wide`, elements are as long as the grid's size allows, since only long rows are copied directly. */
static inline hx_field_spec random_spec(test_random *r, const model_grid *g, hx_type type, int wide) {
  static const int widest[] = {0, 12, 6, 3, 2, 1, 1};
  hx_field_spec spec = {.type = type, .star = one_in(r, 3)};
  spec.components = one_in(r, 2) ? 0 : test_random_int(r, 1, g->count < 4 ? 7 : 3);
  spec.batch = one_in(r, 4) ? test_random_int(r, 1, g->count < 4 ? 3 : 2) : 0;
  spec.halo = one_in(r, 6) && g->count < 5 ? test_random_int(r, 1, 2) : 0;
  /* Only some ranks pad, each in its own way. */
  test_random mine = test_random_seed(test_random_next(r) + (uint64_t)test_rank());
  const int pads = !wide && one_in(r, 3) && one_in(&mine, 2);
  int64_t volume = larger(spec.batch, 1);
  for (int a = 0; a < g->count; a++) {
    hx_field_axis *axis = &spec.axes[a];
    const int has_halo = !spec.halo && !one_in(r, g->count < 5 ? 8 : 2);
    axis->nodal = one_in(r, 3);
    for (int side = 0; side < 2; side++) {
      axis->halo[side] = has_halo ? test_random_int(r, 0, widest[g->count]) : 0;
      axis->wall[side] = random_wall(r, type);
    }
    /* A mirror must not reach past a wall that has no fill. */
    for (int side = 0; side < 2; side++) {
      const int64_t reach = spec.halo + axis->halo[side] + (axis->wall[side] >= HX_WALL_EVEN_ABOUT_POINT);
      if (is_mirror(axis->wall[side]) && axis->wall[!side] == HX_WALL_LEAVE &&
          reach > g->axes[a].cells + axis->nodal)
        axis->wall[!side] = HX_WALL_REPEAT;
    }
    if (pads && one_in(&mine, 2)) axis->allocated = extent_of(g, &spec, a) + test_random_int(&mine, 0, 2);
    volume *= g->axes[a].cells + axis->nodal + 2 * spec.halo + axis->halo[0] + axis->halo[1];
  }
  if (wide) spec.components = (int)larger(30000 / larger(volume, 100), 1);
  return spec;
}

static inline model_field random_field(test_random *r, const model_grid *g) {
  return model_field_new(g, random_spec(r, g, test_random_int(r, HX_BYTE, HX_DOUBLE_COMPLEX), 0));
}

/* Calls `trial` on argv[2] grids. On one rank, half of them have a serial context. */
static inline void on_random_grids(int argc, char **argv, int test,
                                   void (*trial)(test_random *, const model_grid *)) {
  CHECK(argc == 3 && atoi(argv[2]) > 0);
  test_random r = random_for_job(test);
  hx_context *context = context_new(MPI_COMM_WORLD), *serial;
  CHECK_OK(hx_context_create_serial(&serial));
  for (int number = 0; number < atoi(argv[2]); number++) {
    const int alone = test_size() == 1 && number % 2;
    const model_grid g =
        random_grid(&r, alone ? serial : context, alone ? MPI_COMM_SELF : MPI_COMM_WORLD, number);
    trial(&r, &g);
    CHECK_OK(hx_grid_destroy(g.handle));
  }
  CHECK_OK(hx_context_destroy(serial));
  CHECK_OK(hx_context_destroy(context));
}

#endif
