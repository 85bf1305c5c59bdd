/* Rows beyond 2^31 floats, on 2 x 1 ranks. Only the rows at the two ends ever get pages. */
#define _DEFAULT_SOURCE
#include "setup.h"

#include <sys/mman.h>

enum { NX = 1024, NY = 1024, NF = 2100, ROW = NX * NF };

static float value(int rank, int64_t y, int64_t i) { return (float)((y * 2 + rank) * 4099 + i % 4099); }

int main(int argc, char **argv) {
  const hx_layer layer = {NX, NY, NF, 1, 0, 0, 1, 1};
  const int64_t rows[] = {0, 1, NY, NY + 1};
  const size_t bytes = (size_t)(NY + 2) * ROW * sizeof(float);
  test_start(&argc, &argv);
  const int rank = test_rank();
  hx_block *block = block_new((hx_triple){2, 1, 1});
  float *array =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(array != MAP_FAILED);

  for (int way = 0; way < 3; way++) {
    const hx_border_options options = {.mpi_requests = way == 2};
    hx_border *border;
    MPI_Request requests[2];
    int64_t count;
    for (int r = 0; r < COUNT(rows); r++)
      for (int64_t i = 0; i < ROW; i++) array[rows[r] * ROW + i] = value(rank, rows[r], i);

    CHECK_OK(hx_border_create(block, &layer, &options, &border));
    if (way == 0) {
      CHECK_OK(hx_border_exchange(border, array));
    } else {
      CHECK_OK(hx_border_count_mpi_requests(border, &count));
      CHECK(count <= COUNT(requests));
      CHECK_OK(hx_border_begin_mpi(border, array, count, requests));
      CHECK_OK(hx_request_wait_mpi(count, requests));
    }
    CHECK_OK(hx_border_destroy(border));

    for (int r = 0; r < COUNT(rows); r++) {
      const int64_t y = rows[r];
      const int ghost = y == (rank == 0 ? NY + 1 : 0);
      for (int64_t i = 0; i < ROW; i++)
        CHECK(array[y * ROW + i] == (ghost ? value(1 - rank, rank == 0 ? 1 : NY, i) : value(rank, y, i)));
    }
  }
  CHECK(munmap(array, bytes) == 0);
  CHECK_OK(hx_block_destroy(block));
  return test_finish();
}
