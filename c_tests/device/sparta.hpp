// As much of a pretend SPARTA as the drop-in files name.
#ifndef HALOX_TEST_SPARTA_HPP
#define HALOX_TEST_SPARTA_HPP

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <stdexcept>

#define FLERR __FILE__, __LINE__

using DeviceType = Kokkos::DefaultExecutionSpace;

namespace SPARTA_NS {

using bigint = int64_t;

struct DAT {
  using t_char_1d = Kokkos::View<char *, DeviceType>;
};

struct Error {
  void one(const char *, int, const char *message) { throw std::logic_error(message); }
};

struct SPARTA {
  struct Package {
    int gpu_aware_flag;
  } * kokkos;
  Error *error;
};

struct Pointers {
  explicit Pointers(SPARTA *instance) : sparta(instance), error(instance->error) {}
  virtual ~Pointers() {}
  SPARTA *sparta;
  Error *error;
  MPI_Comm world = MPI_COMM_WORLD;
};

} // namespace SPARTA_NS

#endif
