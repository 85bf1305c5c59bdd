// Takes the place of PetaVision's src/utils/BorderExchange.cpp.
#include "utils/BorderExchange.hpp"

#include <halox/petavision/host.hpp>

std::shared_ptr<hx_block> PV::HaloxHost::handleOf(MPIBlock const &block) {
  return halox::petavision::handleOfHostBlock(block);
}
