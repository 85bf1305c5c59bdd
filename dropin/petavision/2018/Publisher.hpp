// Takes the place of src/columns/Publisher.hpp in the PetaVision of 2018, and hands the work to halox.
#ifndef PUBLISHER_HPP_
#define PUBLISHER_HPP_

#include "checkpointing/Checkpointer.hpp"
#include "columns/DataStore.hpp" // other files count on getting it from here
#include "include/pv_types.h"
#include "utils/BorderExchange.hpp"

namespace PV {

struct HaloxPublisherHost : HaloxHost {
  typedef PVLayerCube Cube;
};

class Publisher : public halox::petavision::BasicPublisher<HaloxPublisherHost> {
public:
  Publisher(MPIBlock const &block, PVLayerCube *cube, int numLevels, bool isSparse);

  void checkpointDataStore(Checkpointer *checkpointer, char const *objectName, char const *bufferName);

private:
  MPIBlock const *block_;
};

} // namespace PV

#endif
