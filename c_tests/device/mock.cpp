// NVIDIA's driver and AMD's runtime with two GPUs, of which the first owns all memory. It refuses what the
// real ones would. Work runs only while an event is asked about or a stream is waited for, and streams take
// random turns.
#include "mock.hpp"

#include <cstring>
#include <memory>
#include <set>

namespace {

const int SUCCESS = 0, INVALID_VALUE = 1, NOT_INITIALIZED = 3, INVALID_DEVICE = 101, INVALID_CONTEXT = 201;
const int INVALID_IMAGE = 218, NOT_FOUND = 500, NOT_READY = 600;
const int GPUS = 2;
const char AMD_CODE[] = "code for .entry halox_boxes( .entry halox_move( .entry halox_combine(";

// Never destroyed, since halox may free its memory as the process ends.
pretend::Gpu &gpu = *new pretend::Gpu;
Mock mock;
bool started, is_amd;
char contexts[GPUS];
int amd_device;
std::set<void *> &streams = *new std::set<void *>{nullptr};

using Event = std::shared_ptr<int>;

template <class Work> int in_context(Work work, int error = SUCCESS) {
  if (mock.pushed == 0 && !is_amd) return INVALID_CONTEXT;
  if (error == SUCCESS) work();
  return error;
}

template <class Work> int on_stream(void *stream, Work work, int error = SUCCESS) {
  pretend::require(streams.count(stream), "a stream is used after it has been destroyed");
  return in_context(work, error);
}

// As both vendors number them.
int memory_type(const void *address) { return gpu.contains(address) ? 2 : gpu.has_pinned(address); }

struct Copy2D {
  struct End {
    size_t x, y;
    int type;
    const void *host;
    char *device;
    void *array;
    size_t pitch;
  } from, to;
  size_t width, height;
};

} // namespace

extern "C" {

Mock *mock_state() {
  mock.gpu = &gpu, mock.counts = &gpu.counts, mock.callbacks = pretend::callbacks;
  mock.allocated = [] { return gpu.allocated(); };
  mock.queued = [](void *stream) { return gpu.queued(stream); };
  mock.open = [](const void *address, size_t bytes) {
    return gpu.contains(address) ? gpu.contents(address, bytes) : nullptr;
  };
  return &mock;
}

int cuGetErrorName(int code, const char **name) {
  *name = code == 2     ? "CUDA_ERROR_OUT_OF_MEMORY"
          : code == 100 ? "CUDA_ERROR_NO_DEVICE"
          : code == 719 ? "CUDA_ERROR_LAUNCH_FAILED"
                        : nullptr;
  return *name ? SUCCESS : INVALID_VALUE;
}

int cuInit(unsigned flags) {
  started = true;
  return flags ? INVALID_VALUE : mock.init_error;
}

int cuDeviceGetCount(int *count) {
  *count = GPUS;
  return started ? SUCCESS : NOT_INITIALIZED;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return !started ? NOT_INITIALIZED : ordinal >= 0 && ordinal < GPUS ? SUCCESS : INVALID_DEVICE;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  mock.retained++;
  *context = &contexts[device];
  return SUCCESS;
}

int cuDevicePrimaryCtxRelease_v2(int) { return mock.retained-- > 0 ? SUCCESS : INVALID_CONTEXT; }

int cuCtxPushCurrent_v2(void *context) {
  if (context != &contexts[0] && context != &contexts[1]) return INVALID_CONTEXT;
  mock.pushed++;
  return SUCCESS;
}

int cuCtxPopCurrent_v2(void **) {
  return in_context([] { mock.pushed--; });
}

int cuModuleLoadData(std::string **module, const char *image) {
  const auto load = [&] { *module = new std::string(image), mock.modules++; };
  return in_context(load, std::strstr(image, is_amd ? AMD_CODE : ".target sm_") ? SUCCESS : INVALID_IMAGE);
}

int cuModuleUnload(std::string *module) {
  return in_context([&] { delete module, mock.modules--; });
}

int cuModuleGetFunction(const std::string **function, const std::string *module, const char *name) {
  static std::set<std::string> names;
  if (module->find(std::string(".entry ") + name + "(") == std::string::npos) return NOT_FOUND;
  return in_context([&] { *function = &*names.insert(name).first; });
}

int cuLaunchKernel(const std::string *function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared, void *stream,
                   void **arguments, void **extra) {
  const bool is_flat = blocks_y == 1 && blocks_z == 1 && threads_y == 1 && threads_z == 1;
  if (!is_flat || blocks == 0 || threads == 0 || threads > 1024 || shared || extra) return INVALID_VALUE;
  const auto launch = [&] { gpu.launch(mock.stream = stream, *function, {blocks, threads}, arguments); };
  return on_stream(stream, launch, mock.launch_error);
}

int cuLaunchHostFunc(void *stream, void (*function)(void *), void *user) {
  return on_stream(stream, [=] { gpu.queue(stream, [=] { function(user); }); });
}

int cuPointerGetAttributes(unsigned count, const int *attributes, int **answers, const void *address) {
  const int MEMORY_TYPE = 2, IS_MANAGED = 8, DEVICE_ORDINAL = 9;
  for (unsigned at = 0; at < count; at++) {
    if (attributes[at] == MEMORY_TYPE)
      *answers[at] = memory_type(address);
    else if (attributes[at] == DEVICE_ORDINAL)
      *answers[at] = memory_type(address) ? 0 : -2;
    else if (attributes[at] == IS_MANAGED)
      *answers[at] = 0;
    else
      return INVALID_VALUE;
  }
  return SUCCESS;
}

int cuMemAlloc_v2(void **memory, size_t bytes) {
  return in_context([=] { *memory = gpu.allocate(bytes, false); },
                    bytes ? mock.device_memory_error : INVALID_VALUE);
}

int cuMemHostAlloc(void **memory, size_t bytes, unsigned) {
  return in_context([=] { *memory = gpu.allocate(bytes, true); }, mock.host_memory_error);
}

int cuMemFree_v2(void *memory) {
  return in_context([=] { gpu.release(memory, false); });
}

int cuMemFreeHost(void *memory) {
  return in_context([=] { gpu.release(memory, true); });
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
  return on_stream(stream, [=] { gpu.copy(stream, from, true, to, false, bytes); });
}

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
  return on_stream(stream, [=] { gpu.copy(stream, from, false, to, true, bytes); });
}

