//! What a context can be told, by its options or by the environment.

use crate::error::{ensure, error, warn, Result};
use std::path::PathBuf;
use std::sync::Once;
use std::time::Duration;

/// The settings of a [`Context`](crate::Context).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Whether ranks of one node exchange through shared memory. `HALOX_SHARED_MEMORY`.
    pub shared_memory: bool,
    /// The most shared memory that this rank takes, in bytes. `HALOX_SHARED_MEMORY_LIMIT`.
    pub shared_memory_limit: usize,
    /// MPI messages are split into pieces of this many bytes. `HALOX_SPLIT_BYTES`.
    pub split_bytes: usize,
    /// A longer wait is an error. `HALOX_TIMEOUT`.
    pub timeout: Option<Duration>,
    /// A longer wait is reported once on standard error. `HALOX_REPORT_AFTER`.
    pub report_after: Option<Duration>,
    /// Whether MPI takes CUDA device pointers. `None` asks MPI. `HALOX_GPU_AWARE_MPI`.
    pub gpu_aware_mpi: Option<bool>,
    /// The checking mode. `HALOX_CHECK`.
    pub check: bool,
    /// Whether objects measure their times. A table or a trace makes them do so anyway.
    pub timing: bool,
    /// Whether a table of statistics is printed when the process ends. `HALOX_STATISTICS`.
    pub statistics: bool,
    /// The file for a trace of begins and waits. `HALOX_TRACE`.
    pub trace: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            shared_memory: true,
            shared_memory_limit: usize::MAX,
            split_bytes: MAX_SPLIT_BYTES,
            timeout: None,
            gpu_aware_mpi: None,
            check: false,
            timing: false,
            statistics: false,
            trace: None,
            report_after: Some(Duration::from_secs(60)),
        }
    }
}

const MAX_SPLIT_BYTES: usize = 1 << 30;

/// Stores a variable's value, or says what was expected instead.
type Reader = fn(&mut Settings, &str) -> std::result::Result<(), &'static str>;

const VARIABLES: &[(&str, Reader)] = &[
    ("HALOX_SHARED_MEMORY", |to, text| switch(text).map(|on| to.shared_memory = on)),
    ("HALOX_SHARED_MEMORY_LIMIT", |to, text| bytes(text).map(|limit| to.shared_memory_limit = limit)),
    ("HALOX_SPLIT_BYTES", |to, text| split(text).map(|piece| to.split_bytes = piece)),
    ("HALOX_GPU_AWARE_MPI", |to, text| switch(text).map(|on| to.gpu_aware_mpi = Some(on))),
    ("HALOX_CHECK", |to, text| switch(text).map(|on| to.check = on)),
    ("HALOX_STATISTICS", |to, text| switch(text).map(|on| to.statistics = on)),
    ("HALOX_TRACE", |to, text| {
        to.trace = switch(text).map_or(Some(text), |on| on.then_some("halox-trace.json")).map(PathBuf::from);
        Ok(())
    }),
    ("HALOX_TIMEOUT", |to, text| seconds(text).map(|limit| to.timeout = limit)),
    ("HALOX_REPORT_AFTER", |to, text| seconds(text).map(|limit| to.report_after = limit)),
];

impl Settings {
    /// The defaults, changed by the `HALOX_` variables that are set. A bad value is an error, and an
    /// unknown name is reported once on standard error.
    pub fn from_environment() -> Result<Self> {
        static REPORT_UNKNOWN: Once = Once::new();
        REPORT_UNKNOWN.call_once(|| {
            for (name, _) in std::env::vars_os() {
                let name = name.to_string_lossy();
                if name.starts_with("HALOX_") && VARIABLES.iter().all(|(known, _)| *known != name) {
                    let known: Vec<_> = VARIABLES.iter().map(|(known, _)| *known).collect();
                    warn(format_args!("{name:?} is ignored; the variables are {}", known.join(", ")));
                }
            }
        });
        Self::read(|name| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()))
    }

    fn read(lookup: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let mut settings = Self::default();
        for (name, read) in VARIABLES {
            let Some(value) = lookup(name).filter(|value| !value.trim().is_empty()) else { continue };
            read(&mut settings, value.trim())
                .map_err(|expected| error!(Argument, "{name} is {value:?}, expected {expected}"))?;
        }
        Ok(settings)
    }

    /// Checks the settings of a new context, and adds what they imply.
    pub(crate) fn checked(mut self) -> Result<Self> {
        let split = self.split_bytes;
        ensure!(
            (1..=MAX_SPLIT_BYTES).contains(&split),
            Argument,
            "split_bytes is {split}, expected 1 to 2^30"
        );
        self.timing |= self.statistics || self.trace.is_some();
        Ok(self)
    }
}

