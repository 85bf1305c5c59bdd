// The ranks that exchange, and an exchange that has begun.
#ifndef HALOX_CONTEXT_HPP
#define HALOX_CONTEXT_HPP

#include <halox/common.hpp>
#include <halox/element.hpp>

#include <utility>

namespace halox {
namespace detail {

// Copies are the same object, which ends with the last of them. `handle()` serves the C functions.
template <class Handle> class Owner {
public:
  Handle *handle() const { return handle_.get(); }

protected:
  explicit Owner(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}
  std::shared_ptr<Handle> handle_;
};

inline void requireLength(size_t has, int64_t needs) {
  if (has < size_t(needs))
    throw Error(HX_ERROR_ARGUMENT,
                "an array has " + std::to_string(has) + " bytes, expected at least " + std::to_string(needs));
}

// The items of a std::vector or of anything like it.
template <class Container>
using Item = typename std::decay<decltype(*std::declval<Container &>().data())>::type;

// `Array` is the type of a forwarded argument that a call writes.
template <class Array, bool OutlastsCall> Array &written(Array &array) {
  static_assert(std::is_pointer<typename std::decay<Array>::type>::value ||
                    !std::is_const<typename std::remove_reference<Array>::type>::value,
                "the call writes its arrays");
  static_assert(std::is_pointer<typename std::decay<Array>::type>::value || std::is_reference<Array>::value ||
                    !OutlastsCall,
                "an array must outlive its request");
  return array;
}

} // namespace detail

class Context : public detail::Owner<hx_context> {
public:
  // The communicator's own context. Collective on the first call for it.
  Context(MPI_Comm comm) : Owner(detail::contextOf(comm)) {}
  // Collective. A further one.
  Context(MPI_Comm comm, const hx_context_options &options)
      : Owner(detail::make(hx_context_destroy, hx_context_create, comm, &options)) {}
  static Context serial() { return Context(detail::make(hx_context_destroy, hx_context_create_serial)); }

  int rank() const { return detail::get<int>(hx_context_rank, handle()); }
  int size() const { return detail::get<int>(hx_context_size, handle()); }

  // Collective. The result has the same bits on every rank and MPI.
  template <class T> T allReduce(hx_op op, const T &mine) const {
    return detail::get<T>(hx_context_all_reduce, handle(), hx_type(Element<T>::type), op,
                          int(Element<T>::components), &mine);
  }

private:
  explicit Context(std::shared_ptr<hx_context> handle) : Owner(std::move(handle)) {}
};

// Its arrays must outlive it. One that ends unfinished gives its exchange up.
class Request {
public:
  explicit Request(hx_request *handle = nullptr) : handle_(handle) {}
  Request(Request &&other) noexcept { std::swap(handle_, other.handle_); }
  Request &operator=(Request other) noexcept { return std::swap(handle_, other.handle_), *this; }
  ~Request() { hx_request_destroy(handle_); }

  void wait() { check(hx_request_wait(&handle_)); }
  bool test() { return detail::get<int>(hx_request_test, &handle_); }

private:
  hx_request *handle_ = nullptr;
};

namespace detail {

// Calls a C function whose last argument receives a request.
template <class Function, class... Arguments>
halox::Request begin(Function function, Arguments... arguments) {
  return halox::Request(get<hx_request *>(function, arguments...));
}

} // namespace detail
} // namespace halox

#endif
