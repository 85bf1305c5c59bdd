// What halox needs to know of a C++ type.
#ifndef HALOX_ELEMENT_HPP
#define HALOX_ELEMENT_HPP

#include <halox.h>

#include <array>
#include <complex>
#include <type_traits>

namespace halox {

// Numbers, and arrays of them, have arithmetic. Any other plain type travels as bytes.
template <class T> struct Element {
  static_assert(std::is_trivially_copyable<T>::value, "halox copies elements as bytes");
  static constexpr hx_type type = std::is_same<T, float>::value    ? HX_FLOAT
                                  : std::is_same<T, double>::value ? HX_DOUBLE
                                  : std::is_integral<T>::value && sizeof(T) <= 8
                                      ? (sizeof(T) == 1   ? HX_INT8
                                         : sizeof(T) == 2 ? HX_INT16
                                         : sizeof(T) == 4 ? HX_INT32
                                                          : HX_INT64) +
                                            std::is_unsigned<T>::value
                                      : HX_BYTE;
  static constexpr int components = type == HX_BYTE ? sizeof(T) : 1;
};

template <class T, size_t N> struct Element<std::array<T, N>> {
  static constexpr hx_type type = Element<T>::type;
  static constexpr int components = N * Element<T>::components;
};

template <class T> struct Element<std::complex<T>> {
  static constexpr hx_type type = Element<T>::type == HX_FLOAT    ? HX_FLOAT_COMPLEX
                                  : Element<T>::type == HX_DOUBLE ? HX_DOUBLE_COMPLEX
                                                                  : HX_BYTE;
  static constexpr int components = type == HX_BYTE ? 2 * sizeof(T) : 1;
};

} // namespace halox

#endif
