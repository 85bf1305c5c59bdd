/* Small cases that other halo exchanges have got wrong, with their ghosts written out. A cell holds its
 * index, or 10 y + x, and ghosts start at -1. It needs 4 ranks. */
#include "setup.h"

/* Each array is checked after a blocking exchange and after a begin and a wait. */
static void check_ghosts(const hx_context *context, int count, const hx_axis *axes, hx_field_spec spec,
                         const char *expected) {
  hx_grid *grid = grid_new(context, count, axes);
  spec.type = HX_INT32;
  hx_field *field = field_new(grid, spec);
  hx_grid_info tile;
  hx_field_info info;
  CHECK_OK(hx_grid_describe(grid, &tile));
  CHECK_OK(hx_field_describe(field, &info));
  for (int blocking = 1; blocking >= 0; blocking--) {
    int32_t cells[32];
    char text[256] = "";
    const hx_grid_array array = {field, info.length ? cells : NULL};
    hx_request *request = NULL;
    CHECK(info.length <= COUNT(cells));
    for (int i = 0; i < info.length; i++) {
      cells[i] = 0;
      for (int a = 0; a < count && cells[i] >= 0; a++) {
        const int64_t at = i / info.stride[a] % info.extent[a] - info.own.begin[a];
        cells[i] = at < 0 || at >= tile.cells[a] ? -1 : (int32_t)(10 * cells[i] + tile.start[a] + at);
      }
    }
    CHECK_OK(blocking ? hx_grid_exchange(grid, 0, 1, &array) : hx_grid_begin(grid, 0, 1, &array, &request));
    CHECK_OK(hx_request_wait(&request));
    for (int i = 0; i < info.length; i++)
      sprintf(text + strlen(text), "%s%d", i == 0 ? "" : i % info.extent[count - 1] ? " " : " / ", cells[i]);
    if (expected && strcmp(text, expected))
      test_fail(__FILE__, __LINE__, "the array is [%s], expected [%s]", text, expected);
  }
  CHECK_OK(hx_field_destroy(field));
  CHECK_OK(hx_grid_destroy(grid));
}

static void check_ring(const hx_context *context, int cells, int low, int high, const char *expected) {
  check_ghosts(context, 1, &(hx_axis){.cells = cells, .periodic = 1},
               (hx_field_spec){.axes[0].halo = {low, high}}, expected);
}

static void one_rank(const hx_context *context, int rank) {
  CHECK(rank == 0);
  check_ring(context, 4, 1, 1, "3 0 1 2 3 0");
  /* The halo is wider than the domain. */
  check_ring(context, 2, 3, 3, "1 0 1 0 1 0 1 0");
}

/* Rank 0 needs no ghosts. */
static void one_sided_halo(const hx_context *context, int rank) {
  hx_distribution *distribution;
  hx_halo *halo;
  int32_t values[2] = {rank ? 2 : 0, rank ? -1 : 1};
  CHECK_OK(hx_distribution_create_from_sizes(context, 3, 2, (int64_t[]){2, 1}, &distribution));
  CHECK_OK(hx_halo_create(distribution, rank, rank ? (int64_t[]){1} : NULL, NULL, &halo));
  CHECK_OK(hx_halo_exchange(halo, 1, &(hx_halo_array){.owned = values, .type = HX_INT32}));
  CHECK(values[0] == 2 * rank && values[1] == 1);
  CHECK_OK(hx_halo_destroy(halo));
  CHECK_OK(hx_distribution_destroy(distribution));
}

static void disagreement(const hx_context *context, int rank) {
  hx_grid *grid = grid_new(context, 1, &(hx_axis){.cells = 8});
  hx_field *field = NULL;
  const hx_field_spec halos = {.type = HX_FLOAT, .halo = 1 + rank},
                      types = {.type = rank ? HX_DOUBLE : HX_FLOAT, .halo = 1};
  CHECK_FAILS(hx_field_create(grid, &halos, &field), HX_ERROR_MISMATCH,
              "halo of axis 0: 1 on rank 0, 2 on rank 1");
  CHECK_FAILS(hx_field_create(grid, &types, &field), HX_ERROR_MISMATCH,
              "the type: float on rank 0, double on rank 1");
  CHECK(field == NULL);
  CHECK_OK(hx_grid_destroy(grid));
}

