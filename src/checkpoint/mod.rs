//! Fields in files, which any tiling can load: a grid's named arrays, and a publisher's levels.

mod exact;
mod file;
mod format;
mod levels;
mod netcdf;
mod sparse;
mod stream;
mod variables;

pub use exact::Exact;
pub use format::{same, Contents, FileFormat, Framing};
pub use levels::{Levels, LOADING};
pub use sparse::Entries;
pub use variables::Arguments;
