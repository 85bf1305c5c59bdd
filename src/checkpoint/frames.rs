//! One rank's reading or writing of a file's frames, chunk by chunk.

use super::file::SharedFile;
use super::sparse::Sparse;
use super::{Entries, FileFormat};
use crate::error::Result;
use crate::plan::image::{Image, TIME_BYTES};
use crate::size;
use std::ops::Range;
use std::rc::Rc;

/// What a rank reads or writes at a time. It fits the cache, and is long enough for parallel file systems.
pub const CHUNK_BYTES: usize = if cfg!(test) { 1000 } else { 2 << 20 };

/// After a failed read or write it does nothing more, so that the rank can go on exchanging.
pub struct Frames {
    pub image: Rc<Image>,
    pub file: SharedFile,
    header_len: usize,
    pub chunk: Vec<u8>,
    /// Each frame's time, as its bits.
    pub times: Vec<i64>,
    /// This rank's part of the frames' checksum, if there is one.
    pub checksum: Option<u32>,
    /// What has been read of a sparse file. It stands in for the file.
    sparse: Option<Sparse>,
    pub outcome: Result<()>,
}

impl Frames {
    pub fn new(image: Image, file: SharedFile, format: &dyn FileFormat) -> Result<Self> {
        Ok(Self {
            times: size::filled("the frames' times", 0, image.frames())?,
            image: Rc::new(image),
            file,
            header_len: format.header_len(),
            chunk: size::filled("a chunk of the file", 0, CHUNK_BYTES)?,
            checksum: format.is_exact().then_some(0),
            sparse: None,
            outcome: Ok(()),
        })
    }

    pub fn frames_len(&self) -> usize {
        self.image.frames() * self.image.frame_bytes()
    }

    /// Reads and checks all that this rank needs of a sparse file of `len` bytes.
    pub fn read_sparse(&mut self, len: usize, entries: Entries) -> Result<()> {
        self.sparse =
            Some(Sparse::read(&self.file, self.header_len..len, entries, &self.image, &mut self.chunk)?);
        Ok(())
    }

    /// Writes the chunk, or reads it.
    pub fn access(&mut self, chunk: Range<usize>, writing: bool) {
        if writing {
            self.copy_times(chunk.clone(), true);
        }
        match &self.sparse {
            Some(sparse) => sparse.expand(chunk.clone(), &mut self.chunk),
            None => self.access_file(chunk.clone(), writing),
        }
        if !writing {
            self.copy_times(chunk, false);
        }
    }

    fn access_file(&mut self, chunk: Range<usize>, writing: bool) {
        let (frame_bytes, frames_len) = (self.image.frame_bytes(), self.frames_len());
        let mut extents = self
            .image
            .extents(chunk)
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
}

/// The CRC-32 of a whole is the exclusive or of those of its parts, each moved past the bytes that follow it.
fn checksum_part(bytes: &[u8], following: usize) -> u32 {
    let mut part = crc32fast::Hasher::new();
    part.update(bytes);
    part.combine(&crc32fast::Hasher::new_with_initial_len(0, following as u64));
    part.finalize()
}
