//! The reader against damaged files, on one rank.

use super::*;
use crate::error::ErrorKind;
use crate::exchange::Context;
use crate::publisher::Publisher;
use fastrand::Rng;
use std::path::PathBuf;

const FORMATS: [Format; 3] = [Format::BatchMajor, Format::LevelMajor, Format::Exact];

struct Scratch(PathBuf);

impl Scratch {
    fn new(name: &str) -> Self {
        Self(std::env::temp_dir().join(format!("halox-{name}-{}", std::process::id())))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

fn filled(layer: &Layer, levels: usize, random: &mut Rng) -> Publisher {
    let block = Block::new(&Context::serial().unwrap(), Triple::default(), Triple::default()).unwrap();
    let mut publisher = Publisher::new(&block, layer, levels, true).unwrap();
    for _ in 0..random.usize(levels..2 * levels) {
        let activity: Vec<u32> =
            (0..publisher.level_len()).map(|_| random.u32(..) * u32::from(random.bool())).collect();
        publisher.increase_time_level().unwrap();
        publisher.publish(&activity, random.f64()).unwrap();
    }
    publisher
}

fn state(publisher: &mut Publisher) -> Vec<Vec<u8>> {
    let mut all = Vec::new();
    for delay in 0..publisher.levels() {
        all.push(publisher.read(delay).unwrap().cells().unwrap().to_vec());
        for element in 0..publisher.batch() {
            all.push(bytemuck::cast_slice(publisher.level(delay).unwrap().active(element)).to_vec());
            all.push(publisher.last_update_time(element, delay).unwrap().to_ne_bytes().to_vec());
        }
    }
    all
}

#[test]
fn what_is_loaded_saves_back_identical() {
    let (mut random, file) = (Rng::with_seed(13), Scratch::new("round-trip"));
    for format in FORMATS.into_iter().cycle().take(60) {
        let ([nx, ny, nf, nbatch, levels], [left, right, down, up]) =
            ([0; 5].map(|_| random.usize(1..6)), [0; 4].map(|_| random.usize(0..3)));
        let layer = Layer { nx, ny, nf, nbatch, left, right, down, up };
        let [mut saved, mut loaded] = [0; 2].map(|_| filled(&layer, levels, &mut random));
        saved.save(&file.0, format, 2.5).unwrap();
        let bytes = std::fs::read(&file.0).unwrap();
        loaded.load(&file.0, format).unwrap();
        loaded.save(&file.0, format, 2.5).unwrap();
        assert_eq!(std::fs::read(&file.0).unwrap(), bytes);
        if format == Format::Exact {
            assert_eq!(state(&mut loaded), state(&mut saved));
            assert_eq!(bytes[240..244], crc32fast::hash(&bytes[248..]).to_ne_bytes());
        }
    }
}

#[test]
fn a_damaged_file_is_refused_and_changes_nothing() {
    let (mut random, file) = (Rng::with_seed(14), Scratch::new("damage"));
    let layer = Layer { nx: 5, ny: 4, nf: 3, nbatch: 2, left: 1, right: 2, down: 0, up: 1 };
    for format in FORMATS {
        filled(&layer, 3, &mut random).save(&file.0, format, 1.0).unwrap();
        let (good, mut publisher) = (std::fs::read(&file.0).unwrap(), filled(&layer, 3, &mut random));
        for _ in 0..1500 {
            let (mut bad, before) = (good.clone(), state(&mut publisher));
            let reach = [80, 248, good.len()][random.usize(0..3)];
            let at = random.usize(0..reach);
            match random.u8(0..5) {
                0 => bad.truncate(at),
                1 => bad.insert(at, 0),
                2 => bad[at] ^= 1 << random.u8(0..8),
                3 => bad[at / 4 * 4..][..4]
                    .copy_from_slice(&[0, -1, i32::MAX, i32::MIN][random.usize(0..4)].to_ne_bytes()),
                _ => random.fill(&mut bad[at..]),
            }
            std::fs::write(&file.0, &bad).unwrap();
            // A .pvp file has no checksum, so only its length and the words that describe it can be checked.
            let described =
                |bytes: &[u8]| [0, 1, 2, 3, 4, 5, 8, 9, 17].map(|word| bytes[4 * word..][..4].to_vec());
            let passes = bad == good
                || (format != Format::Exact
                    && bad.len() == good.len()
                    && described(&bad) == described(&good));
            match publisher.load(&file.0, format) {
                Ok(()) => assert!(passes),
                Err(error) => assert!(
                    !passes && error.kind() == ErrorKind::File && state(&mut publisher) == before,
                    "{error}"
                ),
            }
        }
    }
}

const SMALL: Layer = Layer { nx: 9, ny: 8, nf: 5, nbatch: 2, left: 1, right: 2, down: 0, up: 1 };
const CELLS: usize = SMALL.nx * SMALL.ny * SMALL.nf;

fn header(kind: u32, data_size: u32, data_type: u32) -> [u32; 20] {
    [80, 20, kind, 9, 8, 5, 1, CELLS as u32, data_size, data_type, 1, 1, 9, 8, 0, 0, 1, 4, 0, 0]
}

/// Four frames, whose entries come in any order and may repeat.
fn sparse_file(has_values: bool, random: &mut Rng) -> Vec<u32> {
    let mut words = if has_values { header(6, 8, 4) } else { header(2, 4, 2) }.to_vec();
    for _ in 0..4 {
        let count = random.u32(0..3) * random.u32(0..200);
        words.extend([random.u32(..), random.u32(..), count]);
        for _ in 0..count {
            words.push(random.u32(0..CELLS as u32));
            words.extend(has_values.then(|| random.u32(..)));
        }
    }
    words
}

/// The dense file with the same contents, if the sparse one is sound.
fn as_dense(sparse: &[u32]) -> Option<Vec<u32>> {
    let (found, mut rest) = sparse.split_at_checked(20)?;
    let (mut dense, each) = (header(4, 4, 3).to_vec(), if found[2] == 6 { 2 } else { 1 });
    let expected = header(4 * each - 2, 4 * each, 0);
    [0, 1, 2, 3, 4, 5, 8, 17].iter().all(|&word| found[word] == expected[word]).then_some(())?;
    for _ in 0..4 {
        let (entries, mut cells);
        (entries, cells) = (rest.get(3..3 + *rest.get(2)? as usize * each as usize)?, [0; CELLS]);
        for entry in entries.chunks(each as usize) {
            *cells.get_mut(entry[0] as usize)? = entry.get(1).copied().unwrap_or(1f32.to_bits());
        }
        dense.extend(rest[..2].iter().chain(&cells));
        rest = &rest[3 + entries.len()..];
    }
    rest.is_empty().then_some(dense)
}

#[test]
fn a_sparse_file_loads_as_its_dense_twin_or_is_refused() {
    let (mut random, file) = (Rng::with_seed(15), Scratch::new("sparse"));
    let [mut tested, mut model] = [0; 2].map(|_| filled(&SMALL, 2, &mut Rng::with_seed(1)));
    let load = |publisher: &mut Publisher, words: &[u32], format| {
        std::fs::write(&file.0, bytemuck::cast_slice(words)).unwrap();
        publisher.load(&file.0, format)
    };
    for round in 0..2000 {
        let (mut words, format) = (sparse_file(random.bool(), &mut random), FORMATS[round % 2]);
        let reach = [23, words.len()][random.usize(0..2)];
        let at = random.usize(0..reach);
        match random.u8(0..6) {
            0 => words.truncate(at),
            1 => words.insert(at, 0),
            2 => words[at] ^= 1 << random.u8(0..32),
            3 => words[at] = [0, CELLS as u32, i32::MAX as u32, 1 << 31, u32::MAX][random.usize(0..5)],
            _ => {}
        }
        match (load(&mut tested, &words, format), as_dense(&words)) {
            (Ok(()), Some(dense)) => load(&mut model, &dense, format).unwrap(),
            (Err(error), None) => assert_eq!(error.kind(), ErrorKind::File),
            (outcome, _) => panic!("round {round}: {outcome:?}"),
        }
        assert_eq!(state(&mut tested), state(&mut model), "round {round}");
    }
}

#[test]
fn other_kinds_are_refused_by_name() {
    let (mut publisher, file) = (filled(&SMALL, 2, &mut Rng::with_seed(1)), Scratch::new("kinds"));
    for (start, name) in [
        ([104, 26, 3], "holds weights"),
        ([104, 26, 5], "holds shared weights"),
        ([80, 20, 1], "oldest format"),
        ([80, 20, 7], "file type is 7"),
        ([104, 26, 3].map(u32::swap_bytes), "another byte order"),
    ] {
        std::fs::write(&file.0, bytemuck::cast_slice(&[&start[..], &[0; 40]].concat())).unwrap();
        let error = publisher.load(&file.0, Format::LevelMajor).unwrap_err();
        assert!(error.message().contains(name), "{error}");
    }
}
