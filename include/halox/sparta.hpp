// SPARTA's Irregular.
#ifndef HALOX_SPARTA_HPP
#define HALOX_SPARTA_HPP

#include <halox/common.hpp>

#include <algorithm>
#include <limits>
#include <vector>

namespace halox {
namespace sparta {

// Creating one is collective. Datums always arrive in sorted order, so `sort` makes no difference.
class Irregular {
public:
  explicit Irregular(MPI_Comm comm) : Irregular(detail::contextOf(comm).get()) {}
  explicit Irregular(hx_context const *context)
      : handle_(detail::make(hx_irregular_destroy, hx_irregular_create, context, nullptr)),
        ranks_(detail::get<int>(hx_context_size, context)) {}
  virtual ~Irregular() {}

  void create_procs(int n, int const *proclist, int /*sort*/ = 0) {
    check(hx_irregular_create_procs(handle(), n, proclist));
  }

  virtual int create_data_uniform(int n, int *proclist, int /*sort*/ = 0) {
    return narrow<int>(detail::get<int64_t>(hx_irregular_create_data_uniform, handle(), n, proclist));
  }

  int create_data_uniform_grouped(int n, int const *procs, int /*sort*/ = 0) {
    std::vector<int64_t> const counts(procs, procs + (procs ? ranks_ : 0));
    return narrow<int>(
        detail::get<int64_t>(hx_irregular_create_data_uniform_grouped, handle(), n, counts.data()));
  }

  template <class BigInt>
  int create_data_variable(int n, int const *proclist, int const *sizes, BigInt &recvsize, int /*sort*/ = 0) {
    sizes_.assign(sizes, sizes + (sizes && n > 0 ? n : 0));
    int64_t count = 0, bytes = 0;
    check(hx_irregular_create_data_variable(handle(), n, proclist, sizes ? sizes_.data() : nullptr, &count,
                                            &bytes));
    recvsize = narrow<BigInt>(bytes);
    return narrow<int>(count);
  }

  virtual int augment_data_uniform(int n, int *proclist) {
    return narrow<int>(detail::get<int64_t>(hx_irregular_augment_data_uniform, handle(), n, proclist));
  }

  void exchange_uniform(char const *sendbuf, int nbytes, char *recvbuf) {
    check(hx_irregular_exchange_uniform(handle(), nbytes, sendbuf, recvbuf));
  }

  void exchange_variable(char const *sendbuf, int const *nbytes, char *recvbuf) {
    if (!sizes_.empty() && (!nbytes || !std::equal(sizes_.begin(), sizes_.end(), nbytes))) {
      throw Error(HX_ERROR_ARGUMENT, "exchange_variable needs the sizes that create_data_variable was given");
    }
    check(hx_irregular_exchange_variable(handle(), sendbuf, recvbuf));
  }

  void reverse(int n, int *proclist) { check(hx_irregular_sources(handle(), n, proclist)); }

  hx_irregular *handle() const { return handle_.get(); }

private:
  template <class Integer> static Integer narrow(int64_t amount) {
    if (static_cast<uint64_t>(amount) <= static_cast<uint64_t>(std::numeric_limits<Integer>::max()))
      return static_cast<Integer>(amount);
    throw Error(HX_ERROR_ARGUMENT, "the amount that arrives is " + std::to_string(amount) +
                                       ", too much for the type that returns it");
  }

  std::shared_ptr<hx_irregular> handle_;
  int ranks_;
  std::vector<int64_t> sizes_;
};

} // namespace sparta
} // namespace halox

#endif
