// Exchanges of Kokkos views. Unlike halox's other headers, it needs Kokkos and the C++ standard that that
// does.
#ifndef HALOX_KOKKOS_HPP
#define HALOX_KOKKOS_HPP

#include <halox/sparta.hpp>

#include <Kokkos_Core.hpp>

#define HALOX_BOXES_FUNCTION KOKKOS_INLINE_FUNCTION
#include <halox/boxes.hpp>

#include <cstdint>
#include <vector>

namespace halox {
namespace kokkos {
namespace kernels {

using boxes::Sixteen;

struct Boxes {
  hx_boxes job;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t thread) const { boxes::run(job, thread); }
};

// Neighbouring threads take neighbouring words, so that accesses coalesce.
template <class Word> struct Move {
  hx_move job;
  int64_t words;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t at) const {
    const int64_t element = at / words, word = at - element * words;
    const int64_t source = job.from_indexes ? job.from_indexes[element] : element;
    const int64_t target = job.to_indexes ? job.to_indexes[element] : element;
    static_cast<Word *>(job.to)[target * words + word] =
        static_cast<const Word *>(job.from)[source * words + word];
  }
};

// Sums are made in type Wrapping, in which integers may overflow. A NaN wins a minimum or maximum.
template <class Number, class Wrapping> struct Combine {
  hx_combine job;
  int64_t numbers;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t at) const {
    const int64_t element = at / numbers, number = at - element * numbers;
    Number &target = static_cast<Number *>(job.to)[job.targets[element] * numbers + number];
    if (job.op == HX_NEGATE) {
      target = Number(-Wrapping(target));
      return;
    }
    Number result = target;
    for (int64_t next = job.starts[element]; next < job.starts[element + 1]; next++) {
      const Number value = static_cast<const Number *>(job.from)[job.positions[next] * numbers + number];
      if (job.op == HX_SUM_OF_VALUES && next == job.starts[element])
        result = value;
      else if (job.op == HX_SUM || job.op == HX_SUM_OF_VALUES)
        result = Number(Wrapping(result) + Wrapping(value));
      else if (value != value || (job.op == HX_MIN ? value < result : value > result))
        result = value;
      else if (value == 0 && result == 0) // -0.0 is the less
        result = job.op == HX_MIN ? Number(-(-value - result)) : Number(value + result);
    }
    target = result;
  }
};

} // namespace kernels

