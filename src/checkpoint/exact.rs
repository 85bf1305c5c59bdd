//! halox's own format.

use super::{same, Contents, FileFormat, Framing};
use crate::error::{ensure, Result};
use bytemuck::{bytes_of, pod_read_unaligned, Pod, Zeroable};

const MAGIC: [u8; 8] = *b"HALOXCKP";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    scalar: u32,
    element_bytes: u64,
    levels: u64,
    time: f64,
    axes: u64,
    /// Innermost first: cells, then the stored ghosts on the low and the high side.
    shape: [[u64; 3]; 8],
    frames_checksum: u32,
    header_checksum: u32,
}

impl Header {
    fn of(contents: Contents) -> Self {
        let (mut shape, lines) = ([[0; 3]; 8], &contents.layout.lines);
        for (axis, line) in shape.iter_mut().zip(lines) {
            let [low, high] = if line.periodic { [0, 0] } else { line.halo };
            *axis = [line.cuts.cells(), low, high].map(|size| size as u64);
        }
        Self {
            magic: MAGIC,
            version: VERSION,
            scalar: contents.element.scalar().code() as u32,
            element_bytes: contents.element.size() as u64,
            levels: contents.levels as u64,
            axes: lines.len() as u64,
            shape,
            ..Self::zeroed()
        }
    }

    fn checksum(&self) -> u32 {
        crc32fast::hash(&bytes_of(self)[..std::mem::offset_of!(Self, header_checksum)])
    }
}

pub struct Exact;

impl Exact {
    /// Whether a file with this `start` is of the format.
    pub fn starts(start: &[u8]) -> bool {
        start.starts_with(&MAGIC)
    }
}

impl FileFormat for Exact {
    fn name(&self) -> &'static str {
        "Exact"
    }

    fn is_level_major(&self) -> bool {
        true
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn header_len(&self) -> usize {
        size_of::<Header>()
    }

    fn header(&self, contents: Contents, time: f64, frames_checksum: u32) -> Result<Vec<u8>> {
        let mut header = Header { time, frames_checksum, ..Header::of(contents) };
        header.header_checksum = header.checksum();
        Ok(bytes_of(&header).to_vec())
    }

    fn recognise(&self, start: &[u8]) -> Result<()> {
        ensure!(Self::starts(start) || start.len() < MAGIC.len(), File, "it is not an exact checkpoint");
        Ok(())
    }

    fn check_header(&self, contents: Contents, header: &[u8]) -> Result<Framing> {
        let (found, expected): (Header, _) = (pod_read_unaligned(header), Header::of(contents));
        ensure!(
            found.version == VERSION,
            File,
            "its format version is {}, but this halox reads version {VERSION}",
            found.version
        );
        ensure!(
            found.header_checksum == found.checksum(),
            File,
            "its header is corrupt: the checksum does not match"
        );
        same("element type", found.scalar, expected.scalar)?;
        same("element size", found.element_bytes, expected.element_bytes)?;
        same("number of levels", found.levels, expected.levels)?;
        same("number of axes", found.axes, expected.axes)?;
        let axes = contents.layout.lines.len();
        same(
            "shape (cells and outer halos, innermost axis first)",
            &found.shape[..axes],
            &expected.shape[..axes],
        )?;
        Ok(Framing::Dense { checksum: Some(found.frames_checksum) })
    }
}
