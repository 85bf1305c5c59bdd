//! The headers of both formats. A reader compares them with what the publisher needs, and never takes a
//! size from them, so no claim in a file can cause work or allocation.

use super::Format;
use crate::element::Element;
use crate::error::{ensure, error, Result};
use crate::plan::grid::Line;
use bytemuck::{bytes_of, pod_read_unaligned, Pod, Zeroable};

pub const LONGEST: usize = size_of::<Exact>();

const MAGIC: [u8; 8] = *b"HALOXCKP";
const VERSION: u32 = 1;

/// PetaVision's header: 18 integers and a time.
const PVP_WORDS: usize = 20;
type Pvp = [i32; PVP_WORDS];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Exact {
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

/// What a file must hold.
pub struct Contents<'a> {
    pub format: Format,
    /// The batch is the last.
    pub lines: &'a [Line],
    pub element: Element,
    pub levels: usize,
}

impl Contents<'_> {
    pub fn header_len(&self) -> usize {
        if self.format == Format::Exact {
            size_of::<Exact>()
        } else {
            size_of::<Pvp>()
        }
    }

    pub fn header(&self, time: f64, frames_checksum: u32) -> Result<Vec<u8>> {
        if self.format != Format::Exact {
            return Ok(bytes_of(&self.pvp()?).to_vec());
        }
        let mut header = Exact { time, frames_checksum, ..self.exact() };
        header.header_checksum = checksum(&header);
        Ok(bytes_of(&header).to_vec())
    }

    fn pvp(&self) -> Result<Pvp> {
        let cells: Vec<_> = self.lines.iter().map(|line| line.cuts.cells()).collect();
        let (&[nf, nx, ny, batch], true) = (&cells[..], self.element == Element::of::<f32>()) else {
            return Err(error!(Argument, "a .pvp file holds floats on three axes; use HX_CHECKPOINT_EXACT"));
        };
        let word = |name, value: usize| {
            i32::try_from(value).map_err(|_| {
                error!(Argument, "a .pvp file cannot hold {value} {name}; use HX_CHECKPOINT_EXACT")
            })
        };
        let (record, frames) = (
            word("cells in a frame", nx.saturating_mul(ny).saturating_mul(nf))?,
            word("frames", batch.saturating_mul(self.levels))?,
        );
        let [nx, ny, nf] = [nx, ny, nf].map(|size| size as i32);
        Ok([80, 20, 4, nx, ny, nf, 1, record, 4, 3, 1, 1, nx, ny, 0, 0, 1, frames, 0, 0])
    }

    fn exact(&self) -> Exact {
        let mut shape = [[0; 3]; 8];
        for (axis, line) in shape.iter_mut().zip(self.lines) {
            let [low, high] = if line.periodic { [0, 0] } else { line.halo };
            *axis = [line.cuts.cells(), low, high].map(|size| size as u64);
        }
        let (scalar, element_bytes) = (self.element.scalar().code() as u32, self.element.size() as u64);
        Exact {
            magic: MAGIC,
            version: VERSION,
            scalar,
            element_bytes,
            levels: self.levels as u64,
            axes: self.lines.len() as u64,
            shape,
            ..Exact::zeroed()
        }
    }

    /// Checks the `start` of a file of `len` bytes, whose frames should take `frames_len`.
    /// Returns their checksum, if the format has one.
    pub fn check(&self, start: &[u8], len: u64, frames_len: usize) -> Result<Option<u32>> {
        let (is_exact, header_len) = (start.starts_with(&MAGIC), self.header_len());
        ensure!(
            !is_exact || self.format == Format::Exact,
            File,
            "it is an exact checkpoint, not a .pvp file"
        );
        ensure!(
            is_exact || self.format != Format::Exact || start.len() < MAGIC.len(),
            File,
            "it is not an exact checkpoint"
        );
        ensure!(start.len() >= header_len, File, "it is cut short: {len} bytes, less than a header");
        let checksum = match self.format {
            Format::Exact => Some(self.check_exact(pod_read_unaligned(&start[..header_len]))?),
            _ => self.check_pvp(pod_read_unaligned(&start[..header_len])).map(|()| None)?,
        };
        let expected = (header_len + frames_len) as u64;
        ensure!(
            len == expected,
            File,
            "it is {}: {len} bytes, expected {expected}",
            if len < expected { "cut short" } else { "too long" }
        );
        Ok(checksum)
    }

    fn check_pvp(&self, found: Pvp) -> Result<()> {
        let expected = self.pvp()?;
        ensure!(found[..2] == expected[..2], File, "it is not a .pvp file of this byte order");
        let fields = [
            (2, "file type"),
            (8, "data size"),
            (9, "data type"),
            (3, "nx"),
            (4, "ny"),
            (5, "nf"),
            (17, "number of frames"),
        ];
        fields.into_iter().try_for_each(|(word, name)| same(name, found[word], expected[word]))
    }

    fn check_exact(&self, found: Exact) -> Result<u32> {
        let expected = self.exact();
        ensure!(
            found.version == VERSION,
            File,
            "its format version is {}, but this halox reads version {VERSION}",
            found.version
        );
        ensure!(
            found.header_checksum == checksum(&found),
            File,
            "its header is corrupt: the checksum does not match"
        );
        same("element type", found.scalar, expected.scalar)?;
        same("element size", found.element_bytes, expected.element_bytes)?;
        same("number of levels", found.levels, expected.levels)?;
        same("number of axes", found.axes, expected.axes)?;
        let axes = self.lines.len();
        same(
            "shape (cells and outer halos, innermost axis first)",
            &found.shape[..axes],
            &expected.shape[..axes],
        )?;
        Ok(found.frames_checksum)
    }
}

fn same<T: PartialEq + std::fmt::Debug>(name: &str, found: T, expected: T) -> Result<()> {
    ensure!(found == expected, File, "its {name} is {found:?}, expected {expected:?}");
    Ok(())
}

fn checksum(header: &Exact) -> u32 {
    crc32fast::hash(&bytes_of(header)[..std::mem::offset_of!(Exact, header_checksum)])
}