// Adds the memory of an execution space to a context, with work on the instance given. Kokkos cannot tell
// where a pointer lies, so the space holds only what it has been told of. It must outlive the exchanges that
// began in it, and be destroyed before Kokkos is finalised.
template <class Execution = Kokkos::DefaultExecutionSpace> class Space {
public:
  using Memory = typename Execution::memory_space;

  explicit Space(hx_context const *context, bool gpu_aware_mpi = false,
                 Execution const &execution = Execution())
      : execution_(execution) {
    const hx_space_callbacks table = {contains,       allocate,    release,       copy,         launch_move,
                                      launch_combine, synchronize, gpu_aware_mpi, launch_boxes, {}};
    handle_ = detail::make(hx_space_destroy, hx_space_create, context, &table, this);
  }
  Space(Space const &) = delete;
  Space &operator=(Space const &) = delete;

  // Exchanges that begin from now on treat these bytes as the space's. Remove them before they are freed.
  void add(void const *start, size_t bytes) {
    if (start) ranges_.push_back({reinterpret_cast<uintptr_t>(start), bytes});
  }

  template <class View> void add(View const &view) {
    static_assert(Kokkos::SpaceAccessibility<Execution, typename View::memory_space>::accessible,
                  "the execution space cannot reach the view");
    add(view.data(), view.span() * sizeof(typename View::value_type));
  }

  // Undoes each `add` that started there.
  void remove(void const *start) {
    const auto starts_there = [=](Range range) { return range.start == reinterpret_cast<uintptr_t>(start); };
    ranges_.erase(std::remove_if(ranges_.begin(), ranges_.end(), starts_there), ranges_.end());
  }

  // What Kokkos said when a callback last failed, of which halox's message only has the name.
  std::string const &failure() const { return failure_; }

  hx_space *handle() const { return handle_.get(); }

private:
#ifdef KOKKOS_HAS_SHARED_HOST_PINNED_SPACE
  using Pinned = Kokkos::SharedHostPinnedSpace;
#else
  using Pinned = Kokkos::HostSpace;
#endif
  template <class Where> using Bytes = Kokkos::View<char *, Where, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  using Policy = Kokkos::RangePolicy<Execution, Kokkos::IndexType<int64_t>>;

  struct Range {
    uintptr_t start;
    size_t bytes;
  };

  // An exception must not unwind into the library.
  template <class Work> static int guarded(void *user, Work work) noexcept {
    Space &space = *static_cast<Space *>(user);
    try {
      work(space);
      return 0;
    } catch (std::exception const &error) {
      space.failure_ = error.what();
    } catch (...) {
      space.failure_ = "an unknown exception";
    }
    return 1;
  }

  static int contains(void *user, void const *address) {
    for (Range range : static_cast<Space *>(user)->ranges_)
      if (reinterpret_cast<uintptr_t>(address) - range.start < range.bytes) return 1;
    return 0;
  }

  static void *allocate(void *user, int64_t bytes, int on_host) {
    void *memory = nullptr;
    guarded(user, [&](Space &) {
      memory = on_host ? Kokkos::kokkos_malloc<Pinned>("halox::staging", bytes)
                       : Kokkos::kokkos_malloc<Memory>("halox::packed", bytes);
    });
    return memory;
  }

  static void release(void *user, void *memory, int on_host) {
    guarded(user, [&](Space &) {
      on_host ? Kokkos::kokkos_free<Pinned>(memory) : Kokkos::kokkos_free<Memory>(memory);
    });
  }

  static int copy(void *user, void const *from, void *to, int64_t bytes, int to_host) {
    char *const source = static_cast<char *>(const_cast<void *>(from)), *const target =
                                                                            static_cast<char *>(to);
    return guarded(user, [&](Space &space) {
      using Host = Kokkos::HostSpace;
      if (to_host)
        Kokkos::deep_copy(space.execution_, Bytes<Host>(target, bytes), Bytes<Memory>(source, bytes));
      else
        Kokkos::deep_copy(space.execution_, Bytes<Memory>(target, bytes), Bytes<Host>(source, bytes));
    });
  }

  template <class Kernel, class Job> void launch(char const *name, Job const &job, int64_t word) const {
    Kokkos::parallel_for(name, Policy(execution_, 0, job.count * (job.element_bytes / word)),
                         Kernel{job, job.element_bytes / word});
  }

  template <class Word> void move(hx_move const &job) const {
    launch<kernels::Move<Word>>("halox::move", job, sizeof(Word));
  }

  template <class Number, class Wrapping> void combine(hx_combine const &job) const {
    if (reinterpret_cast<uintptr_t>(job.to) % sizeof(Number))
      throw std::runtime_error("an array is not aligned");
    launch<kernels::Combine<Number, Wrapping>>("halox::combine", job, sizeof(Number));
  }

  static int launch_move(void *user, hx_move const *job) {
    return guarded(user, [=](Space &space) {
      const uintptr_t bits =
          job->element_bytes | reinterpret_cast<uintptr_t>(job->from) | reinterpret_cast<uintptr_t>(job->to);
      if (bits % 16 == 0) return space.template move<kernels::Sixteen>(*job);
      if (bits % 8 == 0) return space.template move<uint64_t>(*job);
      if (bits % 4 == 0) return space.template move<uint32_t>(*job);
      if (bits % 2 == 0) return space.template move<uint16_t>(*job);
      space.template move<unsigned char>(*job);
    });
  }

  static int launch_combine(void *user, hx_combine const *job) {
    using Call = void (Space::*)(hx_combine const &) const;
    // In the order of the types' numbers.
    static const Call calls[] = {&Space::combine<int8_t, uint32_t>,  &Space::combine<uint8_t, uint32_t>,
                                 &Space::combine<int16_t, uint32_t>, &Space::combine<uint16_t, uint32_t>,
                                 &Space::combine<int32_t, uint32_t>, &Space::combine<uint32_t, uint32_t>,
                                 &Space::combine<int64_t, uint64_t>, &Space::combine<uint64_t, uint64_t>,
                                 &Space::combine<float, float>,      &Space::combine<double, double>};
    if (job->type < HX_INT8 || job->type > HX_DOUBLE) return 1;
    return guarded(user, [=](Space &space) { (space.*calls[job->type - HX_INT8])(*job); });
  }

  static int launch_boxes(void *user, hx_boxes const *job) {
    return guarded(user, [=](Space &space) {
      Kokkos::parallel_for("halox::boxes", Policy(space.execution_, 0, job->threads), kernels::Boxes{*job});
    });
  }

  static int synchronize(void *user) {
    return guarded(user, [](Space &space) { space.execution_.fence(); });
  }

  Execution execution_;
  std::vector<Range> ranges_;
  std::string failure_;
  // Last, because destroying it calls back.
  std::shared_ptr<hx_space> handle_;
};

