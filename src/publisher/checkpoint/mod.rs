//! Saving and loading all levels of a publisher.

mod file;
mod header;
#[cfg(test)]
mod tests;

use super::Publisher;
use crate::element::Element;
use crate::error::{ensure, Result};
use crate::exchange::{Call, Channel, Part, Storage, Terms};
use crate::plan::image::{Arrangement, Image, TIME_BYTES};
use crate::plan::Plan;
use crate::size;
use crate::transport::mpi::Fold;
use file::{Draft, SharedFile};
use header::Contents;
use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// What a rank reads or writes at a time. It fits the cache, and is long enough for parallel file systems.
const CHUNK_BYTES: usize = if cfg!(test) { 1000 } else { 2 << 20 };

/// The kind of a checkpoint file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// PetaVision's `.pvp` file as of 2018: all delays of one batch element, then those of the next.
    BatchMajor,
    /// The same as of 2022: all batch elements of one delay, then those of the next.
    LevelMajor,
    /// halox's own, which also keeps update times and outer halos, and has a checksum.
    Exact,
}

/// One save or load. After a failed read or write it goes on exchanging, so that no other rank is left waiting.
struct Transfer {
    image: Image,
    file: SharedFile,
    header_len: usize,
    chunk: Vec<u8>,
    /// Each frame's time, as its bits.
    times: Vec<i64>,
    /// This rank's part of the frames' checksum, if there is one.
    checksum: Option<u32>,
    outcome: Result<()>,
}

impl Transfer {
    fn new(image: Image, file: SharedFile, contents: &Contents) -> Result<Self> {
        let (times, checksum) =
            (size::filled(0, image.frames())?, (contents.format == Format::Exact).then_some(0));
        Ok(Self {
            image,
            file,
            header_len: contents.header_len(),
            chunk: size::filled(0, CHUNK_BYTES)?,
            times,
            checksum,
            outcome: Ok(()),
        })
    }

    fn frames_len(&self) -> usize {
        self.image.frames() * self.image.frame_bytes()
    }

    /// Writes the chunk, or reads it.
    fn access(&mut self, chunk: Range<usize>, writing: bool) {
        if writing {
            self.copy_times(chunk.clone(), true);
        }
        let (frame_bytes, frames_len) = (self.image.frame_bytes(), self.frames_len());
        let mut extents = self
            .image
            .extents(chunk.clone())
            .map(|extent| (extent.frame * frame_bytes + extent.offset, extent.in_chunk))
            .peekable();
        while let Some((offset, mut range)) = extents.next().filter(|_| self.outcome.is_ok()) {
            while let Some((_, more)) = extents.next_if(|(next, _)| *next == offset + range.len()) {
                range.end = more.end;
            }
            let (bytes, at) = (&mut self.chunk[range], self.header_len + offset);
            self.outcome = if writing { self.file.write_at(bytes, at) } else { self.file.read_at(bytes, at) };
            if let Some(checksum) = &mut self.checksum {
                *checksum ^= checksum_part(bytes, frames_len - offset - bytes.len());
            }
        }
        drop(extents);
        if !writing {
            self.copy_times(chunk, false);
        }
    }

    fn copy_times(&mut self, chunk: Range<usize>, into_chunk: bool) {
        for extent in self.image.extents(chunk).filter(|extent| extent.offset < TIME_BYTES) {
            let time = &mut bytemuck::bytes_of_mut(&mut self.times[extent.frame])[extent.offset..];
            for (time, stored) in time.iter_mut().zip(&mut self.chunk[extent.in_chunk]) {
                if into_chunk {
                    *stored = *time;
                } else {
                    *time = *stored;
                }
            }
        }
    }

    /// Collective. The checksum of all frames, or 0.
    fn total_checksum(&mut self, channel: &Channel, action: &str) -> Result<u32> {
        Ok(channel.context().fold(action, &[self.checksum.take().unwrap_or(0).into()], Fold::Xor)?[0] as u32)
    }
}

