// Linear shallow water on a rotating cubed sphere: a mound spreads into a ring that crosses the cube's edges
// and corners. The velocities u and v lie on the faces of the cells, and turn into each other where panels
// meet. The sphere is simulated on all ranks, on one fewer and on one, and the results are compared bit for
// bit.
//
// usage: mpiexec -n RANKS shallow_water [PICTURE.png]
#include "support.h"

#include <math.h>

enum { N = 48, SIDE = 16, TILES = 6 * (N / SIDE) * (N / SIDE), STEPS = 150, POINTS = 6 * N * N };
enum { U, V, HEIGHT, FIELDS }; // so a velocity's number is that of its axis

static const double PI = 3.14159265358979323846, DT = 0.0115, ROTATION = 0.8;

typedef struct {
  double x, y, z;
} vector;

static vector mix(double a, vector p, double b, vector q) {
  return (vector){a * p.x + b * q.x, a * p.y + b * q.y, a * p.z + b * q.z};
}
static double dot(vector p, vector q) { return p.x * q.x + p.y * q.y + p.z * q.z; }
static vector unit(vector p) { return mix(1 / sqrt(dot(p, p)), p, 0, p); }

// The directions of a panel's x and y, and of its middle, as hx_seams_cubed_sphere joins them.
static const vector FRAMES[6][3] = {{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}},   {{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
                                    {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}, {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}},
                                    {{0, 0, -1}, {1, 0, 0}, {0, -1, 0}}, {{0, 1, 0}, {1, 0, 0}, {0, 0, -1}}};

static vector position(int64_t panel, double x, double y) {
  const vector *frame = FRAMES[panel];
  return unit(
      mix(1, mix(tan(PI / 2 * (x / N - 0.5)), frame[0], tan(PI / 2 * (y / N - 0.5)), frame[1]), 1, frame[2]));
}

// The face on the low side of a cell.
typedef struct {
  double length, distance, cosine, sine, coriolis;
} face;

typedef struct {
  hx_field_info info[FIELDS];
  double *data[FIELDS], *flow[2], area[SIDE][SIDE];
  vector centres[SIDE + 2][SIDE + 2];
  face faces[2][SIDE + 1][SIDE + 1];
} tile;

// Subscripts count from the first own point.
static int64_t at(const tile *t, int field, int i, int j) {
  return i + 1 + (j + 1) * t->info[field].stride[1];
}
static vector point(const tile *t, double i, double j) {
  return position(t->info[HEIGHT].panel, t->info[HEIGHT].origin[0] + 1 + i,
                  t->info[HEIGHT].origin[1] + 1 + j);
}

#define EACH_CELL                                                                                            \
  for (int j = 0; j < SIDE; j++)                                                                             \
    for (int i = 0; i < SIDE; i++)
// The step to the next cell along the axis is (1 - a, a).
#define EACH_FACE(a)                                                                                         \
  for (int j = 0; j < SIDE + a; j++)                                                                         \
    for (int i = 0; i < SIDE + 1 - a; i++)

static void measure(tile *t) {
  EACH_CELL {
    const vector p = mix(1, point(t, i + 1, j + 1), -1, point(t, i, j)),
                 q = mix(1, point(t, i + 1, j), -1, point(t, i, j + 1));
    t->area[j][i] = sqrt(dot(p, p) * dot(q, q) - dot(p, q) * dot(p, q)) / 2;
  }
  for (int a = 0; a < 2; a++) EACH_FACE(a) {
      const vector along = mix(1, point(t, i + a, j + 1 - a), -1, point(t, i, j));
      const vector across = mix(1, t->centres[j + 1][i + 1], -1, t->centres[j + 1 - a][i + a]);
      const double cosine = dot(unit(along), unit(across));
      t->faces[a][j][i] =
          (face){sqrt(dot(along, along)), sqrt(dot(across, across)), cosine, sqrt(1 - cosine * cosine),
                 2 * ROTATION * point(t, i + a / 2.0, j + (1 - a) / 2.0).z};
    }
}

