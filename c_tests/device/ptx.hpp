// What the translation of kernels.ptx builds on. A register has 64 bits, whatever its type.
#ifndef HALOX_TEST_PTX_HPP
#define HALOX_TEST_PTX_HPP

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace ptx {

using Register = unsigned long long;

struct Place {
  unsigned blocks, threads, block, thread;
};

struct Kernel {
  void (*run)(const Place &, const void *const *parameters);
  std::vector<size_t> parameter_bytes;
};

extern const std::map<std::string, Kernel> kernels;

// Where the bytes at a device address really are. It aborts unless they are allocated, and aligned to their
// number.
void *reach(Register address, size_t bytes);

template <class T> T *at(Register address, int count) {
  return static_cast<T *>(reach(address, count * sizeof(T)));
}

template <class T> T get(Register bits) {
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <> inline bool get<bool>(Register bits) { return bits != 0; }

template <class T> Register put(T value) { return Register(value); }

inline Register put(double value) {
  Register bits;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

inline Register put(float value) {
  uint32_t bits;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

// Unlike C's, these take any distance.
template <class T> T shl(T value, uint32_t by) {
  return by < 8 * sizeof value ? T(Register(value) << by) : 0;
}

template <class T> T shr(T value, uint32_t by) {
  return by < 8 * sizeof value ? value >> by : value >> (8 * sizeof value - 1) >> 1;
}

inline Register insert_bits(Register field, Register into, uint32_t position, uint32_t length) {
  const Register mask = shl(shl(Register(1), length) - 1, position);
  return (into & ~mask) | (shl(field, position) & mask);
}

} // namespace ptx

#endif
