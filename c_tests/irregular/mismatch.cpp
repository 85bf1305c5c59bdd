// Ranks that make different planning calls, or use different objects, all get the same error.
#include "model.hpp"

static void check_refused(hx_status status, const Object &object) {
  CHECK_FAILS(status, HX_ERROR_MISMATCH, "different calls");
  check_same_message_everywhere();
  Model model = dealt(3);
  plan_uniform(object, model);
  exchange(object, model, 8);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  Object object = make_object(), other = make_object();
  const bool culprit = test_rank() == 1;
  const int to = 0;
  int64_t received;
  check_refused(hx_irregular_create_data_uniform((culprit ? other : object).get(), 1, &to, &received),
                object);
  check_refused(culprit ? hx_irregular_create_procs(object.get(), 1, &to)
                        : hx_irregular_create_data_uniform(object.get(), 1, &to, &received),
                object);
  return test_finish();
}
