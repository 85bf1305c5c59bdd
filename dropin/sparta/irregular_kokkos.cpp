// Takes the place of SPARTA's src/KOKKOS/irregular_kokkos.cpp, and hands the work to halox.
#include "irregular_kokkos.h"

#include "error.h"
#include "kokkos.h"

#include <halox/kokkos.hpp>

namespace SPARTA_NS {

using OnDevice = halox::kokkos::Irregular<DeviceType>;

IrregularKokkos::IrregularKokkos(SPARTA *instance)
    : Irregular(instance, [](MPI_Comm comm) -> halox::sparta::Irregular * { return new OnDevice(comm); }) {}

void IrregularKokkos::exchange_uniform(DAT::t_char_1d send, int size, char *receive,
                                       DAT::t_char_1d receive_view) {
  OnDevice &on_device = static_cast<OnDevice &>(*exchange);
  try {
    // An input script can change this after the object has been made.
    on_device.set_gpu_aware_mpi(sparta->kokkos->gpu_aware_flag != 0);
    on_device.exchange_uniform(send, size, receive, receive_view);
  } catch (const halox::Error &failure) {
    error->one(FLERR, failure.what());
  }
}

} // namespace SPARTA_NS
