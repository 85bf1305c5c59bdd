// A pretend GPU. Its addresses fault when the host touches them, its streams run only when they are
// synchronised, and its kernels are halox's CUDA source.
#ifndef HALOX_TEST_PRETEND_HPP
#define HALOX_TEST_PRETEND_HPP

#include <halox.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <vector>

namespace pretend {

namespace kernels {
static struct { unsigned x; } gridDim, blockDim, blockIdx, threadIdx;
#define __device__
#define __global__
#include "../../src/device/kernels.cu"
#undef __device__
#undef __global__
} // namespace kernels

// The mock driver cannot use the harness, which needs MPI.
inline void require(bool holds, const char *complaint) {
  if (holds) return;
  std::fprintf(stderr, "pretend GPU: %s\n", complaint);
  std::abort();
}

struct Counts {
  int64_t allocations, moves, combines, copies_down, copies_up, bytes_down, bytes_up;
};

struct Shape {
  unsigned blocks, threads;
};

class Gpu {
public:
  Counts counts = Counts();

  void *allocate(size_t bytes, bool on_host) {
    counts.allocations++;
    std::vector<char> contents(bytes + 1, '\xa5');
    void *start = on_host ? contents.data() : mmap(nullptr, bytes + 1, PROT_NONE, FLAGS, -1, 0);
    require(start != MAP_FAILED, "there are no addresses left");
    (on_host ? pinned_ : blocks_)[static_cast<char *>(start)] = std::move(contents);
    return start;
  }

  void release(void *start, bool on_host) {
    Blocks &blocks = on_host ? pinned_ : blocks_;
    const auto block = blocks.find(static_cast<char *>(start));
    require(block != blocks.end(), "memory is freed that was not allocated there");
    require(!on_host || queued() == 0, "pinned memory is freed while work is queued");
    if (!on_host) munmap(start, block->second.size());
    blocks.erase(block);
  }

  size_t allocated() const { return blocks_.size() + pinned_.size(); }

  bool contains(const void *address) { return find(address) != blocks_.end(); }

  // Where the contents of device memory really are. Only kernels, copies and a GPU-aware MPI get to know.
  template <class T> T *open(T *address, size_t bytes) {
    const auto block = find(address);
    require(block != blocks_.end(), "an address is not in device memory");
    const size_t offset = reinterpret_cast<const char *>(address) - block->first;
    require(offset + bytes < block->second.size(), "an access goes beyond its allocation");
    return reinterpret_cast<T *>(block->second.data() + offset);
  }

  void queue(void *stream, std::function<void()> work) { streams_[stream].push_back(std::move(work)); }

  size_t queued(void *stream) { return streams_[stream].size(); }

  size_t queued() const {
    size_t total = 0;
    for (const auto &stream : streams_) total += stream.second.size();
    return total;
  }

  void synchronize(void *stream) {
    for (const auto &work : streams_[stream]) work();
    streams_[stream].clear();
  }

  void copy(void *stream, const void *from, bool from_device, void *to, bool to_device, size_t bytes) {
    require(contains(from) == from_device && contains(to) == to_device, "a copy has the wrong direction");
    if (!to_device) counts.copies_down++, counts.bytes_down += bytes;
    if (!from_device) counts.copies_up++, counts.bytes_up += bytes;
    queue(stream, [=] {
      std::memcpy(to_device ? open(to, bytes) : to, from_device ? open(from, bytes) : from, bytes);
    });
  }

  void move(void *stream, Shape shape, hx_move k, int64_t word) {
    counts.moves++;
    require(k.count > 0 && k.element_bytes > 0, "a kernel has nothing to do");
    require((k.element_bytes | uintptr_t(k.from) | uintptr_t(k.to)) % word == 0,
            "a kernel's words are not aligned");
    queue(stream, [=] {
      const Index *sources = list(k.from_indexes, k.count), *targets = list(k.to_indexes, k.count);
      const void *from = open(k.from, reach(sources, k.count) * k.element_bytes);
      void *to = open(k.to, reach(targets, k.count) * k.element_bytes);
      run(shape, [=] { kernels::halox_move(k.count, k.element_bytes, word, from, sources, to, targets); });
    });
  }

  void combine(void *stream, Shape shape, hx_combine k) {
    counts.combines++;
    require(k.count > 0 && k.element_bytes > 0, "a kernel has nothing to do");
    require(k.type >= HX_INT8 && k.type <= HX_DOUBLE, "a kernel combines what is not a real number");
    queue(stream, [=] {
      const Index *targets = list(k.targets, k.count), *starts = list(k.starts, k.count + 1);
      const Index values = starts ? starts[k.count] : 0, *positions = list(k.positions, values);
      const void *from = values ? open(k.from, reach(positions, values) * k.element_bytes) : nullptr;
      void *to = open(k.to, reach(targets, k.count) * k.element_bytes);
      run(shape, [=] {
        kernels::halox_combine(k.count, k.element_bytes, k.type, k.op, from, starts, positions, to, targets);
      });
    });
  }

private:
  using Index = kernels::Index;
  // Each has a spare byte, so that the address of its end belongs to it.
  using Blocks = std::map<char *, std::vector<char>>;
  static const int FLAGS = MAP_PRIVATE | MAP_ANONYMOUS;

  Blocks::iterator find(const void *address) {
    char *const at = static_cast<char *>(const_cast<void *>(address));
    auto block = blocks_.upper_bound(at);
    if (block == blocks_.begin()) return blocks_.end();
    --block;
    return at < block->first + block->second.size() ? block : blocks_.end();
  }

  const Index *list(const int64_t *indexes, size_t count) {
    return indexes ? open(reinterpret_cast<const Index *>(indexes), count * sizeof(Index)) : nullptr;
  }

  static size_t reach(const Index *indexes, Index count) {
    Index end = indexes ? 0 : count;
    for (Index at = 0; indexes && at < count; at++) {
      require(indexes[at] >= 0, "an index is negative");
      if (indexes[at] >= end) end = indexes[at] + 1;
    }
    return end;
  }

  // Backwards, so that nothing can rely on the order of threads.
  template <class Kernel> static void run(Shape shape, Kernel kernel) {
    using namespace kernels;
    gridDim.x = shape.blocks, blockDim.x = shape.threads;
    for (blockIdx.x = shape.blocks; blockIdx.x-- > 0;)
      for (threadIdx.x = shape.threads; threadIdx.x-- > 0;) kernel();
  }

  Blocks blocks_, pinned_;
  std::map<void *, std::vector<std::function<void()>>> streams_;
};

} // namespace pretend

#endif
