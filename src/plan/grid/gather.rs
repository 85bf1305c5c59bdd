//! The plan that collects a field on one rank.

use super::Layout;
use crate::plan::{Peer, Plan, Selection};

impl Layout {
    /// The points of the whole field along each axis.
    pub fn global_points(&self) -> Vec<usize> {
        self.lines.iter().map(|line| line.cuts.cells() + usize::from(line.nodal)).collect()
    }

    /// Every rank sends its points, and `root` receives them into a dense global array. A shared point goes
    /// with its owner alone, or with `every_holder`.
    pub fn gather_plan(&self, root: usize, ranks: usize, every_holder: bool) -> Plan {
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
            selection.push_box(start, axes);
            selection
        };
        let send = box_of(self.rank, &self.strides, false);
        let mut peers = Vec::new();
        if self.rank == root {
            let points = self.global_points();
            let strides: Vec<usize> = (0..points.len()).map(|axis| points[..axis].iter().product()).collect();
            peers.extend((0..ranks).map(|rank| Peer {
                rank,
                receive: box_of(rank, &strides, true),
                ..Peer::default()
            }));
            peers[root].send = send;
        } else {
            peers.push(Peer { rank: root, send, ..Peer::default() });
        }
        Plan { peers, ..Plan::default() }
    }
}