// SPARTA's IrregularKokkos. Plans are made from host arrays, and serve the base class's exchanges too.
// Unless `Packs` says otherwise, memory that the host can reach is exchanged where it lies.
template <class Execution = Kokkos::DefaultExecutionSpace,
          bool Packs =
              !Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename Execution::memory_space>::accessible>
class Irregular : public sparta::Irregular {
public:
  explicit Irregular(MPI_Comm comm, Execution const &execution = Execution())
      : Irregular(detail::contextOf(comm), execution) {}

  // Whether MPI is given device pointers. At first it is not.
  void set_gpu_aware_mpi(bool aware) {
    if (aware != gpu_aware_mpi_) space_.reset();
    gpu_aware_mpi_ = aware;
  }

  using sparta::Irregular::exchange_uniform;

  // All datums land at `receive`, which is in the execution space's memory, or in `receive_view` if that is
  // null. The exchange follows the work queued on the execution space, and is complete on return.
  template <class Send, class Receive>
  void exchange_uniform(Send const &send, int nbytes, char *receive, Receive const &receive_view) {
    static_assert(Kokkos::SpaceAccessibility<Execution, typename Send::memory_space>::accessible &&
                      Kokkos::SpaceAccessibility<Execution, typename Receive::memory_space>::accessible,
                  "the execution space cannot reach a view");
    if (!send.span_is_contiguous() || (!receive && !receive_view.span_is_contiguous()))
      throw Error(HX_ERROR_ARGUMENT, "exchange_uniform needs views without gaps");
    exchange(send.data(), nbytes, receive ? static_cast<void *>(receive) : receive_view.data());
  }

private:
  Irregular(std::shared_ptr<hx_context> context, Execution const &execution)
      : sparta::Irregular(context.get()), context_(context), execution_(execution) {}

  void exchange(void const *send, int nbytes, void *receive) {
    if (!Packs) {
      execution_.fence();
      return check(hx_irregular_exchange_uniform(handle(), nbytes, send, receive));
    }
    if (!space_) space_ = std::make_shared<Space<Execution>>(context_.get(), gpu_aware_mpi_, execution_);
    // halox asks only where an array starts.
    space_->add(send, 1);
    space_->add(receive, 1);
    const hx_status status = hx_irregular_exchange_uniform(handle(), nbytes, send, receive);
    space_->remove(send);
    space_->remove(receive);
    if (status != HX_OK && !space_->failure().empty())
      throw Error(status, std::string(hx_last_error()) + "; Kokkos last said: " + space_->failure());
    check(status);
    execution_.fence();
  }

  std::shared_ptr<hx_context> context_;
  Execution execution_;
  bool gpu_aware_mpi_ = false;
  std::shared_ptr<Space<Execution>> space_;
};

} // namespace kokkos
} // namespace halox

#endif
