// All kinds of objects at once, begun and finished in an order of each rank's own, amid delays, renewals and
// the application's own messages. Every value is a function of its step and global index.
// usage: chaos RANKS SEED STEPS. A step has at least eight exchanges on each rank.
#define _POSIX_C_SOURCE 200809L
#include <harness.h>
#include <sys/resource.h>

enum { WIDTH = 600, ROWS = 2, OWNED = 50, GHOSTS = 30, LEVELS = 3, MOST_DATUMS = 40, KINDS = 8 };
enum { BLOCK = 8, SWARM = 4 };
enum { TILE = (ROWS + 2) * WIDTH };

static hx_context *context;
static hx_block *block;
static hx_grid *grid;
static hx_field *field;
static hx_border *border;
static hx_publisher *publisher;
static hx_halo *halo;
static hx_irregular *irregular;
static float *on_grid, on_border[TILE], activity[TILE], owned[OWNED + GHOSTS];
static int64_t required[GHOSTS], arrived[12 * MOST_DATUMS][2];

// Two blocks of a ring on each rank, their transfer to a regular grid, and particles on that grid.
static hx_grid *blocks, *ring;
static hx_field *on_blocks, *on_ring;
static hx_transfer *transfer;
static hx_particles *particles;
static float block_cells[2][BLOCK + 2], ring_cells[2 * BLOCK], charges[SWARM + 2];
static double places[SWARM + 2];

static float value(long step, long index) { return (float)((step * 7919 + index) % 1000003); }

static void fill_tile(float *tile, long step) {
  for (int at = WIDTH; at < TILE - WIDTH; at++) tile[at] = value(step, test_rank() * ROWS * WIDTH + at);
}

static void check_tile(const float *tile, long step) {
  const int first = test_rank() == 0 ? WIDTH : 0, end = test_rank() == test_size() - 1 ? TILE - WIDTH : TILE;
  const long offset = test_rank() * ROWS * WIDTH;
  for (int at = first; at < end; at++) CHECK(tile[at] == value(step, offset + at));
}

static int first_of_block(int at) { return (test_rank() + at * test_size()) * BLOCK; }

// A particle's number follows from its place, whichever image it is.
static long number_at(double place) { return (long)((place + test_size()) * SWARM) % (SWARM * test_size()); }

// The particles start on the rank before their own.
static void plan_particles(void) {
  const hx_positions positions = {.axis = {places}, .type = HX_DOUBLE};
  int64_t count = 0;
  for (int at = 0; at < SWARM; at++) places[at] = test_rank() + 1 + (at + 0.5) / SWARM;
  CHECK_OK(hx_particles_plan_migration(particles, SWARM, &positions, &count));
  CHECK(count == SWARM && hx_particles_migrate(particles, 0, &positions, NULL) == HX_OK);
  CHECK(hx_particles_plan_ghosts(particles, SWARM, &positions, 1.0 / SWARM, &count) == HX_OK && count == 2);
}

static void renew_blocks(void) {
  const hx_axis axis = {.cells = 2 * BLOCK * test_size(), .periodic = 1};
  hx_tile tiles[2] = {{.panel = 0}, {.panel = 0}};
  for (int at = 0; at < 2; at++)
    tiles[at].cells.end[0] = BLOCK + (tiles[at].cells.begin[0] = first_of_block(at));
  CHECK(hx_field_destroy(on_blocks) + hx_field_destroy(on_ring) + hx_grid_destroy(blocks) +
            hx_grid_destroy(ring) ==
        0);
  CHECK_OK(hx_grid_create_from_tiles(context, 1, &axis, 2, tiles, NULL, &blocks));
  CHECK_OK(hx_grid_create(context, 1, &axis, NULL, &ring));
  CHECK_OK(hx_field_create(blocks, &(hx_field_spec){.type = HX_FLOAT, .halo = 1}, &on_blocks));
  CHECK_OK(hx_field_create(ring, &(hx_field_spec){.type = HX_FLOAT}, &on_ring));
}

