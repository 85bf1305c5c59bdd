// What a test can see and change in the mock driver.
#ifndef HALOX_TEST_MOCK_HPP
#define HALOX_TEST_MOCK_HPP

#include <cstddef>

struct Mock {
  int retained, pushed, modules, launches;
  size_t allocated;
  // Those of the latest launch.
  void *stream;
  long long word;
  // While one is not 0, those calls return it.
  int init_error, device_memory_error, host_memory_error, launch_error;
};

#endif
