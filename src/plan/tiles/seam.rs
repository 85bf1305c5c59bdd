//! Seams as users give them, and the usual ones ready-made.

use crate::error::{ensure, Result};
use std::ops::Range;

/// Says where the points in a box of a panel really are. Cell i lies at i + 1/2, and node i at i.
/// A seam leads one way, so an edge between two panels has two.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Seam {
    /// The panel of the box.
    pub panel: usize,
    /// The panel that it stands for.
    pub from_panel: usize,
    /// One for each axis of the grid.
    pub axes: Vec<SeamAxis>,
}

/// One axis of a seam's box. Position p, in `cells` or on their edge, stands for `offset + step * p` along `axis`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct SeamAxis {
    pub cells: Range<i64>,
    pub axis: usize,
    /// 1 or -1.
    pub step: i64,
    pub offset: i64,
}

/// Where a north fold lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pivot {
    /// Along the top edge.
    F,
    /// Through the last row of cells.
    T,
}

impl Seam {
    /// A seam from its members.
    pub fn new(panel: usize, from_panel: usize, axes: Vec<SeamAxis>) -> Self {
        Self { panel, from_panel, axes }
    }

    /// One that moves `horizontal` axes as given, and leaves the others of a grid of so many `cells` alone.
    fn across(cells: &[usize], panels: [usize; 2], horizontal: [usize; 2], moves: [SeamAxis; 2]) -> Self {
        let unmoved = |(axis, &cells)| SeamAxis { cells: 0..cells as i64, axis, step: 1, offset: 0 };
        let mut axes: Vec<_> = cells.iter().enumerate().map(unmoved).collect();
        horizontal.into_iter().zip(moves).for_each(|(axis, moved)| axes[axis] = moved);
        Self::new(panels[0], panels[1], axes)
    }

    fn check_horizontal(cells: &[usize], [x, y]: [usize; 2]) -> Result<[i64; 2]> {
        let count = cells.len();
        ensure!(
            x != y && x.max(y) < count,
            Argument,
            "the axes are {x} and {y}, expected two of the grid's {count}"
        );
        Ok([
            crate::size::product("an axis", &[cells[x]])? as i64,
            crate::size::product("an axis", &[cells[y]])? as i64,
        ])
    }

    /// The 24 seams of a cubed sphere, whose six panels have so many `cells`, and lie along the axes `[x, y]`.
    /// East of an even panel lies the next, and so does north of an odd one.
    pub fn cubed_sphere(cells: &[usize], [x, y]: [usize; 2]) -> Result<Vec<Self>> {
        let [n, other] = Self::check_horizontal(cells, [x, y])?;
        ensure!(n == other, Argument, "a cube's panels are square, but these have {n} by {other} cells");
        let to = |cells, axis, step, offset| SeamAxis { cells, axis, step, offset };
        let mut seams = Vec::new();
        for panel in 0..6 {
            // An odd panel is like an even one, with x and y changing places.
            let [along, across] = if panel % 2 == 0 { [x, y] } else { [y, x] };
            let ahead = [
                (1, [to(n..2 * n, along, 1, -n), to(0..n, across, 1, 0)]),
                (2, [to(0..n, across, -1, n), to(n..2 * n, along, 1, -n)]),
            ];
            let behind = [
                (4, [to(-n..0, across, 1, n), to(0..n, along, -1, n)]),
                (5, [to(0..n, along, 1, 0), to(-n..0, across, 1, n)]),
            ];
            for (further, moves) in ahead.into_iter().chain(behind) {
                seams.push(Self::across(cells, [panel, (panel + further) % 6], [along, across], moves));
            }
        }
        Ok(seams)
    }

    /// The seam of a tripolar grid of so many `cells`, which is periodic along `x` and folded at the top of `y`.
    pub fn north_fold(cells: &[usize], [x, y]: [usize; 2], pivot: Pivot) -> Result<Self> {
        let ([width, height], shift) = (Self::check_horizontal(cells, [x, y])?, i64::from(pivot == Pivot::T));
        let mirrored = |axis, cells, offset| SeamAxis { cells, axis, step: -1, offset };
        let moves = [
            mirrored(x, 0..width, width + shift),
            mirrored(y, height - shift..2 * height - shift, 2 * height - shift),
        ];
        Ok(Self::across(cells, [0, 0], [x, y], moves))
    }
}
