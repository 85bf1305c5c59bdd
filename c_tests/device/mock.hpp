// What a test can see and change in the mock driver.
#ifndef HALOX_TEST_MOCK_HPP
#define HALOX_TEST_MOCK_HPP

#include "pretend.hpp"

struct Mock {
  pretend::Gpu *gpu;
  pretend::Counts *counts;
  int retained, pushed, modules, events, stream_waits;
  // That of the latest launch.
  void *stream;
  // While one is not 0, those calls return it.
  int init_error, device_memory_error, host_memory_error, launch_error;
  // Asking about an event runs nothing.
  bool is_stuck;

  // The methods of the pretend GPU, which tests do not link.
  size_t (*allocated)();
  size_t (*queued)(void *stream);
  void *(*open)(const void *address, size_t bytes);
  hx_space_callbacks (*callbacks)(bool has_boxes);
};

#endif
