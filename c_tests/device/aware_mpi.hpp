// Makes MPI GPU-aware for the pretend GPU, whose addresses would fault in it. One source file of a program
// includes this.
#ifndef HALOX_TEST_AWARE_MPI_HPP
#define HALOX_TEST_AWARE_MPI_HPP

#include <harness.h>

// Gives the contents at a device address, and null for any other. Without it, MPI knows only the host.
static void *(*open_for_mpi)(const void *address, size_t bytes);
static int64_t device_messages;

template <class T> T *for_mpi(T *buffer, int count, MPI_Datatype type) {
  int size = 0;
  if (open_for_mpi && count) MPI_Type_size(type, &size);
  void *const contents = size ? open_for_mpi(buffer, size_t(count) * size) : nullptr;
  device_messages += contents != nullptr;
  return contents ? contents : buffer;
}

extern "C" int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                         MPI_Request *request) {
  return PMPI_Isend(for_mpi(buffer, count, type), count, type, rank, tag, comm, request);
}

extern "C" int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                         MPI_Request *request) {
  return PMPI_Irecv(for_mpi(buffer, count, type), count, type, rank, tag, comm, request);
}

#endif
