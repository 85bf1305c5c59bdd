// A sparse matrix's global columns become local numbers, and the halo fills exactly the ghosts among them.
#include <harness.h>

enum { SIZE = 500, MOST = 2000, KINDS = 4 };

static hx_distribution *distribution_of(const hx_context *context, int kind) {
  hx_distribution *distribution;
  int64_t mine[SIZE], count = 0;
  for (int index = SIZE - 1; index >= 0; index--)
    if (index * 7 / 3 % test_size() == test_rank() || index == 9) mine[count++] = index;
  if (kind == 0) CHECK_OK(hx_distribution_create_block(context, SIZE, &distribution));
  if (kind == 1) CHECK_OK(hx_distribution_create_cyclic(context, SIZE, 7, &distribution));
  if (kind == 2)
    CHECK_OK(hx_distribution_create_from_own_weight(context, SIZE, test_rank() != 1, &distribution));
  if (kind == 3) CHECK_OK(hx_distribution_create_general(context, SIZE, count, mine, &distribution));
  return distribution;
}

static void one_matrix(const hx_distribution *distribution, test_random *random, int keep_order, int form) {
  static int64_t columns[MOST], locals[MOST], ghosts[SIZE], values[SIZE];
  static int narrow[MOST];
  const int count = test_random_int(random, 0, 4) ? test_random_int(random, 1, MOST) : 0;
  const hx_halo_options options = {.keep_order = keep_order};
  int owners[SIZE], is_seen[SIZE] = {0}, distinct = 0;
  hx_halo *halo;
  hx_halo_info info;
  for (int at = 0; at < count; at++)
    columns[at] = test_random_int(random, 0, SIZE - 1), locals[at] = form ? columns[at] : -1;
  if (form < 2)
    CHECK_OK(
        hx_halo_create_from_columns(distribution, count, form ? locals : columns, locals, &options, &halo));
  else
    CHECK_OK(hx_halo_create_from_columns32(distribution, count, columns, narrow, &options, &halo));
  CHECK_OK(hx_halo_describe(halo, &info));
  CHECK_OK(hx_halo_ghost_columns(halo, info.ghosts, ghosts));
  CHECK_OK(hx_distribution_compute_owners(distribution, info.ghosts, ghosts, owners));
  CHECK(info.owned + info.ghosts <= SIZE);
  for (int64_t at = 0; at < info.owned; at++)
    CHECK_OK(hx_distribution_to_global(distribution, at, &values[at]));
  CHECK_OK(hx_halo_exchange(halo, 1, &(hx_halo_array){.owned = values, .type = HX_INT64}));
  for (int at = 0; at < count; at++) {
    const int64_t local = form < 2 ? locals[at] : narrow[at];
    CHECK(local >= 0 && local < info.owned + info.ghosts && values[local] == columns[at]);
    if (local < info.owned || is_seen[columns[at]]++) continue;
    CHECK(!keep_order || local == info.owned + distinct);
    distinct++;
  }
  CHECK(distinct == info.ghosts);
  for (int at = 0; at < distinct; at++) {
    CHECK(ghosts[at] == values[info.owned + at] && owners[at] != test_rank());
    CHECK(keep_order || !at || owners[at - 1] * SIZE + ghosts[at - 1] < owners[at] * SIZE + ghosts[at]);
  }
  CHECK_OK(hx_halo_destroy(halo));
}

static void mistakes(const hx_context *context, const hx_distribution *distribution) {
  const int is_last = test_rank() == test_size() - 1;
  int64_t columns[3] = {0, is_last ? SIZE : 1, SIZE - 1}, locals[2] = {-7, -7};
  hx_distribution *other;
  hx_halo *halo = NULL;
  hx_grid *grid;
  CHECK_FAILS(hx_halo_create_from_columns(distribution, 2, columns, locals, NULL, &halo), HX_ERROR_ARGUMENT,
              "no rank owns index 500");
  columns[1] = is_last ? -3 : 1;
  CHECK_FAILS(hx_halo_create_from_columns(distribution, 2, columns, locals, NULL, &halo), HX_ERROR_ARGUMENT,
              "no rank owns index -3");
  columns[1] = 1;
  CHECK_FAILS(hx_halo_create_from_columns(distribution, 2, columns, is_last ? NULL : locals, NULL, &halo),
              HX_ERROR_ARGUMENT, "locals is null");
  CHECK_FAILS(hx_halo_create_from_columns(distribution, 2, columns, columns + 1, NULL, &halo),
              HX_ERROR_ARGUMENT, "overlap");
  CHECK_OK(hx_distribution_create_block(context, INT64_C(3) << 40, &other));
  CHECK_FAILS(hx_halo_create_from_columns32(other, 0, NULL, NULL, NULL, &halo), HX_ERROR_ARGUMENT,
              "ends at 2147483647");
  if (test_size() > 1) {
    CHECK_FAILS(hx_halo_create_from_columns(is_last ? other : distribution, 2, columns, locals, NULL, &halo),
                HX_ERROR_MISMATCH, "disagree about the distribution");
    CHECK_FAILS(is_last ? hx_grid_create(context, 1, &(hx_axis){.cells = 9}, NULL, &grid)
                        : hx_halo_create(distribution, 2, columns, NULL, &halo),
                HX_ERROR_MISMATCH, "disagree about the call");
  }
  CHECK(halo == NULL && locals[0] == -7 && locals[1] == -7);
  CHECK_OK(hx_distribution_destroy(other));
  CHECK_OK(hx_halo_create(distribution, 1, columns, NULL, &halo));
  CHECK_FAILS(hx_halo_ghost_columns(halo, 1, locals), HX_ERROR_STATE, "not created from columns");
  CHECK_OK(hx_halo_destroy(halo));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  test_random random = test_random_seed((uint64_t)test_rank());
  hx_context *context;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  for (int kind = 0; kind < KINDS; kind++) {
    hx_distribution *distribution = distribution_of(context, kind);
    for (int round = 0; round < 18; round++) one_matrix(distribution, &random, round % 2, round % 3);
    mistakes(context, distribution);
    CHECK_OK(hx_distribution_destroy(distribution));
  }
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
