//! Plans between the levels of a field and the bytes of a file.
//!
//! A file is a sequence of frames, each a time followed by one batch element of one level in global order.
//! The ranks that share their outermost tile hold one contiguous slab of each of their frames. They take
//! turns at its chunks, so every read and write is long however narrow the tiles are, and no rank waits for
//! any outside its slab.

use super::grid::{Cuts, Layout, Line, Seating};
use super::{entry_for, Peer, Plan};
use crate::error::Result;
use crate::size;
use std::iter::Peekable;
use std::ops::Range;

pub const TIME_BYTES: usize = size_of::<f64>();

/// How a file is arranged.
#[derive(Clone, Copy)]
pub struct Arrangement {
    pub levels: usize,
    /// Frames are ordered by delay and then batch element, or the other way round.
    pub level_major: bool,
    /// Frames include the ghosts beyond walls.
    pub wall_ghosts: bool,
}

/// One axis of a frame.
struct Axis {
    cuts: Cuts,
    rank_stride: usize,
    /// This rank's tile, the subscript of its first stored point, and its stride in bytes.
    tile: usize,
    first: usize,
    stride: usize,
}

/// One rank's view of a file.
pub struct Image {
    axes: Vec<Axis>,
    /// The bytes that stay together whatever the decomposition.
    cell: usize,
    arrangement: Arrangement,
    batch: Range<usize>,
    global_batch: usize,
    batch_stride: usize,
    /// This and the team are seats.
    rank: usize,
    seating: Seating,
    /// The ranks of the slab, ascending.
    team: Vec<usize>,
    /// The slab's bytes within a frame. The first slab has the time too.
    slab: Range<usize>,
    frame_bytes: usize,
}

/// A stretch of a chunk that is contiguous in the file.
pub struct Extent {
    pub frame: usize,
    /// Where it starts in the frame.
    pub offset: usize,
    pub in_chunk: Range<usize>,
}

/// Bytes of this rank's levels, and their position in the team's slabs, laid end to end.
#[derive(Clone, Copy)]
struct Row {
    position: usize,
    address: usize,
    len: usize,
}

impl Image {
    /// The last axis of `layout` is the batch. No axis may be nodal.
    pub fn new(layout: &Layout, element: usize, arrangement: Arrangement) -> Result<Self> {
        let (rank, (batch, lines)) =
            (layout.rank, layout.lines.split_last().expect("a layout has a batch axis"));
        let whole = |line: &&Line| layout.dense_everywhere && line.cuts.tiles() == 1 && line.halo == [0, 0];
        let merged = lines[..lines.len() - 1].iter().take_while(whole).count();
        let axis = |(line, stride): (&Line, &usize)| {
            let (tile, cells) = (line.tile_of(rank), line.cuts.cells());
            let [low, high] = if arrangement.wall_ghosts && !line.periodic { line.halo } else { [0, 0] };
            let beyond = |range: &Range<usize>| {
                (if range.start == 0 { low } else { 0 }, if range.end == cells { high } else { 0 })
            };
            let stored = |range: Range<usize>| {
                if range.is_empty() {
                    0
                } else {
                    beyond(&range).0 + range.len() + beyond(&range).1
                }
            };
            let cuts = Cuts::from_sizes((0..line.cuts.tiles()).map(|tile| stored(line.cuts.range(tile))))?;
            Ok(Axis {
                cuts,
                rank_stride: line.rank_stride,
                tile,
                first: line.halo[0] - beyond(&line.cuts.range(tile)).0,
                stride: stride * element,
            })
        };
        let axes = lines.iter().zip(&layout.strides).skip(merged).map(axis).collect::<Result<Vec<_>>>()?;
        let cell = element * lines[..merged].iter().map(|line| line.cuts.cells()).product::<usize>();

        let (outer, inner) = axes.split_last().expect("one axis is never merged");
        let sizes: Vec<_> = axes
            .iter()
            .map(|axis| axis.cuts.cells())
            .chain([cell, batch.cuts.cells(), arrangement.levels])
            .collect();
        size::product("the file", &sizes)?;
        let plane = cell * sizes[..inner.len()].iter().product::<usize>();
        let (rows, byte) = (outer.cuts.range(outer.tile), |row: usize| TIME_BYTES + row * plane);
        let mut team = vec![rank - inner.iter().map(|axis| axis.tile * axis.rank_stride).sum::<usize>()];
        for axis in inner {
            let shifted = |tile| team.iter().map(move |rank| rank + tile * axis.rank_stride);
            team = size::collect("the ranks of a slab", (0..axis.cuts.tiles()).flat_map(shifted))?;
        }
        team.sort_unstable();
        Ok(Self {
            slab: (if rows.start == 0 && !rows.is_empty() { 0 } else { byte(rows.start) })..byte(rows.end),
            frame_bytes: byte(outer.cuts.cells()),
            batch: batch.cuts.range(batch.tile_of(rank)),
            global_batch: batch.cuts.cells(),
            batch_stride: layout.strides[lines.len()] * element,
            axes,
            cell,
            arrangement,
            rank,
            seating: layout.seating.clone(),
            team,
        })
    }

