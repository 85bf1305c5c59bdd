//! The choice between halox's own checkpoints and PetaVision's.

use super::pvp::Pvp;
use crate::checkpoint::{Exact, FileFormat};
use crate::error::Result;
use crate::publisher::Publisher;
use std::path::Path;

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

impl Format {
    pub(crate) fn of_files(self) -> &'static dyn FileFormat {
        match self {
            Self::BatchMajor => &Pvp { level_major: false },
            Self::LevelMajor => &Pvp { level_major: true },
            Self::Exact => &Exact,
        }
    }
}

impl Publisher {
    /// Collective. Writes all levels to `path`, which all ranks must be able to reach. Whatever happens, the
    /// path then holds its old contents or the whole checkpoint. A `.pvp` file gives every frame `time`.
    pub fn save(&mut self, path: impl AsRef<Path>, format: Format, time: f64) -> Result<()> {
        self.save_to(Ok((path.as_ref(), format.of_files())), time)
    }

    /// Collective. Reads all levels from `path`, which may have been saved on any decomposition, and completes
    /// their borders and lists. A file that does not fit is refused, and the publisher is unchanged.
    /// A `.pvp` file may be dense or sparse. It has no outer halos, so those keep their values.
    pub fn load(&mut self, path: impl AsRef<Path>, format: Format) -> Result<()> {
        self.load_from(Ok((path.as_ref(), format.of_files())))
    }
}
