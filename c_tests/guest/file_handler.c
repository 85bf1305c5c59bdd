// A program that makes MPI's file errors fatal survives a file that MPI cannot open, and keeps its handler.
#include "faults/row.h"

static int opens;

int MPI_File_open(MPI_Comm comm, const char *path, int mode, MPI_Info info, MPI_File *file) {
  (void)path, opens++;
  return PMPI_File_open(comm, "no-such-folder/file", mode, info, file);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context;
  MPI_Errhandler handler;
  Row row;
  const char *name = "u";
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  row_create(context, &row);
  CHECK_OK(hx_grid_save(row.grid, "handler.nc", 1, &name, &row.array));
  row_fill(&row, 1);
  CHECK_OK(hx_grid_load(row.grid, "handler.nc", 1, &name, &row.array));
  CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &row.array));
  MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
  CHECK(row_is_right(&row, 0) && opens == 2 && handler == MPI_ERRORS_ARE_FATAL);
  row_destroy(&row);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