/// The CRC-32 of a whole is the exclusive or of those of its parts, each moved past the bytes that follow it.
fn checksum_part(bytes: &[u8], following: usize) -> u32 {
    let mut part = crc32fast::Hasher::new();
    part.update(bytes);
    part.combine(&crc32fast::Hasher::new_with_initial_len(0, following as u64));
    part.finalize()
}

impl Publisher {
    fn contents(&self, format: Format) -> Contents<'_> {
        Contents { format, lines: &self.layout.lines, element: self.element, levels: self.levels() }
    }

    /// Checks a call's arguments, and waits for all levels.
    fn image(&mut self, path: &Path, format: Format, terms: &mut Terms) -> Result<Image> {
        terms.same("the publisher", self.channel.tag());
        terms.same("the path", path.display());
        terms.same("the format", format_args!("{format:?}"));
        ensure!(
            self.layout.lines.iter().all(|line| !line.nodal),
            Argument,
            "a nodal field cannot be checkpointed"
        );
        self.contents(format).header(0.0, 0)?;
        (0..self.levels()).try_for_each(|slot| self.settle(slot))?;
        let arrangement = Arrangement {
            levels: self.levels(),
            level_major: format != Format::BatchMajor,
            wall_ghosts: format == Format::Exact,
        };
        Image::new(&self.layout, self.element.size(), arrangement)
    }

    /// Collective. Moves all levels to the file, or from it.
    fn stream(&self, channel: &Channel, transfer: &mut Transfer, writing: bool) -> Result<()> {
        channel.context().in_step(|| self.stream_rounds(channel, transfer, writing))
    }

    fn stream_rounds(&self, channel: &Channel, transfer: &mut Transfer, writing: bool) -> Result<()> {
        let image = transfer.image.clone();
        let level =
            |delay| self.start((self.newest + delay) % self.levels()).addr() - self.memory.start().addr();
        for round in image.rounds(CHUNK_BYTES, level) {
            let (chunk, plan) = round?;
            if !writing {
                transfer.access(chunk.clone(), false);
            }
            let (levels, buffer) = (self.memory.start(), transfer.chunk.as_mut_ptr());
            let (source, target) = if writing { (levels, buffer) } else { (buffer, levels) };
            let part = Part {
                plan: Rc::new(plan),
                source,
                target,
                element: Element::of::<u8>(),
                storage: Storage::Lent,
            };
            let call = Call {
                backward: !writing,
                repeats: false,
                ..Call::forward(if writing { "save" } else { "load" })
            };
            // SAFETY: the plan names bytes of settled levels and of the chunk, which both outlast the request.
            unsafe { channel.request(call, [part]) }?.wait()?;
            if writing {
                transfer.access(chunk, true);
            }
        }
        Ok(())
    }

    /// Collective. Writes all levels to `path`, which all ranks must be able to reach. Whatever happens, the
    /// path then holds its old contents or the whole checkpoint. A `.pvp` file gives every frame `time`.
    pub fn save(&mut self, path: impl AsRef<Path>, format: Format, time: f64) -> Result<()> {
        self.save_to(Ok((path.as_ref(), format)), time)
    }

    pub(crate) fn save_to(&mut self, arguments: Result<(&Path, Format)>, time: f64) -> Result<()> {
        const ACTION: &str = "saving the checkpoint";
        let context = self.channel.context().clone();
        let (image, format, draft) = context.agree(ACTION, |terms| {
            let (path, format) = arguments?;
            terms.same("the time", time);
            Ok((
                self.image(path, format, terms)?,
                format,
                (context.rank() == 0).then(|| Draft::create(path)).transpose()?,
            ))
        })?;
        let name = draft.as_ref().map_or(Vec::new(), |draft| draft.path.clone().into_os_string().into_vec());
        let name = PathBuf::from(OsString::from_vec(context.tell_all(ACTION, name, 0)?));
        let contents = self.contents(format);
        let created = context
            .create("checkpoint", |_| Transfer::new(image, SharedFile::open(&name, true)?, &contents))?;
        let (mut transfer, channel) = (created.value, created.channel);
        for (frame, delay, element) in transfer.image.own_frames() {
            let time = if format == Format::Exact { self.last_update_time(element, delay)? } else { time };
            transfer.times[frame] = time.to_bits() as i64;
        }

        transfer.file.share(&context, true)?;
        self.stream(&channel, &mut transfer, true)?;
        let closed = transfer.file.unshare();
        let checksum = transfer.total_checksum(&channel, ACTION)?;
        context.agree(ACTION, |_| transfer.outcome.and(closed).and_then(|()| transfer.file.sync()))?;
        context
            .agree(ACTION, |_| draft.map_or(Ok(()), |draft| draft.commit(&contents.header(time, checksum)?)))
    }

    /// Collective. Reads all levels from `path`, which may have been saved on any decomposition, and completes
    /// their borders and lists. A file that does not fit is refused, and the publisher is unchanged.
    /// A `.pvp` file has no outer halos, so those keep their values.
    pub fn load(&mut self, path: impl AsRef<Path>, format: Format) -> Result<()> {
        self.load_from(Ok((path.as_ref(), format)))
    }

    pub(crate) fn load_from(&mut self, arguments: Result<(&Path, Format)>) -> Result<()> {
        const ACTION: &str = "loading the checkpoint";
        let context = self.channel.context().clone();
        let (mut transfer, checksum, borders) = context.agree(ACTION, |terms| {
            let (path, format) = arguments?;
            let transfer = Transfer::new(
                self.image(path, format, terms)?,
                SharedFile::open(path, false)?,
                &self.contents(format),
            )?;
            let (mut start, len) = ([0; header::LONGEST], transfer.file.len()?);
            let start = &mut start[..len.min(header::LONGEST as u64) as usize];
            transfer.file.read_at(start, 0)?;
            let checksum = self
                .contents(format)
                .check(start, len, transfer.frames_len())
                .map_err(|error| error.about(format_args!("{path:?}")))?;
            terms.same("the file's header", crc32fast::hash(start));
            Ok((transfer, checksum.map(|checksum| (checksum, path)), self.restoring_plan(format)?))
        })?;
        let channel = context.create("checkpoint", |_| Ok(()))?.channel;
        transfer.file.share(&context, false)?;

        // Checking first is the only way to leave the levels alone without a second copy of them.
        let checked = checksum.map_or(Ok(()), |(expected, path)| {
            transfer.image.clone().chunks(CHUNK_BYTES).for_each(|chunk| transfer.access(chunk, false));
            let found = transfer.total_checksum(&channel, ACTION)?;
            context.agree(ACTION, |_| transfer.outcome.clone())?;
            ensure!(
                found == expected,
                File,
                "{ACTION}: {path:?} is corrupt: its checksum is {found:08x}, expected {expected:08x}"
            );
            Ok(())
        });
        if checked.is_ok() {
            self.lists.iter().for_each(|lists| lists.forget());
            self.stream(&channel, &mut transfer, false)?;
        }
        let closed = context.check_in_step().and_then(|()| transfer.file.unshare());
        checked?;
        context.agree(ACTION, |_| {
            transfer.outcome.and(closed).map_err(|error| error.about("the levels are partly overwritten"))
        })?;

        let times = context.fold(ACTION, &transfer.times, Fold::Xor)?;
        for (frame, delay, element) in transfer.image.own_frames() {
            let slot = self.slot(delay)?;
            self.times[slot * self.batch + element] = f64::from_bits(times[frame] as u64);
        }
        for delay in 0..self.levels() {
            self.begin(borders.as_ref(), self.slot(delay)?, "load")?;
            self.wait(delay)?;
        }
        Ok(())
    }

    /// The plan that completes a loaded level, if not the usual one: wall ghosts from the file stay as they are.
    fn restoring_plan(&self, format: Format) -> Result<Option<Rc<Plan>>> {
        if format != Format::Exact {
            return Ok(None);
        }
        let mut layout = self.layout.clone();
        layout.lines.iter_mut().for_each(|line| line.walls = Default::default());
        Ok(Some(Rc::new(layout.plan(self.pattern)?)))
    }
}
