// The part of NVIDIA's driver or AMD's runtime that tests and benchmarks need, loaded without a toolkit.
#ifndef HALOX_TEST_DRIVER_HPP
#define HALOX_TEST_DRIVER_HPP

#include <dlfcn.h>
#include <halox.h>

#include <stdexcept>
#include <string>

class Driver {
public:
  explicit Driver(bool is_hip = false)
      : is_hip(is_hip), library_(dlopen(is_hip ? "libamdhip64.so.7" : "libcuda.so.1", RTLD_NOW)) {
    if (is_hip && !library_) library_ = dlopen("libamdhip64.so.6", RTLD_NOW);
  }

  bool is_installed() const { return library_ != nullptr; }

  int count_gpus() const {
    int count = 0;
    if (is_installed() && find<int(unsigned)>(is_hip ? "hipInit" : "cuInit")(0) == 0)
      call("cuDeviceGetCount", "hipGetDeviceCount", &count);
    return count;
  }

  // Makes a GPU the current one, for good.
  void start(int ordinal) const {
    if (is_hip) return call("", "hipSetDevice", ordinal);
    int device = 0;
    void *context = nullptr;
    call("cuDeviceGet", "", &device, ordinal);
    call("cuDevicePrimaryCtxRetain", "", &context, device);
    call("cuCtxPushCurrent_v2", "", context);
  }

  hx_status create_space(const hx_context *context, int ordinal, const hx_cuda_options *options,
                         hx_space **space) const {
    return (is_hip ? hx_space_create_hip : hx_space_create_cuda)(context, ordinal, options, space);
  }

  // No other stream waits for it.
  void *create_stream() const {
    const unsigned non_blocking = 1;
    void *stream = nullptr;
    return call("cuStreamCreate", "hipStreamCreateWithFlags", &stream, non_blocking), stream;
  }

  char *allocate(size_t bytes, bool on_host = false) const {
    char *memory = nullptr;
    on_host ? call("cuMemHostAlloc", "hipHostMalloc", &memory, bytes, 0u)
            : call("cuMemAlloc_v2", "hipMalloc", &memory, bytes);
    return memory;
  }

  void release(void *memory, bool on_host = false) const {
    on_host ? call("cuMemFreeHost", "hipHostFree", memory) : call("cuMemFree_v2", "hipFree", memory);
  }

  void copy(const void *from, bool from_device, void *to, bool to_device, size_t bytes, void *stream) const {
    const std::string way = !from_device ? "HtoD" : to_device ? "DtoD" : "DtoH";
    call("cuMemcpy" + way + "Async_v2", "hipMemcpy" + way + "Async", to, from, bytes, stream);
  }

  void synchronize(void *stream) const { call("cuStreamSynchronize", "hipStreamSynchronize", stream); }

  // Null if the driver lacks it.
  template <class Function> Function *find(const char *name) const {
    return reinterpret_cast<Function *>(library_ ? dlsym(library_, name) : nullptr);
  }

  // The arguments must have the sizes that the driver declares. Device addresses pass as pointers.
  template <class... Arguments>
  void call(const std::string &cuda, const std::string &hip, Arguments... arguments) const {
    const std::string &name = is_hip ? hip : cuda;
    const auto function = find<int(Arguments...)>(name.c_str());
    if (!function) throw std::runtime_error("the driver has no " + name);
    if (const int code = function(arguments...))
      throw std::runtime_error(name + " failed with " + std::to_string(code));
  }

  const bool is_hip;

private:
  void *library_;
};

#endif
