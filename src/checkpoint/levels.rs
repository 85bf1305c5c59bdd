//! A publisher's levels in a file: a header and then frames, each a time and one batch element of one level.

use super::format::TIME_BYTES;
use super::sparse::Sparse;
use super::stream::{self, Place, Stream, CHUNK_BYTES};
use super::{Contents, FileFormat, Framing};
use crate::error::{ensure, Result};
use crate::exchange::{Channel, Context, Terms};
use crate::grid::{Holdings, Lattice, Stored};
use crate::plan::grid::Line;
use crate::plan::tiles::{Corner, PerAxis, Record, Spacing};
use crate::size;
use crate::transport::mpi::Fold;
use bytemuck::pod_read_unaligned;
use std::array::from_fn;
use std::path::Path;

const SAVING: &str = "saving the checkpoint";
pub const LOADING: &str = "loading the checkpoint";

/// One rank's levels, which lie in one block.
pub struct Levels<'a> {
    pub context: &'a Context,
    /// Tells their owner from the context's other objects.
    pub owner: u16,
    pub contents: Contents<'a>,
    pub start: *mut u8,
    /// Where the level of a delay starts, in bytes.
    pub offset: &'a dyn Fn(usize) -> usize,
}

/// How a file has them. A frame counts as a panel.
struct Frames {
    is_level_major: bool,
    /// The ghosts beyond walls that it has, and those of them that the levels have too.
    outer: PerAxis<[usize; 2]>,
    common: PerAxis<[usize; 2]>,
    place: Place,
    /// Each frame's time, as its bits.
    times: Vec<i64>,
}

/// A load that has checked its file, and has changed nothing yet.
pub struct Load {
    stream: Stream,
    frames: Frames,
    /// What has been read of a sparse file. It stands in for the file.
    sparse: Option<Sparse>,
}