// The mean of the other velocity round a face.
static double sideways(const tile *t, int a, int i, int j) {
  const double *w = t->data[1 - a];
  return (w[at(t, 1 - a, i, j)] + w[at(t, 1 - a, i + a, j + 1 - a)] + w[at(t, 1 - a, i + a - 1, j - a)] +
          w[at(t, 1 - a, i + 2 * a - 1, j + 1 - 2 * a)]) /
         4;
}

static void accelerate(tile *t, int a) {
  EACH_FACE(a) {
    const face f = t->faces[a][j][i];
    const double *h = t->data[HEIGHT],
                 slope = (h[at(t, HEIGHT, i, j)] - h[at(t, HEIGHT, i + a - 1, j - a)]) / f.distance;
    double *w = &t->data[a][at(t, a, i, j)];
    *w += DT * ((1 - 2 * a) * f.coriolis * (sideways(t, a, i, j) - f.cosine * *w) / f.sine - slope);
  }
}

static void find_flows(tile *t) {
  for (int a = 0; a < 2; a++) EACH_FACE(a) {
      const face f = t->faces[a][j][i];
      t->flow[a][at(t, a, i, j)] =
          f.length * (t->data[a][at(t, a, i, j)] - f.cosine * sideways(t, a, i, j)) / f.sine;
    }
}

static void drain(tile *t) {
  EACH_CELL {
    const double outflow = t->flow[U][at(t, U, i + 1, j)] - t->flow[U][at(t, U, i, j)] +
                           t->flow[V][at(t, V, i, j + 1)] - t->flow[V][at(t, V, i, j)];
    t->data[HEIGHT][at(t, HEIGHT, i, j)] -= DT * outflow / t->area[j][i];
  }
}

static hx_grid *create_sphere(const hx_context *context, int *count) {
  const hx_axis axes[] = {{.cells = N}, {.cells = N}};
  hx_seam seams[HX_CUBE_SEAMS];
  hx_tile mine[TILES];
  hx_grid *grid;
  int rank, ranks;
  check(hx_context_rank(context, &rank));
  check(hx_context_size(context, &ranks));
  *count = 0;
  for (int k = rank * TILES / ranks, across = N / SIDE; k < (rank + 1) * TILES / ranks; k++) {
    const int x = k % across * SIDE, y = k / across % across * SIDE;
    mine[(*count)++] = (hx_tile){.cells = {{x, y}, {x + SIDE, y + SIDE}}, .panel = k / across / across};
  }
  check(hx_seams_cubed_sphere(2, axes, 0, 1, seams));
  const hx_tile_options options = {.fortran_order = 1, .seam_count = HX_CUBE_SEAMS, .seams = seams};
  check(hx_grid_create_from_tiles(context, 2, axes, *count, mine, &options, &grid));
  return grid;
}

