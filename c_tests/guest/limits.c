// Under a limit on file size, memory or processor time, exchanges work, and halox says what it goes without.
// The control groups are files of this test, to which it redirects the library.
#define _GNU_SOURCE
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "faults/row.h"

static char groups[64];

int open64(const char *path, int flags, int mode) {
  char moved[256];
  const int is_moved =
      *groups && (!strcmp(path, "/proc/self/cgroup") || !strncmp(path, "/sys/fs/cgroup/", 15));
  if (is_moved) snprintf(moved, sizeof moved, "%s/%s", groups, strrchr(path, '/') + 1);
  return (int)syscall(SYS_openat, -100 /* the current folder */, is_moved ? moved : path, flags, mode);
}

static void set_group_file(const char *name, const char *text) {
  char path[128];
  snprintf(path, sizeof path, "%s/%s", groups, name);
  FILE *file = fopen(path, "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

// Exchanges allocated rows of `length` on a new context.
static hx_statistics exchange(int64_t length) {
  hx_context *context;
  hx_grid *grid;
  hx_field *field;
  void *memory;
  hx_statistics statistics;
  const hx_axis axes[] = {{.cells = 2, .periodic = 1, .tiles = 2}, {.cells = length, .tiles = 1}};
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  CHECK_OK(hx_grid_create(context, 2, axes, NULL, &grid));
  CHECK_OK(hx_field_create(grid, &(hx_field_spec){.type = HX_DOUBLE, .axes = {{.halo = {1, 1}}}}, &field));
  CHECK_OK(hx_field_allocate(field, &memory));
  double *u = memory;
  for (int64_t at = 0; at < length; at++) u[length + at] = (double)(2 * at + test_rank());
  CHECK_OK(hx_grid_exchange(grid, 0, 1, &(hx_grid_array){field, u}));
  for (int64_t at = 0; at < length; at++)
    CHECK(u[at] == 2 * at + 1 - test_rank() && u[2 * length + at] == u[at]);
  CHECK_OK(hx_grid_statistics(grid, &statistics));
  CHECK(!(hx_field_destroy(field) + hx_grid_destroy(grid) + hx_context_destroy(context)));
  return statistics;
}

static double processor_seconds(void) {
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  FILE *errors = tmpfile();
  const int terminal = dup(2);
  snprintf(groups, sizeof groups, "group-%s-%d", argv[2], test_rank());
  mkdir(groups, 0700);
  set_group_file("cgroup", "0::/\n");
  if (!strcmp(argv[2], "file-size")) {
    dup2(fileno(errors), 2);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 << 20, 64 << 20});
    const hx_statistics generous = exchange(100000);
    const int was_silent = *text_of(errors) == 0;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20});
    const hx_statistics tight = (exchange(10), exchange(10));
    dup2(terminal, 2);
    CHECK(was_silent && generous.bytes_direct > 0 && tight.bytes_mpi > 0);
    CHECK(occurrences(text_of(errors), "ulimit -f") == (test_rank() == 0));
  } else if (!strcmp(argv[2], "memory")) {
    set_group_file("memory.max", "1000000000\n");
    set_group_file("memory.current", "980000000\n");
    dup2(fileno(errors), 2);
    const hx_statistics small = exchange(100000), large = exchange(500000);
    dup2(terminal, 2);
    CHECK(small.bytes_direct > 0 && large.bytes_direct == 0);
    CHECK(occurrences(text_of(errors), "only 20000000 bytes are free") == 1);
  } else if (!strcmp(argv[2], "setting")) {
    setenv("HALOX_SHARED_MEMORY_LIMIT", "500K", 1);
    dup2(fileno(errors), 2);
    const hx_statistics limited = exchange(100000);
    dup2(terminal, 2);
    CHECK(limited.bytes_mpi > 0 && occurrences(text_of(errors), "the limit that was set") == 1);
  } else {
    hx_context *context;
    Row row;
    set_group_file("cpu.max", "50000 100000\n");
    CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
    row_create(context, &row);
    const double before = processor_seconds();
    if (test_rank() == 1) test_sleep_ms(1000);
    CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &row.array));
    CHECK(row_is_right(&row, 0) && processor_seconds() - before < 0.5);
  }
  return test_finish();
}