static void begin_on_blocks(int kind, hx_request **request) {
  hx_grid_array arrays[2] = {{.data = block_cells[0]}, {.data = block_cells[1]}};
  for (int at = 0; at < 2; at++) CHECK_OK(hx_field_on_tile(on_blocks, at, &arrays[at].field));
  const hx_positions positions = {.axis = {places}, .type = HX_DOUBLE};
  if (kind == 5) CHECK_OK(hx_grid_begin(blocks, 0, 2, arrays, request));
  if (kind == 6)
    CHECK_OK(hx_transfer_begin(transfer, HX_REPLACE, 1, (const void *[]){block_cells[0], block_cells[1]},
                               (void *[]){ring_cells}, request));
  if (kind == 7)
    CHECK_OK(hx_particles_begin(particles, 1, &positions,
                                &(hx_halo_array){.owned = charges, .type = HX_FLOAT}, request));
}

static void fill_blocks(long step) {
  for (int at = 0; at < 2 * BLOCK; at++)
    block_cells[at / BLOCK][1 + at % BLOCK] = value(step, first_of_block(at / BLOCK) + at % BLOCK);
  for (int at = 0; at < SWARM; at++) charges[at] = value(step, number_at(places[at]));
}

static void check_blocks(long step) {
  const int cells = 2 * BLOCK * test_size();
  for (int block = 0; block < 2; block++)
    for (int at = 0; at < BLOCK + 2; at++)
      CHECK(block_cells[block][at] == value(step, (first_of_block(block) + at - 1 + cells) % cells));
  for (int at = 0; at < 2 * BLOCK; at++) CHECK(ring_cells[at] == value(step, 2 * BLOCK * test_rank() + at));
  for (int at = 0; at < SWARM + 2; at++) CHECK(charges[at] == value(step, number_at(places[at])));
}

// Renews one kind of object.
static void renew(int kind, test_random *own) {
  const hx_layer layer = {WIDTH, ROWS, 1, 1, 0, 0, 1, 1};
  if (kind == 0) {
    const hx_axis axes[2] = {{.cells = ROWS * test_size()}, {.cells = WIDTH, .tiles = 1}};
    const hx_field_spec spec = {.type = HX_FLOAT, .axes = {{.halo = {1, 1}}}};
    void *data = NULL;
    CHECK(hx_field_destroy(field) == HX_OK && hx_grid_destroy(grid) == HX_OK);
    CHECK_OK(hx_grid_create(context, 2, axes, NULL, &grid));
    CHECK_OK(hx_field_create(grid, &spec, &field));
    CHECK_OK(hx_field_allocate(field, &data));
    on_grid = data;
  } else if (kind == 1) {
    CHECK_OK(hx_border_destroy(border));
    CHECK_OK(hx_border_create(block, &layer, NULL, &border));
  } else if (kind == 2) {
    const hx_halo_options options = {.keep_order = 1};
    hx_distribution *distribution = NULL;
    for (int at = 0; at < GHOSTS; at++) required[at] = test_random_int(own, 0, OWNED * test_size() - 1);
    CHECK_OK(hx_halo_destroy(halo));
    CHECK_OK(hx_distribution_create_block(context, OWNED * test_size(), &distribution));
    CHECK_OK(hx_halo_create(distribution, GHOSTS, required, &options, &halo));
    CHECK_OK(hx_distribution_destroy(distribution));
  } else if (kind == 3) {
    CHECK_OK(hx_irregular_destroy(irregular));
    CHECK_OK(hx_irregular_create(context, NULL, &irregular));
  } else if (kind == 4) {
    CHECK_OK(hx_publisher_destroy(publisher));
    CHECK_OK(hx_publisher_create(block, &layer, LEVELS, NULL, &publisher));
  } else if (kind == 5) {
    renew_blocks();
  } else if (kind == 6) {
    CHECK_OK(hx_transfer_destroy(transfer));
    CHECK_OK(hx_transfer_create(on_blocks, on_ring, NULL, &transfer));
  } else {
    CHECK_OK(hx_particles_destroy(particles));
    CHECK_OK(hx_particles_create(ring, &(hx_particles_axis){.high = test_size()}, NULL, &particles));
    plan_particles();
  }
}

static int destinations_of(int rank, long step, int *destinations) {
  test_random random = test_random_seed((uint64_t)(step * 16 + rank));
  const int count = test_random_int(&random, 0, MOST_DATUMS);
  for (int at = 0; at < count; at++) destinations[at] = test_random_int(&random, 0, test_size() - 1);
  return count;
}