    /// The ranks that this one exchanges chunks with.
    pub fn team(&self) -> impl Iterator<Item = usize> + '_ {
        self.team.iter().map(|&seat| self.seating.rank(seat))
    }

    pub fn frames(&self) -> usize {
        self.global_batch * self.arrangement.levels
    }

    pub fn frame_bytes(&self) -> usize {
        self.frame_bytes
    }

    /// This rank's frames in the file's order: the frame's number, its delay and its local batch element.
    pub fn own_frames(&self) -> impl Iterator<Item = (usize, usize, usize)> + '_ {
        (0..self.batch.len() * self.arrangement.levels).map(|number| self.own_frame(number))
    }

    fn own_frame(&self, number: usize) -> (usize, usize, usize) {
        let (levels, batch) = (self.arrangement.levels, self.batch.len());
        if self.arrangement.level_major {
            (
                number / batch * self.global_batch + self.batch.start + number % batch,
                number / batch,
                number % batch,
            )
        } else {
            (self.batch.start * levels + number, number % levels, number / levels)
        }
    }

    fn team_bytes(&self) -> usize {
        self.batch.len() * self.arrangement.levels * self.slab.len()
    }

    /// The chunks that this rank reads or writes.
    pub fn chunks(&self, chunk_bytes: usize) -> impl Iterator<Item = Range<usize>> {
        let (total, turn) = (self.team_bytes(), self.team.partition_point(|&rank| rank < self.rank));
        (turn * chunk_bytes..total)
            .step_by(chunk_bytes * self.team.len())
            .map(move |start| start..total.min(start + chunk_bytes))
    }

    /// Where the byte at `offset` of this rank's frame `number` lies, if that is in one of its chunks.
    pub fn position_in_own_chunk(&self, number: usize, offset: usize, chunk_bytes: usize) -> Option<usize> {
        let position =
            self.slab.contains(&offset).then(|| number * self.slab.len() + offset - self.slab.start)?;
        (self.team[position / chunk_bytes % self.team.len()] == self.rank).then_some(position)
    }

    /// The pieces of a chunk.
    pub fn extents(&self, chunk: Range<usize>) -> impl Iterator<Item = Extent> + '_ {
        let slab = self.slab.len().max(1);
        (chunk.start / slab..chunk.end.div_ceil(slab)).filter_map(move |number| {
            let (start, end) = (chunk.start.max(number * slab), chunk.end.min((number + 1) * slab));
            let (offset, in_chunk) =
                (self.slab.start + start - number * slab, start - chunk.start..end - chunk.start);
            (start < end).then(|| Extent { frame: self.own_frame(number).0, offset, in_chunk })
        })
    }

    /// For each round, this rank's chunk and the plan that fills it from the levels. `level` gives the
    /// address of a delay. Plans count bytes.
    pub fn rounds<'a>(
        &'a self,
        chunk_bytes: usize,
        level: impl Fn(usize) -> usize + 'a,
    ) -> impl Iterator<Item = Result<(Range<usize>, Plan)>> + 'a {
        let (mut rows, total) = (self.rows(level).peekable(), self.team_bytes());
        (0..total).step_by(chunk_bytes * self.team.len()).map(move |start| {
            let (mut peers, mut mine) = (Vec::new(), 0..0);
            for (turn, &rank) in self.team.iter().enumerate() {
                let chunk =
                    total.min(start + turn * chunk_bytes)..total.min(start + (turn + 1) * chunk_bytes);
                send_until(chunk.end, &mut rows, |address, len| {
                    entry_for(&mut peers, Peer::between_arrays(rank))?.send.push_run(address, len)
                })?;
                mine = if rank == self.rank { chunk } else { mine };
            }
            for extent in self.extents(mine.clone()) {
                let mut done = TIME_BYTES.saturating_sub(extent.offset);
                while done < extent.in_chunk.len() {
                    let (rank, len) = self.holder(extent.offset + done - TIME_BYTES);
                    let len = len.min(extent.in_chunk.len() - done);
                    entry_for(&mut peers, Peer::between_arrays(rank))?
                        .receive
                        .push_run(extent.in_chunk.start + done, len)?;
                    done += len;
                }
            }
            Ok((mine, self.seating.apply(Plan::of(peers))))
        })
    }

    /// The rank that holds a byte of a frame's data, and how many follow in its row.
    fn holder(&self, byte: usize) -> (usize, usize) {
        let (mut rank, mut rest, mut len) = (self.rank, byte / self.cell, None);
        for axis in &self.axes {
            let at = rest % axis.cuts.cells();
            let tile = axis.cuts.owner(at);
            len.get_or_insert((axis.cuts.range(tile).end - at) * self.cell - byte % self.cell);
            (rank, rest) =
                (rank + tile * axis.rank_stride - axis.tile * axis.rank_stride, rest / axis.cuts.cells());
        }
        (rank, len.unwrap_or(1))
    }

    /// This rank's rows in ascending order of position.
    fn rows<'a>(&'a self, level: impl Fn(usize) -> usize + 'a) -> impl Iterator<Item = Row> + 'a {
        let own = |axis: &Axis| axis.cuts.range(axis.tile);
        let len = own(&self.axes[0]).len() * self.cell;
        let count = if len == 0 { 0 } else { self.axes[1..].iter().map(|axis| own(axis).len()).product() };
        self.own_frames().enumerate().flat_map(move |(number, (_, delay, element))| {
            let start = level(delay) + element * self.batch_stride;
            (0..count).map(move |mut row| {
                let (mut address, mut in_frame, mut stride) = (start, TIME_BYTES, self.cell);
                for (at, axis) in self.axes.iter().enumerate() {
                    let steps = if at == 0 { 1 } else { own(axis).len() };
                    address += (axis.first + row % steps) * axis.stride;
                    in_frame += (own(axis).start + row % steps) * stride;
                    (row, stride) = (row / steps, stride * axis.cuts.cells());
                }
                Row { position: number * self.slab.len() + in_frame - self.slab.start, address, len }
            })
        })
    }
}

