// What a process prints when it ends, seen from the parent of a serial child, and the trace of two ranks.
#define _POSIX_C_SOURCE 200809L
#include <sys/wait.h>
#include <unistd.h>

#include "row.h"

static void careless_program(void) {
  hx_context *context = NULL;
  hx_grid *grids[2];
  hx_field *field = NULL;
  hx_axis axis = {.cells = 4, .periodic = 1};
  hx_field_spec spec = {.type = HX_DOUBLE, .halo = 1};
  double cells[6] = {0};
  int failures = hx_context_create_serial(&context);
  for (int at = 0; at < 2; at++) {
    failures += hx_grid_create(context, 1, &axis, NULL, &grids[at]) + hx_grid_set_name(grids[at], "sea");
    failures += hx_field_create(grids[at], &spec, &field);
    hx_grid_array array = {.field = field, .data = cells};
    for (int step = 0; step < 3; step++) failures += hx_grid_exchange(grids[at], 0, 1, &array);
    failures += hx_field_destroy(field) + hx_grid_destroy(grids[at]);
  }
  exit(failures != 0);
}

// Runs it with one variable set, and returns what it printed, or null if it failed.
static const char *errors_with(const char *name, const char *value) {
  FILE *errors = tmpfile();
  int status = 0;
  const pid_t child = fork();
  if (child == 0) {
    setenv(name, value, 1);
    dup2(fileno(errors), 2);
    careless_program();
  }
  waitpid(child, &status, 0);
  const char *text = status == 0 ? text_of(errors) : NULL;
  fclose(errors);
  return text;
}

static int is_right_table(const char *text) {
  const char *row = text ? strstr(text, "\ngrid \"sea\"") : NULL;
  int objects = 0, exchanges = 0, own_bytes = 0;
  return row && sscanf(row, "\ngrid \"sea\" %d %d %d", &objects, &exchanges, &own_bytes) == 3 &&
         objects == 2 && exchanges == 6 && own_bytes == 6 * 16;
}

static int prints(const char *name, const char *value, const char *expected) {
  const char *text = errors_with(name, value);
  return text && (*expected ? occurrences(text, expected) == 1 : *text == 0);
}

int main(int argc, char **argv) {
  const int table = is_right_table(errors_with("HALOX_STATISTICS", " On "));
  const int leak = prints("HALOX_CHECK", "TRUE", "has leaked 1 hx_context\n");
  const int unknown = prints("HALOX_TIMOUT", "5", "\"HALOX_TIMOUT\" is ignored");
  const int silent = prints("HALOX_CHECK", "off", "") && prints("HALOX_ROOT", "/opt/halox", "");
  test_start(&argc, &argv);
  CHECK(table && leak && unknown && silent);

  hx_context *context = NULL;
  setenv("HALOX_TIMEOUT", test_rank() == 1 ? "soon" : "0", 1);
  CHECK_FAILS(hx_context_create(MPI_COMM_WORLD, NULL, &context), HX_ERROR_ARGUMENT,
              "rank 1: HALOX_TIMEOUT is \"soon\"");
  unsetenv("HALOX_TIMEOUT");

  // Enough events for both ranks to write some out before they end.
  Row row;
  setenv("HALOX_TRACE", "reports-trace.json", 1);
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  row_create(context, &row);
  for (int step = 0; step < 2000; step++) CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &row.array));
  MPI_Barrier(MPI_COMM_WORLD);
  FILE *trace = fopen("reports-trace.json", "r");
  int events[2][2] = {{0, 0}, {0, 0}}, rank;
  char line[256], action[8];
  CHECK(trace && fgets(line, sizeof line, trace) && !strcmp(line, "[\n"));
  while (fgets(line, sizeof line, trace)) {
    CHECK(line[0] == '{' && strstr(line, "}},\n"));
    if (sscanf(line, "{\"ph\":\"X\",\"name\":\"%7s grid\",\"pid\":%d", action, &rank) == 2)
      events[rank][!strcmp(action, "wait")]++;
  }
  CHECK(events[0][0] > 500 && events[0][1] > 500 && events[1][0] > 500 && events[1][1] > 500);
  fclose(trace);
  MPI_Barrier(MPI_COMM_WORLD);
  row_destroy(&row);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
