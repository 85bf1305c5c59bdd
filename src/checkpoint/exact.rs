//! halox's own format.

use super::{same, Contents, FileFormat, Framing};
use crate::error::{ensure, Result};
use crate::plan::grid::MAX_HALO;
use bytemuck::{bytes_of, pod_read_unaligned, Pod, Zeroable};

const MAGIC: [u8; 8] = *b"HALOXCKP";

/// Only a nodal field needs the later one, so that release 1.0 reads all others.
const VERSIONS: [u32; 2] = [1, 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    scalar: u32,
    element_bytes: u64,
    levels: u64,
    time: f64,
    /// Their number, and from bit 32 on which of them are nodal.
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
        let nodal = lines.iter().rev().fold(0, |nodal, line| nodal << 1 | u64::from(line.nodal));
        Self {
            magic: MAGIC,
            version: VERSIONS[usize::from(nodal != 0)],
            scalar: contents.element.scalar().code() as u32,
            element_bytes: contents.element.size() as u64,
            levels: contents.levels as u64,
            axes: nodal << 32 | lines.len() as u64,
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
        let version = found.version;
        ensure!(
            VERSIONS.contains(&version),
            File,
            "its format version is {version}, but this halox reads versions 1 and 2"
        );
        ensure!(
            found.header_checksum == found.checksum(),
            File,
            "its header is corrupt: the checksum does not match"
        );
        same("element type", found.scalar, expected.scalar)?;
        same("element size", found.element_bytes, expected.element_bytes)?;
        same("number of levels", found.levels, expected.levels)?;
        same("number of axes", found.axes as u32, expected.axes as u32)?;
        let axes = contents.lines().len();
        let nodal =
            |header: Header| (0..32).filter(|axis| header.axes >> 32 >> axis & 1 == 1).collect::<Vec<_>>();
        same("list of nodal axes, innermost first,", nodal(found), nodal(expected))?;
        ensure!(
            version == expected.version,
            File,
            "its format version is {version}, which does not suit its nodal axes"
        );
        let cells = |header: Header| header.shape[..=axes].iter().map(|axis| axis[0]).collect::<Vec<_>>();
        same("shape (cells, innermost axis first)", cells(found), cells(expected))?;
        let halos = found.shape.map(|[_, low, high]| [low as usize, high as usize]);
        let is_possible = |(axis, halo): (usize, &[usize; 2])| {
            halo[0].max(halo[1]) <= if axis < axes { MAX_HALO } else { 0 }
        };
        ensure!(
            halos.iter().enumerate().all(is_possible),
            File,
            "its shape has the outer halos {halos:?}, which no field has"
        );
        Ok(Framing::Dense {
            checksum: Some(found.frames_checksum),
            outer: std::array::from_fn(|axis| halos[axis]),
        })
    }
}
