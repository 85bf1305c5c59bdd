#include "pretend.hpp"
#include "ptx.hpp"

#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

namespace pretend {

// The one whose kernel runs.
static Gpu *running;

void require(bool holds, const char *complaint) {
  if (holds) return;
  std::fprintf(stderr, "pretend GPU: %s\n", complaint);
  std::abort();
}

Gpu::Blocks::iterator Gpu::find(Blocks &blocks, const void *address) {
  char *const at = static_cast<char *>(const_cast<void *>(address));
  auto block = blocks.upper_bound(at);
  if (block == blocks.begin()) return blocks.end();
  --block;
  return at < block->first + block->second.size() ? block : blocks.end();
}

void *Gpu::allocate(size_t bytes, bool on_host) {
  counts.allocations++;
  std::vector<char> contents(bytes + 1, '\xa5');
  void *start =
      on_host ? contents.data() : mmap(nullptr, bytes + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(start != MAP_FAILED, "there are no addresses left");
  (on_host ? pinned_ : blocks_)[static_cast<char *>(start)] = std::move(contents);
  return start;
}

void Gpu::release(void *start, bool on_host) {
  Blocks &blocks = on_host ? pinned_ : blocks_;
  const auto block = blocks.find(static_cast<char *>(start));
  require(block != blocks.end(), "memory is freed that was not allocated there");
  if (!on_host) munmap(start, block->second.size());
  blocks.erase(block);
}

void *Gpu::contents(const void *address, size_t bytes) {
  const auto block = find(blocks_, address);
  require(block != blocks_.end(), "an address is not in device memory");
  const size_t offset = static_cast<const char *>(address) - block->first;
  require(offset + bytes < block->second.size(), "an access goes beyond its allocation");
  return block->second.data() + offset;
}

void Gpu::step(void *stream) {
  const std::function<void()> work = std::move(streams_[stream].front());
  streams_[stream].pop_front();
  work();
}

void Gpu::synchronize(void *stream) {
  while (queued(stream)) step(stream);
}

void Gpu::synchronize() {
  for (const auto &stream : streams_) synchronize(stream.first);
}

void Gpu::make_progress() {
  std::vector<void *> busy;
  for (const auto &stream : streams_)
    if (!stream.second.empty()) busy.push_back(stream.first);
  const size_t choice = random_() % (busy.size() + 1);
  if (choice < busy.size()) step(busy[choice]);
}

void Gpu::copy(void *stream, const void *from, bool from_device, void *to, bool to_device, size_t bytes) {
  require(contains(from) == from_device && contains(to) == to_device, "a copy has the wrong direction");
  if (!to_device) counts.copies_down++, counts.bytes_down += bytes;
  if (!from_device) counts.copies_up++, counts.bytes_up += bytes;
  const void *const on_host = to_device ? from : to;
  const bool is_pinned = has_pinned(on_host);
  queue(stream, [=] {
    require(has_pinned(on_host) || !is_pinned, "pinned memory has been freed before its copy");
    std::memcpy(to_device ? open(to, bytes) : to, from_device ? open(from, bytes) : from, bytes);
  });
}

void Gpu::launch(void *stream, const std::string &name, Shape shape, const void *const *parameters) {
  counts.launches++;
  const ptx::Kernel &kernel = ptx::kernels.at(name);
  std::vector<std::vector<char>> copies;
  for (size_t bytes : kernel.parameter_bytes) {
    const char *start = static_cast<const char *>(*parameters++);
    copies.emplace_back(start, start + bytes);
  }
  queue(stream, [=] {
    std::vector<const void *> addresses;
    for (const auto &copy : copies) addresses.push_back(copy.data());
    running = this;
    // Backwards, so that nothing can rely on the order of threads.
    for (unsigned block = shape.blocks; block-- > 0;)
      for (unsigned thread = shape.threads; thread-- > 0;)
        kernel.run({shape.blocks, shape.threads, block, thread}, addresses.data());
  });
}

static Gpu &gpu_of(void *user) { return *static_cast<Gpu *>(user); }

// Fewer threads than words, so that the kernels stride.
static const Shape SHAPE = {3, 5};

hx_space_callbacks callbacks(bool has_boxes) {
  hx_space_callbacks table = {};
  table.contains = [](void *user, const void *address) -> int { return gpu_of(user).contains(address); };
  table.allocate = [](void *user, int64_t bytes, int on_host) {
    return gpu_of(user).allocate(bytes, on_host);
  };
  table.release = [](void *user, void *memory, int on_host) { gpu_of(user).release(memory, on_host); };
  table.copy = [](void *user, const void *from, void *to, int64_t bytes, int to_host) {
    return gpu_of(user).copy(nullptr, from, to_host, to, !to_host, bytes), 0;
  };
  table.launch_move = [](void *user, const hx_move *k) {
    require(k->count > 0 && k->element_bytes > 0, "a kernel has nothing to do");
    const uintptr_t bits = k->element_bytes | uintptr_t(k->from) | uintptr_t(k->to) | 16, word = bits & -bits;
    const void *const parameters[] = {&k->count, &k->element_bytes, &word, &k->from, &k->from_indexes,
                                      &k->to,    &k->to_indexes};
    return gpu_of(user).launch(nullptr, "halox_move", SHAPE, parameters), 0;
  };
  table.launch_combine = [](void *user, const hx_combine *k) {
    require(k->count > 0 && k->element_bytes > 0, "a kernel has nothing to do");
    require(k->type >= HX_INT8 && k->type <= HX_DOUBLE, "a kernel combines what is not a real number");
    const int64_t type = k->type, op = k->op;
    const void *const parameters[] = {&k->count,  &k->element_bytes, &type,  &op,        &k->from,
                                      &k->starts, &k->positions,     &k->to, &k->targets};
    return gpu_of(user).launch(nullptr, "halox_combine", SHAPE, parameters), 0;
  };
  table.synchronize = [](void *user) { return gpu_of(user).synchronize(nullptr), 0; };
  if (has_boxes)
    table.launch_boxes = [](void *user, const hx_boxes *kernel) {
      const void *const parameter = kernel;
      return gpu_of(user).launch(nullptr, "halox_boxes", SHAPE, &parameter), 0;
    };
  return table;
}

} // namespace pretend

void *ptx::reach(Register address, size_t bytes) {
  pretend::require(address % bytes == 0, "a kernel's access is not aligned");
  return pretend::running->contents(reinterpret_cast<void *>(address), bytes);
}
