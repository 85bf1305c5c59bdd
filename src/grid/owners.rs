//! Which rank and tile hold a cell.

use super::tile_list::TileList;
use super::Grid;
use crate::error::{ensure, Result};
use crate::exchange::Topic;
use crate::irregular::Irregular;
use crate::plan::tiles::Cuboid;
use crate::size;

const WHAT: &str = "the owners";

/// Where a cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Owner {
    /// The rank that has it.
    pub rank: usize,
    /// The number of its tile there.
    pub tile: usize,
}

impl Grid {
    /// The owner of each of `cells` of a `panel`, unless it lies in a hole or outside the grid. A cell is one index
    /// for each axis. Collective for a grid from tiles, and local for the others.
    pub fn owners(&self, panel: usize, cells: &[usize]) -> Result<Vec<Option<Owner>>> {
        self.find_owners(Ok((panel, cells)))
    }

    pub(crate) fn find_owners(&self, arguments: Result<(usize, &[usize])>) -> Result<Vec<Option<Owner>>> {
        let lines = &self.0.lines;
        let cells = arguments.and_then(|(panel, cells)| {
            let (count, axes) = (cells.len(), lines.len());
            ensure!(
                count.is_multiple_of(axes),
                Argument,
                "there are {count} indexes, expected {axes} for each cell"
            );
            let is_inside =
                |cell: &&[usize]| cell.iter().zip(lines).all(|(&at, line)| at < line.cuts.cells());
            Ok((panel, cells.chunks(axes).map(move |cell| Some(cell).filter(is_inside))))
        });
        if let Some(list) = &self.0.list {
            return self.ask_keepers(list, cells);
        }
        let owner = |cell: &[usize]| {
            let seat = cell.iter().zip(lines).map(|(&at, line)| line.cuts.owner(at) * line.rank_stride).sum();
            Owner { rank: self.0.seating.rank(seat), tile: 0 }
        };
        let (panel, cells) = cells?;
        size::collect(WHAT, cells.map(|cell| cell.filter(|_| panel == 0).map(owner)))
    }

    /// Of overlapping tiles, the lowest rank's first is the owner.
    fn ask_keepers<'a>(
        &self,
        TileList { domain, directory, .. }: &TileList,
        cells: Result<(usize, impl Iterator<Item = Option<&'a [usize]>> + Clone)>,
    ) -> Result<Vec<Option<Owner>>> {
        const NOBODY: [u32; 2] = [u32::MAX; 2];
        let (topic, office) = (Topic::new("finding owners"), &mut *directory.post.borrow_mut());
        let (mut questions, mut found, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        let keepers = cells.and_then(|(panel, cells)| {
            let index = |cell: &[usize], axis| cell[domain.reorder(axis)] as i64;
            let cuboid = |cell| {
                Cuboid::new(
                    panel as i64,
                    (0..domain.axes).map(|axis| index(cell, axis)..index(cell, axis) + 1),
                )
            };
            questions =
                size::collect(WHAT, cells.clone().map(|cell| cell.map_or(Cuboid::new(0, []), cuboid)))?;
            (found, owners) =
                (size::filled(WHAT, NOBODY, questions.len())?, size::filled(WHAT, None, questions.len())?);
            let keeper = |(cell, question): (Option<_>, _)| {
                cell.map_or(Irregular::DROP, |_| directory.bins().keeper(question) as i32)
            };
            size::collect(WHAT, cells.zip(&questions).map(keeper))
        });
        let answers =
            office.deliver(topic, keepers.as_deref().map_err(Clone::clone), &questions)?.and_then(|asked| {
                size::collect(
                    WHAT,
                    asked.iter().map(|cell| {
                        let (tiles, mut owner) = (directory.kept.tiles(), NOBODY);
                        directory
                            .kept
                            .each_meeting(cell, |at| owner = owner.min([tiles[at].rank, tiles[at].number]));
                        owner
                    }),
                )
            });
        self.context().confirm(topic, office.answer(answers.as_deref().map_err(Clone::clone), &mut found))?;
        for (owner, found @ [rank, tile]) in owners.iter_mut().zip(found) {
            *owner = (found != NOBODY).then_some(Owner { rank: rank as usize, tile: tile as usize });
        }
        Ok(owners)
    }
}
