// The worked examples of the manual, on three ranks.
#include "subject.hpp"

#include <string>

namespace {

const double UNTOUCHED = -77;
const Tile A = {0, {{0, 0, 0}}, {{4, 2, 1}}, 0}, B = {0, {{4, 0, 0}}, {{6, 2, 1}}, 1},
           C = {0, {{0, 2, 0}}, {{2, 4, 1}}, 1}, D = {0, {{2, 2, 0}}, {{6, 4, 1}}, 0};

hx_context *context;

Domain plane(int64_t width, int64_t height, bool is_periodic, std::vector<Tile> tiles) {
  return {2, {{width, height, 1}}, {{is_periodic, 0, 0}}, true, tiles, {}};
}

Slot vector_slot(int along, bool nodal_x, bool nodal_y) {
  Slot slot = plain_slot(2, 1);
  slot.along = {along}, slot.nodal = {{nodal_x, nodal_y, 0}};
  return slot;
}

// An own point holds 100 * panel + 10 * y + x, and 1000 more in a vector's second component.
void number_points(Subject &subject) {
  const Model &model = subject.model;
  subject.fill([&](const Place &place) {
    const Model::Spot spot = model.spot_of(place);
    const Index at = model.wrapped(spot.at);
    return model.axes_outside(place)
               ? UNTOUCHED
               : 1000 * (std::abs(spot.along) == 2) + 100 * spot.panel + at[1] / 2 * 10 + at[0] / 2;
  });
}

// The rows of a tile from `top` downwards, from x = `left` on, are as in `expected`.
void check_rows(Subject &subject, int tile, int slot, int left, int top, std::vector<std::string> expected,
                int value = 0) {
  for (size_t row = 0; row < expected.size() && subject.is_mine({tile, 0, 0, {}}); row++) {
    std::string found;
    for (int at = 0; at <= std::count(expected[row].begin(), expected[row].end(), ' '); at++) {
      const double number = subject[{tile, slot, value, {{left + at, top - int(row), 0}}}];
      found += (at ? " " : "") + (number == UNTOUCHED ? "." : std::to_string(int(number)));
    }
    if (found != expected[row])
      test_fail(__FILE__, __LINE__, "a row is '%s', expected '%s'", found.c_str(), expected[row].c_str());
  }
}

void shared(Subject &subject, bool sums) {
  CHECK_OK((sums ? hx_grid_exchange_shared_sum
                 : hx_grid_exchange_shared_copy)(subject.grid, subject.arrays.size(), subject.arrays.data()));
}

void reverse(Subject &subject, hx_op op) {
  CHECK_OK(hx_grid_exchange_reverse(subject.grid, op, 0, subject.arrays.size(), subject.arrays.data()));
}

void boxes_and_masks() {
  for (bool is_masked : {false, true}) {
    const Domain domain =
        plane(6, 4, true, is_masked ? std::vector<Tile>{A, B, C} : std::vector<Tile>{A, B, C, D});
    std::vector<Slot> slots = {plain_slot(2, 1)};
    slots[0].has_hole = true;
    Subject subject(context, domain, slots);
    number_points(subject);
    subject.exchange();
    check_rows(subject, 1, 0, -1, 2,
               {is_masked ? "9000 9000 9000 20" : "23 24 25 20", "13 14 15 10", "3 4 5 0", ". . . ."});
    if (!is_masked)
      check_rows(subject, 2, 0, -1, 2, {". . . .", "35 30 31 32", "25 20 21 22", "15 10 11 12"});
    subject.fill([](const Place &) { return 1; });
    reverse(subject, HX_SUM);
    check_rows(subject, 1, 0, 0, 1, {is_masked ? "2 3" : "3 4", "2 2"});
  }
  // The tile that is all land has no rank.
  const Domain land =
      plane(4, 4, false,
            {{0, {}, {{2, 2, 1}}, 0}, {0, {{2, 0, 0}}, {{4, 2, 1}}, 1}, {0, {{0, 2, 0}}, {{2, 4, 1}}, 2}});
  const std::vector<Slot> slots = {plain_slot(2, 1)};
  Subject subject(context, land, slots);
  number_points(subject);
  subject.exchange();
  check_rows(subject, 1, 0, -1, 2, {"21 ."});
}

void north_fold(hx_pivot pivot, std::vector<std::string> ghosts,
                std::vector<std::vector<std::string>> last_rows) {
  Domain domain = plane(6, 4, true, {{0, {}, {{3, 4, 1}}, 0}, {0, {{3, 0, 0}}, {{6, 4, 1}}, 2}});
  domain.seams.resize(1);
  CHECK_OK(hx_seams_north_fold(2, domain.as_axes().data(), 0, 1, pivot, &domain.seams[0]));
  const std::vector<Slot> slots = {plain_slot(2, 1), vector_slot(1, true, false), vector_slot(2, false, true),
                                   vector_slot(1, true, true)};
  Subject subject(context, domain, slots);
  number_points(subject);
  subject.exchange();
  for (int slot = 0; slot < 3; slot++)
    check_rows(subject, 0, slot, -1, 4 + slots[slot].nodal[1], {ghosts[slot]});
  shared(subject, false);
  for (size_t slot = 0; slot < last_rows.size(); slot++)
    for (int tile = 0; tile < 2; tile++)
      check_rows(subject, tile, slot, 0, 3 + slots[slot].nodal[1], {last_rows[slot][tile]});
}

void narrow_fold() {
  Domain domain = plane(4, 2, true, {{0, {}, {{2, 2, 1}}, 0}, {0, {{2, 0, 0}}, {{4, 2, 1}}, 1}});
  domain.seams.resize(1);
  CHECK_OK(hx_seams_north_fold(2, domain.as_axes().data(), 0, 1, HX_PIVOT_F, &domain.seams[0]));
  const std::vector<Slot> slots = {plain_slot(2, 1), vector_slot(1, false, false)};
  Subject subject(context, domain, slots);
  number_points(subject);
  subject.exchange();
  check_rows(subject, 0, 0, 0, 2, {"13 12"}), check_rows(subject, 1, 0, 0, 2, {"11 10"});
  check_rows(subject, 0, 1, 0, 2, {"-13 -12"}), check_rows(subject, 1, 1, 0, 2, {"-11 -10"});
}

void cubed_sphere() {
  Domain domain = plane(3, 3, false, {});
  for (int panel = 0; panel < 6; panel++) domain.tiles.push_back({panel, {}, domain.cells, panel / 2});
  domain.seams.resize(HX_CUBE_SEAMS);
  CHECK_OK(hx_seams_cubed_sphere(2, domain.as_axes().data(), 0, 1, domain.seams.data()));
  const std::vector<Slot> slots = {plain_slot(2, 1),
                                   vector_slot(1, true, false),
                                   vector_slot(2, false, true),
                                   vector_slot(-1, true, false),
                                   vector_slot(-2, false, true),
                                   vector_slot(0, true, true)};
  Subject subject(context, domain, slots);
  number_points(subject);
  subject.exchange();
  check_rows(subject, 0, 0, -1, 3,
             {". 220 210 200 .", "420 20 21 22 120", "421 10 11 12 110", "422 0 1 2 100", ". 520 521 522 ."});
  check_rows(subject, 0, 1, -1, 3,
             {". -1230 -1220 -1210 -1200 .", "1420 20 21 22 23 121", "1421 10 11 12 13 111",
              "1422 0 1 2 3 101", ". 520 521 522 523 ."});
  check_rows(subject, 0, 2, -1, 4,
             {". 221 211 201 .", "-420 1030 1031 1032 1130", "-421 1020 1021 1022 1120",
              "-422 1010 1011 1012 1110", "-423 1000 1001 1002 1100", ". 1520 1521 1522 ."});
  check_rows(subject, 0, 3, 0, 3, {"1230 1220 1210 1200"});
  shared(subject, false);
  check_rows(subject, 2, 1, 0, 2, {"1030", "1031", "1032"});
  subject.fill([](const Place &place) { return place.tile + 1; });
  shared(subject, true);
  check_rows(subject, 0, 5, 0, 3, {"9 4 4 6", "6 1 1 3", "6 1 1 3", "12 7 7 9"});
}

// Each population of D2Q9 is a part. Here each has arrays of its own.
void lattice_boltzmann(bool pushes) {
  Domain domain = plane(4, 4, true, {});
  domain.periodic[1] = 1;
  for (int tile = 0; tile < 4; tile++)
    domain.tiles.push_back(
        {0, {{tile % 2 * 2, tile / 2 * 2, 0}}, {{tile % 2 * 2 + 2, tile / 2 * 2 + 2, 1}}, tile % 3});
  std::vector<Slot> slots(9, plain_slot(2, 1));
  for (int q = 0; q < 9; q++) {
    slots[q].batch = 9, slots[q].is_part = true, slots[q].part.first_batch = q, slots[q].part.batch_count = 1;
    for (int a = 0; a < 2; a++)
      slots[q].part.reach[a][pushes] = (a ? q / 3 : q % 3) - 1,
      slots[q].part.reach[a][!pushes] = -slots[q].part.reach[a][pushes];
  }
  Subject subject(context, domain, slots);
  number_points(subject);
  if (pushes) {
    reverse(subject, HX_REPLACE);
    return check_rows(subject, 0, 8, 0, 1, {". 11", ". ."}, 8);
  }
  subject.exchange();
  check_rows(subject, 0, 5, -1, 2, {". . . .", "13 10 11 .", "3 0 1 .", ". . . ."}, 5);
  check_rows(subject, 0, 8, -1, 2, {". . . .", ". 10 11 .", "3 0 1 .", "33 30 . ."}, 8);
  check_rows(subject, 0, 6, -1, 2, {". . . .", ". 10 11 .", ". 0 1 2", ". . 31 32"}, 6);
  int moved = 0;
  subject.each([&](const Place &place, double number) {
    moved += place.tile == 0 && subject.model.axes_outside(place) && number != UNTOUCHED;
  });
  CHECK(moved == (test_rank() ? 0 : 20));
}

void nodal_sums() {
  const Domain domain = plane(6, 4, true, {A, B, C, D});
  const std::vector<Slot> slots = {vector_slot(0, true, true)};
  Subject subject(context, domain, slots);
  subject.fill([](const Place &place) { return std::pow(10, place.tile); });
  shared(subject, true);
  check_rows(subject, 0, 0, 0, 2, {"1111 101 1101 1001 1011"}),
      check_rows(subject, 1, 0, 0, 2, {"1011 1010 1111"});
  subject.fill([](const Place &place) { return place.tile == 2 ? 1 : place.tile ? -1e16 : 1e16; });
  shared(subject, true);
  check_rows(subject, 0, 0, 2, 2, {"0"}), check_rows(subject, 2, 0, 2, 0, {"0"}),
      check_rows(subject, 3, 0, 0, 0, {"0"});
}

// A regular grid of 4 cells along x, whose last rank has none.
struct Row {
  Row(int64_t height, const Slot &slot) {
    const int64_t sizes[] = {2, 2, 0};
    hx_axis axes[2] = {};
    axes[0].cells = height, axes[0].tiles = 1, axes[1].cells = 4, axes[1].tiles = 3, axes[1].sizes = sizes;
    CHECK_OK(hx_grid_create(context, 2, axes, nullptr, &grid));
    CHECK_OK(create_field(grid, slot, &field));
  }
  ~Row() { CHECK_OK(hx_field_destroy(field)), CHECK_OK(hx_grid_destroy(grid)); }

