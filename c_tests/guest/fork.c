// A child that destroys everything on its way out leaves the parent's arrays, exchanges and reports alone.
#define _POSIX_C_SOURCE 200809L
#include <sys/wait.h>
#include <unistd.h>

#define CELLS 40000
#include "faults/row.h"

static hx_context *context;
static Row rows[2];
static hx_request *request;
static hx_irregular *irregular;
static hx_publisher *publisher;
static void *allocated[2];

static void clean_up(void) {
  int failures = hx_request_wait(&request) != HX_ERROR_STATE || !strstr(hx_last_error(), "child of a fork");
  failures += hx_grid_exchange(rows[1].grid, 0, 1, &rows[1].array) != HX_ERROR_STATE;
  failures += hx_request_destroy(request) + hx_publisher_destroy(publisher) + hx_irregular_destroy(irregular);
  failures += hx_field_free(rows[0].field, allocated[0]);
  for (int at = 0; at < 2; at++)
    failures += hx_field_destroy(rows[at].field) + hx_grid_destroy(rows[at].grid);
  if (failures + hx_context_destroy(context)) _exit(1);
}

int main(int argc, char **argv) {
  setenv("HALOX_STATISTICS", "1", 1);
  setenv("HALOX_TRACE", getenv("HALOX_SHARED_MEMORY") ? "fork-messages.json" : "fork-shared.json", 1);
  test_start(&argc, &argv);
  const int other = 1 - test_rank();
  int64_t received = 0;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  for (int at = 0; at < 2; at++) {
    row_create(context, &rows[at]);
    CHECK_OK(hx_field_allocate(rows[at].field, &allocated[at]));
    memcpy(allocated[at], rows[at].cells, sizeof rows[at].cells);
    CHECK_OK(hx_grid_exchange(rows[at].grid, 0, 1, &rows[at].array));
    row_fill(&rows[at], 0);
  }
  CHECK_OK(hx_publisher_create_for_field(rows[0].field, 2, NULL, &publisher));
  CHECK_OK(hx_publisher_publish(publisher, rows[0].cells, 1.0));
  CHECK_OK(hx_irregular_create(context, NULL, &irregular));
  CHECK_OK(hx_irregular_create_data_uniform(irregular, 1, &other, &received));

  if (test_rank() == 0) {
    FILE *errors = tmpfile();
    int status = -1;
    CHECK_OK(hx_grid_begin(rows[0].grid, 0, 1, &rows[0].array, &request));
    const pid_t child = fork();
    if (child == 0) {
      dup2(fileno(errors), 2);
      atexit(clean_up);
      exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(!strstr(text_of(errors), "halox"));
    CHECK(!strstr(text_of(fopen(getenv("HALOX_TRACE"), "r")), "begin"));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (test_rank() == 1) CHECK_OK(hx_grid_begin(rows[0].grid, 0, 1, &rows[0].array, &request));
  CHECK_OK(hx_request_wait(&request));
  CHECK(row_is_right(&rows[0], 0));
  for (int at = 0; at < 2; at++) {
    CHECK_OK(hx_grid_exchange(rows[at].grid, 0, 1, &(hx_grid_array){rows[at].field, allocated[at]}));
    CHECK(memcmp(allocated[at], rows[0].cells, sizeof rows[0].cells) == 0);
  }
  hx_cube cube;
  int arrived = -1;
  CHECK_OK(hx_publisher_create_cube(publisher, 0, &cube));
  CHECK(memcmp(cube.data, rows[0].cells, sizeof rows[0].cells) == 0);
  CHECK_OK(hx_irregular_exchange_uniform(irregular, sizeof other, &other, &arrived));
  CHECK(arrived == test_rank());
  return test_finish();
}
