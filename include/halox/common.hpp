// What halox's C++ headers have in common.
#ifndef HALOX_COMMON_HPP
#define HALOX_COMMON_HPP

#include <halox.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace halox {

// Thrown by every failing call, and never by a destructor.
class Error : public std::runtime_error {
public:
  Error(hx_status status, const std::string &message) : std::runtime_error(message), status_(status) {}
  hx_status status() const { return status_; }

private:
  hx_status status_;
};

inline void check(hx_status status) {
  if (status != HX_OK) throw Error(status, hx_last_error());
}

namespace detail {

// Calls a C function whose last argument receives a new handle, and owns the result.
template <class Handle, class Create, class... Arguments>
std::shared_ptr<Handle> make(hx_status (*destroy)(Handle *), Create create, Arguments... arguments) {
  Handle *handle = nullptr;
  check(create(arguments..., &handle));
  return std::shared_ptr<Handle>(handle, destroy);
}

// Calls a C function whose last argument receives its result.
template <class Result, class Function, class... Arguments>
Result get(Function function, Arguments... arguments) {
  Result result = Result();
  check(function(arguments..., &result));
  return result;
}

inline std::shared_ptr<hx_context> contextOf(MPI_Comm comm) {
  return make(hx_context_destroy, hx_context_attach, comm);
}

} // namespace detail
} // namespace halox

#endif
