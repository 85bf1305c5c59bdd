/* One message per neighbour whatever the fields, and which way its bytes go. */
#include "model.h"

/* Every MPI message starts with a head that names its call. The statistics leave that out. */
enum { MOST_RANKS = 12, FIELDS = 3, HEAD_BYTES = 56 };

static int sends[MOST_RANKS];
static int64_t sent_bytes;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  int size;
  MPI_Type_size(type, &size);
  sends[to]++;
  sent_bytes += (int64_t)count * size - HEAD_BYTES;
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

/* The grid is periodic, and no halo reaches past the next tile. */
static int is_neighbour(const model_grid *g, int rank, int star) {
  int steps = 0;
  for (int a = g->count - 1; a >= 0; rank /= (int)g->tile.tiles[a--]) {
    const int64_t tiles = g->tile.tiles[a], offset = wrap(rank - g->tile.position[a], tiles);
    if (offset > 1 && offset < tiles - 1) return 0;
    steps += offset != 0;
  }
  return star ? steps == 1 : steps > 0;
}

static int goes_by_mpi(int rank) {
  const int first_node = (test_size() + 1) / 2;
  return test_mode_is("messages") ||
         (test_mode_is("two-nodes") && (rank < first_node) != (test_rank() < first_node));
}

static void check_sends(const model_grid *g, int star) {
  for (int rank = 0; rank < test_size(); rank++)
    CHECK(sends[rank] == (is_neighbour(g, rank, star) && goes_by_mpi(rank)));
  memset(sends, 0, sizeof sends);
}

static void one_exchange(const hx_context *context, int star, int allocated, int padded) {
  const model_grid g = model_grid_new(context, 3,
                                      (hx_axis[]){{.cells = 12, .periodic = 1},
                                                  {.cells = 12, .periodic = 1},
                                                  {.cells = 400, .periodic = 1, .tiles = 1}});
  hx_field_spec specs[FIELDS] = {
      {.type = HX_DOUBLE, .halo = 2},
      {.type = HX_INT16, .components = 3, .batch = 2, .halo = 1, .axes[0].nodal = 1},
      {.type = HX_FLOAT, .axes = {{.halo = {3, 1}}, {.halo = {0, 2}}}}};
  model_field fields[FIELDS];
  hx_grid_array arrays[FIELDS];
  int64_t ghost_bytes = 0, near = 0;
  if (padded && test_rank() == 1) specs[0].axes[2].allocated = 408;
  for (int i = 0; i < FIELDS; i++) {
    specs[i].star = star;
    const model_field *f = &fields[i];
    fields[i] = model_field_new(&g, specs[i]);
    arrays[i] = (hx_grid_array){f->handle, array_new(f, allocated)};
    array_fill(f, arrays[i].data, i);
    for (int64_t cell = 0; cell < f->length; cell++) {
      const place p = place_of(f, cell);
      ghost_bytes += is_exchanged(f, &p, 0) * f->scalars * f->scalar_bytes;
    }
  }

  memset(sends, 0, sizeof sends);
  sent_bytes = 0;
  CHECK_OK(hx_grid_exchange(g.handle, 0, FIELDS, arrays));
  check_sends(&g, star);
  for (int i = 0; i < FIELDS; i++) check_exchanged(&fields[i], arrays[i].data, i, 0);

  const hx_statistics s = grid_statistics(g.handle);
  for (int rank = 0; rank < test_size(); rank++) near += is_neighbour(&g, rank, star) && !goes_by_mpi(rank);
  CHECK(s.exchanges == 1 && s.bytes_mpi == sent_bytes && s.bytes_self > 0);
  /* Nothing travels twice, and nothing but ghosts. */
  CHECK(sum_over_ranks(s.bytes_self + s.bytes_mailbox + s.bytes_direct + s.bytes_mpi - ghost_bytes) == 0);
  CHECK((s.bytes_direct > 0) == (near && allocated && !padded));
  CHECK((s.bytes_direct + s.bytes_mailbox > 0) == (near > 0));

  CHECK_OK(hx_grid_exchange(g.handle, 1, FIELDS, arrays));
  check_sends(&g, star);
  CHECK_OK(hx_grid_exchange_reverse(g.handle, HX_MAX, 0, FIELDS, arrays));
  check_sends(&g, star);
  for (int i = 0; i < FIELDS; i++) {
    array_free(&fields[i], allocated, arrays[i].data);
    model_field_free(&fields[i]);
  }
  CHECK_OK(hx_grid_destroy(g.handle));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(test_size() > 1 && test_size() <= MOST_RANKS);
  hx_context *context = context_new(MPI_COMM_WORLD);
  for (int star = 0; star < 2; star++)
    for (int allocated = 0; allocated < 2; allocated++) one_exchange(context, star, allocated, 0);
  one_exchange(context, 0, 1, 1);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
