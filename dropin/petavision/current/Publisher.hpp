// Takes the place of src/columns/Publisher.hpp in the current PetaVision, and hands the work to halox.
#ifndef PUBLISHER_HPP_
#define PUBLISHER_HPP_

#include "checkpointing/Checkpointer.hpp"
#include "columns/DataStore.hpp" // brings PVLayerCube, and other files count on getting it from here
#include "observerpattern/Response.hpp"
#include "utils/BorderExchange.hpp"
#include "utils/Timer.hpp"

namespace PV {

struct HaloxPublisherHost : HaloxHost {
  typedef PVLayerCube Cube;
};

class Publisher : public halox::petavision::BasicPublisher<HaloxPublisherHost> {
public:
  Publisher(char const *name, MPIBlock const &block, float const *data, PVLayerLoc const *loc, int numLevels,
            bool isSparse);

  void checkpointDataStore(Checkpointer *checkpointer, char const *objectName, char const *bufferName);
  void increaseTimeLevel();
  Response::Status cleanup();

  Timer const *getIncreaseLevelTimer() const { return &turning_; }
  Timer const *getIncreaseLevelWaitTimer() const { return &waiting_; }

private:
  MPIBlock const *block_;
  Timer turning_, waiting_;
};

} // namespace PV

#endif
