// The part of NVIDIA's driver that tests and benchmarks need, loaded without a CUDA toolkit.
#ifndef HALOX_TEST_DRIVER_HPP
#define HALOX_TEST_DRIVER_HPP

#include <dlfcn.h>

#include <stdexcept>
#include <string>

class Driver {
public:
  bool is_installed() const { return library_ != nullptr; }

  int count_gpus() const {
    int count = 0;
    if (is_installed() && find<int(unsigned)>("cuInit")(0) == 0) call("cuDeviceGetCount", &count);
    return count;
  }

  // Makes a GPU's primary context current, for good, and returns a stream that no other one waits for.
  void *start(int ordinal) const {
    const unsigned non_blocking = 1;
    int device = 0;
    void *context = nullptr, *stream = nullptr;
    call("cuDeviceGet", &device, ordinal);
    call("cuDevicePrimaryCtxRetain", &context, device);
    call("cuCtxPushCurrent_v2", context);
    call("cuStreamCreate", &stream, non_blocking);
    return stream;
  }

  // Null if the driver lacks it.
  template <class Function> Function *find(const char *name) const {
    return reinterpret_cast<Function *>(dlsym(library_, name));
  }

  // The arguments must have the sizes that the driver declares. Device addresses pass as pointers.
  template <class... Arguments> void call(const char *name, Arguments... arguments) const {
    const auto function = find<int(Arguments...)>(name);
    if (!function) throw std::runtime_error(std::string("the driver has no ") + name);
    if (const int code = function(arguments...))
      throw std::runtime_error(std::string(name) + " failed with " + std::to_string(code));
  }

private:
  void *library_ = dlopen("libcuda.so.1", RTLD_NOW);
};

#endif
