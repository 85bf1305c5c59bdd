// Two ranks make different calls on one object. Both are told, and nothing but ghosts changes.
// With HALOX_CHECK set, the mistakes that only the checking mode finds are made too.
#include "objects.h"

// Rank 1 is the odd one. `request` is null for a blocking call.
typedef hx_status Calls(Object *o, int is_odd, hx_request **request);

// Room for any other array of these calls.
static float spare[2][1 << 20];

static hx_status on_grid(Object *o, int width, int count, hx_grid_array *arrays, hx_request **request) {
  return request ? hx_grid_begin(o->grid, width, count, arrays, request)
                 : hx_grid_exchange(o->grid, width, count, arrays);
}

static hx_status on_grid_reverse(Object *o, hx_op op, hx_request **request) {
  const hx_grid_array array = {o->field, o->array};
  return request ? hx_grid_begin_reverse(o->grid, op, 0, 1, &array, request)
                 : hx_grid_exchange_reverse(o->grid, op, 0, 1, &array);
}

// Fields 1 to 5 of a grid: one with a halo of 2, one of doubles, and three like field 0.
static hx_field *fields[6];

static hx_status grid_width(Object *o, int is_odd, hx_request **request) {
  return on_grid(o, is_odd, 2, (hx_grid_array[]){{o->field, o->array}, {fields[1], spare[0]}}, request);
}
static hx_status grid_size(Object *o, int is_odd, hx_request **request) {
  return is_odd ? on_grid(o, 0, 1, &(hx_grid_array){fields[2], spare[0]}, request)
                : object_exchange(o, request);
}
static hx_status grid_count(Object *o, int is_odd, hx_request **request) {
  return on_grid(o, 0, 1 + is_odd, (hx_grid_array[]){{o->field, o->array}, {fields[3], spare[0]}}, request);
}
static hx_status grid_order(Object *o, int is_odd, hx_request **request) {
  hx_grid_array arrays[] = {{o->field, o->array}, {fields[3], spare[0]}, {o->field, o->array}};
  return on_grid(o, 0, 2, arrays + is_odd, request);
}
static hx_status grid_late_order(Object *o, int is_odd, hx_request **request) {
  hx_grid_array arrays[5] = {{o->field, o->array}, {fields[2], spare[0]}, {fields[3], spare[1]}};
  arrays[3 + is_odd] = (hx_grid_array){fields[4], spare[1] + 3 * o->cells};
  arrays[4 - is_odd] = (hx_grid_array){fields[5], spare[1] + 6 * o->cells};
  return on_grid(o, 0, 5, arrays, request);
}
static hx_status grid_direction(Object *o, int is_odd, hx_request **request) {
  return is_odd ? on_grid_reverse(o, HX_SUM, request) : object_exchange(o, request);
}
static hx_status grid_operation(Object *o, int is_odd, hx_request **request) {
  return on_grid_reverse(o, is_odd ? HX_MAX : HX_MIN, request);
}

static hx_status in_halo(Object *o, hx_op op, int count, hx_halo_array *arrays, hx_request **request) {
  if (!op)
    return request ? hx_halo_begin(o->halo, count, arrays, request)
                   : hx_halo_exchange(o->halo, count, arrays);
  return request ? hx_halo_begin_reverse(o->halo, op, count, arrays, request)
                 : hx_halo_exchange_reverse(o->halo, op, count, arrays);
}
static hx_halo_array own_array(Object *o, hx_type type) {
  return (hx_halo_array){object_own(o), object_ghosts(o), type, 1};
}
static hx_status halo_size(Object *o, int is_odd, hx_request **request) {
  hx_halo_array arrays[] = {own_array(o, HX_FLOAT), {spare[0], spare[1], HX_DOUBLE, 2}};
  return in_halo(o, 0, 1, arrays + is_odd, request);
}
static hx_status halo_order(Object *o, int is_odd, hx_request **request) {
  hx_halo_array arrays[] = {
      own_array(o, HX_FLOAT), {spare[0], spare[1], HX_DOUBLE, 1}, own_array(o, HX_FLOAT)};
  return in_halo(o, 0, 2, arrays + is_odd, request);
}
static hx_status halo_direction(Object *o, int is_odd, hx_request **request) {
  return in_halo(o, is_odd ? HX_SUM : 0, 1, (hx_halo_array[]){own_array(o, HX_FLOAT)}, request);
}
static hx_status halo_operation(Object *o, int is_odd, hx_request **request) {
  return in_halo(o, is_odd ? HX_SUM : HX_MAX, 1, (hx_halo_array[]){own_array(o, HX_FLOAT)}, request);
}
static hx_status halo_type(Object *o, int is_odd, hx_request **request) {
  return in_halo(o, 0, 1, (hx_halo_array[]){own_array(o, is_odd ? HX_INT32 : HX_FLOAT)}, request);
}

