// A libcuda.so.1 with two GPUs, of which the first owns all memory. It refuses what the real one would.
#include "mock.hpp"
#include "pretend.hpp"

#include <algorithm>
#include <list>
#include <string>

namespace {

const int SUCCESS = 0, INVALID_VALUE = 1, NOT_INITIALIZED = 3, INVALID_DEVICE = 101, INVALID_CONTEXT = 201;
const int INVALID_PTX = 218, NOT_FOUND = 500;
const int MEMORY_TYPE = 2, DEVICE_ORDINAL = 9, DEVICE_MEMORY = 2;
const int GPUS = 2;

struct Function {
  std::string name;
  size_t parameters;
};

pretend::Gpu gpu;
Mock mock;
bool started;
char contexts[GPUS];
std::list<char> streams;
std::list<Function> functions;

template <class Work> int in_context(Work work, int error = SUCCESS) {
  if (mock.pushed == 0) return INVALID_CONTEXT;
  if (error == SUCCESS) work();
  mock.allocated = gpu.allocated();
  return error;
}

struct Argument {
  void *address;
  template <class T> operator T() const {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
  }
};

} // namespace

extern "C" {

Mock *mock_state() { return &mock; }
size_t mock_queued(void *stream) { return gpu.queued(stream); }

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

int cuModuleLoadData(std::string **module, const char *ptx) {
  const auto load = [&] { *module = new std::string(ptx), mock.modules++; };
  return in_context(load, std::strstr(ptx, ".target sm_") ? SUCCESS : INVALID_PTX);
}

int cuModuleUnload(std::string *module) {
  return in_context([&] { delete module, mock.modules--; });
}

// The PTX says how many arguments a launch reads.
int cuModuleGetFunction(Function **function, const std::string *module, const char *name) {
  const size_t start = module->find(std::string(".entry ") + name + "(");
  if (start == std::string::npos) return NOT_FOUND;
  const std::string list = module->substr(start, module->find(')', start) - start);
  size_t parameters = 0;
  for (size_t at = 0; (at = list.find(".param", at + 1)) != std::string::npos; parameters++)
    pretend::require(list.compare(at, 11, ".param .u64") == 0, "a parameter is not of eight bytes");
  return in_context([&] { *function = &*functions.insert(functions.end(), {name, parameters}); });
}

int cuLaunchKernel(const Function *function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared, void *stream,
                   void **arguments, void **extra) {
  const bool is_flat = blocks_y == 1 && blocks_z == 1 && threads_y == 1 && threads_z == 1;
  if (!is_flat || blocks == 0 || threads == 0 || threads > 1024 || shared || extra) return INVALID_VALUE;
  std::vector<Argument> a;
  for (size_t at = 0; at < function->parameters; at++) a.push_back({arguments[at]});
  const auto launch = [&] {
    mock.launches++, mock.stream = stream;
    if (function->name == "halox_move") {
      mock.word = a.at(2);
      gpu.move(stream, {blocks, threads}, {a[0], a[1], a[3], a[4], a[5], a.at(6)}, mock.word);
    } else {
      const int64_t type = a.at(2), op = a.at(3);
      gpu.combine(stream, {blocks, threads},
                  {a[0], a[1], int(type), int(op), a[4], a[5], a[6], a[7], a.at(8)});
    }
  };
  return in_context(launch, mock.launch_error);
}

int cuLaunchHostFunc(void *stream, void (*function)(void *), void *user) {
  return in_context([=] { gpu.queue(stream, [=] { function(user); }); });
}

int cuPointerGetAttributes(unsigned count, const int *attributes, int **answers, const void *address) {
  for (unsigned at = 0; at < count; at++) {
    if (attributes[at] == MEMORY_TYPE)
      *answers[at] = gpu.contains(address) ? DEVICE_MEMORY : 0;
    else if (attributes[at] == DEVICE_ORDINAL)
      *answers[at] = gpu.contains(address) ? 0 : -2;
    else
      return INVALID_VALUE;
  }
  return SUCCESS;
}

int cuMemAlloc_v2(void **memory, size_t bytes) {
  return in_context([=] { *memory = gpu.allocate(bytes, false); },
                    bytes ? mock.device_memory_error : INVALID_VALUE);
}

int cuMemAllocHost_v2(void **memory, size_t bytes) {
  return in_context([=] { *memory = gpu.allocate(bytes, true); }, mock.host_memory_error);
}

int cuMemFree_v2(void *memory) {
  return in_context([=] { gpu.release(memory, false); });
}

int cuMemFreeHost(void *memory) {
  return in_context([=] { gpu.release(memory, true); });
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
  return in_context([=] { gpu.copy(stream, from, true, to, false, bytes); });
}

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
  return in_context([=] { gpu.copy(stream, from, false, to, true, bytes); });
}

int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
  return in_context([=] { gpu.copy(stream, from, true, to, true, bytes); });
}

int cuStreamCreate(void **stream, unsigned) {
  return in_context([=] { *stream = &*streams.insert(streams.end(), 0); });
}

int cuStreamSynchronize(void *stream) {
  return in_context([=] { gpu.synchronize(stream); });
}
}
