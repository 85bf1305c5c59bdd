// Random tilings with holes and seams, and random fields on them.
#include "random_slots.hpp"

#include <device/aware_mpi.hpp>

namespace {

enum Shape { FLAT, FOLDED, CUBE, STITCHED, SHAPES };

// One way from a strip beside a side of a square panel, or along its inside, onto any side of any panel.
hx_seam random_seam(Dice &dice, const Domain &domain, int panel, int panels, int axis, int side, int other) {
  const int64_t n = domain.cells[axis], inset = dice.one_in(6) && side && axis < other;
  hx_seam seam = {};
  seam.panel = panel, seam.from_panel = dice(0, panels - 1);
  for (int a = 0; a < domain.axes; a++)
    seam.cells.end[a] = domain.cells[a], seam.axis[a] = a, seam.step[a] = 1;
  if (dice.one_in(2)) std::swap(seam.axis[axis], seam.axis[other]);
  seam.cells.begin[axis] = side ? n - inset : -n, seam.cells.end[axis] = seam.cells.begin[axis] + n;
  for (int a : {axis, other}) {
    seam.step[a] = dice.one_in(2) ? 1 : -1;
    seam.offset[a] = seam.step[a] > 0 ? -seam.cells.begin[a] : seam.cells.end[a];
  }
  return seam;
}

// Seams act on the axes `x` and `y`.
Domain random_domain(Dice &dice, Shape shape, int &x, int &y) {
  Domain domain = {dice(shape == FLAT ? 1 : 2, 3), {{1, 1, 1}}, {}, dice.one_in(2), {}, {}};
  x = dice(0, domain.axes - 1), y = (x + dice(1, std::max(domain.axes - 1, 1))) % domain.axes;
  for (int a = 0; a < domain.axes; a++)
    domain.cells[a] = dice(1, domain.axes == 3 ? 4 : 7), domain.periodic[a] = dice.one_in(2);
  const int panels = shape == CUBE ? 6 : shape == FOLDED ? 1 : dice(1, 3);
  if (shape != FLAT) domain.periodic[x] = shape == FOLDED, domain.periodic[y] = false;
  if (shape >= CUBE) domain.cells[x] = domain.cells[y] = dice(1, domain.axes == 3 ? 2 : 4);
  domain.seams.resize(shape == CUBE ? HX_CUBE_SEAMS : shape == FOLDED);
  if (shape == CUBE)
    CHECK_OK(hx_seams_cubed_sphere(domain.axes, domain.as_axes().data(), x, y, domain.seams.data()));
  if (shape == FOLDED)
    CHECK_OK(hx_seams_north_fold(domain.axes, domain.as_axes().data(), x, y, dice(HX_PIVOT_F, HX_PIVOT_T),
                                 domain.seams.data()));
  const bool holes = dice.one_in(2);
  for (int panel = 0; panel < panels; panel++) {
    add_tiles(dice, domain, {panel, {}, domain.cells, 0}, dice(0, shape == CUBE ? 2 : 5), holes);
    for (int side = 0; side < 4 && shape == STITCHED; side++)
      if (dice.one_in(2))
        domain.seams.push_back(
            random_seam(dice, domain, panel, panels, side / 2 ? x : y, side % 2, side / 2 ? y : x));
  }
  return domain;
}

std::vector<Slot> random_slots(Dice &dice, const Domain &domain, bool turns, int x, int y) {
  std::vector<Slot> slots;
  for (int count = dice(1, turns ? 1 : 2); count > 0; count--) {
    Slot slot = random_slot(dice, domain.axes, domain.axes == 3 ? 2 : dice.one_in(8) ? 6 : 3);
    if (dice.one_in(6) && test_rank() % 2) slot.allocated[0] = 24;
    if (dice.one_in(3)) choose_part(dice, domain.axes, slot, turns);
    if (!turns) {
      slots.push_back(slot);
      continue;
    }
    // Each vector needs its partner: as the next value, or in a field of the swapped staggering.
    const int sign = dice.one_in(4) ? -1 : 1;
    if (dice.one_in(2)) {
      slot.nodal[x] = slot.nodal[y];
      slot.along.assign(slot.values(), dice.one_in(2) && domain.axes == 3 ? 4 - x - y : 0);
      for (int value = dice(0, 1); value + 1 < slot.values(); value += 2)
        slot.along[value] = sign * (y + 1), slot.along[value + 1] = sign * (x + 1);
      slots.push_back(slot);
      continue;
    }
    Slot partner = random_slot(dice, domain.axes, 2);
    partner.nodal = slot.nodal, partner.batch = slot.components, partner.components = slot.batch;
    std::swap(partner.nodal[x], partner.nodal[y]);
    slot.along.assign(slot.values(), sign * (x + 1)), partner.along.assign(slot.values(), sign * (y + 1));
    slots.insert(slots.end(), {partner, slot});
  }
  return slots;
}

void check_owners(const Domain &domain, const hx_grid *grid, int panel) {
  std::vector<int64_t> cells, expected_tiles;
  std::vector<int> expected_ranks;
  Index end = domain.cells;
  end[0] += test_rank();
  each_index({{-1, 0, 0}}, end, [&](const Index &cell) {
    cells.insert(cells.end(), cell.begin(), cell.begin() + domain.axes);
    expected_ranks.push_back(-1), expected_tiles.push_back(-1);
    std::vector<int> numbers(test_size());
    for (const Tile &tile : domain.tiles) {
      bool holds = tile.panel == panel;
      for (int a = 0; a < 3; a++) holds &= cell[a] >= tile.begin[a] && cell[a] < tile.end[a];
      if (holds) expected_ranks.back() = tile.rank, expected_tiles.back() = numbers[tile.rank];
      numbers[tile.rank]++;
    }
  });
  std::vector<int> ranks(expected_ranks.size());
  std::vector<int64_t> tiles(ranks.size());
  CHECK_OK(hx_grid_compute_owners(grid, panel, ranks.size(), cells.data(), ranks.data(), tiles.data()));
  CHECK(ranks == expected_ranks && tiles == expected_tiles);
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  std::unique_ptr<TestSpace> space(new TestSpace(context, open_for_mpi));
  for (int number = 0; number < atoi(argv[2]); number++) {
    Dice dice = {test_random_seed(100 * number + test_size())};
    const Shape shape = Shape(number % SHAPES);
    int x, y;
    const Domain domain = random_domain(dice, shape, x, y);
    const std::vector<Slot> slots = random_slots(dice, domain, shape >= CUBE, x, y);
    Subject subject(context, domain, slots, dice.one_in(3));
    Trial(subject, dice, number).run();
    check_owners(domain, subject.grid, dice(0, 2));
  }
  space.reset();
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