static hx_status datum_size(Object *o, int is_odd, hx_request **request) {
  if (!is_odd) return object_exchange(o, request);
  return request ? hx_irregular_begin_uniform(o->irregular, 12, spare[0], spare[1], request)
                 : hx_irregular_exchange_uniform(o->irregular, 12, spare[0], spare[1]);
}
static hx_status datum_direction(Object *o, int is_odd, hx_request **request) {
  if (!is_odd) return object_exchange(o, request);
  return request ? hx_irregular_begin_replies(o->irregular, 4, object_own(o), object_ghosts(o), request)
                 : hx_irregular_exchange_replies(o->irregular, 4, object_own(o), object_ghosts(o));
}

static hx_status at_delay(Object *o, int delay) {
  CHECK_OK(hx_publisher_exchange_borders(o->publisher, delay));
  return hx_publisher_wait(o->publisher, delay);
}
static hx_status level_delay(Object *o, int is_odd, hx_request **request) {
  return (void)request, at_delay(o, 1 + is_odd);
}
static hx_status level_operation(Object *o, int is_odd, hx_request **request) {
  return is_odd ? at_delay(o, 1) : object_exchange(o, request);
}
static hx_status level_step(Object *o, int is_odd, hx_request **request) {
  if (is_odd) CHECK_OK(hx_publisher_increase_time_level(o->publisher));
  return object_exchange(o, request);
}

static hx_status by_plan_as(Object *o, hx_type type, hx_request **request) {
  return request ? hx_context_begin_by_plan(o->context, type, o->plan, spare[0], o->plan, spare[1], request)
                 : hx_context_exchange_by_plan(o->context, type, o->plan, spare[0], o->plan, spare[1]);
}
static hx_status plan_size(Object *o, int is_odd, hx_request **request) {
  return is_odd ? by_plan_as(o, HX_DOUBLE_COMPLEX, request) : object_exchange(o, request);
}
static hx_status plan_type(Object *o, int is_odd, hx_request **request) {
  return is_odd ? by_plan_as(o, HX_INT32, request) : object_exchange(o, request);
}
static hx_status plan_operation(Object *o, int is_odd, hx_request **request) {
  return is_odd ? hx_context_swap(o->context, HX_FLOAT, 0, o->cells, spare[0]) : object_exchange(o, request);
}

static const struct {
  Kind first, last;
  Calls *calls;
  // Both ranks' errors have both.
  const char *names[2];
  int needs_checking;
} mistakes[] = {
    {GRID, GRID_ALLOCATED, grid_width, {"of field 0, field 1", "with width 1"}, 0},
    {GRID, GRID_ALLOCATED, grid_size, {"of field 0", "of field 2"}, 0},
    {GRID, GRID_ALLOCATED, grid_count, {"is an exchange of field 0", "of field 0, field 3"}, 0},
    {GRID, GRID_ALLOCATED, grid_order, {"field 0, field 3", "field 3, field 0"}, 0},
    {GRID, GRID_ALLOCATED, grid_late_order, {"field 3 and 2 more", "differ in a later array"}, 0},
    {GRID, GRID_ALLOCATED, grid_direction, {"an exchange of", "a reverse sum of"}, 0},
    {GRID, GRID_ALLOCATED, grid_operation, {"a reverse minimum", "a reverse maximum"}, 0},
    {HALO, HALO, halo_size, {"of 4-byte", "of 16-byte"}, 0},
    {HALO, HALO, halo_order, {"elements, 8-byte", "elements, 4-byte"}, 0},
    {HALO, HALO, halo_direction, {"an exchange of", "a reverse sum of"}, 0},
    {HALO, HALO, halo_operation, {"a reverse maximum", "a reverse sum"}, 0},
    {HALO, HALO, halo_type, {"float", "int32"}, 1},
    {IRREGULAR, IRREGULAR, datum_size, {"4-byte datums", "12-byte datums"}, 0},
    {IRREGULAR, IRREGULAR, datum_direction, {"4-byte datums", "4-byte replies"}, 0},
    {PUBLISHER, PUBLISHER, level_delay, {"at delay 1", "at delay 2"}, 0},
    {PUBLISHER, PUBLISHER, level_operation, {"a publish", "at delay 1"}, 0},
    {PUBLISHER, PUBLISHER, level_step, {"in step 0", "in step 1"}, 1},
    {BY_PLAN, BY_PLAN, plan_size, {"of 4-byte", "of 16-byte"}, 0},
    {BY_PLAN, BY_PLAN, plan_operation, {"an exchange by plan", "a swap"}, 0},
    {BY_PLAN, BY_PLAN, plan_type, {"float", "int32"}, 1},
};