static void two_ranks(const hx_context *context, int rank) {
  /* Both neighbours are the same rank. */
  check_ring(context, 8, 1, 1, rank ? "3 4 5 6 7 0" : "7 0 1 2 3 4");
  check_ghosts(context, 2,
               (hx_axis[]){{.cells = 2, .periodic = 1, .tiles = 1}, {.cells = 4, .periodic = 1, .tiles = 2}},
               (hx_field_spec){.halo = 1, .star = 1},
               rank ? "-1 12 13 -1 / 1 2 3 0 / 11 12 13 10 / -1 2 3 -1"
                    : "-1 10 11 -1 / 3 0 1 2 / 13 10 11 12 / -1 0 1 -1");
  /* The two sides differ. */
  check_ring(context, 8, 2, 1, rank ? "2 3 4 5 6 7 0" : "6 7 0 1 2 3 4");
  check_ring(context, 8, 0, 1, rank ? "4 5 6 7 0" : "0 1 2 3 4");
  one_sided_halo(context, rank);
  disagreement(context, rank);
}

static void three_ranks(const hx_context *context, int rank) {
  /* The middle tile is empty. */
  const char *const expected[] = {"-1 0 1 2 3", "", "2 3 4 5 -1"};
  check_ghosts(context, 1, &(hx_axis){.cells = 6, .tiles = 3, .sizes = (int64_t[]){3, 0, 3}},
               (hx_field_spec){.halo = 1}, expected[rank]);

  /* Nobody sends. */
  hx_irregular *irregular;
  int64_t received = -1;
  void *arrived;
  CHECK_OK(hx_irregular_create(context, NULL, &irregular));
  CHECK_OK(hx_irregular_migrate(irregular, 0, NULL, 8, NULL, &received, &arrived));
  CHECK(received == 0);
  CHECK_OK(hx_irregular_destroy(irregular));
}

/* In ascending order of rank the sum is 0. With rank 2's ghost last, it would be 1. */
static void late_ghosts(const hx_context *context, int rank) {
  hx_grid *grid = grid_new(context, 1, &(hx_axis){.cells = 4});
  hx_field *field = field_new(grid, (hx_field_spec){.type = HX_DOUBLE, .axes[0].halo = {3, 0}});
  for (int late = 0; late < 4; late++) {
    double cells[4] = {0};
    cells[3 - rank] = (double[]){0, 1e16, 1, -1e16}[rank];
    CHECK_OK(hx_context_barrier(context));
    if (rank == late) test_sleep_ms(30);
    CHECK_OK(hx_grid_exchange_reverse(grid, HX_SUM, 0, 1, &(hx_grid_array){field, cells}));
    CHECK(memcmp(&cells[3], &(double){0}, sizeof(double)) == 0);
    /* Each ghost does count. */
    memset(cells, 0, sizeof cells);
    cells[3 - rank] = 1 << rank;
    CHECK_OK(hx_grid_exchange_reverse(grid, HX_SUM, 0, 1, &(hx_grid_array){field, cells}));
    CHECK(cells[3] == (rank ? 0 : 15));
  }
  CHECK_OK(hx_field_destroy(field));
  CHECK_OK(hx_grid_destroy(grid));
}

static void four_ranks(const hx_context *context, int rank) {
  /* A periodic axis meets a wall. */
  const hx_axis axes[] = {{.cells = 4, .tiles = 2}, {.cells = 4, .periodic = 1, .tiles = 2}};
  hx_field_spec spec = {.halo = 1, .axes[0].wall = {HX_WALL_EVEN, HX_WALL_EVEN}};
  check_ghosts(context, 2, axes, spec, rank ? NULL : "3 0 1 2 / 3 0 1 2 / 13 10 11 12 / 23 20 21 22");
  spec.star = 1;
  check_ghosts(context, 2, axes, spec, rank ? NULL : "-1 0 1 -1 / 3 0 1 2 / 13 10 11 12 / -1 20 21 -1");

  /* The halo is wider than a tile. */
  const char *const wide[] = {"5 6 7 0 1 2 3 4", "7 0 1 2 3 4 5 6", "1 2 3 4 5 6 7 0", "3 4 5 6 7 0 1 2"};
  check_ring(context, 8, 3, 3, wide[rank]);
  late_ghosts(context, rank);
}

int main(int argc, char **argv) {
  void (*const cases[])(const hx_context *, int) = {one_rank, two_ranks, three_ranks, four_ranks};
  hx_context *context;
  CHECK_OK(hx_context_create_serial(&context));
  one_rank(context, 0);
  CHECK_OK(hx_context_destroy(context));

  test_start(&argc, &argv);
  CHECK(test_size() == 4);
  /* On two nodes, ranks 0 and 1 are then apart. */
  const int rank = test_rank() % 2 * 2 + test_rank() / 2;
  for (int ranks = 1; ranks <= 4; ranks++) {
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    if (comm == MPI_COMM_NULL) continue;
    cases[ranks - 1](context = context_new(comm), rank);
    CHECK_OK(hx_context_destroy(context));
    MPI_Comm_free(&comm);
  }
  return test_finish();
}
