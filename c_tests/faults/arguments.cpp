// Calls every exported function, in random order, with null, zero, negative and huge arguments. Pointers are
// null or valid, as the interface requires. No call may crash, or fail without a message or by a panic.
#include <harness.h>
#include <sys/mman.h>
#include <sys/resource.h>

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
// No buffer has room for INT_MAX of anything, so a call with such counts gets null for all its arrays.
bool hasHugeInts;
// They dispose of what the latest call has made.
std::vector<std::function<void()>> cleanups;
std::vector<hx_request *> inFlight;

bool oneIn(int cases) { return test_random_int(&generator, 1, cases) == 1; }

template <class T> T oneOf(std::initializer_list<T> values) {
  return values.begin()[test_random_int(&generator, 0, static_cast<int>(values.size()) - 1)];
}

template <class T> T *zeroedBuffer() {
  return static_cast<T *>(static_cast<void *>(scratch + ROOM * buffersUsed++));
}

template <class T> struct Any;
template <class T> void scramble(T &value) { value = Any<T>::make(); }
template <class T, class... Rest> void scramble(T &first, Rest &...rest) {
  scramble(first), scramble(rest...);
}

template <> struct Any<int> {
  static int make() {
    return hasHugeInts && oneIn(2) ? INT_MAX : oneOf({0, 0, 1, 1, 2, 3, 11, -1, INT_MIN, 999});
  }
};
template <> struct Any<int64_t> {
  static int64_t make() { return oneOf<int64_t>({0, 1, 1, 4, -1, INT64_MIN, INT64_MAX, INT64_MAX / 3}); }
};
template <> struct Any<double> {
  static double make() { return oneOf<double>({0, 1, -1, 1e308, NAN}); }
};
template <> struct Any<float> {
  static float make() { return oneOf<float>({0, 1, -1, INFINITY, NAN}); }
};
template <class Result, class... Parameters> struct Any<Result (*)(Parameters...)> {
  static Result (*make())(Parameters...) { return nullptr; }
};

