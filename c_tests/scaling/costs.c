// What each kind of creation and exchange costs a rank with two neighbours, in a job of 4 ranks and in one
// of 32. Rank 0 prints the table that docs/performance.md quotes.
#define _GNU_SOURCE
#include "meter.h"

enum { OWNED = 1000, SMALL_JOB = 4, MOST_STEPS = 32, ANY = 1000 };

// What a step may gather from each rank of the job, in bytes. On a node, each further rank may cost so much
// memory.
enum { GATHERED = 256, PER_SEAT = 2048 };

typedef struct {
  const char *name;
  int gathers, most_collectives;
  int64_t cost[COUNTERS];
} Step;

static Step *next_step;

#define STEP(name, gathers, most_collectives, call)                                                          \
  (meter_start(), CHECK_OK(call), metering = 0, note_step(name, gathers, most_collectives, comm))

static void note_step(const char *name, int gathers, int most_collectives, MPI_Comm comm) {
  *next_step = (Step){name, gathers, most_collectives, {0}};
  MPI_Allreduce(meter, next_step++->cost, COUNTERS, MPI_INT64_T, MPI_MAX, comm);
}

static void grids(MPI_Comm comm, hx_context *context, int ranks) {
  static float cells[2 * OWNED];
  const hx_axis axes[] = {{.cells = 16 * ranks, .tiles = ranks, .periodic = 1}, {.cells = 16}};
  hx_grid *grid;
  hx_field *field;
  hx_publisher *publisher;
  hx_block *block;
  hx_border *border;
  STEP("grid", 0, 2, hx_grid_create(context, 2, axes, NULL, &grid));
  STEP("field", 0, 2, hx_field_create(grid, &(hx_field_spec){.type = HX_FLOAT, .halo = 2}, &field));
  STEP("grid exchange", 0, 0, hx_grid_exchange(grid, 0, 1, &(hx_grid_array){field, cells}));
  STEP("grid sum", 0, 0, hx_grid_exchange_reverse(grid, HX_SUM, 0, 1, &(hx_grid_array){field, cells}));
  STEP("publisher", 0, 2, hx_publisher_create_for_field(field, 2, NULL, &publisher));
  STEP("publisher exchange", 0, 0,
       hx_publisher_exchange_borders(publisher, 0) || hx_publisher_wait(publisher, 0));
  STEP("block", 1, ANY,
       hx_block_create(context, &(hx_triple){ranks, 1, 1}, &(hx_triple){ranks, 1, 1}, &block));
  STEP("border", 0, 2, hx_border_create(block, &(hx_layer){16, 16, 1, 1, 2, 2, 2, 2}, NULL, &border));
  STEP("border exchange", 0, 0, hx_border_exchange(border, cells));
  CHECK_OK(hx_border_destroy(border) || hx_block_destroy(block) || hx_publisher_destroy(publisher) ||
           hx_field_destroy(field) || hx_grid_destroy(grid));
}

static void halos(MPI_Comm comm, hx_context *context, int rank, int ranks) {
  static double values[OWNED + 2];
  const int64_t size = OWNED * ranks,
                required[] = {(OWNED * rank + size - 1) % size, OWNED * (rank + 1) % size};
  int64_t globals[OWNED], locals[2];
  hx_distribution *kinds[3];
  hx_halo *made[3];
  for (int at = 0; at < OWNED; at++) globals[at] = (OWNED * rank + at + 10) % size;
  STEP("block distribution", 0, 0, hx_distribution_create_block(context, size, &kinds[0]));
  STEP("general distribution", 0, 4,
       hx_distribution_create_general(context, size, OWNED, globals, &kinds[1]));
  STEP("distribution from own sizes", 1, 4,
       hx_distribution_create_from_own_size(context, size, OWNED, &kinds[2]));
  STEP("halo on ranges", 0, 2, hx_halo_create(kinds[2], 2, required, NULL, &made[0]));
  STEP("halo on a general distribution", 0, 3, hx_halo_create(kinds[1], 2, required, NULL, &made[1]));
  STEP("halo from columns", 0, 2, hx_halo_create_from_columns(kinds[0], 2, required, locals, NULL, &made[2]));
  STEP("halo exchange", 0, 0,
       hx_halo_exchange(made[0], 1, &(hx_halo_array){.owned = values, .type = HX_DOUBLE}));
  for (int at = 0; at < 3; at++) CHECK_OK(hx_halo_destroy(made[at]) || hx_distribution_destroy(kinds[at]));
}