static void check_arrivals(long step, int64_t received) {
  int destinations[MOST_DATUMS], next = 0;
  for (int turn = -1; turn < test_size(); turn++) {
    const int rank = turn < 0 ? test_rank() : turn;
    const int count = turn == test_rank() ? 0 : destinations_of(rank, step, destinations);
    for (int at = 0; at < count; at++) {
      if (destinations[at] != test_rank()) continue;
      CHECK(next < received && arrived[next][0] == step && arrived[next][1] == rank * MOST_DATUMS + at);
      next++;
    }
  }
  CHECK(next == received);
}

// The calls that not every step has. `kind` is the same on all ranks.
static void make_rare_call(int kind, long step, int count, const int *destinations, const void *datums) {
  const int before = (test_rank() + test_size() - 1) % test_size();
  int64_t received = 0, mine = step + test_rank(), other = -1;
  if (kind == 0) {
    void *result = NULL;
    CHECK_OK(
        hx_irregular_migrate(irregular, count, destinations, sizeof arrived[0], datums, &received, &result));
    if (received) memcpy(arrived, result, (size_t)received * sizeof arrived[0]);
    check_arrivals(step, received);
  } else if (kind == 1) {
    int64_t sizes[MOST_DATUMS], bytes = 0;
    for (int at = 0; at < count; at++) sizes[at] = sizeof arrived[0];
    memset(arrived, 0, sizeof arrived);
    CHECK_OK(hx_irregular_create_data_variable(irregular, count, destinations, sizes, &received, &bytes));
    CHECK_OK(hx_irregular_exchange_variable(irregular, datums, arrived));
    check_arrivals(step, received);
  } else if (kind == 2) {
    // Each own row gets back the copy that its neighbour has.
    const hx_grid_array array = {.field = field, .data = on_grid};
    CHECK_OK(hx_grid_exchange_reverse(grid, HX_SUM, 0, 1, &array));
    for (int at = WIDTH; at < TILE - WIDTH; at++) {
      const int copies = at < 2 * WIDTH ? 1 + (test_rank() > 0) : 1 + (test_rank() < test_size() - 1);
      CHECK(on_grid[at] == copies * value(step, test_rank() * ROWS * WIDTH + at));
    }
  } else if (kind == 3) {
    CHECK_OK(hx_context_shift(context, HX_INT64, 1, 1, &mine, 1, &other, &received));
    CHECK(received == 1 && other == step + before);
  } else if (kind == 4) {
    CHECK_OK(hx_context_all_reduce(context, HX_INT64, HX_MAX, 1, &mine, &other));
    CHECK(other == step + test_size() - 1);
  } else if (kind == 5) {
    plan_particles();
  } else if (kind == 6) {
    float whole[12 * 2 * BLOCK];
    CHECK_OK(hx_field_gather(on_ring, step % test_size(), ring_cells, whole));
    for (int at = 0; at < 2 * BLOCK * test_size() && test_rank() == step % test_size(); at++)
      CHECK(whole[at] == value(step, at));
  }
}

static void shuffle(int *order, test_random *random) {
  for (int at = 0; at < KINDS; at++) {
    const int other = test_random_int(random, 0, at);
    order[at] = other == at ? at : order[other];
    order[other] = at;
  }
}

