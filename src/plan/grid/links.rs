//! The boxes of a regular grid as links, for what only patches can do: parts, slip walls and adjoints.

use super::line::Origin;
use super::{each_box, Delivery, Layout, Pattern, BOXES};
use crate::error::{ensure, Result};
use crate::plan::tiles::{KnownTile, Link, Links, Purpose, Source, AXES, MAX_TILE_CELLS};
use crate::size;
use rustc_hash::FxHashMap;

impl Layout {
    /// Its last axis must be a batch that is not cut.
    pub fn links(&self, pattern: Pattern) -> Result<Links> {
        let (mut links, mut positions) = (Links::default(), FxHashMap::default());
        for (is_incoming, axes) in [true, false].into_iter().zip(self.deliveries(pattern)?) {
            each_box(&axes, pattern, |sides| {
                let Some((mut link, [sender, receiver])) = self.link(sides, pattern) else { return Ok(()) };
                if !is_incoming && receiver == self.rank {
                    return Ok(());
                }
                for (seat, tile) in [(sender, &mut link.from_tile), (receiver, &mut link.to_tile)] {
                    positions
                        .try_reserve(1)
                        .map_err(|_| size::out_of_memory(BOXES, size_of_val(&links.tiles[..])))?;
                    *tile = *positions.entry(seat).or_insert(links.tiles.len() as u32);
                    if *tile as usize == links.tiles.len() {
                        size::push(BOXES, &mut links.tiles, self.known_tile(seat)?)?;
                    }
                }
                size::push(BOXES, &mut links.list, link)
            })?;
        }
        Ok(links)
    }

    fn known_tile(&self, seat: usize) -> Result<KnownTile> {
        let mut cells = [1; AXES];
        for (line, cells) in self.lines[..self.lines.len() - 1].iter().zip(&mut cells) {
            let len = line.cuts.range(line.tile_of(seat)).len();
            ensure!(
                len <= MAX_TILE_CELLS,
                Argument,
                "a tile is {len} cells long, but parts, slip walls and adjoints end at 2^30"
            );
            *cells = len as i32;
        }
        Ok(KnownTile { rank: self.seating.rank(seat), number: 0, cells })
    }

    /// With the seats that send and receive it. There is none for a box that stays where it is.
    fn link(&self, sides: &[Delivery], pattern: Pattern) -> Option<(Link, [usize; 2])> {
        let purpose = match pattern {
            Pattern::AllHolders => Purpose::SharedSum,
            Pattern::Owner => Purpose::SharedCopy,
            _ => Purpose::Ghost,
        };
        let (mut link, mut seats, mut moves) =
            (Link::new(purpose, 0, [0; AXES]), [0; 2], purpose == Purpose::SharedSum);
        link.len = [1; AXES];
        for (axis, (line, &(to_tile, span))) in self.lines[..sides.len() - 1].iter().zip(sides).enumerate() {
            let from_own = |point: usize| point.wrapping_sub(line.halo[0]) as i32;
            (link.to[axis], link.len[axis]) = (from_own(span.to), span.len as i32);
            seats[1] += to_tile * line.rank_stride;
            match span.origin {
                Origin::Tile { tile, from, step } => {
                    (link.from[axis], link.step[axis]) = (from_own(from), step as i8);
                    seats[0] += tile * line.rank_stride;
                    moves |= tile != to_tile || from != span.to;
                }
                // The outer axis has the last word.
                Origin::Constant { side } => {
                    link.set_source(Source::Wall { axis, side });
                    (link.is_odd, link.flips, moves) = (0, 0, true);
                }
            }
            link.is_odd ^= u8::from(span.negated);
            link.flips ^= u8::from(span.flipped) << axis;
        }
        seats[0] = if link.source() == Source::Tile { seats[0] } else { seats[1] };
        link.turn = self.seating.rank(seats[0]) as u32;
        moves.then_some((link, seats))
    }
}
