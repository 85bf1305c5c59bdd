//! Finds variables in a header. Every count in it is held against the bytes that are left, so work and memory follow
//! the header's real length, whatever it claims.

use super::{ATTRIBUTES, CHECKSUM, DIMENSIONS, LONGEST_NAME, TEXT, TYPES, VARIABLES};
use crate::element::Scalar;
use crate::error::{ensure, error, Error, Result};
use crate::size;
use rustc_hash::FxHashMap;
use std::io::{Read, Seek};
use unicode_normalization::UnicodeNormalization;

/// The format's own limit for a variable.
const MOST_DIMENSIONS: usize = 1024;

/// So many of a file's variables are named if one is missing.
const NAMES_SHOWN: usize = 12;

/// One variable, or the last record of one.
#[derive(Clone, Debug)]
pub struct Found {
    pub scalar: Scalar,
    /// Outermost first.
    pub shape: Vec<usize>,
    pub start: usize,
    pub checksum: Option<u32>,
    /// Its values are meant to be scaled or shifted.
    pub is_packed: bool,
    has_records: bool,
}

struct Reader<R> {
    source: R,
    position: usize,
    len: usize,
    version: u8,
}

/// How far the variables reach.
#[derive(Default)]
struct Extent {
    first: Option<usize>,
    end: usize,
    /// Of those with records: the start and the end of the first record, and the bytes of each with and without padding.
    first_record: Option<[usize; 2]>,
    record_bytes: [usize; 2],
    record_variables: usize,
    /// The start and the end of each variable or its first record, and whether it has records.
    all: Vec<([usize; 2], bool)>,
}

fn failed(cause: std::io::Error) -> Error {
    error!(File, "its header cannot be read: {cause}")
}

impl<R: Read + Seek> Reader<R> {
    fn damaged(&self, what: impl std::fmt::Display) -> Error {
        error!(File, "its header is damaged: before byte {}, it has {what}", self.position)
    }

    fn claim(&mut self, bytes: usize) -> Result<()> {
        ensure!(
            bytes <= self.len - self.position,
            File,
            "it is cut short or damaged: its {} bytes end within the header",
            self.len
        );
        self.position += bytes;
        Ok(())
    }

    fn number(&mut self, bytes: usize) -> Result<usize> {
        let mut number = [0; 8];
        self.claim(bytes)?;
        self.source
            .read_exact(&mut number[8 - bytes..])
            .map_err(failed)
            .map(|()| usize::from_be_bytes(number))
    }

    fn count(&mut self) -> Result<usize> {
        self.number(if self.version == 5 { 8 } else { 4 })
    }

    /// Takes `len` bytes and their padding. It returns them unless they are longer than a name.
    fn bytes(&mut self, len: usize) -> Result<Option<Vec<u8>>> {
        let padded = len.checked_next_multiple_of(4).unwrap_or(usize::MAX);
        self.claim(padded)?;
        if len > LONGEST_NAME {
            return self.source.seek_relative(padded as i64).map_err(failed).map(|()| None);
        }
        let mut bytes = vec![0; padded];
        self.source.read_exact(&mut bytes).map_err(failed)?;
        bytes.truncate(len);
        Ok(Some(bytes))
    }

    fn name(&mut self) -> Result<String> {
        let len = self.count()?;
        let name = self
            .bytes(len)?
            .filter(|_| len > 0)
            .ok_or_else(|| self.damaged(format_args!("a name of {len} bytes")))?;
        Ok(String::from_utf8_lossy(&name).nfc().collect())
    }

    /// The length of a list.
    fn list(&mut self, expected: u32) -> Result<usize> {
        match (self.number(4)? as u32, self.count()?) {
            (0, 0) => Ok(0),
            (tag, count) if tag == expected => Ok(count),
            (tag, _) => Err(self.damaged(format_args!("the tag {tag}, expected {expected}"))),
        }
    }

    fn scalar(&mut self) -> Result<Scalar> {
        let code = self.number(4)?;
        TYPES.get(code.wrapping_sub(1)).copied().ok_or_else(|| self.damaged(format_args!("the type {code}")))
    }

