/* Large copies on the caller's threads, of which only the first may call MPI. */
#define _POSIX_C_SOURCE 200809L
#include "model.h"

#include <pthread.h>

enum { THREADS = 3 };

static pthread_t main_thread;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  CHECK(pthread_equal(pthread_self(), main_thread));
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Test(MPI_Request *request, int *done, MPI_Status *status) {
  CHECK(pthread_equal(pthread_self(), main_thread));
  return PMPI_Test(request, done, status);
}

typedef struct {
  int64_t first, count;
  hx_task task;
  void *job;
} share;

/* Backwards, since no order is promised. */
static void *work(void *argument) {
  const share *s = argument;
  for (int64_t index = s->count - 1 - s->first; index >= 0; index -= THREADS) s->task(index, s->job);
  return NULL;
}

static void parallel_for(int64_t count, hx_task task, void *job, void *calls) {
  pthread_t threads[THREADS];
  share shares[THREADS];
  CHECK(pthread_equal(pthread_self(), main_thread) && count > 1);
  ++*(int *)calls;
  for (int i = 0; i < THREADS; i++) {
    shares[i] = (share){i, count, task, job};
    CHECK(pthread_create(&threads[i], NULL, work, &shares[i]) == 0);
  }
  for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

static int calls;

static int was_called(void) {
  const int called = calls > 0;
  calls = 0;
  return called;
}

static void exchanges(const model_field *f, int threaded) {
  for (int allocated = 0; allocated < 2; allocated++) {
    const hx_grid_array array = {f->handle, array_new(f, allocated)};
    CHECK(was_called() == (threaded && allocated));
    array_fill(f, array.data, allocated);
    CHECK_OK(hx_grid_exchange(f->grid->handle, 0, 1, &array));
    /* Either neighbour may make a direct copy. */
    CHECK((allocated ? sum_over_ranks(was_called()) > 0 : was_called()) == threaded);
    check_exchanged(f, array.data, allocated, 0);
    array_free(f, allocated, array.data);
  }
}

/* Without a halo, only the copy into the level can use the threads. */
static void publishes(const model_grid *g, hx_field_spec spec, int sparse) {
  model_field f = model_field_new(g, spec);
  float *activity = array_new(&f, 0);
  hx_publisher *publisher;
  hx_cube cube;
  CHECK_OK(hx_publisher_create_for_field(f.handle, 2, &(hx_publisher_options){.sparse = sparse}, &publisher));
  CHECK(was_called());
  array_fill(&f, activity, 1);
  CHECK_OK(hx_publisher_publish(publisher, activity, 0));
  CHECK(was_called());
  CHECK_OK(hx_publisher_create_cube(publisher, 0, &cube));
  check_exchanged(&f, cube.data, 1, 0);
  for (int64_t layer = 0, each = f.length / f.spec.batch; layer < f.spec.batch && sparse; layer++) {
    const float *cells = (const float *)cube.data + layer * each;
    const hx_active *entry = cube.active + layer * each;
    for (int64_t i = 0; i < each; i++) {
      if (cells[i] == 0) continue;
      CHECK(entry->index == i && entry->value == cells[i]);
      entry++;
    }
    CHECK(cube.active_counts[layer] == entry - (cube.active + layer * each));
  }
  CHECK_OK(hx_publisher_destroy(publisher));
  array_free(&f, 0, activity);
  model_field_free(&f);
  calls = 0;
}

int main(int argc, char **argv) {
  int level;
  main_thread = pthread_self();
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  test_start(&argc, &argv);
  CHECK(level >= MPI_THREAD_FUNNELED);
  hx_context *context = context_new(MPI_COMM_WORLD);
  CHECK_OK(hx_context_set_parallel_for(context, parallel_for, &calls));
  const model_grid g = model_grid_new(context, 3,
                                      (hx_axis[]){{.cells = 5 * test_size(), .periodic = 1},
                                                  {.cells = 61, .tiles = 1},
                                                  {.cells = 83, .tiles = 1}});
  const hx_field_axis deep = {.halo = {4, 3}},
                      mirrored = {.halo = {1, 2}, .wall = {HX_WALL_ODD, HX_WALL_REPEAT}};
  model_field large =
      model_field_new(&g, (hx_field_spec){.type = HX_DOUBLE, .components = 3, .axes = {deep, mirrored}});
  const model_grid tiny = model_grid_new(context, 1, &(hx_axis){.cells = 100, .periodic = 1});
  model_field small = model_field_new(&tiny, (hx_field_spec){.type = HX_DOUBLE, .halo = 2});

  exchanges(&large, 1);
  exchanges(&small, 0);
  publishes(&g, (hx_field_spec){.type = HX_DOUBLE, .components = 2}, 0);
  publishes(&g, (hx_field_spec){.type = HX_FLOAT, .batch = 5}, 1);
  publishes(&g, (hx_field_spec){.type = HX_FLOAT, .batch = 3, .axes = {deep, mirrored}}, 1);
  CHECK_OK(hx_context_set_parallel_for(context, NULL, NULL));
  exchanges(&large, 0);

  model_field_free(&small);
  model_field_free(&large);
  CHECK_OK(hx_grid_destroy(tiny.handle));
  CHECK_OK(hx_grid_destroy(g.handle));
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
