//! The headers of NetCDF's classic files. CDF-5 is written, and CDF-1, 2 and 5 are read.

mod reading;
mod writing;

pub use reading::{find, Found};
pub use writing::{header, Definition};

use crate::element::Scalar;
use crate::error::{ensure, error, Result};
use unicode_normalization::UnicodeNormalization;

const LONGEST_NAME: usize = 256;

/// The tags of a header's lists.
const DIMENSIONS: u32 = 10;
const VARIABLES: u32 = 11;
const ATTRIBUTES: u32 = 12;

/// A variable's attribute: the CRC-32 of its bytes in the file, as eight hexadecimal digits. Text survives any tool.
pub const CHECKSUM: &str = "halox_crc32";

/// The types of the format, from number 1 on. Text stands as bytes.
const TYPES: [Scalar; 11] = {
    use Scalar::*;
    [I8, Byte, I16, I32, F32, F64, U8, U16, U32, I64, U64]
};
const TEXT: u32 = 2;

/// What the format has for the numbers that make up `scalar`.
pub fn stored_as(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Byte {
        Scalar::U8
    } else {
        scalar.real()
    }
}

/// A variable's name as the format has it, or why that cannot be.
pub fn stored_name(name: &[u8]) -> Result<String> {
    let text = std::str::from_utf8(name)
        .map_err(|_| error!(Argument, "the name \"{}\" is not UTF-8", name.escape_ascii()))?;
    let name: String = text.nfc().take(LONGEST_NAME + 1).collect();
    let starts_well =
        name.starts_with(|first: char| !first.is_ascii() || first.is_ascii_alphanumeric() || first == '_');
    for (holds, rule) in [
        (name.len() <= LONGEST_NAME, "have at most 256 bytes"),
        (starts_well, "start with a letter, a digit or _"),
        (!name.contains(|any: char| any.is_ascii_control() || any == '/'), "have no / or control character"),
        (!name.ends_with(' '), "do not end in a space"),
    ] {
        ensure!(holds, Argument, "NetCDF forbids the name {name:?}: its names {rule}");
    }
    Ok(name)
}
