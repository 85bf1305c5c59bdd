// Takes the place of src/columns/Publisher.cpp in the current PetaVision.
#include "columns/Publisher.hpp"

#include "checkpointing/CheckpointEntryPvp.hpp"

#include <halox/petavision/host.hpp>

namespace PV {
namespace {

typedef halox::petavision::Levels<MPIBlock> Levels;

class LevelsEntry : public CheckpointEntryPvp<float> {
public:
  LevelsEntry(char const *object, char const *buffer, PVLayerLoc const *loc, Levels const &levels)
      : CheckpointEntryPvp<float>(object, buffer, loc, true), levels_(levels) {}

  void write(std::shared_ptr<FileManager const> files, double time, bool verify) const override {
    levels_.write(*files->getMPIBlock(), pathIn(*files), time, verify,
                  [&] { CheckpointEntryPvp<float>::write(files, time, verify); });
  }

  // PetaVision's own reader is collective over the whole job, so all cells must choose alike.
  void read(std::shared_ptr<FileManager const> files, double *time) const override {
    *time = levels_.read(*files->getMPIBlock(), files->getMPIBlock()->getGlobalComm(), pathIn(*files),
                         [&] { CheckpointEntryPvp<float>::read(files, time); });
  }

protected:
  int getNumIndices() const override { return levels_.count(); }

  float *calcBatchElementStart(int batchElement, int delay) const override {
    return levels_.element(batchElement, delay);
  }

  void applyTimestamps(std::vector<double> const &times) const override {
    for (int delay = 0; delay < levels_.count(); delay++) levels_.setTime(delay, times[delay]);
  }

private:
  std::string pathIn(FileManager const &files) const {
    return files.makeBlockFilename(generateFilename("pvp"));
  }

  mutable Levels levels_;
};

} // namespace

Publisher::Publisher(char const *name, MPIBlock const &block, float const *data, PVLayerLoc const *loc,
                     int numLevels, bool isSparse)
    : BasicPublisher(name, block, data, loc, numLevels, isSparse), block_(&block),
      turning_(name, "publish", "incrlevel"), waiting_(name, "publish", "incrlwait") {}

void Publisher::checkpointDataStore(Checkpointer *checkpointer, char const *objectName,
                                    char const *bufferName) {
  Levels const levels(handle(), *block_, numLevels(), loc().nbatch, HX_CHECKPOINT_LEVEL_MAJOR);
  auto const entry = std::make_shared<LevelsEntry>(objectName, bufferName, &loc(), levels);
  if (!checkpointer->registerCheckpointEntry(entry, false)) {
    throw halox::Error(HX_ERROR_ARGUMENT, "the checkpointer already has an entry named " + entry->getName());
  }
}

void Publisher::increaseTimeLevel() {
  waiting_.start();
  wait(numLevels() - 1);
  waiting_.stop();
  turning_.start();
  BasicPublisher::increaseTimeLevel();
  turning_.stop();
}

Response::Status Publisher::cleanup() {
  for (int delay = 0; delay < numLevels(); delay++) wait(delay);
  return Response::SUCCESS;
}

} // namespace PV
