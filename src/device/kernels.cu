// halox's kernels, for CUDA and HIP. kernels.ptx is this file compiled, so that building halox needs no toolkit.
// The arguments are those of hx_boxes, hx_move and hx_combine in halox.h.

#define HALOX_BOXES_FUNCTION __device__ inline
#include "halox/boxes.hpp"

using halox::boxes::Index;
using halox::boxes::Sixteen;

struct Boxes {
  Index threads, count;
  const Index *table;
  void *const *further_arrays;
  void *arrays[halox::boxes::NEAR_ARRAYS];
};

extern "C" __global__ void halox_boxes(const Boxes launch) {
  const Index step = (Index)gridDim.x * blockDim.x;
#pragma unroll 1
  for (Index thread = (Index)blockIdx.x * blockDim.x + threadIdx.x; thread < launch.threads; thread += step)
    halox::boxes::run(launch, thread);
}

// Calls body(element, word) for each of the `words` words of `count` elements. Neighbouring threads take
// neighbouring words, so that accesses coalesce however the elements are scattered.
template <class Body> __device__ void each_word(Index count, Index words, Body body) {
  const Index total = count * words, step = (Index)gridDim.x * blockDim.x;
#pragma unroll 1
  for (Index at = (Index)blockIdx.x * blockDim.x + threadIdx.x; at < total; at += step) {
    // Dividing 64-bit numbers is several times slower.
    const Index element = total >> 32 ? at / words : (Index)((unsigned)at / (unsigned)words);
    body(element, at - element * words);
  }
}

template <class Word>
__device__ void move(Index count, Index size, const void *from, const Index *from_indexes, void *to,
                     const Index *to_indexes) {
  const Index words = size / (Index)sizeof(Word);
  each_word(count, words, [=](Index element, Index word) {
    const Index source = from_indexes ? from_indexes[element] : element;
    const Index target = to_indexes ? to_indexes[element] : element;
    ((Word *)to)[target * words + word] = ((const Word *)from)[source * words + word];
  });
}

// `word` is the largest power of two, up to 16, that divides the size and both addresses.
extern "C" __global__ void halox_move(Index count, Index size, Index word, const void *from,
                                      const Index *from_indexes, void *to, const Index *to_indexes) {
  if (word == 16)
    move<Sixteen>(count, size, from, from_indexes, to, to_indexes);
  else if (word == 8)
    move<unsigned long long>(count, size, from, from_indexes, to, to_indexes);
  else if (word == 4)
    move<unsigned>(count, size, from, from_indexes, to, to_indexes);
  else if (word == 2)
    move<unsigned short>(count, size, from, from_indexes, to, to_indexes);
  else
    move<unsigned char>(count, size, from, from_indexes, to, to_indexes);
}

enum { SUM = 1, MIN, MAX, SUM_OF_VALUES, NEGATE };

// Sums are made in type Wrapping, in which integers may overflow. A NaN wins a minimum or maximum.
template <class Number, class Wrapping>
__device__ void combine(Index count, Index size, Index how, const void *from, const Index *starts,
                        const Index *positions, void *to, const Index *targets) {
  const Index numbers = size / (Index)sizeof(Number);
  each_word(count, numbers, [=](Index element, Index number) {
    Number *target = (Number *)to + targets[element] * numbers + number, result = *target;
    if (how == NEGATE) result = (Number) - (Wrapping)result;
    const Index first = how == NEGATE ? 0 : starts[element], end = how == NEGATE ? 0 : starts[element + 1];
#pragma unroll 1
    for (Index at = first; at < end; at++) {
      const Number value = ((const Number *)from)[positions[at] * numbers + number];
      if (how == SUM_OF_VALUES && at == first)
        result = value;
      else if (how == SUM || how == SUM_OF_VALUES)
        result = (Number)((Wrapping)result + (Wrapping)value);
      else if (value != value || (how == MIN ? value < result : value > result))
        result = value;
      else if (value == 0 && result == 0) // -0.0 is the less
        result = how == MIN ? (Number) - (-value - result) : (Number)(value + result);
    }
    *target = result;
  });
}

// `type` is an hx_type, and never a complex one.
extern "C" __global__ void halox_combine(Index count, Index size, Index type, Index how, const void *from,
                                         const Index *starts, const Index *positions, void *to,
                                         const Index *targets) {
#define HALOX_CASE(code, Number, Wrapping) \
  if (type == code) combine<Number, Wrapping>(count, size, how, from, starts, positions, to, targets)
  HALOX_CASE(2, signed char, unsigned);
  HALOX_CASE(3, unsigned char, unsigned);
  HALOX_CASE(4, short, unsigned);
  HALOX_CASE(5, unsigned short, unsigned);
  HALOX_CASE(6, int, unsigned);
  HALOX_CASE(7, unsigned, unsigned);
  HALOX_CASE(8, long long, unsigned long long);
  HALOX_CASE(9, unsigned long long, unsigned long long);
  HALOX_CASE(10, float, float);
  HALOX_CASE(11, double, double);
}
