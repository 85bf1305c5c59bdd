// A reduction has the same bits on every rank, whichever rank holds which value.
#include <float.h>
#include <harness.h>
#include <math.h>

static hx_context *context;

// The ranks hold `values` in every rotation, and `rest` if there are more ranks. Long arrays take another
// way.
static void check_bits(int line, hx_type type, size_t size, hx_op op, const void *values, int count,
                       const void *rest, const void *expected) {
  static char mine[8 * 700], all[8 * 700];
  for (int len = 1; len <= 700 && count <= test_size(); len += 699) {
    for (int turn = 0; turn < test_size(); turn++) {
      for (int at = 0; at < len; at++) {
        const int which = (test_rank() + turn + at) % test_size();
        memcpy(mine + at * size, which < count ? (const char *)values + which * size : rest, size);
      }
      CHECK_OK(hx_context_all_reduce(context, type, op, len, mine, all));
      for (int at = 0; at < len; at++)
        if (memcmp(all + at * size, expected, size))
          test_fail(__FILE__, line, "element %d of %d is wrong", at, len);
    }
  }
}

#define CHECK_REDUCES(T, type, op, expected, rest, ...)                                                      \
  check_bits(__LINE__, type, sizeof(T), op, (T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}) / sizeof(T),      \
             &(T){rest}, &(T){expected})

#define CHECK_UNSIGNED(T, type, most)                                                                        \
  CHECK_REDUCES(T, type, HX_MAX, most, 1, most, 0);                                                          \
  CHECK_REDUCES(T, type, HX_MIN, 3, most - 1, most, 3);                                                      \
  CHECK_REDUCES(T, type, HX_SUM, 4, 0, most, 5)

#define CHECK_SIGNED(T, type, least, most)                                                                   \
  CHECK_REDUCES(T, type, HX_MAX, 1, -1, least, 1);                                                           \
  CHECK_REDUCES(T, type, HX_MIN, least, 0, least, 1);                                                        \
  CHECK_REDUCES(T, type, HX_SUM, least, 0, most, 1)

#define CHECK_FLOATS(T, type, most, tiny, epsilon)                                                           \
  for (hx_op op = HX_SUM; op <= HX_MAX; op++) {                                                              \
    CHECK_REDUCES(T, type, op, NAN, 1, NAN, INFINITY);                                                       \
    CHECK_REDUCES(T, type, op, NAN, -1, -NAN, NAN);                                                          \
  }                                                                                                          \
  CHECK_REDUCES(T, type, HX_MIN, -0.0, 0.0, 0.0, -0.0);                                                      \
  CHECK_REDUCES(T, type, HX_MAX, 0.0, -0.0, 0.0, -0.0);                                                      \
  CHECK_REDUCES(T, type, HX_SUM, -0.0, -0.0, -0.0);                                                          \
  CHECK_REDUCES(T, type, HX_SUM, NAN, 0, INFINITY, -INFINITY);                                               \
  CHECK_REDUCES(T, type, HX_SUM, INFINITY, 0, most, most);                                                   \
  CHECK_REDUCES(T, type, HX_SUM, most, 0, most, most, -most);                                                \
  CHECK_REDUCES(T, type, HX_SUM, tiny, 0, most, tiny, -most);                                                \
  CHECK_REDUCES(T, type, HX_SUM, 1 + epsilon, 0, 1, epsilon / 2, epsilon / 2);                               \
  CHECK_REDUCES(T, type, HX_SUM, 1 + epsilon, 0, 1, epsilon / 2, tiny)

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  CHECK_UNSIGNED(uint8_t, HX_UINT8, UINT8_MAX);
  CHECK_UNSIGNED(uint16_t, HX_UINT16, UINT16_MAX);
  CHECK_UNSIGNED(uint32_t, HX_UINT32, UINT32_MAX);
  CHECK_UNSIGNED(uint64_t, HX_UINT64, UINT64_MAX);
  CHECK_SIGNED(int8_t, HX_INT8, INT8_MIN, INT8_MAX);
  CHECK_SIGNED(int16_t, HX_INT16, INT16_MIN, INT16_MAX);
  CHECK_SIGNED(int32_t, HX_INT32, INT32_MIN, INT32_MAX);
  CHECK_SIGNED(int64_t, HX_INT64, INT64_MIN, INT64_MAX);
  CHECK_FLOATS(float, HX_FLOAT, FLT_MAX, FLT_MIN / 8, FLT_EPSILON);
  CHECK_FLOATS(double, HX_DOUBLE, DBL_MAX, DBL_MIN / 8, DBL_EPSILON);

  for (int holder = 0; holder < test_size(); holder++) {
    double value = test_rank() == holder ? NAN : INFINITY;
    int64_t location = 10 + test_rank();
    CHECK_OK(hx_context_max_location(context, HX_DOUBLE, 0, &value, &location));
    CHECK(test_rank() != 0 || (isnan(value) && location == 10 + holder));
  }
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
