// Parts, slip walls, adjoints and any order of ranks on regular grids, against whole fields in the grid's own
// order.
#include "random_slots.hpp"

#include <numeric>
#include <string>
#include <unistd.h>

namespace {

// One array of doubles on a regular grid.
struct Array {
  Array(hx_grid *grid, int axes, const Slot &slot) : grid(grid), axes(axes), slot(slot) {
    CHECK_OK(create_field(grid, slot, &whole));
    if (slot.is_part) CHECK_OK(hx_field_create_part(whole, &slot.part, &part));
    CHECK_OK(hx_field_describe(whole, &info));
    numbers.resize(info.length * slot.components);
    listed = {part ? part : whole, numbers.data()};
  }
  Array(const Array &) = delete;
  ~Array() { CHECK_OK(hx_field_destroy(part)), CHECK_OK(hx_field_destroy(whole)); }

  // Visits each number with its place, whose tile is known by its first cell.
  template <class Visit> void each(Visit visit) {
    Index end = {{1, 1, 1}};
    std::copy_n(info.extent, axes, end.begin());
    for (int value = 0; value < slot.values() && info.length; value++)
      each_index({}, end, [&](const Index &at) {
        Place place = {0, 0, value, {}};
        int64_t element = value / slot.components * info.batch_stride;
        for (int a = 0; a < axes; a++) {
          element += at[a] * info.stride[a], place.point[a] = at[a] - info.own.begin[a];
          place.tile = 16 * place.tile + int(info.origin[a] + info.own.begin[a]);
        }
        visit(place, size_t(element * slot.components + value % slot.components));
      });
  }

  Array &fill(Noise noise) {
    each([&](const Place &place, size_t at) { numbers[at] = noise(place); });
    return *this;
  }

  void exchange(int width) { CHECK_OK(hx_grid_exchange(grid, width, 1, &listed)); }

  double dot(Noise other) {
    double sum = 0;
    each([&](const Place &place, size_t at) { sum += numbers[at] * other(place); });
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
  }