impl Levels<'_> {
    fn batch(&self) -> &Line {
        &self.contents.layout.lines[self.contents.lines().len()]
    }

    /// Checks a call's arguments.
    fn check(&self, format: &dyn FileFormat, terms: &mut Terms) -> Result<()> {
        terms.same("the publisher", self.owner);
        terms.same("the format", format.name());
        format.header(self.contents, 0.0, 0).map(drop)
    }

    fn frames(&self, format: &dyn FileFormat, outer: PerAxis<[usize; 2]>) -> Result<Frames> {
        let (lines, own) = (self.contents.lines(), self.contents.outer_halos());
        let points = from_fn(|axis| {
            lines.get(axis).map_or(1, |line| {
                outer[axis][0] + line.cuts.cells() + usize::from(line.nodal) + outer[axis][1]
            })
        });
        let panels = size::product("the file", &[self.batch().cuts.cells(), self.contents.levels])?;
        ensure!(panels < 1 << 31, Argument, "there are {panels} frames, above the limit of 2^31");
        let record =
            Record { element: self.contents.element.size(), points, batch: 1, panels, prefix: TIME_BYTES };
        Ok(Frames {
            is_level_major: format.is_level_major(),
            outer,
            common: from_fn(|axis| [0, 1].map(|side| outer[axis][side].min(own[axis][side]))),
            place: Place { start: format.header_len(), chunks: record.chunks(CHUNK_BYTES)? },
            times: size::filled("the frames' times", 0, panels)?,
        })
    }

    /// The delay and the global batch element of a frame.
    fn delay_and_element(&self, is_level_major: bool, frame: usize) -> (usize, usize) {
        let (levels, batch) = (self.contents.levels, self.batch().cuts.cells());
        if is_level_major {
            (frame / batch, frame % batch)
        } else {
            (frame % levels, frame / levels)
        }
    }

    /// Each of this rank's frames, with its delay and its local batch element.
    fn own_frames(&self, frames: &Frames) -> impl Iterator<Item = (usize, usize, usize)> + '_ {
        let (own, is_level_major) =
            (self.batch().cuts.range(self.batch().tile_of(self.contents.layout.rank)), frames.is_level_major);
        let all =
            (0..frames.times.len()).map(move |frame| (frame, self.delay_and_element(is_level_major, frame)));
        let first = own.start;
        all.filter(move |(_, (_, element))| own.contains(element))
            .map(move |(frame, (delay, element))| (frame, delay, element - first))
    }

    fn with_stored<T>(&self, frames: &Frames, body: impl FnOnce(&Stored) -> Result<T>) -> Result<T> {
        let (Contents { layout, element, .. }, lines, batch) =
            (self.contents, self.contents.lines(), self.batch());
        let first_seat = |frame| {
            Some(batch.cuts.owner(self.delay_and_element(frames.is_level_major, frame).1) * batch.rank_stride)
        };
        let holdings = Holdings::of(Lattice {
            lines: lines.iter().collect(),
            seating: &layout.seating,
            first_seat: Box::new(first_seat),
            margins: frames.outer,
            held_margins: frames.common,
        })?;
        let start = |line: &Line| line.cuts.start(line.tile_of(layout.rank));
        let before = |(axis, line): (usize, &Line)| {
            (line.halo[0] - if start(line) == 0 { frames.common[axis][0] } else { 0 }) * layout.strides[axis]
        };
        let first: usize = lines.iter().enumerate().map(before).sum();
        let spacing = |corner: &Corner| {
            let (delay, member) = self.delay_and_element(frames.is_level_major, corner.tile as usize);
            let start = (self.offset)(delay)
                + (first + (member - start(batch)) * layout.strides[lines.len()]) * element.size();
            Spacing {
                array: 0,
                start,
                strides: from_fn(|axis| layout.strides.get(axis).unwrap_or(&0) * element.size()),
                batch_stride: 0,
            }
        };
        let stored = Stored { holdings, element, hole: None, arrays: &[self.start], spacing: &spacing };
        body(&stored)
    }

    /// Collective. Whatever happens, the path then holds its old contents or the whole checkpoint. Frames get
    /// `time`, or in an exact format the `update_time` of their delay and batch element.
    ///
    /// # Safety
    /// The levels must be as their layout says, and nothing else may change them meanwhile.
    pub unsafe fn save(
        &self,
        file: Result<(&Path, &dyn FileFormat)>,
        time: f64,
        update_time: impl Fn(usize, usize) -> f64,
    ) -> Result<()> {
        let check = |terms: &mut Terms| {
            let (path, format) = file?;
            terms.same("the time", time);
            self.check(format, terms)?;
            let outer = if format.is_exact() { self.contents.outer_halos() } else { Default::default() };
            Ok((path, (format, self.frames(format, outer)?)))
        };
        stream::save((self.context, SAVING), check, |(format, mut frames), stream| {
            let starts = |line: &Line| line.cuts.owner(0) == line.tile_of(self.contents.layout.rank);
            for (frame, delay, element) in
                self.own_frames(&frames).filter(|_| self.contents.lines().iter().all(starts))
            {
                frames.times[frame] =
                    if format.is_exact() { update_time(delay, element) } else { time }.to_bits() as i64;
            }
            self.context.agreement().fold(SAVING, &mut frames.times, Fold::Xor)?;
            let checksum = self.with_stored(&frames, |stored| {
                stream.write(frames.place, stored, |chunk, bytes| {
                    chunk.prefixes().for_each(|(frame, place)| {
                        bytes[place].copy_from_slice(&frames.times[frame].to_ne_bytes())
                    })
                })
            })?;
            Ok((
                format.header(self.contents, time, checksum),
                frames.place.start + frames.place.chunks.bytes(),
            ))
        })
    }

    /// Collective. Opens a file, and refuses one that does not fit or is corrupt.
    pub fn open(&self, file: Result<(&Path, &dyn FileFormat)>) -> Result<Load> {
        let check = |terms: &mut Terms| {
            file.and_then(|(path, format)| self.check(format, terms).map(|()| (path, format)))
        };
        let (mut stream, (frames, sparse, checksum)) =
            stream::open((self.context, LOADING), check, |format, file, terms| {
                let len = file.len()?;
                let mut start = vec![0; len.min(format.header_len())];
                file.read_at(&mut start, 0)?;
                terms.same("the file's header", crc32fast::hash(&start));
                format.recognise(&start)?;
                ensure!(
                    start.len() == format.header_len(),
                    File,
                    "it is cut short: {len} bytes, less than a header"
                );
                match format.check_header(self.contents, &start)? {
                    Framing::Sparse(entries) => {
                        let frames = self.frames(format, Default::default())?;
                        let own = frames.place.chunks.bytes_of(self.context.rank(), self.context.size());
                        let sparse =
                            Sparse::read(file, start.len()..len, entries, (&frames.place.chunks, own))?;
                        Ok((frames, Some(sparse), None))
                    }
                    Framing::Dense { checksum, outer } => {
                        let frames = self.frames(format, outer)?;
                        let expected = start.len() + frames.place.chunks.bytes();
                        let fault = if len < expected { "cut short" } else { "too long" };
                        ensure!(len == expected, File, "it is {fault}: {len} bytes, expected {expected}");
                        Ok((frames, None, checksum))
                    }
                }
            })?;
        checksum.map_or(Ok(()), |expected| stream.verify(frames.place, expected, "its checksum"))?;
        Ok(Load { stream, frames, sparse })
    }

    /// Collective. Reads the own points, and the ghosts beyond walls that the file has.
    ///
    /// # Safety
    /// The levels must be as their layout says, and nothing else may use them meanwhile.
    pub unsafe fn read(&self, Load { stream, frames, sparse }: &mut Load) -> Result<()> {
        let (Place { start, chunks }, mut times) = (frames.place, std::mem::take(&mut frames.times));
        times.fill(0);
        self.with_stored(frames, |stored| {
            stream.read(chunks, stored, |file, chunk, bytes| {
                match sparse {
                    Some(sparse) => sparse.expand(chunk.bytes.clone(), bytes),
                    None => file.read_at(bytes, start + chunk.bytes.start)?,
                }
                chunk.prefixes().for_each(|(frame, place)| times[frame] = pod_read_unaligned(&bytes[place]));
                Ok(())
            })
        })?;
        frames.times = times;
        self.context.agreement().fold(LOADING, &mut frames.times, Fold::Xor)
    }

    /// Whether the levels have ghosts beyond walls that the file lacks.
    pub fn are_wider(&self, load: &Load) -> bool {
        load.frames.common != self.contents.outer_halos()
    }

    /// The delay, batch element and time of each of the rank's frames, once they have been read.
    pub fn times<'a>(
        &'a self,
        Load { frames, .. }: &'a Load,
    ) -> impl Iterator<Item = (usize, usize, f64)> + 'a {
        self.own_frames(frames)
            .map(|(frame, delay, element)| (delay, element, f64::from_bits(frames.times[frame] as u64)))
    }
}

impl Load {
    /// It ends with the load, and may serve the levels' owner until then.
    pub fn channel(&self) -> &Channel {
        self.stream.channel()
    }
}
