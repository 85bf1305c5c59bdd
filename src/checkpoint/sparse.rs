//! Frames that list only their active cells: a time, a count, and that many entries.
//!
//! Each rank reads its frames once, and keeps what falls into its own chunks. So a fault is found before the
//! levels change, and work and memory follow the file's real length whatever it claims.

use super::file::SharedFile;
use super::format::TIME_BYTES;
use crate::error::{ensure, error, Result};
use crate::plan::tiles::Chunks;
use crate::size;
use bytemuck::pod_read_unaligned;
use std::ops::Range;

/// An index, a value, and half a time each take one.
const WORD: usize = 4;
const BUFFER_BYTES: usize = 1 << 16;
const FRAME_HEAD: usize = TIME_BYTES + WORD;

/// What an entry holds.
#[derive(Clone, Copy)]
pub enum Entries {
    /// The cell is 1.
    Index,
    IndexAndValue,
}

impl Entries {
    pub fn bytes(self) -> usize {
        match self {
            Self::Index => WORD,
            Self::IndexAndValue => 2 * WORD,
        }
    }
}

/// The words of this rank's chunks that are not zero, in order: each with its position, and its number in the
/// frame, so that the last of repeated entries wins.
pub struct Sparse(Vec<(usize, u32, [u8; WORD])>);

impl Sparse {
    /// Reads the frames that fill the bytes `span` of the file, and keeps the `own` bytes of their dense form.
    pub fn read(
        file: &SharedFile,
        mut span: Range<usize>,
        entries: Entries,
        (dense, own): (&Chunks, Range<usize>),
    ) -> Result<Self> {
        let (frame_bytes, mut buffer) =
            (dense.panel_bytes(), size::filled("a part of the file", 0, BUFFER_BYTES)?);
        let (mut words, cells) = (Vec::new(), (frame_bytes - TIME_BYTES) / WORD);
        for (frame, first) in (0..dense.bytes()).step_by(frame_bytes).enumerate() {
            let (time, list) = next_frame(file, &mut span, frame, entries)?;
            if first >= own.end || first + frame_bytes <= own.start {
                continue;
            }
            let mut keep = |offset, number, word| match own.contains(&(first + offset)) {
                true => {
                    size::push("the active cells of the file", &mut words, (first + offset, number, word))
                }
                false => Ok(()),
            };
            keep(0, 0, time[0]).and(keep(WORD, 0, time[1]))?;
            let mut numbers = 0..;
            for start in list.clone().step_by(buffer.len()) {
                let len = buffer.len().min(list.end - start);
                file.read_at(&mut buffer[..len], start)?;
                for (entry, number) in buffer[..len].chunks_exact(entries.bytes()).zip(&mut numbers) {
                    let (index, value) = entry.split_at(WORD);
                    let index = pod_read_unaligned::<u32>(index) as usize;
                    ensure!(
                        index < cells,
                        File,
                        "entry {number} of frame {frame} has the index {index}, expected 0 to {}",
                        cells - 1
                    );
                    keep(TIME_BYTES + index * WORD, number, value.try_into().unwrap_or(1f32.to_ne_bytes()))?;
                }
            }
        }
        ensure!(span.is_empty(), File, "it is too long: {} bytes, expected {}", span.end, span.start);
        words.sort_unstable();
        Ok(Self(words))
    }

    /// Writes a chunk as a dense file would have it.
    pub fn expand(&self, chunk: Range<usize>, bytes: &mut [u8]) {
        bytes[..chunk.len()].fill(0);
        let [first, end] =
            [chunk.start, chunk.end].map(|bound| self.0.partition_point(|word| word.0 < bound));
        for (position, _, word) in &self.0[first..end] {
            bytes[position - chunk.start..][..WORD].copy_from_slice(word);
        }
    }
}

/// Takes a frame off the front of `span`, and returns its time and where its entries are.
fn next_frame(
    file: &SharedFile,
    span: &mut Range<usize>,
    frame: usize,
    entries: Entries,
) -> Result<([[u8; WORD]; 2], Range<usize>)> {
    ensure!(
        span.len() >= FRAME_HEAD,
        File,
        "it is cut short: {} bytes, which end before frame {frame}",
        span.end
    );
    let mut head = [[0; WORD]; FRAME_HEAD / WORD];
    file.read_at(head.as_flattened_mut(), span.start)?;
    let (count, start) = (i32::from_ne_bytes(head[2]), span.start + FRAME_HEAD);
    let room = (span.end - start) / entries.bytes();
    let count = usize::try_from(count).ok().filter(|&count| count <= room).ok_or_else(|| {
        error!(File, "frame {frame} claims {count} entries, but the rest of the file holds {room}")
    })?;
    span.start = start + count * entries.bytes();
    Ok(([head[0], head[1]], start..span.start))
}