static void take_step(long step, long levels_filled, int rare_call, test_random *own) {
  int destinations[MOST_DATUMS], order[KINDS];
  int64_t datums[MOST_DATUMS][2], received = 0;
  hx_request *requests[KINDS] = {NULL};
  const int count = destinations_of(test_rank(), step, destinations);
  for (int at = 0; at < count; at++) datums[at][0] = step, datums[at][1] = test_rank() * MOST_DATUMS + at;
  for (int at = 0; at < OWNED; at++) owned[at] = value(step, test_rank() * OWNED + at);
  fill_tile(on_grid, step);
  fill_tile(on_border, step + 1);
  fill_tile(activity, step + 2);
  fill_blocks(step);
  CHECK_OK(hx_irregular_create_data_uniform(irregular, count, destinations, &received));
  CHECK_OK(hx_publisher_increase_time_level(publisher));

  long sent = step, heard = -1;
  MPI_Request foreign[2];
  MPI_Irecv(&heard, 1, MPI_LONG, (test_rank() + 1) % test_size(), MPI_ANY_TAG, MPI_COMM_WORLD, &foreign[0]);
  shuffle(order, own);
  for (int at = 0; at < KINDS; at++) {
    const hx_grid_array array = {.field = field, .data = on_grid};
    const hx_halo_array list = {.owned = owned, .type = HX_FLOAT};
    if (test_random_int(own, 0, 2000) == 0) test_sleep_ms(1);
    if (order[at] == 0) CHECK_OK(hx_grid_begin(grid, 0, 1, &array, &requests[0]));
    if (order[at] == 1) CHECK_OK(hx_border_begin(border, on_border, &requests[1]));
    if (order[at] == 2) CHECK_OK(hx_halo_begin(halo, 1, &list, &requests[2]));
    if (order[at] == 3)
      CHECK_OK(hx_irregular_begin_uniform(irregular, sizeof datums[0], datums, arrived, &requests[3]));
    if (order[at] == 4) CHECK_OK(hx_publisher_publish(publisher, activity, (double)step));
    if (order[at] >= 5) begin_on_blocks(order[at], &requests[order[at]]);
  }
  MPI_Isend(&sent, 1, MPI_LONG, (test_rank() + test_size() - 1) % test_size(), (int)(step % 40),
            MPI_COMM_WORLD, &foreign[1]);

  shuffle(order, own);
  for (int at = 0; at < KINDS; at++) {
    if (test_random_int(own, 0, 2000) == 0) test_sleep_ms(1);
    for (int done = test_random_int(own, 0, 1); !done;)
      CHECK_OK(hx_request_test(&requests[order[at]], &done));
    CHECK_OK(hx_request_wait(&requests[order[at]]));
  }
  hx_cube cube;
  const int delay = test_random_int(own, 0, (levels_filled < LEVELS ? (int)levels_filled : LEVELS) - 1);
  CHECK_OK(hx_publisher_create_cube(publisher, delay, &cube));
  check_tile(cube.data, step - delay + 2);
  check_tile(on_grid, step);
  check_tile(on_border, step + 1);
  check_blocks(step);
  check_arrivals(step, received);
  for (int at = 0; at < GHOSTS; at++) CHECK(owned[OWNED + at] == value(step, required[at]));
  make_rare_call(rare_call, step, count, destinations, datums);
  MPI_Status statuses[2];
  MPI_Waitall(2, foreign, statuses);
  CHECK(heard == step);
}

static long peak_kilobytes(void) {
  struct rusage usage;
  CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
  return usage.ru_maxrss;
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 4 && test_size() <= 12);
  const long steps = atol(argv[3]);
  test_random common = test_random_seed((uint64_t)atol(argv[2]));
  test_random own = test_random_seed((uint64_t)(atol(argv[2]) * 100 + test_rank() + 1));
  const hx_triple ranks = {test_size(), 1, 1};
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  CHECK_OK(hx_block_create(context, &ranks, NULL, &block));
  for (int kind = 0; kind < KINDS; kind++) renew(kind, &own);

  long levels_filled = 0, early_peak = 0;
  for (long step = 0; step < steps; step++) {
    const int renewal = test_random_int(&common, 0, 200);
    if (renewal < KINDS) renew(renewal, &own);
    levels_filled = renewal == 4 ? 1 : levels_filled + 1;
    take_step(step, levels_filled, test_random_int(&common, 0, 40), &own);
    if (step == steps / 4) early_peak = peak_kilobytes();
  }
  printf("rank %d: peak memory %ld KB after a quarter, %ld KB at the end\n", test_rank(), early_peak,
         peak_kilobytes());
  CHECK(peak_kilobytes() < early_peak + 2048);

  CHECK(hx_field_destroy(field) + hx_grid_destroy(grid) + hx_border_destroy(border) + hx_halo_destroy(halo) ==
        0);
  CHECK(hx_irregular_destroy(irregular) + hx_publisher_destroy(publisher) + hx_block_destroy(block) == 0);
  CHECK(hx_field_destroy(on_blocks) + hx_field_destroy(on_ring) + hx_grid_destroy(blocks) +
            hx_grid_destroy(ring) ==
        0);
  CHECK(hx_transfer_destroy(transfer) + hx_particles_destroy(particles) == 0);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
