// Part of <halox/lama.hpp>: the tokens of asynchronous calls.
#ifndef HALOX_LAMA_TOKEN_HPP
#define HALOX_LAMA_TOKEN_HPP

#include <halox/lama/array.hpp>

#include <cstdio>

namespace lama {

class SyncToken : public Printable, private NonCopyable {
public:
  // Blocks, then lets go of what was pushed. It may be repeated.
  virtual void wait() = 0;
  // Whether `wait` would return at once. It lets go of nothing.
  virtual bool probe() const = 0;
  bool isSynchronized() const { return mSynchronized; }

  void pushAccess(std::unique_ptr<BaseAccess> access) { keep(mAccesses, std::move(access)); }
  void pushArray(std::unique_ptr<_LAMAArray> array) { keep(mArrays, std::move(array)); }
  void pushSyncToken(std::unique_ptr<SyncToken> token) { keep(mTokens, std::move(token)); }

  void writeAt(std::ostream &stream) const override {
    stream << "SyncToken(" << (mSynchronized ? "synchronized" : "pending") << ")";
  }

protected:
  void setSynchronized() {
    mSynchronized = true;
    mTokens.clear();
    mAccesses.clear();
    mArrays.clear();
  }

private:
  template <class T> void keep(std::vector<std::unique_ptr<T>> &list, std::unique_ptr<T> item) {
    if (!mSynchronized) list.push_back(std::move(item));
  }

  // Arrays come first, so that they are destroyed after whatever locks them.
  std::vector<std::unique_ptr<_LAMAArray>> mArrays;
  std::vector<std::unique_ptr<BaseAccess>> mAccesses;
  std::vector<std::unique_ptr<SyncToken>> mTokens;
  bool mSynchronized = false;
};

// For work that is done already.
class NoSyncToken : public SyncToken {
public:
  void wait() override { setSynchronized(); }
  bool probe() const override { return true; }
};

// The token of an exchange. Its failure is thrown by the first `wait`; after a time-out it is still pending.
class RequestToken : public SyncToken {
public:
  // Calls a C function whose last argument receives a request.
  template <class Begin, class... Arguments>
  static std::unique_ptr<SyncToken> begin(Begin function, Arguments... arguments) {
    std::unique_ptr<RequestToken> token(new RequestToken);
    detail::check(function(arguments..., &token->mRequest));
    return std::unique_ptr<SyncToken>(token.release());
  }

  // It waits. A failure cannot be thrown from here, and must not pass in silence.
  ~RequestToken() override {
    try {
      RequestToken::wait();
    } catch (const std::exception &error) {
      std::fprintf(stderr, "halox: a token was destroyed whose exchange failed: %s\n", error.what());
    }
    hx_request_destroy(mRequest);
  }

  void wait() override {
    note(hx_request_wait(&mRequest));
    if (!mRequest) setSynchronized();
    if (const std::unique_ptr<Exception> failure = std::move(mFailure)) throw *failure;
  }

  bool probe() const override {
    int done;
    note(hx_request_test(&mRequest, &done));
    return !mRequest;
  }

  // Null once the exchange has ended. It stays the token's.
  hx_request *handle() const { return mRequest; }

private:
  RequestToken() {}

  void note(hx_status status) const {
    if (status != HX_OK) mFailure.reset(new Exception(status, hx_last_error()));
  }

  mutable hx_request *mRequest = nullptr;
  mutable std::unique_ptr<Exception> mFailure;
};

namespace detail {

inline void holdUntilWait(SyncToken &token, Lock &lock) {
  token.pushAccess(std::unique_ptr<BaseAccess>(new Access(std::move(lock))));
}

} // namespace detail
} // namespace lama

#endif
