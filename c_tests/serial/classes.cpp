// The three C++ headers work together in a build without MPI.
#include <halox/lama.hpp>
#include <halox/petavision.hpp>
#include <halox/sparta.hpp>

#include "check.h"

static void petavision() {
  PV::MPIBlock block(MPI_COMM_WORLD, 1, 1, 1, 1, 1, 1);
  CHECK(block.getSize() == 1 && block.getComm() == MPI_COMM_WORLD);
  PVLayerLoc const loc = {1, 2, 1, 1, 1, 2, 1, 0, 0, 0, {1, 1, 0, 0}};
  float activity[4] = {0, 3, 0, 4};

  PV::BorderExchange border(block, loc);
  std::vector<MPI_Request> requests;
  border.exchange(activity, requests);
  CHECK(PV::BorderExchange::wait(requests) == 0 && requests.empty());

  PV::Publisher publisher("layer", block, activity, &loc, 2, true);
  publisher.publish(5);
  publisher.increaseTimeLevel();
  PVLayerCube const cube = publisher.createCube(1);
  CHECK(cube.data[1] == 3 && cube.data[3] == 4 && cube.numActive[0] == 2);
  CHECK(publisher.getLastUpdateTime(0, 1) == 5);
}

static void sparta() {
  halox::sparta::Irregular irregular(MPI_COMM_WORLD);
  int destinations[2] = {0, 0};
  char arrived[4] = {};
  CHECK(irregular.create_data_uniform(2, destinations) == 2);
  irregular.exchange_uniform("abcd", 2, arrived);
  CHECK(memcmp(arrived, "abcd", 4) == 0);
}

static void lamaHalo() {
  lama::CommunicatorPtr const comm = lama::CommunicatorFactory::get("MPI");
  CHECK(comm->getType() == "none" && comm->sum(3) == 3);
  lama::BlockDistribution const distribution(3, comm);
  lama::Halo halo;
  lama::HaloBuilder::build(distribution, {2, 0}, halo);
  double const values[3] = {10, 11, 12};
  lama::LAMAArray<double> owned(3, values), ghosts;
  comm->updateHalo(ghosts, owned, halo);
  lama::HostReadAccess<double> const read(ghosts);
  CHECK(read[halo.global2halo(2)] == 12 && read[halo.global2halo(0)] == 10);
}

int main() {
  petavision();
  sparta();
  lamaHalo();
}
