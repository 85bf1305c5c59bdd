// Random fields and parts.
#ifndef HALOX_TEST_TILES_RANDOM_SLOTS_HPP
#define HALOX_TEST_TILES_RANDOM_SLOTS_HPP

#include "trial.hpp"

inline void choose_part(Dice &dice, int axes, Slot &slot, bool keeps_values) {
  slot.is_part = true, slot.part.star = dice.one_in(4);
  for (int a = 0; a < axes; a++)
    for (int side = 0; side < 2; side++)
      slot.part.reach[a][side] = dice(dice.one_in(4) ? -2 : 0, slot.halo[a][side]);
  if (keeps_values) return;
  if (dice.one_in(2))
    slot.part.first_batch = dice(0, slot.batch - 1),
    slot.part.batch_count = dice(1, slot.batch - slot.part.first_batch);
  if (dice.one_in(2))
    slot.part.first_component = dice(0, slot.components - 1),
    slot.part.component_count = dice(1, slot.components - slot.part.first_component);
}

inline Slot random_slot(Dice &dice, int axes, int widest) {
  Slot slot = {};
  slot.batch = dice.one_in(3) ? dice(2, 3) : 1, slot.components = dice.one_in(2) ? dice(2, 3) : 1;
  slot.star = dice.one_in(5), slot.has_hole = dice.one_in(2);
  const bool has_walls = !dice.one_in(3);
  for (int a = 0; a < axes; a++) {
    slot.nodal[a] = dice.one_in(3);
    for (int side = 0; side < 2; side++)
      slot.halo[a][side] = dice(0, widest),
      slot.wall[a][side] = has_walls * dice(HX_WALL_LEAVE, HX_WALL_SLIP);
  }
  if (dice.one_in(2))
    for (int value = 0; value < slot.values(); value++)
      slot.along.push_back(dice(dice.one_in(3) ? -axes : 0, axes));
  return slot;
}

#endif
