// Counts what halox asks of MPI and of the allocator, through PMPI and glibc. Polling is left out, since it
// depends on timing.
#ifndef HALOX_TEST_METER_H
#define HALOX_TEST_METER_H

#include <allocator.h>
#include <dlfcn.h>
#include <harness.h>

enum { MESSAGES, COLLECTIVES, BYTES, MEMORY, COUNTERS };

static __thread int metering;
static int64_t meter[COUNTERS];

static void meter_start(void) {
  memset(meter, 0, sizeof meter);
  metering = 1;
}

static void note_allocation(void *caller, size_t size) {
  Dl_info place;
  if (!metering) return;
  metering = 0;
  if (dladdr(caller, &place) && strstr(place.dli_fname, "libhalox.so")) meter[MEMORY] += (int64_t)size;
  metering = 1;
}

static void note_call(int kind, int64_t count, MPI_Datatype type) {
  int size;
  MPI_Type_size(type, &size);
  meter[kind] += metering;
  meter[BYTES] += metering * count * size;
}

static int ranks_of(MPI_Comm comm) {
  int size;
  MPI_Comm_size(comm, &size);
  return size;
}

#define METER(name, kind, count, type, parameters, arguments)                                                \
  int name parameters {                                                                                      \
    note_call(kind, count, type);                                                                            \
    return P##name arguments;                                                                                \
  }
#define METER_SEND(name)                                                                                     \
  METER(name, MESSAGES, n, t,                                                                                \
        (const void *b, int n, MPI_Datatype t, int to, int tag, MPI_Comm c, MPI_Request *r),                 \
        (b, n, t, to, tag, c, r))
#define METER_ALL(name)                                                                                      \
  METER(name, COLLECTIVES, (int64_t)m *ranks_of(c), u,                                                       \
        (const void *b, int n, MPI_Datatype t, void *o, int m, MPI_Datatype u, MPI_Comm c),                  \
        (b, n, t, o, m, u, c))

// clang-format off
METER_SEND(MPI_Isend)
METER_SEND(MPI_Issend)
METER_ALL(MPI_Allgather)
METER_ALL(MPI_Alltoall)
METER(MPI_Iallreduce, COLLECTIVES, n, t,
      (const void *b, void *o, int n, MPI_Datatype t, MPI_Op op, MPI_Comm c, MPI_Request *r), (b, o, n, t, op, c, r))
METER(MPI_Allreduce, COLLECTIVES, n, t,
      (const void *b, void *o, int n, MPI_Datatype t, MPI_Op op, MPI_Comm c), (b, o, n, t, op, c))
METER(MPI_Ibcast, COLLECTIVES, n, t,
      (void *b, int n, MPI_Datatype t, int root, MPI_Comm c, MPI_Request *r), (b, n, t, root, c, r))
METER(MPI_Bcast, COLLECTIVES, n, t, (void *b, int n, MPI_Datatype t, int root, MPI_Comm c), (b, n, t, root, c))
METER(MPI_Barrier, COLLECTIVES, 0, MPI_BYTE, (MPI_Comm c), (c))
// clang-format on

#endif
