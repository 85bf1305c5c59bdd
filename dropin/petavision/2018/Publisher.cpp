// Takes the place of src/columns/Publisher.cpp in the PetaVision of 2018.
#include "columns/Publisher.hpp"

#include "checkpointing/CheckpointEntryPvp.hpp"

#include <halox/petavision/host.hpp>

namespace PV {
namespace {

typedef halox::petavision::Levels<MPIBlock> Levels;

class LevelsEntry : public CheckpointEntryPvp<float> {
public:
  LevelsEntry(char const *object, char const *buffer, MPIBlock const *cell, PVLayerLoc const *loc,
              Levels const &levels)
      : CheckpointEntryPvp<float>(object, buffer, cell, loc, true), levels_(levels) {}

  void write(std::string const &directory, double time, bool verify) const override {
    levels_.write(*getMPIBlock(), generatePath(directory, "pvp"), time, verify,
                  [&] { CheckpointEntryPvp<float>::write(directory, time, verify); });
  }

  void read(std::string const &directory, double *time) const override {
    *time = levels_.read(*getMPIBlock(), getMPIBlock()->getComm(), generatePath(directory, "pvp"),
                         [&] { CheckpointEntryPvp<float>::read(directory, time); });
  }

protected:
  int getNumFrames() const override { return ownFrames() * getMPIBlock()->getBatchDimension(); }
  int calcMPIBatchIndex(int frame) const override { return frame / ownFrames(); }

  float *calcBatchElementStart(int frame) const override {
    return levels_.element(frame % ownFrames() / levels_.count(), frame % levels_.count());
  }

  void applyTimestamps(std::vector<double> const &times) const override {
    int const first = getMPIBlock()->getBatchIndex() * ownFrames();
    for (int delay = 0; delay < levels_.count(); delay++) levels_.setTime(delay, times[first + delay]);
  }

private:
  int ownFrames() const { return getLayerLoc()->nbatch * levels_.count(); }

  mutable Levels levels_;
};

} // namespace

Publisher::Publisher(MPIBlock const &block, PVLayerCube *cube, int numLevels, bool isSparse)
    : BasicPublisher(block, cube, numLevels, isSparse), block_(&block) {}

void Publisher::checkpointDataStore(Checkpointer *checkpointer, char const *objectName,
                                    char const *bufferName) {
  Levels const levels(handle(), *block_, numLevels(), loc().nbatch, HX_CHECKPOINT_BATCH_MAJOR);
  checkpointer->registerCheckpointEntry(
      std::make_shared<LevelsEntry>(objectName, bufferName, checkpointer->getMPIBlock(), &loc(), levels),
      false);
}

} // namespace PV