  hx_grid *grid;
  int axes;
  Slot slot;
  hx_field *whole, *part = nullptr;
  hx_field_info info;
  std::vector<double> numbers;
  hx_grid_array listed;
};

// The whole field whose walls treat every value as those of `slot` treat one with this `along`.
Slot for_one_along(Slot slot, int along) {
  slot.is_part = false, slot.along.clear();
  for (int a = 0; a < 3; a++)
    for (int &wall : slot.wall[a])
      if (wall == HX_WALL_SLIP)
        wall = (slot.nodal[a] ? HX_WALL_EVEN_ABOUT_POINT : HX_WALL_EVEN) + (along == a + 1);
  return slot;
}

void check_field(Dice &dice, hx_grid *grid, int axes, const Slot &slot) {
  const Noise x = {dice(0, 999)}, y = {dice(1000, 1999)};
  const int width = dice(0, 2);
  Array array(grid, axes, slot);
  Domain own = {axes, {}, {}, true, {{0, {}, {{1, 1, 1}}, 0}}, {}};
  for (int a = 0; a < axes; a++)
    own.tiles[0].end[a] = array.info.own.end[a] - array.info.own.begin[a] - slot.nodal[a];
  const std::vector<Slot> slots = {slot};
  const auto is_exchanged = [&](Place place) {
    return place.tile = 0, Model{own, slots}.is_exchanged(place, width);
  };

  array.fill(x).exchange(width);
  for (int along = -axes; along <= axes; along++) {
    Array whole(grid, axes, for_one_along(slot, along));
    whole.fill(x).exchange(width);
    array.each([&](const Place &place, size_t at) {
      CHECK(slot.along_of(place.value) != along ||
            array.numbers[at] == (is_exchanged(place) ? whole.numbers[at] : x(place)));
    });
  }
  double forward = array.dot(y);
  std::fill(array.numbers.begin(), array.numbers.end(), 0);
  array.exchange(width);
  forward -= array.dot(y);
  CHECK_OK(hx_grid_exchange_adjoint(grid, width, 1, &array.fill(y).listed));
  CHECK(array.dot(x) == forward);

  // A part's reverse sum is the whole's without the other ghosts, and its shared points have the same bits.
  Array whole(grid, axes, for_one_along(slot, 0));
  whole.each([&](const Place &place, size_t at) {
    const Place here = {0, 0, place.value, place.point};
    array.numbers[at] = whole.numbers[at] =
        !Model{own, slots}.axes_outside(here) || is_exchanged(place) ? x(place) : 0;
  });
  for (Array *one : {&array, &whole}) {
    CHECK_OK(hx_grid_exchange_reverse(grid, HX_SUM, width, 1, &one->listed));
    for (double &number : one->numbers) number /= 7;
  }
  CHECK(array.numbers == whole.numbers);
  for (auto call : {hx_grid_exchange_shared_sum, hx_grid_exchange_shared_copy}) {
    array.each([&](const Place &place, size_t at) { array.numbers[at] = whole.numbers[at] = x(place) / 7; });
    for (Array *one : {&array, &whole}) CHECK_OK(call(grid, 1, &one->listed));
    array.each([&](const Place &place, size_t at) {
      CHECK(array.numbers[at] == (slot.selects(place.value) ? whole.numbers[at] : x(place) / 7));
    });
  }
}

// What rank `from` has.
template <class T> std::vector<T> of_rank(const std::vector<T> &mine, int from, int to) {
  int count = mine.size();
  MPI_Sendrecv_replace(&count, 1, MPI_INT, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  std::vector<T> theirs(count);
  MPI_Sendrecv(mine.data(), mine.size() * sizeof(T), MPI_BYTE, to, 0, theirs.data(), count * sizeof(T),
               MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return theirs;
}

// A level is saved on one grid, and loaded on the other.
void check_publishers(Array &first, Array &second, int from, int to) {
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
  const std::string path = "regular-" + std::to_string(process) + ".checkpoint";
  std::vector<double> levels[2];
  for (int at = 0; at < 2; at++) {
    Array &array = at ? second : first;
    hx_publisher *publisher;
    hx_cube cube;
    CHECK_OK(hx_publisher_create_for_field(array.whole, 1, nullptr, &publisher));
    if (at) CHECK_OK(hx_publisher_load(publisher, path.c_str(), HX_CHECKPOINT_EXACT));
    if (!at) CHECK_OK(hx_publisher_publish(publisher, array.fill({5}).numbers.data(), 1));
    if (!at) CHECK_OK(hx_publisher_save(publisher, path.c_str(), HX_CHECKPOINT_EXACT, 1));
    CHECK_OK(hx_publisher_create_cube(publisher, 0, &cube));
    levels[at].assign(static_cast<const double *>(cube.data),
                      static_cast<const double *>(cube.data) + array.numbers.size());
    CHECK_OK(hx_publisher_destroy(publisher));
  }
  first.exchange(0);
  CHECK(levels[0] == first.numbers && levels[1] == of_rank(levels[0], from, to));
  if (test_rank() == 0) CHECK(remove(path.c_str()) == 0);
}

// Each rank takes the tile of a random other.
void check_any_order(Dice &dice, const hx_context *context, hx_grid *grid, std::vector<hx_axis> axes,
                     hx_grid_options options, Slot slot, bool saves) {
  std::vector<int> order(test_size());
  std::iota(order.begin(), order.end(), 0);
  for (int at = 1; at < test_size(); at++) std::swap(order[at], order[dice(0, at)]);
  const int count = axes.size(), from = order[test_rank()],
            to = std::find(order.begin(), order.end(), test_rank()) - order.begin();
  std::vector<hx_grid_info> tile(1);
  CHECK_OK(hx_grid_describe(grid, &tile[0]));
  tile = of_rank(tile, from, to);
  bool has_cells = true;
  for (int a = 0; a < count; a++) {
    axes[a].tiles = tile[0].tiles[a], axes[a].own_start = tile[0].start[a],
    axes[a].own_cells = tile[0].cells[a];
    has_cells &= tile[0].cells[a] > 0;
  }
  hx_grid *shuffled;
  int owner;
  options.own_tiles = 1;
  CHECK_OK(hx_grid_create(context, count, axes.data(), &options, &shuffled));
  CHECK_OK(hx_grid_compute_owners(shuffled, 0, 1, tile[0].start, &owner, nullptr));
  CHECK(!has_cells || owner == test_rank());
  Array first(grid, count, slot), second(shuffled, count, slot);
  for (int step = 0; step < 3; step++) {
    for (Array *one : {&first, &second}) {
      one->fill({step});
      CHECK_OK(step == 0   ? hx_grid_exchange(one->grid, 0, 1, &one->listed)
               : step == 1 ? hx_grid_exchange_reverse(one->grid, HX_SUM, 0, 1, &one->listed)
                           : hx_grid_exchange_shared_sum(one->grid, 1, &one->listed));
    }
    CHECK(second.numbers == of_rank(first.numbers, from, to));
  }
  std::vector<double> global[2];
  for (int at = 0; at < 2; at++) {
    global[at].resize(first.info.global_length * slot.components);
    CHECK_OK(hx_field_gather((at ? second : first).whole, test_size() - 1,
                             (at ? second : first).numbers.data(), global[at].data()));
  }
  CHECK(global[0] == global[1]);
  if (saves && slot.nodal == Index() && !slot.star && !slot.is_part)
    check_publishers(first, second, from, to);
  CHECK_OK(hx_grid_destroy(shuffled));
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  for (int number = 0; number < atoi(argv[2]); number++) {
    Dice dice = {test_random_seed(100 * number + test_size())};
    std::vector<hx_axis> axes(dice(1, 3));
    for (hx_axis &axis : axes) axis.cells = dice(4, 7), axis.periodic = dice.one_in(2);
    hx_grid_options options = {};
    options.fortran_order = dice.one_in(2);
    hx_grid *grid;
    CHECK_OK(hx_grid_create(context, axes.size(), axes.data(), &options, &grid));
    Slot slot = random_slot(dice, axes.size(), 3);
    if (dice.one_in(2)) choose_part(dice, axes.size(), slot, false);
    check_field(dice, grid, axes.size(), slot);
    check_any_order(dice, context, grid, axes, options, slot, number % 4 == 0);
    CHECK_OK(hx_grid_destroy(grid));
  }
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
