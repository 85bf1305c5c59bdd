// Part of <halox/lama.hpp>: what all its classes use.
#ifndef HALOX_LAMA_TYPES_HPP
#define HALOX_LAMA_TYPES_HPP

#include <halox/common.hpp>

#include <climits>
#include <complex>
#include <ostream>
#include <type_traits>
#include <vector>

namespace lama {

typedef int IndexType;
typedef int PartitionId;
typedef halox::Error Exception;

// "No index".
const IndexType nIndex = INT_MAX;

class Printable {
public:
  virtual ~Printable() {}
  virtual void writeAt(std::ostream &stream) const = 0;
};

inline std::ostream &operator<<(std::ostream &stream, const Printable &object) {
  object.writeAt(stream);
  return stream;
}

class NonCopyable {
public:
  NonCopyable() = default;
  NonCopyable(const NonCopyable &) = delete;
  NonCopyable &operator=(const NonCopyable &) = delete;
};

// Where data lives, which is always host memory. It is not an hx_context.
class Context {};
typedef std::shared_ptr<const Context> ContextPtr;

namespace detail {

using halox::check;
using halox::detail::get;
using halox::detail::make;

inline void describe(std::string &) {}
template <class... Rest> void describe(std::string &text, int64_t number, const Rest &...rest);
template <class... Rest> void describe(std::string &text, const std::string &words, const Rest &...rest) {
  describe(text += words, rest...);
}
template <class... Rest> void describe(std::string &text, int64_t number, const Rest &...rest) {
  describe(text += std::to_string(number), rest...);
}

// Throws a message that is joined from strings and integers.
template <class... Parts> [[noreturn]] void fail(hx_status status, const Parts &...parts) {
  std::string text;
  describe(text, parts...);
  throw Exception(status, text);
}

inline IndexType narrow(int64_t count, const char *what) {
  if (count < 0 || count > INT_MAX) fail(HX_ERROR_ARGUMENT, what, " is ", count, ", expected 0 to ", INT_MAX);
  return static_cast<IndexType>(count);
}

// A null list becomes an empty one, which `orNull` turns back, so that the library reports it.
inline std::vector<int64_t> widen(const IndexType *values, int64_t count) {
  return std::vector<int64_t>(values, values + (values && count > 0 ? count : 0));
}
inline std::vector<int64_t> widen(const std::vector<IndexType> &values) {
  return std::vector<int64_t>(values.begin(), values.end());
}
inline const int64_t *orNull(const std::vector<int64_t> &values) {
  return values.empty() ? nullptr : values.data();
}

constexpr hx_type integerType(size_t size, bool isSigned) {
  return size == 1   ? (isSigned ? HX_INT8 : HX_UINT8)
         : size == 2 ? (isSigned ? HX_INT16 : HX_UINT16)
         : size == 4 ? (isSigned ? HX_INT32 : HX_UINT32)
         : size == 8 ? (isSigned ? HX_INT64 : HX_UINT64)
                     : HX_BYTE;
}

// HX_BYTE for a type whose arithmetic the library does not know.
template <class T> constexpr hx_type typeOf() {
  return std::is_same<T, float>::value                  ? HX_FLOAT
         : std::is_same<T, double>::value               ? HX_DOUBLE
         : std::is_same<T, std::complex<float>>::value  ? HX_FLOAT_COMPLEX
         : std::is_same<T, std::complex<double>>::value ? HX_DOUBLE_COMPLEX
         : std::is_integral<T>::value && !std::is_same<T, bool>::value
             ? integerType(sizeof(T), std::is_signed<T>::value)
             : HX_BYTE;
}

} // namespace detail
} // namespace lama

#endif