int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
  return on_stream(stream, [=] { gpu.copy(stream, from, true, to, true, bytes); });
}

int cuMemcpy2DAsync_v2(const Copy2D *copy, void *stream) {
  return on_stream(stream, [=] {
    for (size_t row = 0; row < copy->height; row++)
      gpu.copy(stream, copy->from.device + row * copy->from.pitch, true,
               copy->to.device + row * copy->to.pitch, true, copy->width);
  });
}

int cuStreamCreate(void **stream, unsigned) {
  return in_context([=] { streams.insert(*stream = new char); });
}

// Its work still runs, and its handle is never used again.
int cuStreamDestroy_v2(void *stream) {
  return on_stream(stream, [=] { streams.erase(stream); });
}

int cuStreamSynchronize(void *stream) {
  return on_stream(stream, [=] { mock.stream_waits++, gpu.synchronize(stream); });
}

int cuCtxSynchronize() {
  return in_context([] { mock.stream_waits++, gpu.synchronize(); });
}

// An event counts its records that are still queued.
int cuEventCreate(Event **event, unsigned) {
  return in_context([=] { *event = new Event(new int(0)), mock.events++; });
}

int cuEventRecord(Event *event, void *stream) {
  const Event pending = *event;
  return on_stream(stream, [=] { ++*pending, gpu.queue(stream, [=] { --*pending; }); });
}

int cuEventQuery(Event *event) {
  if (!mock.is_stuck) gpu.make_progress();
  return in_context([] {}, **event ? NOT_READY : SUCCESS);
}

int cuEventDestroy_v2(Event *event) {
  return in_context([=] { delete event, mock.events--; });
}

#define SAME(hip, cuda) decltype(cuda) hip __attribute__((alias(#cuda)))
SAME(hipGetDeviceCount, cuDeviceGetCount);
SAME(hipDeviceGet, cuDeviceGet);
SAME(hipModuleLoadData, cuModuleLoadData);
SAME(hipModuleUnload, cuModuleUnload);
SAME(hipModuleGetFunction, cuModuleGetFunction);
SAME(hipModuleLaunchKernel, cuLaunchKernel);
SAME(hipLaunchHostFunc, cuLaunchHostFunc);
SAME(hipMalloc, cuMemAlloc_v2);
SAME(hipHostMalloc, cuMemHostAlloc);
SAME(hipFree, cuMemFree_v2);
SAME(hipHostFree, cuMemFreeHost);
SAME(hipMemcpyDtoHAsync, cuMemcpyDtoHAsync_v2);
SAME(hipMemcpyHtoDAsync, cuMemcpyHtoDAsync_v2);
SAME(hipMemcpyDtoDAsync, cuMemcpyDtoDAsync_v2);
SAME(hipStreamCreateWithFlags, cuStreamCreate);
SAME(hipStreamDestroy, cuStreamDestroy_v2);
SAME(hipStreamSynchronize, cuStreamSynchronize);
SAME(hipDeviceSynchronize, cuCtxSynchronize);
SAME(hipEventCreateWithFlags, cuEventCreate);
SAME(hipEventRecord, cuEventRecord);
SAME(hipEventQuery, cuEventQuery);
SAME(hipEventDestroy, cuEventDestroy_v2);

int hipInit(unsigned flags) { return is_amd = true, cuInit(flags); }
int hipGetDevice(int *device) { return *device = amd_device, SUCCESS; }
int hipSetDevice(int device) { return cuDeviceGet(&amd_device, device); }

const char *hipGetErrorName(int code) {
  return code == 100 ? "hipErrorNoDevice" : code == 719 ? "hipErrorLaunchFailure" : "hipErrorUnknown";
}

int hipPointerGetAttributes(int *fields, const void *address) {
  return fields[0] = memory_type(address), fields[1] = fields[6] = 0, SUCCESS;
}

int hiprtcCreateProgram(bool **is_whole, const char *source, const char *, int count, const char **headers,
                        const char **names) {
  *is_whole =
      new bool(count == 1 && std::strstr(source, names[0]) && std::strstr(headers[0], "namespace boxes"));
  return SUCCESS;
}
int hiprtcCompileProgram(const bool *is_whole, int, const char **) { return !*is_whole; }
int hiprtcGetCodeSize(const bool *, size_t *bytes) { return *bytes = sizeof AMD_CODE, SUCCESS; }
int hiprtcGetCode(const bool *, char *code) { return std::strcpy(code, AMD_CODE), SUCCESS; }
int hiprtcDestroyProgram(bool **is_whole) { return delete *is_whole, SUCCESS; }
}