/// Passes on the bytes of `rows` that come before `end`.
fn send_until(
    end: usize,
    rows: &mut Peekable<impl Iterator<Item = Row>>,
    mut send: impl FnMut(usize, usize) -> Result<()>,
) -> Result<()> {
    while let Some(row) = rows.peek_mut().filter(|row| row.position < end) {
        let len = row.len.min(end - row.position);
        send(row.address, len)?;
        *row = Row { position: row.position + len, address: row.address + len, len: row.len - len };
        rows.next_if(|row| row.len == 0);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Run;
    use std::collections::BTreeMap;

    /// Every byte of the file comes exactly once, from the place that a point-by-point model names.
    #[test]
    fn chunks_make_up_the_file() {
        let mut random = fastrand::Rng::with_seed(12);
        for _ in 0..1500 {
            let (mut lines, mut ranks) = (Vec::new(), 1);
            for is_batch in (0..=random.usize(1..=3)).rev().map(|left| left == 0) {
                let (tiles, widest) = (
                    random.usize(1..=if is_batch { 2 } else { 3 }),
                    if is_batch || random.bool() { 0 } else { 2 },
                );
                let cuts = Cuts::Even { cells: random.usize(1..4), tiles };
                let halo = [random.usize(0..=widest), random.usize(0..=widest)];
                lines.push(Line { periodic: random.u8(0..4) == 0, ..Line::plain(cuts, ranks, halo) });
                ranks *= tiles;
            }
            let arrangement = Arrangement {
                levels: random.usize(1..3),
                level_major: random.bool(),
                wall_ghosts: random.bool(),
            };
            let (element, chunk_bytes, level) =
                (random.usize(1..4), random.usize(1..200), |delay| delay << 30);
            let layouts: Vec<_> =
                (0..ranks).map(|rank| Layout::dense(lines.clone(), rank).unwrap()).collect();
            let images: Vec<_> =
                layouts.iter().map(|layout| Image::new(layout, element, arrangement).unwrap()).collect();
            let rounds: Vec<Vec<_>> = images
                .iter()
                .map(|image| image.rounds(chunk_bytes, level).map(Result::unwrap).collect())
                .collect();

            for (image, rounds) in images.iter().zip(&rounds) {
                assert!(image
                    .chunks(chunk_bytes)
                    .eq(rounds.iter().map(|(chunk, _)| chunk.clone()).filter(|chunk| !chunk.is_empty())));
            }
            let mut file = BTreeMap::new();
            for (rank, (round, (chunk, plan))) in rounds
                .iter()
                .enumerate()
                .flat_map(|(rank, all)| all.iter().enumerate().map(move |one| (rank, one)))
            {
                let mut sources = vec![None; chunk.len()];
                for peer in &plan.peers {
                    let sent = &rounds[peer.rank][round].1.peer(rank).unwrap().send;
                    assert_eq!(sent.len(), peer.receive.len());
                    for (from, to) in
                        sent.each_run().flat_map(Run::range).zip(peer.receive.each_run().flat_map(Run::range))
                    {
                        sources[to] = Some((peer.rank, from));
                    }
                }
                for extent in images[rank].extents(chunk.clone()) {
                    for (offset, &source) in (extent.offset..).zip(&sources[extent.in_chunk]) {
                        assert!(file.insert((extent.frame, offset), source).is_none());
                    }
                }
            }

            let (batch, spatial) = lines.split_last().unwrap();
            let mut model = Vec::new();
            for frame in 0..images[0].frames() {
                let (levels, elements) = (arrangement.levels, batch.cuts.cells());
                let (delay, member) = if arrangement.level_major {
                    (frame / elements, frame % elements)
                } else {
                    (frame % levels, frame / levels)
                };
                let mut points = vec![vec![member as isize]];
                for line in spatial.iter().rev() {
                    let [low, high] = line.halo.map(|halo| {
                        if arrangement.wall_ghosts && !line.periodic {
                            halo as isize
                        } else {
                            0
                        }
                    });
                    let along = -low..line.cuts.cells() as isize + high;
                    points = points
                        .iter()
                        .flat_map(|outer| along.clone().map(move |at| [&[at], &outer[..]].concat()))
                        .collect();
                }
                model.extend([None; TIME_BYTES]);
                for point in points {
                    let tile = |axis: usize| {
                        lines[axis]
                            .cuts
                            .owner(point[axis].clamp(0, lines[axis].cuts.cells() as isize - 1) as usize)
                    };
                    let rank: usize = (0..lines.len()).map(|axis| tile(axis) * lines[axis].rank_stride).sum();
                    let subscript = |axis: usize| {
                        (point[axis] + lines[axis].halo[0] as isize) as usize
                            - lines[axis].cuts.range(tile(axis)).start
                    };
                    let cell: usize =
                        (0..lines.len()).map(|axis| subscript(axis) * layouts[rank].strides[axis]).sum();
                    model.extend((0..element).map(|byte| Some((rank, level(delay) + cell * element + byte))));
                }
            }
            assert_eq!(file.into_values().collect::<Vec<_>>(), model, "{lines:?}");
        }
    }
}
