//! PetaVision's file of dense activity.

use crate::checkpoint::{same, Contents, Exact, FileFormat};
use crate::element::Element;
use crate::error::{ensure, error, Result};
use bytemuck::{bytes_of, pod_read_unaligned};

/// 18 integers and a time.
type Header = [i32; 20];

pub struct Pvp {
    pub level_major: bool,
}

fn header_for(contents: Contents) -> Result<Header> {
    let cells: Vec<_> = contents.layout.lines.iter().map(|line| line.cuts.cells()).collect();
    let (&[nf, nx, ny, batch], true) = (&cells[..], contents.element == Element::of::<f32>()) else {
        return Err(error!(Argument, "a .pvp file holds floats on three axes; use HX_CHECKPOINT_EXACT"));
    };
    let word = |name, value: usize| {
        i32::try_from(value)
            .map_err(|_| error!(Argument, "a .pvp file cannot hold {value} {name}; use HX_CHECKPOINT_EXACT"))
    };
    let (record, frames) = (
        word("cells in a frame", nx.saturating_mul(ny).saturating_mul(nf))?,
        word("frames", batch.saturating_mul(contents.levels))?,
    );
    let [nx, ny, nf] = [nx, ny, nf].map(|size| size as i32);
    Ok([80, 20, 4, nx, ny, nf, 1, record, 4, 3, 1, 1, nx, ny, 0, 0, 1, frames, 0, 0])
}

impl FileFormat for Pvp {
    fn name(&self) -> &'static str {
        if self.level_major {
            "LevelMajor"
        } else {
            "BatchMajor"
        }
    }

    fn is_level_major(&self) -> bool {
        self.level_major
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn header_len(&self) -> usize {
        size_of::<Header>()
    }

    fn header(&self, contents: Contents, _: f64, _: u32) -> Result<Vec<u8>> {
        Ok(bytes_of(&header_for(contents)?).to_vec())
    }

    fn recognise(&self, start: &[u8]) -> Result<()> {
        ensure!(!Exact::starts(start), File, "it is an exact checkpoint, not a .pvp file");
        Ok(())
    }

    fn check_header(&self, contents: Contents, header: &[u8]) -> Result<Option<u32>> {
        let (found, expected): (Header, _) = (pod_read_unaligned(header), header_for(contents)?);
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
        fields.into_iter().try_for_each(|(word, name)| same(name, found[word], expected[word])).map(|()| None)
    }
}