// A handle is null or the fixture of its type. One that a call creates is destroyed at once.
#define HANDLE(type)                                                                                         \
  type *the_##type;                                                                                          \
  template <> struct Any<type *> {                                                                           \
    static type *make() { return oneIn(8) ? nullptr : the_##type; }                                          \
  };                                                                                                         \
  template <> struct Any<const type *> : Any<type *> {};                                                     \
  template <> struct Any<type **> {                                                                          \
    static type **make() {                                                                                   \
      type **const made = zeroedBuffer<type *>();                                                            \
      cleanups.push_back([made] { CHECK_OK(type##_destroy(*made)); });                                       \
      return oneIn(8) ? nullptr : made;                                                                      \
    }                                                                                                        \
  };
HANDLE(hx_context)
HANDLE(hx_block)
HANDLE(hx_border)
HANDLE(hx_publisher)
HANDLE(hx_grid)
HANDLE(hx_field)
HANDLE(hx_particles)
HANDLE(hx_transfer)
HANDLE(hx_irregular)
HANDLE(hx_plan)
HANDLE(hx_distribution)
HANDLE(hx_halo)
HANDLE(hx_space)

template <> struct Any<hx_request *> {
  static hx_request *make() { return nullptr; }
};
// Requests stay in flight across other calls.
template <> struct Any<hx_request **> {
  static hx_request **make() {
    hx_request **const made = zeroedBuffer<hx_request *>();
    cleanups.push_back([made] { *made ? inFlight.push_back(*made) : void(); });
    return oneIn(8) ? nullptr : made;
  }
};

template <class T> struct Any<T *> {
  static T *make() { return hasHugeInts || oneIn(8) ? nullptr : zeroedBuffer<T>(); }
};

// What a call reads. Structs that are not listed are all zero.
template <class T> void fill(T *) {}
void fill(int *list) { scramble(list[0], list[1]); }
void fill(int64_t *list) { scramble(list[0], list[1]); }
void fill(hx_triple *to) { scramble(to->rows, to->columns, to->batches); }
void fill(hx_context_options *to) {
  scramble(to->timeout, to->split_bytes, to->no_shared_memory, to->timing);
}
void fill(hx_publisher_options *to) { scramble(to->sparse, to->array_length); }
void fill(hx_grid_options *to) {
  scramble(to->fortran_order, to->first_axis_ranks, to->cartesian, to->own_tiles);
}
void fill(hx_axis *to) { scramble(to->cells, to->periodic, to->tiles, to->own_start, to->own_cells); }
void fill(hx_tile *to) { scramble(to->panel, to->cells.begin[0], to->cells.end[0]); }
void fill(hx_part *to) { scramble(to->reach[0][0], to->reach[0][1], to->first_batch, to->component_count); }
void fill(double *list) { scramble(list[0]); }
void fill(hx_particles_axis *to) { scramble(to->low, to->high); }
void fill(hx_positions *to) {
  *to = {{Any<void *>::make()}, oneOf({HX_FLOAT, HX_DOUBLE, HX_DOUBLE, 0}), oneOf({0, 1, 3, -1})};
}
void fill(hx_halo_neighbor *to) { scramble(to->rank, to->send_count, to->receive_count); }
void fill(hx_grid_array *to) { *to = {Any<hx_field *>::make(), Any<void *>::make()}; }
void fill(hx_halo_array *to) { scramble(to->owned, to->ghosts, to->type, to->components); }

void fill(hx_layer *to) {
  *to = {4, 3, 2, 1, 1, 1, 1, 1};
  scramble(*oneOf({&to->nx, &to->ny, &to->nf, &to->nbatch, &to->left, &to->right, &to->down, &to->up}));
}

void fill(hx_field_spec *to) {
  hx_field_axis &axis = to->axes[0];
  to->type = HX_DOUBLE;
  scramble(*oneOf({&to->type, &to->components, &axis.wall[0], &axis.wall[1]}),
           *oneOf({&to->halo, &to->batch, &axis.halo[0], &axis.halo[1], &axis.nodal, &axis.allocated}));
}

template <class T> struct Any<const T *> {
  static const T *make() {
    T *const buffer = Any<T *>::make();
    if (buffer && !oneIn(3)) fill(buffer);
    return buffer;
  }
};

using Call = std::function<hx_status()>;

template <class... Parameters> Call caller(hx_status (*function)(Parameters...)) {
  return [function] { return function(Any<Parameters>::make()...); };
}

template <class Handle> Call destroyer(hx_status (*function)(Handle *)) {
  return [function] { return function(nullptr); };
}

template <class... Parameters> Call destroyer(hx_status (*)(Parameters...)) { return nullptr; }

// MPI's own handles cannot be checked: MPI aborts over one that it does not know. These calls get real ones.
void addCallsWithMpiHandles(std::map<std::string, Call> &calls) {
  const auto comm = [] { return oneOf<MPI_Comm>({MPI_COMM_NULL, MPI_COMM_NULL, MPI_COMM_SELF}); };
  calls.at("hx_context_create_fortran") = [comm] {
    return hx_context_create(comm(), Any<const hx_context_options *>::make(), Any<hx_context **>::make());
  };
  calls.at("hx_context_attach_fortran") = [comm] {
    return hx_context_attach(comm(), Any<hx_context **>::make());
  };
  calls.at("hx_request_wait_mpi") = [] {
    std::vector<MPI_Request> none(4, MPI_REQUEST_NULL);
    return hx_request_wait_mpi(Any<int64_t>::make(), oneIn(3) ? nullptr : none.data());
  };
  calls["hx_block_comm"] = [] { return hx_block_comm(Any<hx_block *>::make(), Any<MPI_Comm *>::make()); };
}

void endSomeRequest() {
  hx_request *&request =
      inFlight[static_cast<size_t>(test_random_int(&generator, 1, int(inFlight.size())) - 1)];
  int done = 0;
  if (oneIn(2)) CHECK_FAILS(hx_request_test(&request, nullptr), HX_ERROR_ARGUMENT, "null");
  if (oneIn(2)) CHECK(hx_request_test(&request, &done) != HX_ERROR_INTERNAL);
  if (oneIn(2)) CHECK(hx_request_wait(&request) != HX_ERROR_INTERNAL);
  CHECK_OK(hx_request_destroy(request));
  request = inFlight.back();
  inFlight.pop_back();
}

void makeFixtures() {
  const hx_layer layer = {4, 3, 2, 2, 1, 1, 1, 1};
  hx_axis axis = hx_axis();
  hx_field_spec spec = hx_field_spec();
  hx_publisher_options sparse = hx_publisher_options();
  const int64_t four = 4, required[2] = {1, 3};
  axis.cells = 8, axis.periodic = 1, spec.type = HX_DOUBLE, spec.halo = 2, sparse.sparse = 1;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &the_hx_context));
  CHECK_OK(hx_block_create(the_hx_context, nullptr, nullptr, &the_hx_block));
  CHECK_OK(hx_border_create(the_hx_block, &layer, nullptr, &the_hx_border));
  CHECK_OK(hx_publisher_create(the_hx_block, &layer, 3, &sparse, &the_hx_publisher));
  CHECK_OK(hx_grid_create(the_hx_context, 1, &axis, nullptr, &the_hx_grid));
  CHECK_OK(hx_field_create(the_hx_grid, &spec, &the_hx_field));
  CHECK_OK(hx_transfer_create(the_hx_field, the_hx_field, nullptr, &the_hx_transfer));
  const hx_particles_axis box = {0, 8, nullptr, {}};
  CHECK_OK(hx_particles_create(the_hx_grid, &box, nullptr, &the_hx_particles));
  CHECK_OK(hx_irregular_create(the_hx_context, nullptr, &the_hx_irregular));
  CHECK_OK(hx_plan_create(1, &four, 1, &the_hx_plan));
  CHECK_OK(hx_distribution_create_block(the_hx_context, 5, &the_hx_distribution));
  CHECK_OK(hx_halo_create(the_hx_distribution, 2, required, nullptr, &the_hx_halo));

  hx_space_callbacks callbacks = hx_space_callbacks();
  callbacks.contains = [](void *, const void *) { return 0; };
  callbacks.allocate = [](void *, int64_t, int) -> void * { return nullptr; };
  callbacks.release = [](void *, void *, int) {};
  callbacks.copy = [](void *, const void *, void *, int64_t, int) { return 1; };
  callbacks.launch_move = [](void *, const hx_move *) { return 1; };
  callbacks.synchronize = [](void *) { return 0; };
  CHECK_OK(hx_space_create(the_hx_context, &callbacks, nullptr, &the_hx_space));
}

// In a random order, with calls on what is left in between.
void destroyFixtures(const std::function<void()> &callSomething) {
#define DESTROY(type) [] { CHECK_OK(type##_destroy(the_##type)), the_##type = nullptr; }
  std::vector<void (*)()> left = {DESTROY(hx_context),   DESTROY(hx_block), DESTROY(hx_border),
                                  DESTROY(hx_publisher), DESTROY(hx_grid),  DESTROY(hx_field),
                                  DESTROY(hx_irregular), DESTROY(hx_plan),  DESTROY(hx_distribution),
                                  DESTROY(hx_halo),      DESTROY(hx_space), DESTROY(hx_transfer),
                                  DESTROY(hx_particles)};
  while (!left.empty()) {
    const auto next = left.begin() + test_random_int(&generator, 0, static_cast<int>(left.size()) - 1);
    (*next)();
    left.erase(next);
    for (int call = 0; call < 200; call++) callSomething();
  }
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  const size_t scratchSize = 16 * ROOM;
  scratch = static_cast<char *>(
      mmap(nullptr, scratchSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const rlimit cap = {rlim_t(4) << 30, rlim_t(4) << 30};
  CHECK(scratch != MAP_FAILED && setrlimit(RLIMIT_AS, &cap) == 0);

  std::map<std::string, Call> byName;
#define TRY(name) byName[#name] = strstr(#name, "_destroy") ? destroyer(name) : caller(name);
#include <functions.inc>
  addCallsWithMpiHandles(byName);
  const std::vector<std::pair<std::string, Call>> calls(byName.begin(), byName.end());
  CHECK(calls.size() > 100 && *hx_version());

  std::map<hx_status, int> outcomes;
  std::map<std::string, int> tries;
  const auto callSomething = [&] {
    const auto &call = calls[static_cast<size_t>(test_random_int(&generator, 1, int(calls.size())) - 1)];
    CHECK(madvise(scratch, scratchSize, MADV_DONTNEED) == 0);
    buffersUsed = 0, hasHugeInts = oneIn(10);
    const hx_status status = call.second();
    if (status == HX_ERROR_INTERNAL || (status != HX_OK && !*hx_last_error()))
      test_fail(__FILE__, __LINE__, "%s: %s", call.first.c_str(), hx_last_error());
    outcomes[status]++, tries[call.first]++;
    for (const auto &cleanup : cleanups) cleanup();
    cleanups.clear();
    if (!inFlight.empty() && oneIn(30)) endSomeRequest();
  };
  for (int round = 0; round < 10; round++) {
    makeFixtures();
    for (int call = 0; call < 8000; call++) callSomething();
    destroyFixtures(callSomething);
  }
  for (const auto &call : calls) CHECK(tries[call.first] > 300);
  CHECK(outcomes[HX_OK] > 10000 && outcomes[HX_ERROR_ARGUMENT] > 10000 && outcomes[HX_ERROR_STATE] > 0);
  while (!inFlight.empty()) endSomeRequest();
  return test_finish();
}