static void particles(MPI_Comm comm, hx_context *context, int rank, int ranks) {
  const int both[] = {(rank + 1) % ranks, (rank + ranks - 1) % ranks};
  double send[2] = {0}, receive[2];
  hx_irregular *irregular;
  int64_t received;
  void *arrived;
  STEP("irregular", 0, 1, hx_irregular_create(context, NULL, &irregular));
  STEP("finding senders", 0, 1, hx_irregular_create_data_uniform(irregular, 2, both, &received));
  STEP("irregular exchange", 0, 0, hx_irregular_exchange_uniform(irregular, 8, send, receive));
  STEP("migrate", 0, 1, hx_irregular_migrate(irregular, 2, both, 8, send, &received, &arrived));
  STEP("fixing neighbours", 0, 2, hx_irregular_create_procs(irregular, 2, both));
  STEP("augment", 0, 0, hx_irregular_augment_data_uniform(irregular, 2, both, &received));
  CHECK_OK(hx_irregular_destroy(irregular));
}

// Each part has a context of its own, so that none meets buffers that another has left.
static int measure(MPI_Comm comm, Step *steps) {
  hx_context *contexts[3];
  int rank;
  MPI_Comm_rank(comm, &rank);
  next_step = steps;
  STEP("context", 1, ANY, hx_context_create(comm, NULL, &contexts[0]));
  CHECK_OK(hx_context_create(comm, NULL, &contexts[1]) || hx_context_create(comm, NULL, &contexts[2]));
  grids(comm, contexts[0], ranks_of(comm));
  halos(comm, contexts[1], rank, ranks_of(comm));
  particles(comm, contexts[2], rank, ranks_of(comm));
  for (int at = 0; at < 3; at++) CHECK_OK(hx_context_destroy(contexts[at]));
  return (int)(next_step - steps);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  const int64_t more = test_size() - SMALL_JOB, is_shared = test_mode_is("shared");
  Step small[MOST_STEPS], large[MOST_STEPS];
  MPI_Comm part;
  MPI_Comm_split(MPI_COMM_WORLD, test_rank() / SMALL_JOB, 0, &part);
  measure(part, small);
  const int count = measure(MPI_COMM_WORLD, large);
  for (int at = 0; at < count && test_rank() == 0; at++) {
    const int64_t *few = small[at].cost, *many = large[at].cost, gathers = large[at].gathers;
    printf("%-32s", large[at].name);
    for (int what = 0; what < COUNTERS; what++) printf("%7d %7d |", (int)few[what], (int)many[what]);
    printf("\n");
    fflush(stdout);
    // A new context also passes on the goodbyes of earlier ones.
    CHECK((gathers || many[MESSAGES] == few[MESSAGES]) && many[COLLECTIVES] == few[COLLECTIVES]);
    CHECK(many[COLLECTIVES] <= large[at].most_collectives);
    CHECK(gathers || !is_shared || many[MESSAGES] + many[COLLECTIVES] == 0);
    CHECK(many[BYTES] <= few[BYTES] + gathers * more * GATHERED);
    // Numbers in the terms of an agreement have a digit more.
    CHECK(many[MEMORY] <= few[MEMORY] + 16 + more * (is_shared * PER_SEAT + gathers * GATHERED));
  }
  MPI_Comm_free(&part);
  return test_finish();
}
