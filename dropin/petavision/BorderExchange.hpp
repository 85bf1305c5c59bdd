// Takes the place of PetaVision's src/utils/BorderExchange.hpp, and hands the work to halox.
#ifndef BORDEREXCHANGE_HPP_
#define BORDEREXCHANGE_HPP_

#include "arch/mpi/mpi.h"
#include "structures/MPIBlock.hpp"
#if __has_include("include/PVLayerLoc.hpp")
#include "include/PVLayerLoc.hpp"
#else
#include "include/PVLayerLoc.h"
#endif

#if !defined(PV_USE_MPI) && !defined(HALOX_NO_MPI)
#define HALOX_NO_MPI
#endif
#include <halox/petavision/basic.hpp>

namespace PV {

// PetaVision's types, for halox's class templates.
struct HaloxHost {
  typedef MPIBlock Block;
  typedef PVLayerLoc Loc;
  static std::shared_ptr<hx_block> handleOf(MPIBlock const &block);
};

class BorderExchange : public halox::petavision::BasicBorderExchange<HaloxHost> {
public:
  using BasicBorderExchange::BasicBorderExchange;
};

} // namespace PV

#endif
