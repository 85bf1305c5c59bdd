// Rank 3 is late, by a barrier that the others enter only after their waits have failed.
#define _POSIX_C_SOURCE 200809L
#include <sys/stat.h>
#include <unistd.h>

#include "row.h"

static int is_late(void) { return test_rank() == 3; }
static int is_next_to_late(void) { return test_rank() % 2 == 0; }

static hx_context *impatient_context(void) {
  hx_context_options options = {.timeout = 1, .timing = 1};
  hx_context *context = NULL;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, &options, &context));
  return context;
}

static void a_wait_reports_once_fails_and_can_be_repeated(hx_context *context) {
  Row row;
  hx_request *request = NULL;
  row_create(context, &row);
  CHECK_OK(hx_grid_set_name(row.grid, "two\nlines"));
  MPI_Barrier(MPI_COMM_WORLD);
  if (!is_late()) CHECK_OK(hx_grid_begin(row.grid, 0, 1, &row.array, &request));
  if (is_next_to_late()) {
    const char *const what = "grid \"two\\nlines\", exchange number 1 waits for ";
    FILE *errors = tmpfile();
    const int real_errors = dup(2);
    dup2(fileno(errors), 2);
    const hx_status status = hx_request_wait(&request);
    dup2(real_errors, 2);
    CHECK_FAILS(status, HX_ERROR_TIMEOUT, what);
    CHECK(request && strstr(hx_last_error(), "waits for rank 3"));
    CHECK(occurrences(text_of(errors), what) == 1 && strstr(text_of(errors), "rank 3"));
    fclose(errors);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (is_late()) CHECK_OK(hx_grid_begin(row.grid, 0, 1, &row.array, &request));
  CHECK_OK(hx_request_wait(&request));
  CHECK(row_is_right(&row, 0));

  hx_statistics counts;
  CHECK_OK(hx_grid_statistics(row.grid, &counts));
  CHECK(counts.exchanges == 1 && counts.pack_seconds > 0);
  if (is_next_to_late()) CHECK(counts.most_awaited == 3 && counts.wait_seconds >= 1);
  row_destroy(&row);
}

static void a_blocking_exchange_is_given_up(hx_context *context) {
  Row row;
  row_create(context, &row);
  MPI_Barrier(MPI_COMM_WORLD);
  if (!is_late())
    CHECK(hx_grid_exchange(row.grid, 0, 1, &row.array) == (is_next_to_late() ? HX_ERROR_TIMEOUT : HX_OK));
  row_fill(&row, 0);
  MPI_Barrier(MPI_COMM_WORLD);
  if (is_late()) CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &row.array));
  if (is_late()) CHECK(row_is_right(&row, 0));

  Row next = row;
  next.array.data = next.cells;
  row_fill(&next, 1);
  CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &next.array));
  CHECK(row_is_right(&next, 1));
  if (!is_late()) CHECK(row.cells[0] == -1 && row.cells[CELLS + 1] == -1);
  row_destroy(&row);
}

// Ranks 1 and 3 are late. Rank 2 would never report by itself, and is not taken for missing.
static void a_slow_creation_reports_once_and_goes_on(void) {
  hx_context *context = NULL;
  hx_irregular *irregular = NULL;
  setenv("HALOX_REPORT_AFTER", test_rank() == 0 ? "0.8" : "0", 1);
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  char path[] = "report-XXXXXX";
  FILE *errors = test_rank() == 0 ? fdopen(mkstemp(path), "w+") : tmpfile();
  const int real_errors = dup(2);
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  // They come only after the report, however busy the machine is.
  struct stat file = {0};
  while (test_rank() % 2 && file.st_size == 0) {
    CHECK(stat(path, &file) == 0);
    test_sleep_ms(100);
  }
  dup2(fileno(errors), 2);
  const hx_status status = hx_irregular_create(context, NULL, &irregular);
  dup2(real_errors, 2);
  CHECK_OK(status);
  const char *const report = "after 0.8 s: creating the irregular exchange waits for rank 1, rank 3 (on";
  fputs(text_of(errors), stderr);
  CHECK(occurrences(text_of(errors), report) == (test_rank() == 0));
  fclose(errors);
  if (test_rank() == 0) CHECK(remove(path) == 0);
  CHECK_OK(hx_irregular_destroy(irregular));
  CHECK_OK(hx_context_destroy(context));
}

// Rank 3 never makes either call, and the program still ends.
/* valgrind.supp names it. */
__attribute__((noinline)) static void a_rank_that_never_comes(hx_context *context) {
  Row row;
  hx_irregular *irregular = NULL;
  row_create(context, &row);
  MPI_Barrier(MPI_COMM_WORLD);
  if (!is_late()) {
    hx_request *request = NULL;
    CHECK_OK(hx_grid_begin(row.grid, 0, 1, &row.array, &request));
    CHECK_FAILS(hx_irregular_create(context, NULL, &irregular), HX_ERROR_TIMEOUT,
                "creating the irregular exchange waits for rank 3");
    CHECK_FAILS(hx_irregular_create(context, NULL, &irregular), HX_ERROR_STATE, "can only be destroyed");
    CHECK(irregular == NULL);
    CHECK_OK(hx_request_destroy(request));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  row_destroy(&row);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = impatient_context();
  a_wait_reports_once_fails_and_can_be_repeated(context);
  a_blocking_exchange_is_given_up(context);
  a_rank_that_never_comes(context);
  CHECK_OK(hx_context_destroy(context));
  a_slow_creation_reports_once_and_goes_on();
  return test_finish();
}