type Parsed<T> = std::result::Result<T, &'static str>;

fn switch(text: &str) -> Parsed<bool> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "on" | "true" | "yes" | "y" => Ok(true),
        "0" | "off" | "false" | "no" | "n" => Ok(false),
        _ => Err("1, on, true, yes or 0, off, false, no"),
    }
}

fn seconds(text: &str) -> Parsed<Option<Duration>> {
    if switch(text) == Ok(false) {
        return Ok(None);
    }
    let number = text.strip_suffix(['s', 'S']).unwrap_or(text).trim_end().parse().ok();
    let limit = number.and_then(|number| Duration::try_from_secs_f64(number).ok());
    limit.map(|limit| Some(limit).filter(|limit| !limit.is_zero())).ok_or("seconds, or 0 for never")
}

fn bytes(text: &str) -> Parsed<usize> {
    let text = text.to_ascii_lowercase();
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit.trim_start() {
        "" | "b" => Some(1),
        "k" | "kb" | "kib" => Some(1 << 10),
        "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let count = digits.parse::<usize>().ok();
    count.zip(unit).and_then(|(count, unit)| count.checked_mul(unit)).ok_or("bytes, such as 4096 or 64M")
}

fn split(text: &str) -> Parsed<usize> {
    bytes(text).ok().filter(|piece| (1..=MAX_SPLIT_BYTES).contains(piece)).ok_or("1 to 1G bytes")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, value: &str) -> Result<Settings> {
        Settings::read(|asked| (asked == name).then(|| value.to_owned()))
    }

    #[test]
    fn usual_spellings_work() {
        for off in ["0", "off", "FALSE", " No ", "0\r"] {
            assert!(!with("HALOX_SHARED_MEMORY", off).unwrap().shared_memory, "{off:?}");
        }
        for on in ["1", "ON", " true", "", "  "] {
            assert!(with("HALOX_SHARED_MEMORY", on).unwrap().shared_memory, "{on:?}");
        }
        assert_eq!(with("HALOX_TIMEOUT", " 1.5 s").unwrap().timeout, Some(Duration::from_millis(1500)));
        assert_eq!(with("HALOX_TIMEOUT", "1").unwrap().timeout, Some(Duration::from_secs(1)));
        assert_eq!(with("HALOX_REPORT_AFTER", "off").unwrap().report_after, None);
        assert_eq!(with("HALOX_SHARED_MEMORY_LIMIT", "64 MiB").unwrap().shared_memory_limit, 64 << 20);
    }

    #[test]
    fn a_bad_value_is_named() {
        for (name, value) in [
            ("HALOX_SHARED_MEMORY", "maybe"),
            ("HALOX_TIMEOUT", "-3"),
            ("HALOX_TIMEOUT", "nan"),
            ("HALOX_SPLIT_BYTES", "0"),
            ("HALOX_SPLIT_BYTES", "2G"),
            ("HALOX_SHARED_MEMORY_LIMIT", "99999999999999G"),
        ] {
            let error = with(name, value).unwrap_err();
            assert!(error.message().contains(name) && error.message().contains(value), "{error}");
        }
    }

    #[test]
    fn the_manual_lists_every_variable() {
        let page = include_str!("../docs/environment.md");
        for (name, _) in VARIABLES {
            assert!(page.contains(&format!("`{name}`")), "{name}");
        }
    }
}
