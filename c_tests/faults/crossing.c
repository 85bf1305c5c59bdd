// Any two objects, begun in opposite orders, with one rank blocking: right bytes, and flat memory. This needs
// glibc.
#include <malloc.h>

#include "objects.h"

static size_t bytes_in_use(void) {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

static void cross(Object *x, Object *y, int step) {
  hx_request *first = NULL, *second = NULL;
  object_fill(x, step % 30), object_fill(y, step % 30 + 1);
  CHECK_OK(object_exchange(test_rank() ? y : x, &first));
  CHECK_OK(test_rank() ? object_exchange(x, &second) : object_exchange(y, NULL));
  CHECK(hx_request_wait(&second) + hx_request_wait(&first) == HX_OK);
  CHECK(object_has_ghosts(x, step % 30) && object_has_ghosts(y, step % 30 + 1));
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = NULL;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  for (int kinds = 0; kinds < KINDS * KINDS; kinds++) {
    const Kind one = kinds / KINDS, other = kinds % KINDS;
    // A publisher's exchange blocks here, and those by plan must begin in one order.
    if (one == PUBLISHER || other == PUBLISHER || (one == BY_PLAN && other == BY_PLAN)) continue;
    Object x = object_create(context, one, 12000), y = object_create(context, other, 11000);
    x.length = 3 * x.cells, y.length = 3 * y.cells;
    for (int step = 0; step < 10; step++) cross(&x, &y, step);
    const size_t before = bytes_in_use();
    for (int step = 0; step < 60; step++) cross(&x, &y, step);
    CHECK(bytes_in_use() < before + (1 << 20));
    object_destroy(&x), object_destroy(&y);
  }
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
