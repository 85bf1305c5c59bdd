//! Moves records between tiles and a file, in rounds of one chunk for each rank.

use super::file::{Draft, SharedFile};
use crate::error::{ensure, Result};
use crate::exchange::{Channel, Context, Terms};
use crate::grid::{Porter, Stored};
use crate::plan::tiles::{Chunk, Chunks};
use crate::size;
use crate::transport::mpi::Fold;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

/// What a rank reads or writes at a time. It fits the cache, and is long enough for parallel file systems.
pub const CHUNK_BYTES: usize = 2 << 20;

/// A record's place in a file.
#[derive(Clone, Copy)]
pub struct Place {
    pub start: usize,
    pub chunks: Chunks,
}

/// A file that all ranks have open. Every call is collective, and fails on all ranks or none.
pub struct Stream {
    context: Context,
    action: &'static str,
    file: SharedFile,
    porter: Porter,
    buffer: Vec<u8>,
}

/// Collective. Whatever happens, the path that `check` gives then holds its old contents or the whole new file.
/// `write` writes the records, and returns the header and the file's length.
pub fn save<'a, T>(
    (context, action): (&Context, &'static str),
    check: impl FnOnce(&mut Terms) -> Result<(&'a Path, T)>,
    write: impl FnOnce(T, &mut Stream) -> Result<(Result<Vec<u8>>, usize)>,
) -> Result<()> {
    let (checked, draft) = context.agree(action, |terms| {
        let (path, checked) = check(terms)?;
        terms.same("the path", path.display());
        Ok((checked, (context.rank() == 0).then(|| Draft::create(path)).transpose()?))
    })?;
    let name = draft.as_ref().map_or(Vec::new(), |draft| draft.path.clone().into_os_string().into_vec());
    let name = PathBuf::from(OsString::from_vec(context.agreement().tell_all(action, name, 0)?));
    let mut stream =
        Stream::new((context, action), context.agree(action, |_| SharedFile::open(&name, true))?, true)?;
    let (header, len) = write(checked, &mut stream)?;
    context.agree(action, |_| stream.file.unshare().and_then(|()| stream.file.sync()))?;
    context.agree(action, |_| draft.map_or(Ok(()), |draft| draft.commit(&header?, len)))
}

/// Collective. Opens the path that `check` gives, and lets `examine` refuse the file.
pub fn open<'a, T, U>(
    (context, action): (&Context, &'static str),
    check: impl FnOnce(&mut Terms) -> Result<(&'a Path, T)>,
    examine: impl FnOnce(T, &SharedFile, &mut Terms) -> Result<U>,
) -> Result<(Stream, U)> {
    let (file, found) = context.agree(action, |terms| {
        let (path, checked) = check(terms)?;
        terms.same("the path", path.display());
        let file = SharedFile::open(path, false)?;
        let found = examine(checked, &file, terms).map_err(|error| error.about(format_args!("{path:?}")))?;
        Ok((file, found))
    })?;
    Ok((Stream::new((context, action), file, false)?, found))
}

impl Stream {
    fn new((context, action): (&Context, &'static str), mut file: SharedFile, writing: bool) -> Result<Self> {
        let porter = Porter::new(context, ("checkpoint", action), 2 * CHUNK_BYTES)?;
        file.share(context, writing)?;
        Ok(Self { context: context.clone(), action, file, porter, buffer: Vec::new() })
    }

    /// It ends with the stream, and may serve the caller until then.
    pub fn channel(&self) -> &Channel {
        &self.porter.channel
    }

    /// Runs `round` on each of this rank's chunks, with the outcome of the one before.
    fn in_rounds(
        &mut self,
        chunks: Chunks,
        mut round: impl FnMut(&mut Self, Result<Option<&Chunk>>) -> Result<Result<()>>,
    ) -> Result<()> {
        let (rank, ranks) = (self.context.rank(), self.context.size());
        let needed = if chunks.bytes_of(rank, ranks).is_empty() { 0 } else { chunks.longest() };
        let missing = needed.saturating_sub(self.buffer.len());
        let mut outcome = size::reserve("a chunk of the file", &mut self.buffer, missing)
            .map(|()| self.buffer.resize(self.buffer.len() + missing, 0));
        for chunk in chunks.rounds(rank, ranks) {
            outcome = round(self, outcome.map(|()| chunk.as_ref()))?;
        }
        self.context.agree(self.action, |_| outcome)
    }

    fn total(&self, checksum: u32) -> Result<u32> {
        let mut checksum = [checksum.into()];
        self.context.agreement().fold(self.action, &mut checksum, Fold::Xor).map(|()| checksum[0] as u32)
    }

    /// Writes a record, and returns its CRC-32. `encode` turns a chunk of values into the bytes of the file.
    ///
    /// # Safety
    /// The arrays must be as their spacing says, and nothing else may change them meanwhile.
    pub unsafe fn write(
        &mut self,
        Place { start, chunks }: Place,
        stored: &Stored,
        encode: impl Fn(&Chunk, &mut [u8]),
    ) -> Result<u32> {
        let mut checksum = 0;
        self.in_rounds(chunks, |Self { porter, buffer, file, .. }, chunk| {
            let filled = porter.carry(stored, chunk.clone(), buffer.as_mut_ptr(), false)?;
            let Ok(Some(chunk)) = filled.clone().and(chunk) else { return Ok(filled) };
            let bytes = &mut buffer[..chunk.bytes.len()];
            encode(chunk, bytes);
            checksum ^= checksum_part(bytes, chunks.bytes() - chunk.bytes.end);
            Ok(file.write_at(bytes, start + chunk.bytes.start))
        })?;
        self.total(checksum)
    }

    /// Refuses a record whose CRC-32 is not the `expected` one, and `name`s it. Checking first is the only way to leave the
    /// arrays alone without a second copy of them.
    pub fn verify(&mut self, Place { start, chunks }: Place, expected: u32, name: &str) -> Result<()> {
        let mut checksum = 0;
        self.in_rounds(chunks, |Self { buffer, file, .. }, chunk| {
            let Ok(Some(chunk)) = chunk else { return Ok(chunk.map(drop)) };
            let bytes = &mut buffer[..chunk.bytes.len()];
            let read = file.read_at(bytes, start + chunk.bytes.start);
            checksum ^= checksum_part(bytes, chunks.bytes() - chunk.bytes.end);
            Ok(read)
        })?;
        let (found, action, path) = (self.total(checksum)?, self.action, self.file.path());
        ensure!(
            found == expected,
            File,
            "{action}: {path:?} is corrupt: {name} is {found:08x}, expected {expected:08x}"
        );
        Ok(())
    }

    /// Reads a record. `decode` puts the values of a chunk in place.
    ///
    /// # Safety
    /// The arrays must be as their spacing says, and nothing else may use them meanwhile.
    pub unsafe fn read(
        &mut self,
        chunks: Chunks,
        stored: &Stored,
        mut decode: impl FnMut(&SharedFile, &Chunk, &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let read = self.in_rounds(chunks, |Self { porter, buffer, file, .. }, chunk| {
            let decoded = |chunk: &Chunk| decode(file, chunk, &mut buffer[..chunk.bytes.len()]);
            let chunk = chunk.and_then(|chunk| chunk.map_or(Ok(()), decoded).map(|()| chunk));
            porter.carry(stored, chunk, buffer.as_mut_ptr(), true)
        });
        read.map_err(|error| error.about("the arrays may be partly overwritten"))
    }
}

/// The CRC-32 of a whole is the exclusive or of those of its parts, each moved past the bytes that follow it.
fn checksum_part(bytes: &[u8], following: usize) -> u32 {
    let mut part = crc32fast::Hasher::new();
    part.update(bytes);
    part.combine(&crc32fast::Hasher::new_with_initial_len(0, following as u64));
    part.finalize()
}