// Leaves the heights of all panels in `heights` on rank 0.
static void simulate(const hx_context *context, double *heights) {
  int count;
  hx_grid *grid = create_sphere(context, &count);
  hx_field *fields[FIELDS], *places;
  void *memory[FIELDS], *flow_memory[2];
  for (int f = 0; f < FIELDS; f++) {
    const int along = f == HEIGHT ? 0 : f + 1;
    const hx_field_spec spec = {
        .type = HX_DOUBLE, .halo = 1, .axes = {{.nodal = f == U}, {.nodal = f == V}}, .along = &along};
    check(hx_field_create(grid, &spec, &fields[f]));
    check(hx_field_allocate(fields[f], &memory[f]));
    if (f != HEIGHT) check(hx_field_allocate(fields[f], &flow_memory[f]));
  }
  check(hx_field_create(grid, &(hx_field_spec){.type = HX_DOUBLE, .components = 3, .halo = 1}, &places));

  tile *tiles = zeros(count, sizeof *tiles);
  hx_grid_array centres[TILES], levels[TILES], velocities[2 * TILES], flows[2 * TILES];
  for (int k = 0; k < count; k++) {
    tile *t = &tiles[k];
    for (int f = 0; f < FIELDS; f++) {
      hx_grid_array *array = f == HEIGHT ? &levels[k] : &velocities[2 * k + f];
      check(hx_field_on_tile(fields[f], k, &array->field));
      check(hx_field_describe(array->field, &t->info[f]));
      array->data = t->data[f] = (double *)((char *)memory[f] + t->info[f].offset);
      if (f != HEIGHT)
        flows[2 * k + f] = (hx_grid_array){
            array->field, t->flow[f] = (double *)((char *)flow_memory[f] + t->info[f].offset)};
    }
    check(hx_field_on_tile(places, k, &centres[k].field));
    centres[k].data = t->centres;
    EACH_CELL {
      const vector centre = t->centres[j + 1][i + 1] = point(t, i + 0.5, j + 0.5);
      t->data[HEIGHT][at(t, HEIGHT, i, j)] = exp(60 * (dot(centre, unit((vector){3, 1, 1})) - 1));
    }
  }
  check(hx_grid_exchange(grid, 0, count, centres));
  for (int k = 0; k < count; k++) measure(&tiles[k]);

  for (int step = 0; step < STEPS; step++) {
    check(hx_grid_exchange(grid, 0, count, levels));
    for (int a = 0; a < 2; a++) {
      for (int k = 0; k < count; k++) accelerate(&tiles[k], a);
      // Both panels have computed the faces between them. One of the two values counts.
      check(hx_grid_exchange_shared_copy(grid, 2 * count, velocities));
      check(hx_grid_exchange(grid, 0, 2 * count, velocities));
    }
    for (int k = 0; k < count; k++) find_flows(&tiles[k]);
    check(hx_grid_exchange_shared_copy(grid, 2 * count, flows));
    for (int k = 0; k < count; k++) drain(&tiles[k]);
  }
  check(hx_field_gather(fields[HEIGHT], 0, memory[HEIGHT], heights));

  free(tiles);
  for (int f = 0; f < FIELDS; f++) check(hx_field_destroy(fields[f]));
  check(hx_field_destroy(places));
  check(hx_grid_destroy(grid));
}

// A map by longitude and latitude, with the cube's edges.
static void write_picture(const char *path, const double *heights) {
  enum { WIDE = 720, HIGH = 360 };
  colour *pixels = zeros(WIDE * HIGH, sizeof *pixels);
  for (int k = 0; k < WIDE * HIGH; k++) {
    const double east = (k % WIDE + 0.5) * 2 * PI / WIDE - PI, south = (k / WIDE + 0.5) * PI / HIGH;
    const vector p = {sin(south) * cos(east), sin(south) * sin(east), cos(south)};
    int panel = 0;
    for (int other = 1; other < 6; other++)
      panel = dot(p, FRAMES[other][2]) > dot(p, FRAMES[panel][2]) ? other : panel;
    const vector *frame = FRAMES[panel];
    const double x = atan2(dot(p, frame[0]), dot(p, frame[2])) * 2 / PI,
                 y = atan2(dot(p, frame[1]), dot(p, frame[2])) * 2 / PI;
    const int is_edge = fmax(fabs(x), fabs(y)) > 0.497;
    pixels[k] = is_edge ? (colour){90, 90, 90}
                        : shade(9 * heights[(panel * N + (int)((y + 0.5) * N)) * N + (int)((x + 0.5) * N)]);
  }
  write_png(path, WIDE, HIGH, pixels);
  free(pixels);
}

int main(int argc, char **argv) {
  static double heights[3][POINTS];
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int counts[] = {ranks, ranks > 1 ? ranks - 1 : 1, 1};
  for (int run = 0; run < 3; run++) {
    hx_context *context = first_ranks(counts[run]);
    if (context) simulate(context, heights[run]);
    check(hx_context_destroy(context));
    if (memcmp(heights[run], heights[0], sizeof heights[0]))
      fail("the result depends on the number of ranks");
  }
  for (int k = 0; k < POINTS; k++)
    if (!(fabs(heights[0][k]) < 0.3)) fail("the mound has not spread");
  if (rank == 0)
    printf("After %d steps the heights have the same bits on %d, %d and 1 ranks.\n", STEPS, ranks, counts[1]);
  if (rank == 0) write_picture(argc > 1 ? argv[1] : "shallow_water.png", heights[0]);
  MPI_Finalize();
  return 0;
}
