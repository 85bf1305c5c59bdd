// A pretend GPU. Its addresses fault when the host touches them, its streams run only when they are told to,
// and its kernels are halox's PTX.
#ifndef HALOX_TEST_PRETEND_HPP
#define HALOX_TEST_PRETEND_HPP

#include <halox.h>

#include <deque>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace pretend {

// The mock driver cannot use the harness, which needs MPI.
void require(bool holds, const char *complaint);

struct Counts {
  int64_t allocations, launches, copies_down, copies_up, bytes_down, bytes_up;
};

struct Shape {
  unsigned blocks, threads;
};

class Gpu {
public:
  Counts counts = Counts();

  void *allocate(size_t bytes, bool on_host);
  void release(void *start, bool on_host);
  size_t allocated() const { return blocks_.size() + pinned_.size(); }
  bool contains(const void *address) { return find(blocks_, address) != blocks_.end(); }
  bool has_pinned(const void *address) { return find(pinned_, address) != pinned_.end(); }

  // Where the contents of device memory really are. Only kernels, copies and a GPU-aware MPI get to know.
  void *contents(const void *address, size_t bytes);
  template <class T> T *open(T *address, size_t bytes) { return static_cast<T *>(contents(address, bytes)); }

  void queue(void *stream, std::function<void()> work) { streams_[stream].push_back(std::move(work)); }
  size_t queued(void *stream) { return streams_[stream].size(); }
  void synchronize(void *stream);
  void synchronize();
  // Runs the next piece of work of a random stream, or none.
  void make_progress();

  void copy(void *stream, const void *from, bool from_device, void *to, bool to_device, size_t bytes);
  void launch(void *stream, const std::string &kernel, Shape shape, const void *const *parameters);

private:
  // Each has a spare byte, so that the address of its end belongs to it.
  using Blocks = std::map<char *, std::vector<char>>;
  static Blocks::iterator find(Blocks &blocks, const void *address);
  void step(void *stream);

  Blocks blocks_, pinned_;
  std::map<void *, std::deque<std::function<void()>>> streams_;
  std::mt19937 random_;
};

// Those of a program's own memory space, whose `user` is a Gpu. They work on its null stream.
hx_space_callbacks callbacks(bool has_boxes);

} // namespace pretend

#endif
