#ifndef HALOX_BENCH_PETSC_HPP
#define HALOX_BENCH_PETSC_HPP
#ifdef HALOX_BENCH_PETSC

#include <petscsf.h>

#include <stdexcept>
#include <string>

namespace bench {

inline void check_petsc(PetscErrorCode code) {
  if (code) throw std::runtime_error("PETSc failed with code " + std::to_string(code));
}

} // namespace bench

#endif
#endif
