//! The panels of a grid, and the seams between them. Positions count in half cells, so nodes are even.

use super::{Cuboid, PerAxis, Seam, AXES, LINKS};
use crate::error::{ensure, error, Result};
use crate::size;
use std::array::from_fn;

/// Each is compared with the others of its panel.
const MOST_SEAMS_OF_A_PANEL: usize = 4096;

/// The most images that seams may give one point.
pub(super) const MOST_IMAGES: usize = 256;

const SEAMS: &str = "the seams";

/// A closed box of positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bounds {
    pub low: PerAxis<i64>,
    pub high: PerAxis<i64>,
}

/// What a seam has within one period of the periodic axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stitch {
    pub seam: usize,
    pub panels: [i64; 2],
    pub bounds: Bounds,
    pub axis: PerAxis<u8>,
    pub step: PerAxis<i8>,
    pub offset: PerAxis<i64>,
}

pub struct Domain {
    pub axes: usize,
    pub cells: PerAxis<i64>,
    pub periodic: PerAxis<bool>,
    /// The user counts axes from the outermost.
    is_reversed: bool,
    /// By panel, and then in the user's order.
    stitches: Vec<Stitch>,
    /// Each way in which seams swap axes, with the first seam that does.
    pub(super) turns: Vec<(PerAxis<u8>, usize)>,
}

impl Domain {
    /// `axes` give cells and periodicity, and like the seams are in the user's order.
    pub fn new(axes: &[(usize, bool)], is_reversed: bool, seams: &[Seam]) -> Result<Self> {
        let (stitches, turns) = Default::default();
        let mut domain = Self {
            axes: axes.len(),
            cells: [1; AXES],
            periodic: [false; AXES],
            is_reversed,
            stitches,
            turns,
        };
        for (axis, &(cells, periodic)) in axes.iter().enumerate() {
            let inward = domain.reorder(axis);
            (domain.cells[inward], domain.periodic[inward]) = (cells as i64, periodic);
        }
        for (number, seam) in seams.iter().enumerate() {
            domain.check(seam).map_err(|error| error.about(format_args!("seam {number}")))?;
            domain.add(number, seam)?;
        }
        domain.stitches.sort_unstable_by_key(|stitch| {
            (stitch.panels[0], stitch.seam, std::cmp::Reverse(stitch.bounds.high))
        });
        for panel in domain.stitches.chunk_by(|one, next| one.panels[0] == next.panels[0]) {
            domain.check_panel(panel)?;
        }
        Ok(domain)
    }

    /// Turns an axis's number from the user's order into memory order, or back.
    pub fn reorder(&self, axis: usize) -> usize {
        if self.is_reversed {
            self.axes - 1 - axis
        } else {
            axis
        }
    }

    /// A tile as the user wrote it.
    pub fn describe(&self, cells: &Cuboid) -> String {
        let ranges = (0..self.axes).map(|axis| cells.range(self.reorder(axis)));
        let ranges: Vec<_> = ranges.map(|range| format!("[{}, {})", range.start, range.end)).collect();
        format!("{} of panel {}", ranges.join(" x "), cells.panel())
    }

    fn check(&self, seam: &Seam) -> Result<()> {
        let (count, axes) = (seam.axes.len(), self.axes);
        ensure!(count == axes, Argument, "it has {count} axes, but the grid has {axes}");
        size::product("its panels", &[seam.panel.max(seam.from_panel)])?;
        for (number, given) in seam.axes.iter().enumerate() {
            let (to, step, begin, end) = (given.axis, given.step, given.cells.start, given.cells.end);
            ensure!(
                to < axes,
                Argument,
                "axis {number} leads to axis {}, expected 0 to {}",
                to as i64,
                axes - 1
            );
            ensure!(
                seam.axes[..number].iter().all(|other| other.axis != to),
                Argument,
                "two axes lead to axis {to}"
            );
            ensure!(
                step == 1 || step == -1,
                Argument,
                "the step of axis {number} is {step}, expected 1 or -1"
            );
            ensure!(begin < end, Argument, "its box is [{begin}, {end}) along axis {number}, which is empty");
            let largest = [begin, end, given.offset].map(i64::unsigned_abs).into_iter().max().unwrap_or(0);
            ensure!(
                largest <= 1 << 50,
                Argument,
                "axis {number} has a position or offset of {largest}, above the limit of 2^50"
            );
            let (period, size) = (self.cells[self.reorder(number)], self.cells[self.reorder(to)]);
            let is_near = !self.periodic[self.reorder(number)] || (begin >= -period && end <= 2 * period);
            ensure!(
                is_near,
                Argument,
                "its box is [{begin}, {end}) along axis {number}, over a period beyond the {period} cells"
            );
            let [first, last] =
                if step > 0 { [begin, end] } else { [-end, -begin] }.map(|edge| given.offset + edge);
            let is_inside = self.periodic[self.reorder(to)] || (first >= 0 && last <= size);
            ensure!(
                is_inside,
                Argument,
                "it leads to [{first}, {last}) along axis {to}, outside the {size} cells of panel {}",
                seam.from_panel
            );
        }
        Ok(())
    }

