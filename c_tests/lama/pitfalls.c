/* Cases that are easy to get wrong, through the C interface, on 4 ranks. */
#include "harness.h"

static hx_context *context;
static int rank;

/* Only ascending order of rank gives 0: adding rank 2's ghost last gives 1. */
static void sums_do_not_depend_on_arrival(void) {
  const double offers[] = {0, 1e16, 1, -1e16};
  const int64_t first = 0;
  hx_distribution *distribution;
  hx_halo *halo;
  CHECK_OK(hx_distribution_create_block(context, 1, &distribution));
  CHECK_OK(hx_halo_create(distribution, rank > 0, &first, NULL, &halo));
  for (int late = 0; late < 4; late++) {
    double owned = 0, ghost = offers[rank];
    const hx_halo_array array = {&owned, &ghost, HX_DOUBLE, 1};
    CHECK_OK(hx_context_barrier(context));
    if (rank == late) test_sleep_ms(30);
    CHECK_OK(hx_halo_exchange_reverse(halo, HX_SUM, 1, &array));
    CHECK(owned == 0 && ghost == offers[rank]);
  }
  CHECK_OK(hx_halo_destroy(halo));
  CHECK_OK(hx_distribution_destroy(distribution));
}

/* Rank 0 owns 0 and 1 and wants nothing. Rank 1 owns 2 and wants 1. The others have no arrays at all. */
static void ranks_without_ghosts_or_elements(void) {
  const int64_t ids[] = {0, 1, 2}, counts[] = {2, 1, 0, 0};
  int values[] = {rank == 0 ? 0 : 2, rank == 0 ? 1 : -1};
  const hx_halo_array array = {rank < 2 ? values : NULL, NULL, HX_INT32, 1};
  hx_distribution *distribution;
  hx_halo *halo;
  CHECK_OK(hx_distribution_create_general(context, 3, counts[rank], rank < 2 ? ids + 2 * rank : NULL,
                                          &distribution));
  CHECK_OK(hx_halo_create(distribution, rank == 1, rank == 1 ? ids + 1 : NULL, NULL, &halo));
  CHECK_OK(hx_halo_exchange(halo, 1, &array));
  CHECK(values[1] == (rank < 2 ? 1 : -1));
  CHECK_OK(hx_halo_destroy(halo));
  CHECK_OK(hx_distribution_destroy(distribution));
}

static void indexes_beyond_32_bits(void) {
  const int64_t size = INT64_C(1) << 45, own = size / 4 * rank + 7, next = size / 4 * ((rank + 1) % 4) + 7;
  int64_t values[] = {own, -1}, local;
  const hx_halo_array array = {values, NULL, HX_INT64, 1};
  hx_distribution *block, *listed;
  hx_halo *halo;
  CHECK_OK(hx_distribution_create_block(context, size, &block));
  CHECK_OK(hx_distribution_to_local(block, own, &local));
  CHECK(local == 7);
  CHECK_OK(hx_distribution_create_general(context, size, 1, &own, &listed));
  CHECK_OK(hx_halo_create(listed, 1, &next, NULL, &halo));
  CHECK_OK(hx_halo_exchange(halo, 1, &array));
  CHECK(values[1] == next);
  CHECK_OK(hx_halo_destroy(halo));
  CHECK_OK(hx_distribution_destroy(listed));
  CHECK_OK(hx_distribution_destroy(block));
}

/* Only rank 2 passes these lists, and every rank hears what is wrong with them. */
static void refuse_lists(int count, const hx_halo_neighbor *neighbors, hx_status status, const char *text) {
  hx_halo *halo = NULL;
  CHECK_FAILS(hx_halo_create_from_lists(context, 2, 2, rank == 2 ? count : 0, neighbors, &halo), status,
              text);
  CHECK(!halo);
}

static void bad_lists(void) {
  const int64_t list[] = {1, 1, 2, -1};
  const hx_halo_neighbor twice[] = {{1, 0, NULL, 0, NULL}, {1, 0, NULL, 0, NULL}};
  refuse_lists(2, twice, HX_ERROR_ARGUMENT, "listed twice");
  refuse_lists(1, &(hx_halo_neighbor){4, 0, NULL, 0, NULL}, HX_ERROR_ARGUMENT, "neighbor is 4");
  refuse_lists(1, &(hx_halo_neighbor){0, 1, list + 2, 0, NULL}, HX_ERROR_ARGUMENT, "has index 2");
  refuse_lists(1, &(hx_halo_neighbor){0, 0, NULL, 1, list + 3}, HX_ERROR_ARGUMENT, "has index -1");
  refuse_lists(1, &(hx_halo_neighbor){0, 0, NULL, 2, list}, HX_ERROR_ARGUMENT, "received twice");
  refuse_lists(1, &(hx_halo_neighbor){0, 1, NULL, 0, NULL}, HX_ERROR_ARGUMENT, "null");
  refuse_lists(1, &(hx_halo_neighbor){0, 2, list, 0, NULL}, HX_ERROR_MISMATCH, "sends 2 elements");
  refuse_lists(1, &(hx_halo_neighbor){3, 0, NULL, 1, list}, HX_ERROR_MISMATCH, "sends 0 elements");
  refuse_lists(1, &(hx_halo_neighbor){2, 2, list, 1, list}, HX_ERROR_MISMATCH, "sends 2 elements");
}

static void collectives_of_arrays(void) {
  const int16_t mine[] = {(int16_t)rank, (int16_t)-rank};
  int16_t most[2], all[8];
  CHECK_OK(hx_context_all_reduce(context, HX_INT16, HX_MAX, 2, mine, most));
  CHECK(most[0] == 3 && most[1] == 0);
  CHECK_OK(hx_context_all_gather(context, HX_INT16, 2, mine, all));
  for (int p = 0; p < 4; p++) CHECK(all[2 * p] == p && all[2 * p + 1] == -p);
  CHECK_FAILS(hx_context_all_reduce(context, HX_BYTE, HX_SUM, 2, mine, most), HX_ERROR_ARGUMENT, "");
  CHECK_FAILS(hx_context_all_reduce(context, HX_INT16, HX_SUM, 2, most, most), HX_ERROR_ARGUMENT, "overlap");
  CHECK_FAILS(hx_context_broadcast(context, 99, 0, 1, most), HX_ERROR_ARGUMENT, "99");
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(test_size() == 4);
  rank = test_rank();
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  bad_lists();
  sums_do_not_depend_on_arrival();
  ranks_without_ghosts_or_elements();
  indexes_beyond_32_bits();
  collectives_of_arrays();
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
