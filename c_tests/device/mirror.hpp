// Lets tests that are written for the host make their calls on copies in device memory.
#ifndef HALOX_TEST_MIRROR_HPP
#define HALOX_TEST_MIRROR_HPP

#include "driver.hpp"
#include "mock.hpp"

#include <harness.h>

#include <memory>

// TEST_SPACE is `cuda`, or `lists` for callbacks without boxes on the mock's GPU. Without it, nothing is
// mirrored.
class TestSpace {
public:
  // `open_for_mpi` is that of aware_mpi.hpp.
  TestSpace(const hx_context *context, void *(*&open_for_mpi)(const void *, size_t)) {
    if (!getenv("TEST_SPACE")) return;
    driver().reset(new Driver);
    CHECK(driver()->count_gpus() > 0);
    driver()->start(0);
    const auto state = driver()->find<Mock *()>("mock_state");
    const char *const aware = getenv("HALOX_GPU_AWARE_MPI");
    if (state && aware && *aware == '1') open_for_mpi = state()->open;
    if (getenv("TEST_SPACE") == std::string("lists")) {
      hx_space_callbacks table = state()->callbacks(false);
      table.known_to_mpi = open_for_mpi != nullptr;
      CHECK_OK(hx_space_create(context, &table, state()->gpu, &space_));
    } else {
      hx_cuda_options options = {};
      options.early_return = test_rank() % 2;
      CHECK_OK(hx_space_create_cuda(context, 0, &options, &space_));
    }
  }
  TestSpace(const TestSpace &) = delete;
  ~TestSpace() { CHECK_OK(hx_space_destroy(space_)); }

  static std::unique_ptr<Driver> &driver() {
    static std::unique_ptr<Driver> only;
    return only;
  }

private:
  hx_space *space_ = nullptr;
};

// Its arrays are copied back when it ends.
class Mirror {
public:
  // One in four stays on the host, unless it `must` not. Each rank chooses for itself.
  explicit Mirror(bool must = false) {
    static test_random random = test_random_seed(test_rank());
    if (test_random_int(&random, 0, 3) || must) driver_ = TestSpace::driver().get();
  }
  Mirror(const Mirror &) = delete;

  ~Mirror() {
    for (const Copy &copy : copies_) driver_->copy(copy.device, true, copy.host, false, copy.bytes, nullptr);
    if (driver_) driver_->synchronize(nullptr);
    for (const Copy &copy : copies_) driver_->release(copy.device);
  }

  void *of(void *host, size_t bytes) {
    if (!driver_ || !bytes) return host;
    copies_.push_back({host, driver_->allocate(bytes), bytes});
    driver_->copy(host, false, copies_.back().device, true, bytes, nullptr);
    return copies_.back().device;
  }

  template <class T> void *of(std::vector<T> &host) { return of(host.data(), host.size() * sizeof(T)); }

private:
  struct Copy {
    void *host, *device;
    size_t bytes;
  };
  const Driver *driver_ = nullptr;
  std::vector<Copy> copies_;
};

#endif
