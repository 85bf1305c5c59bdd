// Calls every exported function, in random order, with null, zero, negative and huge arguments. Pointers are
// null or valid, as the interface requires. No call may crash, or fail without a message or by a panic.
#include <harness.h>
#include <sys/mman.h>

#include <climits>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace {

const size_t ROOM = 1 << 20;
test_random generator = test_random_seed(1);
char *scratch;
size_t buffersUsed;

template <class T> T oneOf(std::initializer_list<T> values) {
  return values.begin()[test_random_int(&generator, 0, static_cast<int>(values.size()) - 1)];
}

template <class T> T *&fixture() {
  static T *handle;
  return handle;
}

// A zeroed buffer of its own, unless it is a handle.
template <class T> T *pointerTo() {
  if (test_random_int(&generator, 0, 7) == 0) return nullptr;
  return fixture<T>() ? fixture<T>() : static_cast<T *>(static_cast<void *>(scratch + ROOM * buffersUsed++));
}

template <class T> struct Any {
  static T make() { return T(); }
};
template <> int Any<int>::make() { return oneOf({0, 0, 1, 1, 2, 3, 11, -1, INT_MIN, 999}); }
template <> int64_t Any<int64_t>::make() {
  return oneOf<int64_t>({0, 1, 1, 4, -1, INT64_MIN, INT64_MAX, INT64_MAX / 3});
}
template <> double Any<double>::make() { return oneOf<double>({0, 1, -1, 1e308, NAN}); }
template <> float Any<float>::make() { return oneOf<float>({0, 1, -1, INFINITY, NAN}); }
template <class T> struct Any<T *> {
  static T *make() { return pointerTo<typename std::remove_const<T>::type>(); }
};
template <class Result, class... Parameters> struct Any<Result (*)(Parameters...)> {
  static Result (*make())(Parameters...) { return nullptr; }
};

template <class... Parameters> std::function<hx_status()> caller(hx_status (*function)(Parameters...)) {
  return [function] { return function(Any<Parameters>::make()...); };
}

template <class Handle> std::function<hx_status()> destroyer(hx_status (*function)(Handle *)) {
  return [function] { return function(nullptr); };
}

template <class... Parameters> std::function<hx_status()> destroyer(hx_status (*)(Parameters...)) {
  return nullptr;
}

int spaceIsEmpty(void *, const void *) { return 0; }

void makeFixtures() {
  const hx_layer layer = {4, 3, 2, 2, 1, 1, 1, 1};
  hx_axis axis = hx_axis();
  hx_field_spec spec = hx_field_spec();
  hx_publisher_options sparse = hx_publisher_options();
  const int64_t four = 4, required[2] = {1, 3};
  axis.cells = 8, axis.periodic = 1, spec.type = HX_DOUBLE, spec.halo = 2, sparse.sparse = 1;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &fixture<hx_context>()));
  hx_context *context = fixture<hx_context>();
  CHECK_OK(hx_block_create(context, nullptr, nullptr, &fixture<hx_block>()));
  CHECK_OK(hx_border_create(fixture<hx_block>(), &layer, nullptr, &fixture<hx_border>()));
  CHECK_OK(hx_publisher_create(fixture<hx_block>(), &layer, 3, &sparse, &fixture<hx_publisher>()));
  CHECK_OK(hx_grid_create(context, 1, &axis, nullptr, &fixture<hx_grid>()));
  CHECK_OK(hx_field_create(fixture<hx_grid>(), &spec, &fixture<hx_field>()));
  CHECK_OK(hx_irregular_create(context, nullptr, &fixture<hx_irregular>()));
  CHECK_OK(hx_plan_create(1, &four, 1, &fixture<hx_plan>()));
  CHECK_OK(hx_distribution_create_block(context, 5, &fixture<hx_distribution>()));
  CHECK_OK(hx_halo_create(fixture<hx_distribution>(), 2, required, nullptr, &fixture<hx_halo>()));

  hx_space_callbacks callbacks = hx_space_callbacks();
  callbacks.contains = spaceIsEmpty;
  callbacks.allocate = [](void *, int64_t, int) -> void * { return nullptr; };
  callbacks.release = [](void *, void *, int) {};
  callbacks.copy = [](void *, const void *, void *, int64_t, int) { return 1; };
  callbacks.launch_move = [](void *, const hx_move *) { return 1; };
  callbacks.synchronize = [](void *) { return 0; };
  CHECK_OK(hx_space_create(context, &callbacks, nullptr, &fixture<hx_space>()));
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  makeFixtures();
  const size_t scratchSize = 16 * ROOM;
  scratch = static_cast<char *>(
      mmap(nullptr, scratchSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

  std::vector<std::pair<std::string, std::function<hx_status()>>> functions;
#define TRY(name) functions.emplace_back(#name, strstr(#name, "_destroy") ? destroyer(name) : caller(name));
#include <functions.inc>
  CHECK(functions.size() > 100);

  std::map<hx_status, int> outcomes;
  for (int call = 0; call < 100000; call++) {
    const auto &function = functions[static_cast<size_t>(
        test_random_int(&generator, 0, static_cast<int>(functions.size()) - 1))];
    // MPI's own handles cannot be checked: MPI aborts over one that it does not know.
    if (function.first.find("context_create_fortran") != std::string::npos ||
        function.first == "hx_context_attach_fortran" || function.first == "hx_request_wait_mpi") {
      continue;
    }
    CHECK(madvise(scratch, scratchSize, MADV_DONTNEED) == 0);
    buffersUsed = 0;
    const hx_status status = function.second();
    if (status == HX_ERROR_INTERNAL || (status != HX_OK && !*hx_last_error())) {
      test_fail(__FILE__, __LINE__, "%s: %s", function.first.c_str(), hx_last_error());
    }
    outcomes[status]++;
  }
  CHECK(outcomes[HX_OK] > 10000 && outcomes[HX_ERROR_ARGUMENT] > 10000 && outcomes[HX_ERROR_STATE] > 0);
  return test_finish();
}
