// Loses a handle, which scripts/check-memory must notice. Without Valgrind, the handle simply works.
#include <harness.h>

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  for (int64_t quantity = 1; quantity <= 3; quantity++) {
    hx_plan *plan = NULL;
    hx_plan_entry entry;
    CHECK_OK(hx_plan_create(1, &quantity, 1, &plan));
    CHECK_OK(hx_plan_get(plan, 0, &entry));
    CHECK(entry.quantity == quantity);
  }
  return test_finish();
}
