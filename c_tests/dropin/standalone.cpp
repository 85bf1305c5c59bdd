// The standalone publisher with a checkpointer of the caller's.
#define HOST_STANDALONE
#include "checkpoints.hpp"

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  Scratch const scratch;
  checkEveryCell(Setting::Plain, scratch);
  checkMissingFile(scratch);
  return test_finish();
}
