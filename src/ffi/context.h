// These macros and `hx_comm_to_fortran` are internal. Communicators cross into the library as Fortran
// handles, which are the same type in every MPI.
#ifdef HALOX_HAS_MPI
#ifdef MPI_ABI_VERSION
#define HALOX_COMM_TO_INT MPI_Comm_toint
#define HALOX_COMM_FROM_INT MPI_Comm_fromint
#else
#define HALOX_COMM_TO_INT MPI_Comm_c2f
#define HALOX_COMM_FROM_INT MPI_Comm_f2c
#endif
#if defined(MPI_ABI_VERSION)
#define HALOX_MPI_MARK hx_needs_halox_built_for_any_mpi
#elif defined(OPEN_MPI)
#define HALOX_MPI_MARK hx_needs_halox_built_for_open_mpi_not_mpich
#elif defined(MPICH)
#define HALOX_MPI_MARK hx_needs_halox_built_for_mpich_not_open_mpi
#endif
#if defined(HALOX_MPI_MARK) && defined(__cplusplus)
extern "C" const volatile char HALOX_MPI_MARK;
#elif defined(HALOX_MPI_MARK)
extern const volatile char HALOX_MPI_MARK;
#else
#define HALOX_MPI_MARK 0
#endif

// Outside MPI's lifetime a conversion would abort; the library reports that instead. Reading the mark
// makes the linker refuse a halox that was built for another MPI.
static inline int hx_comm_to_fortran(MPI_Comm comm) {
  int started = 0, ended = HALOX_MPI_MARK;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended ? HALOX_COMM_TO_INT(comm) : 0;
}
#else
static inline int hx_comm_to_fortran(MPI_Comm comm) {
  (void)comm;
  return 0;
}
#endif

// Creates a context for the ranks of `comm`, which may be freed afterwards. Collective. `options` may be null.
static inline hx_status hx_context_create(MPI_Comm comm, const hx_context_options *options,
                                          hx_context **context) {
  return hx_context_create_fortran(hx_comm_to_fortran(comm), options, context);
}

// Gives a new handle to the one context that is attached to `comm` until that is freed, so that
// independent parts of a program share it. Collective on the first call for `comm`.
static inline hx_status hx_context_attach(MPI_Comm comm, hx_context **context) {
  return hx_context_attach_fortran(hx_comm_to_fortran(comm), context);
}