  void check(decltype(hx_grid_exchange) call, std::vector<double> numbers,
             std::vector<std::vector<double>> expected) {
    const hx_grid_array array = {field, numbers.data()};
    CHECK_OK(call(grid, 0, 1, &array));
    CHECK(test_rank() == 2 || numbers == expected[test_rank()]);
  }

  hx_grid *grid;
  hx_field *field;
};

void walls() {
  const double x = 2 * test_rank();
  Slot slot = plain_slot(0, 0);
  slot.halo[1] = {{1, 1}}, slot.wall[1] = {{HX_WALL_EVEN, HX_WALL_EVEN}};
  Row(1, slot).check(hx_grid_exchange_adjoint, {1, 1, 1, 1}, {{0, 2, 2, 0}, {0, 2, 2, 0}});
  // What lies beyond walls that are the caller's goes to the tile that is nearest.
  Row(2, plain_slot(2, 1))
      .check(hx_grid_exchange_adjoint, std::vector<double>(16, 1),
             {{1, 1, 2, 0, 1, 1, 2, 0, 1, 1, 2, 0, 1, 1, 2, 0},
              {0, 2, 1, 1, 0, 2, 1, 1, 0, 2, 1, 1, 0, 2, 1, 1}});
  slot.components = 2, slot.along = {2, 1}, slot.wall[1] = {{HX_WALL_SLIP, HX_WALL_SLIP}};
  Row(1, slot).check(hx_grid_exchange, {0, 0, x + 1, x + 11, x + 2, x + 12, 0, 0},
                     {{-1, 11, 1, 11, 2, 12, 3, 13}, {2, 12, 3, 13, 4, 14, -4, 14}});
  // A mirror about the only point repeats it.
  slot = plain_slot(0, 0);
  slot.halo[0] = {{2, 1}}, slot.wall[0] = {{HX_WALL_ODD_ABOUT_POINT, HX_WALL_LEAVE}};
  Row(1, slot).check(hx_grid_exchange, {0, 0, 0, 0, 5, 6, 9, 9},
                     {{-5, -6, -5, -6, 5, 6, 9, 9}, {-5, -6, -5, -6, 5, 6, 9, 9}});
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  boxes_and_masks();
  north_fold(HX_PIVOT_F, {"30 35 34 33 32", "-31 -30 -35 -34 -33 -32", "-1030 -1035 -1034 -1033 -1032"},
             {{"30 31 32", "33 34 35"},
              {"30 31 32", "33 34 35 30"},
              {"1040 1041 1042", "-1042 -1041 -1040"},
              {"0 41 42 0", "0 -42 -41 0"}});
  north_fold(
      HX_PIVOT_T, {"21 20 25 24 23", "-22 -21 -20 -25 -24 -23", "-1021 -1020 -1025 -1024 -1023"},
      {{"30 31 32", "33 32 31"}, {"30 -30 32", "33 -33 -32 30"}, {"-1030 -1035 -1034", "-1033 -1032 -1031"}});
  narrow_fold();
  cubed_sphere();
  lattice_boltzmann(false), lattice_boltzmann(true);
  nodal_sums();
  walls();
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
