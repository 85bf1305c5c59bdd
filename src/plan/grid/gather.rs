//! The plan that collects a field on one rank.

use super::Layout;
use crate::error::Result;
use crate::plan::{Peer, Plan, Selection};
use crate::size;

impl Layout {
    /// The points of the whole field along each axis.
    pub fn global_points(&self) -> Vec<usize> {
        self.lines.iter().map(|line| line.cuts.cells() + usize::from(line.nodal)).collect()
    }

    /// Every rank sends its points, and `root` receives them into a dense global array. A shared point goes
    /// with its owner alone, or with `every_holder`.
    pub fn gather_plan(&self, root: usize, ranks: usize, every_holder: bool) -> Result<Plan> {
        let box_of = |rank: usize, strides: &[usize], global: bool| {
            let (mut selection, mut start, mut axes) = (Selection::default(), 0, Vec::new());
            for (line, &stride) in self.lines.iter().zip(strides) {
                let (tile, cells) = (line.tile_of(rank), line.cuts.range(line.tile_of(rank)));
                start += stride * if global { cells.start } else { line.halo[0] };
                let points = if every_holder || cells.end == line.cuts.cells() {
                    line.points(tile)
                } else {
                    cells.len()
                };
                axes.push((points, stride as isize));
            }
            selection.push_box(start, axes).map(|()| selection)
        };
        let send = box_of(self.rank, &self.strides, false)?;
        if self.seating.rank(self.rank) != root {
            return Ok(Plan::of(vec![Peer { send, ..Peer::between_arrays(root) }]));
        }
        let points = self.global_points();
        let strides: Vec<usize> = (0..points.len()).map(|axis| points[..axis].iter().product()).collect();
        let peer = |rank| {
            Ok(Peer {
                receive: box_of(self.seating.seat(rank), &strides, true)?,
                ..Peer::between_arrays(rank)
            })
        };
        let mut peers = size::try_collect("the tiles", (0..ranks).map(peer))?;
        peers[root].send = send;
        Ok(Plan::of(peers))
    }
}