static void add_fields(const Object *o) {
  for (int at = 1; at < 6; at++)
    fields[at] = o->grid ? object_add_field(o, at == 2 ? HX_DOUBLE : HX_FLOAT, at == 1 ? 2 : 1) : NULL;
}

static void destroy_with_fields(Object *o) {
  for (int at = 1; at < 6; at++) CHECK_OK(hx_field_destroy(fields[at]));
  object_destroy(o);
}

// Bit r of `blocking` says whether rank r blocks.
static void make_mistake(hx_context *context, size_t which, Kind kind, int cells, int blocking) {
  Object o = object_create(context, kind, cells);
  hx_request *request = NULL, **later = blocking >> test_rank() & 1 ? NULL : &request;
  add_fields(&o);
  object_check_exchange(&o, 0);
  const hx_status status = object_finish(mistakes[which].calls(&o, test_rank(), later), later);
  for (int name = 0; name < 2; name++) CHECK_FAILS(status, HX_ERROR_MISMATCH, mistakes[which].names[name]);
  CHECK(object_is_intact(&o, 0));
  if (kind == BY_PLAN) object_check_exchange(&o, 1);
  destroy_with_fields(&o);
}

// A width of 0, the halo's and a larger one have the same effect.
static void calls_are_compared_by_effect(hx_context *context) {
  Object o = object_create(context, GRID, 5);
  for (int widths = 0; widths < 9; widths++) {
    object_fill(&o, widths);
    CHECK_OK(on_grid(&o, test_rank() ? widths / 3 : widths % 3, 1, &(hx_grid_array){o.field, o.array}, NULL));
    CHECK(object_has_ghosts(&o, widths));
  }
  object_destroy(&o);
}

// A rank may repeat a call in which it has no neighbour.
static void solitary_calls_do_not_count(hx_context *context) {
  Object o = object_create(context, GRID, 5);
  hx_field *without_halo = object_add_field(&o, HX_FLOAT, 0);
  for (int call = 0; call < 3 * test_rank(); call++)
    CHECK_OK(on_grid(&o, 0, call % 2, &(hx_grid_array){without_halo, spare[0]}, NULL));
  object_check_exchange(&o, 1);
  CHECK_OK(hx_field_destroy(without_halo));
  object_destroy(&o);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context = NULL;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  // It has messages under way all the time, which no mistake may disturb.
  Object bystander = object_create(context, HALO, object_sizes[2]);
  for (size_t which = 0; which < sizeof mistakes / sizeof *mistakes; which++) {
    if (mistakes[which].needs_checking && !getenv("HALOX_CHECK")) continue;
    hx_request *request = NULL;
    object_fill(&bystander, (int)which);
    CHECK_OK(object_exchange(&bystander, &request));
    for (Kind kind = mistakes[which].first; kind <= mistakes[which].last; kind++) FOR_EACH_SIZE(cells)
    for (int blocking = 0; blocking < 4; blocking++) make_mistake(context, which, kind, cells, blocking);
    CHECK_OK(hx_request_wait(&request));
    CHECK(object_has_ghosts(&bystander, (int)which));
  }
  calls_are_compared_by_effect(context);
  solitary_calls_do_not_count(context);
  object_destroy(&bystander);
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