    fn add(&mut self, number: usize, seam: &Seam) -> Result<()> {
        let (panels, bounds) =
            ([seam.panel as i64, seam.from_panel as i64], Bounds { low: [0; AXES], high: [2; AXES] });
        let mut whole = Stitch {
            seam: number,
            panels,
            bounds,
            axis: from_fn(|axis| axis as u8),
            step: [1; AXES],
            offset: [0; AXES],
        };
        for (axis, given) in seam.axes.iter().enumerate().map(|(axis, given)| (self.reorder(axis), given)) {
            (whole.bounds.low[axis], whole.bounds.high[axis]) = (2 * given.cells.start, 2 * given.cells.end);
            (whole.axis[axis], whole.step[axis]) = (self.reorder(given.axis) as u8, given.step as i8);
            whole.offset[axis] = 2 * given.offset;
        }
        if !whole.axis.is_sorted() && self.turns.iter().all(|turn| turn.0 != whole.axis) {
            size::push(SEAMS, &mut self.turns, (whole.axis, number))?;
        }
        for (bounds, shift) in size::collect(SEAMS, self.wrapped(whole.bounds, false))? {
            let offset = from_fn(|axis| whole.offset[axis] + i64::from(whole.step[axis]) * shift[axis]);
            size::push(SEAMS, &mut self.stitches, Stitch { bounds, offset, ..whole })?;
        }
        Ok(())
    }

