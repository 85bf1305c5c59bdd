/* What every test program needs, in C99 and C++11. A failed check ends the whole job. */
#ifndef HALOX_TEST_HARNESS_H
#define HALOX_TEST_HARNESS_H

#include <errno.h>
#include <halox.h>
#include <mpi.h>
#include <poll.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : test_fail(__FILE__, __LINE__, "%s is false", #__VA_ARGS__))
#define CHECK_OK(call) test_check_status(__FILE__, __LINE__, #call, (call), HX_OK, NULL)
/* The call returns `status`, and hx_last_error() contains `text`. */
#define CHECK_FAILS(call, status, text) test_check_status(__FILE__, __LINE__, #call, (call), (status), (text))

static inline int test_rank(void) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static inline int test_size(void) {
  int size;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

/* `mode` is "shared", "messages" or "two-nodes". */
static inline int test_mode_is(const char *mode) {
  const char *actual = getenv("TEST_MODE");
  return strcmp(actual ? actual : "shared", mode) == 0;
}

/* Unlike nanosleep, poll is declared without feature macros. */
static inline void test_sleep_ms(int milliseconds) {
  while (poll(NULL, 0, milliseconds) < 0 && errno == EINTR) {}
}

__attribute__((noreturn, format(printf, 3, 4))) static inline void test_fail(const char *file, int line,
                                                                             const char *format, ...) {
  char message[4096];
  int started, finished;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  MPI_Initialized(&started);
  MPI_Finalized(&finished);
  if (started && !finished) {
    fprintf(stderr, "%s:%d: rank %d: %s\n", file, line, test_rank(), message);
    /* An abort can overtake the message on its way to mpiexec. */
    test_sleep_ms(100);
    MPI_Abort(MPI_COMM_WORLD, 1);
  } else {
    fprintf(stderr, "%s:%d: %s\n", file, line, message);
  }
  exit(1);
}

static inline void test_check_status(const char *file, int line, const char *call, hx_status actual,
                                     hx_status expected, const char *text) {
  if (actual != expected)
    test_fail(file, line, "%s returned %d, expected %d: %s", call, (int)actual, (int)expected,
              actual == HX_OK ? "no error" : hx_last_error());
  if (text && !strstr(hx_last_error(), text))
    test_fail(file, line, "%s said \"%s\", which lacks \"%s\"", call, hx_last_error(), text);
}

static inline int test_count_nodes(void) {
  MPI_Comm node;
  int rank, first, nodes;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  first = rank == 0;
  MPI_Allreduce(&first, &nodes, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return nodes;
}

/* Over TCP, MPICH can hang in MPI_Finalize if a peer is still receiving. MPI_COMM_SELF's attributes are
 * deleted in reverse order, so this runs after halox's own callback, which may communicate. */
static inline int test_settle(MPI_Comm comm, int key, void *value, void *state) {
  (void)comm, (void)key, (void)value, (void)state;
  MPI_Barrier(MPI_COMM_WORLD);
  test_sleep_ms(100);
  return MPI_SUCCESS;
}

static inline void test_settle_at_finalize(void) {
#ifdef MPICH_VERSION
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, test_settle, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
#endif
}

/* Starts MPI, unless the test has. argv[1] is the expected number of ranks: under another MPI's launcher,
 * each process would pass as a world of its own. */
static inline void test_start(int *argc, char ***argv) {
  int started;
  MPI_Initialized(&started);
  if (!started) MPI_Init(argc, argv);
  if (*argc < 2) test_fail(__FILE__, __LINE__, "usage: %s RANKS [ARGUMENT...]", (*argv)[0]);
  if (test_size() != atoi((*argv)[1]))
    test_fail(__FILE__, __LINE__, "the world has %d ranks, expected %s", test_size(), (*argv)[1]);
  if (test_mode_is("two-nodes")) {
    CHECK(test_count_nodes() == 2);
    test_settle_at_finalize();
  }
}

/* Ends MPI and returns 0, for main to return. */
static inline int test_finish(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}

/* SplitMix64: a seed gives the same numbers on every rank and machine. */
typedef struct {
  uint64_t state;
} test_random;

static inline test_random test_random_seed(uint64_t seed) {
  test_random generator = {seed};
  return generator;
}

static inline uint64_t test_random_next(test_random *generator) {
  uint64_t bits = generator->state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
  return bits ^ (bits >> 31);
}

/* From `low` to `high`, both included. */
static inline int test_random_int(test_random *generator, int low, int high) {
  return (int)(low + (int64_t)(test_random_next(generator) % (uint64_t)((int64_t)high - low + 1)));
}

/* In [0, 1). */
static inline double test_random_unit(test_random *generator) {
  return (double)(test_random_next(generator) >> 11) / (double)(UINT64_C(1) << 53);
}

#endif