    /// Shows each attribute's name, and its value if that is a short text.
    fn attributes(&mut self, mut visit: impl FnMut(&str, &str)) -> Result<()> {
        for _ in 0..self.list(ATTRIBUTES)? {
            let (name, scalar, count) = (self.name()?, self.scalar()?, self.count()?);
            let text = self
                .bytes(count.saturating_mul(scalar.size()))?
                .filter(|_| scalar == TYPES[TEXT as usize - 1]);
            visit(&name, String::from_utf8_lossy(&text.unwrap_or_default()).trim_end_matches('\0'));
        }
        Ok(())
    }

    fn variable(&mut self, dimensions: &[usize]) -> Result<Found> {
        let (count, mut shape, mut has_records) = (self.count()?, Vec::new(), false);
        for at in 0..count {
            let number = self.count()?;
            match dimensions.get(number).filter(|_| count <= MOST_DIMENSIONS) {
                Some(0) if at == 0 => has_records = true,
                Some(&len @ 1..) => shape.push(len),
                _ => return Err(self.damaged(format_args!("dimension {number} in place {at} of {count}"))),
            }
        }
        let (mut checksum, mut is_unsigned, mut is_packed) = (None, false, false);
        self.attributes(|name, text| match name {
            CHECKSUM => checksum = Some(u32::from_str_radix(text, 16).map_err(|_| text.to_owned())),
            "_Unsigned" => is_unsigned = text.eq_ignore_ascii_case("true"),
            "scale_factor" | "add_offset" => is_packed = true,
            _ => {}
        })?;
        let checksum =
            checksum.transpose().map_err(|text| self.damaged(format_args!("the checksum {text:?}")))?;
        let scalar = match self.scalar()? {
            Scalar::I8 if is_unsigned => Scalar::U8,
            Scalar::I16 if is_unsigned => Scalar::U16,
            Scalar::I32 if is_unsigned => Scalar::U32,
            scalar => scalar,
        };
        // The stated size is redundant, and is cut off for large variables.
        self.count()?;
        let start = self.number(if self.version == 1 { 4 } else { 8 })?;
        Ok(Found { scalar, shape, start, checksum, is_packed, has_records })
    }

    fn recognise(&mut self, path: &std::path::Path) -> Result<()> {
        match (self.number(4)? as u32).to_be_bytes() {
            [b'C', b'D', b'F', version @ (1 | 2 | 5)] => self.version = version,
            [0x89, b'H', b'D', b'F'] => {
                let quoted = path.to_string_lossy().replace('\'', "'\\''");
                return Err(error!(
                    File,
                    "it is a NetCDF-4 or HDF5 file; convert it with: nccopy -k cdf5 '{quoted}' classic.nc"
                ));
            }
            start => {
                return Err(error!(
                    File,
                    "it is not a classic NetCDF file: it starts with \"{}\"",
                    start.escape_ascii()
                ))
            }
        }
        Ok(())
    }
}

impl Extent {
    fn add(&mut self, variable: &Found) -> Result<()> {
        let bytes =
            variable.shape.iter().fold(variable.scalar.size(), |bytes, &len| bytes.saturating_mul(len));
        let (start, end) = (variable.start, variable.start.saturating_add(bytes));
        self.first = Some(self.first.map_or(start, |first| first.min(start)));
        if variable.has_records {
            self.first_record =
                Some(self.first_record.map_or([start, end], |[low, high]| [low.min(start), high.max(end)]));
            self.record_bytes = [self.record_bytes[0].saturating_add(bytes.saturating_add(3) & !3), bytes];
            self.record_variables += 1;
        } else {
            self.end = self.end.max(end);
        }
        size::push("the variables", &mut self.all, ([start, end], variable.has_records))
    }

    /// A byte that two variables claim. Without records, those that would have some claim nothing.
    fn overlap(&mut self, records: usize) -> Option<usize> {
        self.all.retain(|&([start, end], has_records)| start < end && (records > 0 || !has_records));
        self.all.sort_unstable();
        self.all.windows(2).find(|pair| pair[1].0[0] < pair[0].0[1]).map(|pair| pair[1].0[0])
    }

    /// Records of a single variable have no padding.
    fn record_bytes(&self) -> usize {
        self.record_bytes[usize::from(self.record_variables == 1)]
    }
}

