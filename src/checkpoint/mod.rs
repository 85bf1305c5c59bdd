//! The levels of a field in a file, which any decomposition can load.

mod exact;
mod file;
mod format;
mod frames;
mod sparse;

pub use exact::Exact;
pub use format::{same, Contents, FileFormat, Framing};
pub use sparse::Entries;

use crate::element::Element;
use crate::error::{ensure, Result};
use crate::exchange::{Array, Call, Channel, Context, Operands, Subject, Terms, Waiting};
use crate::plan::image::{Arrangement, Image};
use crate::plan::KeptPlan;
use crate::transport::mpi::Fold;
use file::{Draft, SharedFile};
use frames::{Frames, CHUNK_BYTES};
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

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

/// A load that has checked its file, and has changed nothing yet.
pub struct Load {
    frames: Frames,
    /// It ends with the load, and may serve the levels' owner until then.
    pub channel: Channel,
}

impl Levels<'_> {
    /// Checks a call's arguments.
    fn image(&self, path: &Path, format: &dyn FileFormat, terms: &mut Terms) -> Result<Image> {
        let Contents { layout, element, levels } = self.contents;
        terms.same("the publisher", self.owner);
        terms.same("the path", path.display());
        terms.same("the format", format.name());
        ensure!(
            layout.lines.iter().all(|line| !line.nodal),
            Argument,
            "a nodal field cannot be checkpointed"
        );
        format.header(self.contents, 0.0, 0)?;
        let arrangement =
            Arrangement { levels, level_major: format.is_level_major(), wall_ghosts: format.is_exact() };
        Image::new(layout, element.size(), arrangement)
    }

    /// Collective. Moves all levels to the file, or from it. A rank that fails breaks the channel off, and so
    /// do those that would wait for it.
    unsafe fn stream(&self, channel: &Channel, frames: &mut Frames, writing: bool) -> Result<()> {
        let (image, operation) = (frames.image.clone(), if writing { "save" } else { "load" });
        let (call, mut plan) =
            (Call { backward: !writing, ..Call::forward(operation, Waiting::AtOnce) }, KeptPlan::default());
        let streamed = image.rounds(CHUNK_BYTES, self.offset).try_for_each(|round| {
            let chunk;
            (chunk, *plan.edit()) = round?;
            if !writing {
                frames.access(chunk.clone(), false);
            }
            let arrays =
                [self.start, frames.chunk.as_mut_ptr()].map(|start| Array::lent(start, Element::of::<u8>()));
            channel.request(call, |operands: &mut Operands| operands.add(&plan, arrays))?.wait()?;
            if writing {
                frames.access(chunk, true);
            }
            Ok(())
        });
        channel.introduce(image.team().filter(|_| streamed.is_err()));
        let streamed = self
            .context
            .agreement()
            .unless_timed_out(streamed.inspect_err(|error| channel.break_off(error)))?;
        frames.outcome = frames.outcome.clone().and(streamed);
        Ok(())
    }

    /// Collective. The checksum of all frames, or 0.
    fn total_checksum(&self, frames: &mut Frames, action: &str) -> Result<u32> {
        let mut checksum = [frames.checksum.take().unwrap_or(0).into()];
        self.context.agreement().fold(action, &mut checksum, Fold::Xor).map(|()| checksum[0] as u32)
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
        let context = self.context;
        let (image, format, draft) = context.agree(SAVING, |terms| {
            let (path, format) = file?;
            terms.same("the time", time);
            Ok((
                self.image(path, format, terms)?,
                format,
                (context.rank() == 0).then(|| Draft::create(path)).transpose()?,
            ))
        })?;
        let name = draft.as_ref().map_or(Vec::new(), |draft| draft.path.clone().into_os_string().into_vec());
        let name = PathBuf::from(OsString::from_vec(context.agreement().tell_all(SAVING, name, 0)?));
        let open = |_: &mut Terms| Frames::new(image, SharedFile::open(&name, true)?, format);
        let created = context.create(Subject::agreed("checkpoint"), open)?;
        let mut frames = created.value;
        for (frame, delay, element) in frames.image.own_frames() {
            frames.times[frame] =
                if format.is_exact() { update_time(delay, element) } else { time }.to_bits() as i64;
        }

        frames.file.share(context, true)?;
        self.stream(&created.channel, &mut frames, true)?;
        let closed = frames.file.unshare();
        let checksum = self.total_checksum(&mut frames, SAVING)?;
        context.agree(SAVING, |_| frames.outcome.and(closed).and_then(|()| frames.file.sync()))?;
        context.agree(SAVING, |_| {
            draft.map_or(Ok(()), |draft| draft.commit(&format.header(self.contents, time, checksum)?))
        })
    }

    /// Collective. Opens a file, and refuses one that does not fit or is corrupt.
    pub fn open(&self, file: Result<(&Path, &dyn FileFormat)>) -> Result<Load> {
        let context = self.context;
        let (mut frames, checksum) = context.agree(LOADING, |terms| {
            let (path, format) = file?;
            let mut frames =
                Frames::new(self.image(path, format, terms)?, SharedFile::open(path, false)?, format)?;
            let len = frames.file.len()?;
            let mut start = vec![0; len.min(format.header_len() as u64) as usize];
            frames.file.read_at(&mut start, 0)?;
            let checksum = self.check_file(format, &start, len, &mut frames);
            let checksum = checksum.map_err(|error| error.about(format_args!("{path:?}")))?;
            terms.same("the file's header", crc32fast::hash(&start));
            Ok((frames, checksum.map(|checksum| (checksum, path))))
        })?;
        let channel = context.create(Subject::agreed("checkpoint"), |_| Ok(()))?.channel;
        frames.file.share(context, false)?;

        // Checking first is the only way to leave the levels alone without a second copy of them.
        if let Some((expected, path)) = checksum {
            frames.image.clone().chunks(CHUNK_BYTES).for_each(|chunk| frames.access(chunk, false));
            let found = self.total_checksum(&mut frames, LOADING)?;
            context.agree(LOADING, |_| frames.outcome.clone())?;
            ensure!(
                found == expected,
                File,
                "{LOADING}: {path:?} is corrupt: its checksum is {found:08x}, expected {expected:08x}"
            );
        }
        Ok(Load { frames, channel })
    }

    /// Checks a file of `len` bytes that begins with `start`. Returns the checksum that its frames should have.
    fn check_file(
        &self,
        format: &dyn FileFormat,
        start: &[u8],
        len: u64,
        frames: &mut Frames,
    ) -> Result<Option<u32>> {
        format.recognise(start)?;
        ensure!(start.len() == format.header_len(), File, "it is cut short: {len} bytes, less than a header");
        match format.check_header(self.contents, start)? {
            Framing::Sparse(entries) => frames.read_sparse(len as usize, entries).map(|()| None),
            Framing::Dense { checksum } => {
                let expected = (start.len() + frames.frames_len()) as u64;
                let fault = if len < expected { "cut short" } else { "too long" };
                ensure!(len == expected, File, "it is {fault}: {len} bytes, expected {expected}");
                Ok(checksum)
            }
        }
    }

    /// Collective. Reads the own cells and, from an exact format, the ghosts beyond walls.
    ///
    /// # Safety
    /// The levels must be as their layout says, and nothing else may use them meanwhile.
    pub unsafe fn read(&self, Load { frames, channel }: &mut Load) -> Result<()> {
        self.stream(channel, frames, false)?;
        let outcome = frames.outcome.clone().and(frames.file.unshare());
        self.context
            .agree(LOADING, |_| outcome.map_err(|error| error.about("the levels are partly overwritten")))?;
        self.context.agreement().fold(LOADING, &mut frames.times, Fold::Xor)
    }
}

impl Load {
    /// The delay, batch element and time of each of the rank's frames, once they have been read.
    pub fn times(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let Frames { image, times, .. } = &self.frames;
        image
            .own_frames()
            .map(|(frame, delay, element)| (delay, element, f64::from_bits(times[frame] as u64)))
    }
}