    /// What a box has in each period, moved into the first, and how far it has been moved. `once` leaves out repeats.
    fn wrapped(&self, bounds: Bounds, once: bool) -> impl Iterator<Item = (Bounds, PerAxis<i64>)> + '_ {
        let (mut bounds, mut periods) = (bounds, [(0, 1); AXES]);
        for axis in (0..self.axes).filter(|&axis| self.periodic[axis]) {
            let period = 2 * self.cells[axis];
            if once && bounds.high[axis] - bounds.low[axis] >= period - 1 {
                (bounds.low[axis], bounds.high[axis]) = (0, period - 1);
            }
            let first = bounds.low[axis].div_euclid(period);
            periods[axis] = (first, bounds.high[axis].div_euclid(period) - first + 1);
        }
        (0..periods.iter().map(|period| period.1).product()).map(move |mut number: i64| {
            let (mut piece, mut shift) = (bounds, [0; AXES]);
            for axis in (0..self.axes).filter(|&axis| self.periodic[axis]) {
                let (period, (first, count)) = (2 * self.cells[axis], periods[axis]);
                (shift[axis], number) = ((first + number % count) * period, number / count);
                piece.low[axis] = (bounds.low[axis] - shift[axis]).max(0);
                piece.high[axis] = (bounds.high[axis] - shift[axis]).min(period - 1);
            }
            (piece, shift)
        })
    }

    fn check_panel(&self, stitches: &[Stitch]) -> Result<()> {
        let (panel, count) =
            (stitches[0].panels[0], stitches.chunk_by(|one, next| one.seam == next.seam).count());
        ensure!(
            count <= MOST_SEAMS_OF_A_PANEL,
            Argument,
            "panel {panel} has {count} seams, above the limit of {MOST_SEAMS_OF_A_PANEL}"
        );
        let is_alike = |one: &Stitch, other: &Stitch| {
            let lands_alike = |axis: usize| {
                let (to, apart) = (usize::from(one.axis[axis]), one.offset[axis] - other.offset[axis]);
                apart == 0 || (self.periodic[to] && apart % (2 * self.cells[to]) == 0)
            };
            (one.panels, one.axis, one.step) == (other.panels, other.axis, other.step)
                && (0..AXES).all(lands_alike)
        };
        for (at, one) in stitches.iter().enumerate() {
            let has_cells = |common: Bounds| (0..AXES).all(|axis| common.low[axis] < common.high[axis]);
            let contradicts = |other: &&Stitch| {
                one.bounds.common(&other.bounds).is_some_and(has_cells) && !is_alike(one, other)
            };
            if let Some(other) = stitches[..at].iter().find(contradicts) {
                return Err(error!(Argument, "seams {} and {} contradict each other: they lead the same cells of panel {panel} to different places", other.seam, one.seam));
            }
        }
        Ok(())
    }

    /// Refuses a seam that names a panel above the `highest` that has a tile.
    pub fn check_panels(&self, highest: i64) -> Result<()> {
        let stray = self.stitches.iter().filter(|stitch| stitch.panels[0].max(stitch.panels[1]) > highest);
        stray.min_by_key(|stitch| stitch.seam).map_or(Ok(()), |Stitch { seam, panels: [panel, from], .. }| {
            Err(error!(Argument, "seam {seam} leads from panel {panel} to panel {from}, outside the grid, whose last panel with a tile is {highest}"))
        })
    }

    pub(super) fn stitches(&self, panel: i64) -> &[Stitch] {
        let later = &self.stitches[self.stitches.partition_point(|stitch| stitch.panels[0] < panel)..];
        &later[..later.partition_point(|stitch| stitch.panels[0] == panel)]
    }

    pub fn has_seams(&self, panel: i64) -> bool {
        !self.stitches(panel).is_empty()
    }

    /// Visits boxes that have every cell which can matter to a `tile` whose ghosts reach so far on either side.
    pub fn each_near(
        &self,
        tile: &Cuboid,
        reach: &PerAxis<i64>,
        mut visit: impl FnMut(Cuboid) -> Result<()>,
    ) -> Result<()> {
        let mut touching = |panel: i64, bounds: Bounds| {
            let around =
                Bounds { low: bounds.low.map(|low| (low - 1) | 1), high: bounds.high.map(|high| high | 1) };
            self.wrapped(around, true).try_for_each(|(Bounds { low, high }, _)| {
                let cells = (0..AXES)
                    .map(|axis| (low[axis] >> 1).max(0)..((high[axis] >> 1) + 1).min(self.cells[axis]));
                visit(Cuboid::new(panel, cells))
            })
        };
        let grown = |reach: PerAxis<i64>| Bounds {
            low: from_fn(|axis| 2 * (tile.begin[axis] - reach[axis])),
            high: from_fn(|axis| 2 * (tile.end[axis] + reach[axis])),
        };
        touching(tile.panel(), grown(*reach))?;
        if !self.has_seams(tile.panel()) {
            return Ok(());
        }
        self.images(tile.panel(), grown(*reach)).try_for_each(|(panel, image)| touching(panel, image))?;
        // Shared points lead on from image to image.
        let (mut found, mut next) = (size::filled(LINKS, (tile.panel(), grown([0; AXES])), 1)?, 0);
        while let Some(&(panel, bounds)) = found.get(next) {
            for (panel, image) in self.images(panel, bounds) {
                if !found.iter().any(|known| known.0 == panel && known.1.common(&image) == Some(image)) {
                    ensure!(
                        found.len() < MOST_SEAMS_OF_A_PANEL,
                        Argument,
                        "seams join the points of tile {} with over {MOST_SEAMS_OF_A_PANEL} other places",
                        self.describe(tile)
                    );
                    size::push(LINKS, &mut found, (panel, image)).and_then(|()| touching(panel, image))?;
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// Where seams lead the points of a box.
    fn images(&self, panel: i64, bounds: Bounds) -> impl Iterator<Item = (i64, Bounds)> + '_ {
        let pieces = self.wrapped(bounds, true);
        let pairs =
            pieces.flat_map(move |(piece, _)| self.stitches(panel).iter().map(move |stitch| (piece, stitch)));
        pairs.filter_map(|(piece, stitch)| Some((stitch, piece.common(&stitch.bounds)?))).flat_map(
            |(stitch, common)| {
                let mut image = common;
                for axis in 0..AXES {
                    let ends = [common.low[axis], common.high[axis]]
                        .map(|end| stitch.offset[axis] + i64::from(stitch.step[axis]) * end);
                    let to = usize::from(stitch.axis[axis]);
                    (image.low[to], image.high[to]) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
                }
                self.wrapped(image, true).map(|(piece, _)| (stitch.panels[1], piece))
            },
        )
    }
}

impl Bounds {
    /// The centres of the cells.
    pub fn of(cells: &Cuboid) -> Self {
        Self { low: from_fn(|axis| 2 * cells.begin[axis] + 1), high: from_fn(|axis| 2 * cells.end[axis] - 1) }
    }

    fn common(&self, other: &Self) -> Option<Self> {
        let (low, high): (PerAxis<_>, PerAxis<_>) = (
            from_fn(|axis| self.low[axis].max(other.low[axis])),
            from_fn(|axis| self.high[axis].min(other.high[axis])),
        );
        (0..AXES).all(|axis| low[axis] <= high[axis]).then_some(Self { low, high })
    }
}
