#include <mpi.h>
#include <stdio.h>

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *copy) {
  puts("saw MPI_Comm_dup");
  return PMPI_Comm_dup(comm, copy);
}
