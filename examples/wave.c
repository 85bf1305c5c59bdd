// Spiral waves in a sheet of spiking neurons. A spike reaches near cells after one step and far cells later.
// The sheet is simulated on all ranks, then on one, and the two results are compared.
//
// usage: mpiexec -n 4 wave [PICTURE.png]
#include "support.h"

#include <math.h>

enum { WIDTH = 720, HEIGHT = 360, STEPS = 260, REACH = 3, LEVELS = 2, REST = 22 };

typedef struct {
  float voltage, threshold;
  int age; // steps since the last spike
} neuron;

// A spiral grows wherever the phase of firing winds round a point.
static neuron initial_state(int x, int y) {
  static const int cores[][3] = {{130, 110, 1}, {250, 270, -1}, {400, 130, -1}, {560, 250, 1}, {640, 80, -1}};
  double turns = 8;
  for (int i = 0; i < 5; i++) turns += cores[i][2] * atan2(y - cores[i][1], x - cores[i][0]) / 6.283185307;
  // Uneven thresholds keep the fronts from following the grid.
  uint32_t hash = (uint32_t)(y * WIDTH + x) * 2654435761u;
  hash = (hash ^ hash >> 15) * 2246822519u;
  return (neuron){0, 0.3f + (float)(hash >> 22) / 1500, (int)(fmod(turns, 1) * 2 * REST)};
}

// Adds the spikes of `delay` steps ago to the cells that they reach now. Lists ascend and include the halo,
// so a cell gets its inputs in the same order however the sheet is divided.
static void deliver(hx_publisher *spikes, int delay, neuron *tile, int nx, int ny) {
  hx_cube cube;
  check(hx_publisher_create_cube(spikes, delay, &cube)); // waits for the neighbours' borders
  for (int64_t i = 0; i < cube.active_counts[0]; i++) {
    const hx_active spike = cube.active[i];
    const int sx = (int)spike.index % (nx + 2 * REACH) - REACH;
    const int sy = (int)spike.index / (nx + 2 * REACH) - REACH;
    for (int y = sy - REACH; y <= sy + REACH; y++)
      for (int x = sx - REACH; x <= sx + REACH; x++) {
        const int distance2 = (x - sx) * (x - sx) + (y - sy) * (y - sy);
        const int arrival = distance2 <= 5 ? 0 : distance2 <= 13 ? 1 : -1;
        if (arrival == delay && x >= 0 && x < nx && y >= 0 && y < ny)
          tile[y * nx + x].voltage += spike.value / (float)(4 + distance2);
      }
  }
}

// Simulates this rank's tile, and returns a sheet that is zero elsewhere.
static neuron *simulate(const hx_context *context, hx_triple grid) {
  const int nx = WIDTH / grid.columns, ny = HEIGHT / grid.rows;
  const hx_layer layer = {nx, ny, .nf = 1, .nbatch = 1, REACH, REACH, REACH, REACH};
  const hx_publisher_options options = {.sparse = 1};
  hx_block *block;
  hx_block_info info;
  hx_publisher *spikes;
  check(hx_block_create(context, &grid, NULL, &block));
  check(hx_block_describe(block, &info));
  check(hx_publisher_create(block, &layer, LEVELS, &options, &spikes));

  const int left = info.position.columns * nx, top = info.position.rows * ny;
  neuron *tile = zeros(nx * ny, sizeof *tile);
  for (int i = 0; i < nx * ny; i++) tile[i] = initial_state(left + i % nx, top + i / nx);

  for (int step = 0; step < STEPS; step++) {
    void *level;
    check(hx_publisher_increase_time_level(spikes));
    check(hx_publisher_acquire(spikes, &level));
    for (int y = 0; y < ny; y++) {
      float *row = (float *)level + (y + REACH) * (nx + 2 * REACH) + REACH;
      for (int x = 0; x < nx; x++) {
        neuron *cell = &tile[y * nx + x];
        row[x] = cell->age == 0;
        cell->age = cell->age >= REST && cell->voltage > cell->threshold ? 0 : cell->age + 1;
        cell->voltage = cell->age < REST ? 0 : 0.8f * cell->voltage;
      }
    }
    check(hx_publisher_commit(spikes, step));
    // The older level comes first, while the borders of the new one travel.
    for (int delay = LEVELS - 1; delay >= 0; delay--) deliver(spikes, delay, tile, nx, ny);
  }

  neuron *sheet = zeros(WIDTH * HEIGHT, sizeof *sheet);
  for (int y = 0; y < ny; y++) memcpy(&sheet[(top + y) * WIDTH + left], &tile[y * nx], nx * sizeof *tile);
  free(tile);
  check(hx_publisher_destroy(spikes));
  check(hx_block_destroy(block));
  return sheet;
}

// A cell glows white when it fires, and cools through orange and purple.
static void write_picture(const char *path, const neuron *sheet) {
  colour *pixels = zeros(WIDTH * HEIGHT, sizeof *pixels);
  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    const double t = (double)sheet[i].age / REST;
    pixels[i] = (colour){10 + 245 * exp(-2 * t * t * t), 10 + 235 * exp(-3.5 * t),
                         35 + 170 * exp(-10 * t) + 85 * exp(-9 * (t - 0.8) * (t - 0.8))};
  }
  write_png(path, WIDTH, HEIGHT, pixels);
  free(pixels);
}

int main(int argc, char **argv) {
  int rank, ranks, sides[2] = {0, 0}, equal = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, sides);
  const hx_triple grid = {.rows = sides[1], .columns = sides[0], .batches = 1};
  if (WIDTH % grid.columns || HEIGHT % grid.rows) {
    if (rank == 0)
      fprintf(stderr, "wave: %d x %d ranks do not divide %d x %d cells; try 1 to 6, 8, 9, 10 or 12 ranks\n",
              grid.columns, grid.rows, WIDTH, HEIGHT);
    MPI_Finalize();
    return 2;
  }

  hx_context *world, *serial;
  check(hx_context_create(MPI_COMM_WORLD, NULL, &world));
  neuron *mine = simulate(world, grid), *sheet = zeros(WIDTH * HEIGHT, sizeof *sheet);
  const int bytes = WIDTH * HEIGHT * sizeof *sheet;
  MPI_Reduce(mine, sheet, bytes, MPI_BYTE, MPI_BOR, 0, MPI_COMM_WORLD);
  check(hx_context_destroy(world));

  if (rank == 0) {
    check(hx_context_create_serial(&serial));
    neuron *reference = simulate(serial, (hx_triple){1, 1, 1});
    equal = memcmp(sheet, reference, bytes) == 0;
    printf("%d x %d neurons, %d steps: the results on %d x %d ranks and on one are %s.\n", WIDTH, HEIGHT,
           STEPS, grid.columns, grid.rows, equal ? "equal bit for bit" : "DIFFERENT");
    if (argc > 1) write_picture(argv[1], sheet);
    check(hx_context_destroy(serial));
    free(reference);
  }
  free(mine);
  free(sheet);
  MPI_Finalize();
  return !equal;
}