/// The variables of these `names` in the file at `path`, which has `len` bytes.
pub fn find(
    source: impl Read + Seek,
    (path, len): (&std::path::Path, usize),
    names: &[String],
) -> Result<Vec<Found>> {
    let mut reader = Reader { source, position: 0, len, version: 0 };
    reader.recognise(path)?;
    let (records, count) = (reader.count()?, reader.list(DIMENSIONS)?);
    let mut dimensions = Vec::new();
    for _ in 0..count {
        size::push("the dimensions", &mut dimensions, reader.name().and_then(|_| reader.count())?)?;
    }
    reader.attributes(|_, _| {})?;
    let mut wanted: FxHashMap<&str, Option<Found>> = names.iter().map(|name| (&**name, None)).collect();
    let (count, mut extent, mut shown) = (reader.list(VARIABLES)?, Extent::default(), Vec::new());
    for _ in 0..count {
        let (name, variable) = (reader.name()?, reader.variable(&dimensions)?);
        extent.add(&variable)?;
        if wanted.get_mut(&*name).is_some_and(|place| place.replace(variable).is_some()) {
            return Err(reader.damaged(format_args!("a second variable {name:?}")));
        }
        shown.extend((shown.len() < NAMES_SHOWN).then_some(name));
    }
    if let Some(first) = extent.first.filter(|&first| first < reader.position) {
        return Err(reader.damaged(format_args!("a variable that starts at byte {first}")));
    }
    // A writer that could not seek has left the number of records open.
    let ([first_record, record_end], stride) =
        (extent.first_record.unwrap_or([len, 0]), extent.record_bytes());
    let is_open = records == if reader.version == 5 { usize::MAX } else { u32::MAX as usize };
    let records = if is_open { len.saturating_sub(first_record) / stride.max(1) } else { records };
    let last_record = records.checked_sub(1).map(|last| last.saturating_mul(stride));
    let expected = extent.end.max(last_record.map_or(0, |last| last.saturating_add(record_end)));
    ensure!(expected <= len, File, "it is cut short: {len} bytes, expected {expected}");
    if let Some(byte) = extent.overlap(records) {
        return Err(reader.damaged(format_args!("two variables at byte {byte}")));
    }

    let complete = |name: &String| {
        let more =
            if count > shown.len() { format!(" and {} more", count - shown.len()) } else { String::new() };
        let mut found = wanted[&**name]
            .clone()
            .ok_or_else(|| error!(File, "it has no variable {name:?}, only {shown:?}{more}"))?;
        if found.has_records {
            found.start +=
                last_record.ok_or_else(|| error!(File, "its variable {name:?} has no record yet"))?;
        }
        Ok(found)
    };
    names.iter().map(complete).collect()
}

#[cfg(test)]
mod tests {
    use super::super::{header, Definition};
    use super::*;

    /// Whatever is changed in a header, it is refused, or what is found lies within the file.
    #[test]
    fn a_damaged_header_leads_nowhere_else() {
        let define = |name: &str, scalar, len| Definition {
            name: name.into(),
            scalar,
            dimensions: vec![("y".into(), 3), (format!("x{len}"), len)],
            checksum: 7,
        };
        let (mut good, starts) = header(&[define("u", Scalar::F64, 2), define("v", Scalar::I16, 5)]);
        good.resize(starts[2], 0);
        let (names, mut random, mut accepted) =
            (["v".to_owned(), "u".to_owned()], fastrand::Rng::with_seed(18), 0);
        let read = |file: &[u8]| find(std::io::Cursor::new(file), ("file".as_ref(), file.len()), &names);
        assert_eq!(
            read(&good).unwrap().iter().map(|found| found.start).collect::<Vec<_>>(),
            [starts[1], starts[0]]
        );
        for _ in 0..100_000 {
            let mut file = good.clone();
            for _ in 0..random.usize(1..4) {
                let (at, len) = (random.usize(..starts[0]), random.choice([1, 1, 4, 8]).unwrap());
                let any = random.u8(..);
                file[at..at + len].fill(random.choice([0, 1, 2, 5, 0x7f, 0xff, any]).unwrap());
            }
            file.truncate(if random.u8(..8) == 0 { random.usize(..file.len()) } else { file.len() });
            for found in read(&file).into_iter().flatten() {
                assert!(
                    found.start + found.scalar.size() * found.shape.iter().product::<usize>() <= file.len()
                );
                accepted += 1;
            }
        }
        assert!(accepted > 1000);
    }
}
