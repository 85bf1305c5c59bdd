// The drop-in files for the PetaVision of 2018.
#include "columns/Publisher.hpp"

#include "checkpoints.hpp"

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  Scratch const scratch;
  for (Setting setting : {Setting::Plain, Setting::Verified, Setting::RootsOwnDisk})
    checkEveryCell(setting, scratch);
  checkMissingFile(scratch);
  return test_finish();
}
