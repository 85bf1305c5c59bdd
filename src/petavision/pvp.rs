//! PetaVision's files of activity. Dense ones are written and read, and sparse ones read.

use crate::checkpoint::{same, Contents, Entries, Exact, FileFormat, Framing};
use crate::element::Element;
use crate::error::{ensure, error, Result};
use bytemuck::{bytes_of, pod_read_unaligned};

/// 18 integers and a time.
type Header = [i32; 20];

/// The bytes of a header, which its first integer gives: for activity, and for weights.
const HEADER_LENS: [i32; 2] = [80, 104];

pub struct Pvp {
    pub level_major: bool,
}

fn header_for(contents: Contents) -> Result<Header> {
    let cells: Vec<_> = contents.layout.lines.iter().map(|line| line.cuts.cells()).collect();
    let (&[nf, nx, ny, batch], true) = (&cells[..], contents.element == Element::of::<f32>()) else {
        return Err(error!(Argument, "a .pvp file holds floats on three axes; use HX_CHECKPOINT_EXACT"));
    };
    let is_nodal = contents.lines().iter().any(|line| line.nodal);
    ensure!(!is_nodal, Argument, "a .pvp file cannot hold a nodal field; use HX_CHECKPOINT_EXACT");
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

    fn check_header(&self, contents: Contents, header: &[u8]) -> Result<Framing> {
        let (found, expected): (Header, _) = (pod_read_unaligned(header), header_for(contents)?);
        ensure!(
            !HEADER_LENS.contains(&found[0].swap_bytes()),
            File,
            "it is a .pvp file of another byte order"
        );
        ensure!(HEADER_LENS.contains(&found[0]), File, "it is not a .pvp file");
        let (kind, data_size) = (found[2], found[8]);
        let compare = |fields: &[(usize, &str)]| {
            fields.iter().try_for_each(|&(word, name)| same(name, found[word], expected[word]))
        };
        let framing = match entries_of(kind)? {
            None => compare(&[(8, "data size"), (9, "data type")])
                .map(|()| Framing::Dense { checksum: None, outer: Default::default() })?,
            Some(entries) => {
                let bytes = entries.bytes() as i32;
                ensure!(
                    data_size == bytes,
                    File,
                    "its file type is {kind}, so its data size must be {bytes}, not {data_size}"
                );
                Framing::Sparse(entries)
            }
        };
        compare(&[
            (0, "header size"),
            (1, "number of parameters"),
            (3, "nx"),
            (4, "ny"),
            (5, "nf"),
            (17, "number of frames"),
        ])?;
        Ok(framing)
    }
}

/// What the frames of a file type list, if they are sparse.
fn entries_of(kind: i32) -> Result<Option<Entries>> {
    let holds = match kind {
        4 => return Ok(None),
        2 => return Ok(Some(Entries::Index)),
        6 => return Ok(Some(Entries::IndexAndValue)),
        1 => "an image in PetaVision's oldest format",
        3 => "weights",
        5 => "shared weights",
        _ => "nothing that PetaVision defines",
    };
    Err(error!(File, "its file type is {kind}, so it holds {holds}; expected the activity of type 2, 4 or 6"))
}
