// The work of one thread of an hx_boxes launch, for any GPU language. It includes nothing.
// Define HALOX_BOXES_FUNCTION first, as what marks a device function: `__device__ inline`, for example.
#ifndef HALOX_BOXES_HPP
#define HALOX_BOXES_HPP

#ifndef HALOX_BOXES_FUNCTION
#define HALOX_BOXES_FUNCTION inline
#endif

// These loops are short, and unrolling them would only cost registers.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define HALOX_BOXES_LOOP _Pragma("unroll 1")
#else
#define HALOX_BOXES_LOOP
#endif

namespace halox {
namespace boxes {

typedef long long Index;
typedef unsigned long long Bits;

// A box is moved in words. A team of neighbouring threads takes a chunk of them, so that accesses coalesce.
enum { TEAM = 32, CHUNK = 128, NEAR_ARRAYS = 64 };

// The table starts with two numbers for each box: its first chunk, and where its record lies. A record has
// these fields, a count for each loop from the innermost, and then its ends: the target, and the terms.
enum { WORD, WORDS, LOOPS, TYPE, OP, REPLACES, TERMS, COUNTS };

// An end has these, and a stride for each loop, in bytes. If LIST is not 0, the outermost loop takes its
// offsets from that place in the table.
enum { ARRAY, START, LIST, NEGATES, STRIDES };

// As in halox.h.
enum { SUM = 1, MIN, MAX };
enum { FLOAT = 10, DOUBLE };

struct alignas(16) Sixteen {
  Bits low, high;
};

template <class Launch>
HALOX_BOXES_FUNCTION char *place(const Launch &launch, const Index *end, Index offset, Index outer,
                                 Index loops) {
  void *array =
      end[ARRAY] < NEAR_ARRAYS ? launch.arrays[end[ARRAY]] : launch.further_arrays[end[ARRAY] - NEAR_ARRAYS];
  offset += end[LIST] ? (Index)launch.table[end[LIST] + outer] : outer * end[STRIDES + loops - 1];
  return (char *)array + end[START] + offset;
}

struct Pair {
  char *to, *from;
};

// Where a word of the box lies in its target and in one term.
template <class Launch>
HALOX_BOXES_FUNCTION Pair locate(const Launch &launch, const Index *box, Index term, Index word) {
  const Index loops = box[LOOPS], *to = box + COUNTS + loops, *from = to + (term + 1) * (STRIDES + loops);
  Index to_offset = 0, from_offset = 0;
  HALOX_BOXES_LOOP for (Index loop = 0; loop < loops - 1; loop++) {
    // Dividing 64-bit numbers is several times slower.
    const Index count = box[COUNTS + loop];
    const Index rest = box[WORDS] >> 32 ? word / count : (Index)((unsigned)word / (unsigned)count);
    to_offset += (word - rest * count) * to[STRIDES + loop];
    from_offset += (word - rest * count) * from[STRIDES + loop];
    word = rest;
  }
  return Pair{place(launch, to, to_offset, word, loops), place(launch, from, from_offset, word, loops)};
}

template <class Piece> HALOX_BOXES_FUNCTION void copy_as(Pair ends, Index bytes) {
  HALOX_BOXES_LOOP for (Index at = 0; at < bytes; at += sizeof(Piece)) * (Piece *)(ends.to + at) =
      *(const Piece *)(ends.from + at);
}

// The table cannot know how the arrays are aligned.
HALOX_BOXES_FUNCTION void copy(Pair ends, Index bytes) {
  const Bits low = (Bits)ends.to | (Bits)ends.from | (Bits)bytes;
  if (low % 16 == 0) return copy_as<Sixteen>(ends, 16);
  if (low % 8 == 0) return copy_as<Bits>(ends, bytes);
  if (low % 4 == 0) return copy_as<unsigned>(ends, bytes);
  if (low % 2 == 0) return copy_as<unsigned short>(ends, bytes);
  copy_as<unsigned char>(ends, bytes);
}

HALOX_BOXES_FUNCTION Bits load(const char *from, Index bytes) {
  if (bytes == 8 && (Bits)from % 8 == 0) return *(const Bits *)from;
  if (bytes == 4 && (Bits)from % 4 == 0) return *(const unsigned *)from;
  Bits bits = 0;
  HALOX_BOXES_LOOP while (bytes-- > 0) bits = bits << 8 | (unsigned char)from[bytes];
  return bits;
}

HALOX_BOXES_FUNCTION void store(char *to, Index bytes, Bits bits) {
  if (bytes == 8 && (Bits)to % 8 == 0)
    *(Bits *)to = bits;
  else if (bytes == 4 && (Bits)to % 4 == 0)
    *(unsigned *)to = (unsigned)bits;
  else
    HALOX_BOXES_LOOP for (Index at = 0; at < bytes; at++, bits >>= 8) to[at] = (char)bits;
}

// A NaN wins a minimum or maximum, and -0.0 is less than 0.0.
template <class Real, class Word> HALOX_BOXES_FUNCTION Bits combine_reals(Index op, Bits old, Bits next) {
  union {
    Word bits;
    Real real;
  } a = {(Word)old}, b = {(Word)next};
  if (op == SUM) return a.real += b.real, a.bits;
  if (a.real == b.real) return op == MIN ? old | next : old & next;
  return b.real != b.real || (op == MIN ? b.real < a.real : b.real > a.real) ? next : old;
}

HALOX_BOXES_FUNCTION Bits combine(const Index *box, Bits sign, Bits old, Bits next) {
  if (box[TYPE] == FLOAT) return combine_reals<float, unsigned>(box[OP], old, next);
  if (box[TYPE] == DOUBLE) return combine_reals<double, Bits>(box[OP], old, next);
  if (box[OP] == SUM) return old + next;
  // The signed types have the even numbers. Without its sign bit turned, a negative one would be the greater.
  const Bits turn = box[TYPE] % 2 ? 0 : sign, mask = 2 * sign - 1;
  return (((next & mask) ^ turn) < ((old & mask) ^ turn)) == (box[OP] == MIN) ? next : old;
}

// Here a word is one number. The terms are taken in order, so sums have the same bits as on the host.
template <class Launch>
HALOX_BOXES_FUNCTION void compute(const Launch &launch, const Index *box, Index word) {
  const Index bytes = box[WORD], loops = box[LOOPS];
  const Bits sign = Bits(1) << (8 * bytes - 1);
  Bits result = 0;
  HALOX_BOXES_LOOP for (Index term = 0; term < box[TERMS]; term++) {
    const Pair ends = locate(launch, box, term, word);
    Bits next = load(ends.from, bytes);
    if (box[COUNTS + loops + (term + 1) * (STRIDES + loops) + NEGATES])
      next = box[TYPE] >= FLOAT ? next ^ sign : 0 - next;
    if (term == 0 && !box[REPLACES]) result = load(ends.to, bytes);
    result = term == 0 && box[REPLACES] ? next : combine(box, sign, result, next);
    if (term == box[TERMS] - 1) store(ends.to, bytes, result);
  }
}

// `launch` is an hx_boxes. Call this for each `thread` below its `threads`, in any order.
template <class Launch> HALOX_BOXES_FUNCTION void run(const Launch &launch, Index thread) {
  const Index *table = (const Index *)launch.table, chunk = thread / TEAM;
  Index low = 0;
  for (Index high = launch.count; high - low > 1;) {
    const Index middle = (low + high) / 2;
    if (table[2 * middle] <= chunk)
      low = middle;
    else
      high = middle;
  }
  const Index *box = table + table[2 * low + 1], first = (chunk - table[2 * low]) * CHUNK;
  const Index end = box[WORDS] < first + CHUNK ? box[WORDS] : first + CHUNK;
  HALOX_BOXES_LOOP for (Index word = first + thread % TEAM; word < end; word += TEAM) {
    if (box[TYPE])
      compute(launch, box, word);
    else
      copy(locate(launch, box, 0, word), box[WORD]);
  }
}

} // namespace boxes
} // namespace halox

#endif
