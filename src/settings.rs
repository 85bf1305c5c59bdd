//! What a context can be told, by its options or by the environment.

use crate::error::{ensure, error, warn, Result};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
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
    /// Whether MPI takes device pointers. `None` asks MPI. `HALOX_GPU_AWARE_MPI`.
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

const TRACE: &str = "HALOX_TRACE";

const VARIABLES: &[(&str, Reader)] = &[
    ("HALOX_SHARED_MEMORY", |to, text| switch(text).map(|on| to.shared_memory = on)),
    ("HALOX_SHARED_MEMORY_LIMIT", |to, text| bytes(text).map(|limit| to.shared_memory_limit = limit)),
    ("HALOX_SPLIT_BYTES", |to, text| split(text).map(|piece| to.split_bytes = piece)),
    ("HALOX_GPU_AWARE_MPI", |to, text| switch(text).map(|on| to.gpu_aware_mpi = Some(on))),
    ("HALOX_CHECK", |to, text| switch(text).map(|on| to.check = on)),
    ("HALOX_STATISTICS", |to, text| switch(text).map(|on| to.statistics = on)),
    (TRACE, |to, text| {
        if let Ok(on) = switch(text) {
            to.trace = on.then(|| "halox-trace.json".into());
        }
        Ok(())
    }),
    ("HALOX_TIMEOUT", |to, text| seconds(text).map(|limit| to.timeout = limit)),
    ("HALOX_REPORT_AFTER", |to, text| seconds(text).map(|limit| to.report_after = limit)),
];

/// Module files and build scripts name an installation by these, after `HALOX_`.
const OTHERS_NAMES: &[&str] = &["ROOT", "DIR", "HOME", "PREFIX", "PATH", "VERSION", "LIB", "INC", "BIN"];

impl Settings {
    /// The defaults, changed by the `HALOX_` variables that are set. A bad value is an error, and an
    /// unknown name is reported once on standard error.
    pub fn from_environment() -> Result<Self> {
        static REPORT_UNKNOWN: Once = Once::new();
        REPORT_UNKNOWN.call_once(|| {
            for (name, _) in std::env::vars_os() {
                let name = name.to_string_lossy();
                if name.strip_prefix("HALOX_").is_some_and(|rest| !OTHERS_NAMES.contains(&rest))
                    && VARIABLES.iter().all(|(known, _)| *known != name)
                {
                    let known: Vec<_> = VARIABLES.iter().map(|(known, _)| *known).collect();
                    warn(format_args!("{name:?} is ignored; the variables are {}", known.join(", ")));
                }
            }
        });
        Self::read(|name| std::env::var_os(name))
    }

    fn read(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        // A path need not be text.
        let path = lookup(TRACE).map(|path| PathBuf::from(OsStr::from_bytes(path.as_bytes().trim_ascii())));
        let mut settings =
            Self { trace: path.filter(|path| !path.as_os_str().is_empty()), ..Self::default() };
        for (name, read) in VARIABLES {
            let value = lookup(name).unwrap_or_default().to_string_lossy().into_owned();
            if value.trim().is_empty() {
                continue;
            }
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
        "1" | "on" | "true" | "yes" | "y" | "enable" | "enabled" => Ok(true),
        "0" | "off" | "false" | "no" | "n" | "disable" | "disabled" | "none" | "never" => Ok(false),
        _ => Err("1, on, true, yes or 0, off, false, no"),
    }
}

fn is_unlimited(text: &str) -> bool {
    ["unlimited", "none", "never", "inf", "infinite", "infinity"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(text))
}

fn seconds(text: &str) -> Parsed<Option<Duration>> {
    if is_unlimited(text) || switch(text) == Ok(false) {
        return Ok(None);
    }
    // In capitals, M would be months.
    let text = text.to_lowercase();
    let limit = match text.strip_suffix('s').unwrap_or(&text).trim_end().parse() {
        Ok(number) => Duration::try_from_secs_f64(number).ok(),
        Err(_) => humantime::parse_duration(&text).ok(),
    };
    limit
        .map(|limit| Some(limit).filter(|limit| !limit.is_zero()))
        .ok_or("seconds, a time such as 5m, or never")
}

fn bytes(text: &str) -> Parsed<usize> {
    match is_unlimited(text) {
        true => Ok(usize::MAX),
        false => (parse_size::Config::new().with_binary().parse_size(text).map(|bytes| bytes as usize))
            .map_err(|_| "bytes, such as 4096 or 1.5G, or unlimited"),
    }
}

fn split(text: &str) -> Parsed<usize> {
    let piece = if is_unlimited(text) { Ok(MAX_SPLIT_BYTES) } else { bytes(text) };
    piece.ok().filter(|piece| (1..=MAX_SPLIT_BYTES).contains(piece)).ok_or("1 to 1G bytes")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, value: &str) -> Result<Settings> {
        Settings::read(|asked| (asked == name).then(|| value.into()))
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
    fn times_and_sizes_take_units_and_words() {
        for (text, millis) in
            [("5m", 300_000), ("5M", 300_000), ("5 min", 300_000), ("500ms", 500), ("1.5h", 5_400_000)]
        {
            assert_eq!(
                with("HALOX_TIMEOUT", text).unwrap().timeout,
                Some(Duration::from_millis(millis)),
                "{text}"
            );
        }
        for text in ["never", "None", "inf", "0ms", "unlimited"] {
            assert_eq!(with("HALOX_REPORT_AFTER", text).unwrap().report_after, None, "{text}");
        }
        for (text, bytes) in
            [("1.5G", 3 << 29), ("1T", 1 << 40), ("2 gb", 2 << 30), ("Unlimited", usize::MAX)]
        {
            assert_eq!(with("HALOX_SHARED_MEMORY_LIMIT", text).unwrap().shared_memory_limit, bytes, "{text}");
        }
    }

    #[test]
    fn a_trace_is_a_switch_or_any_path() {
        for (text, path) in
            [("none", None), ("OFF", None), ("on", Some("halox-trace.json")), (" ./none\r", Some("./none"))]
        {
            assert_eq!(with("HALOX_TRACE", text).unwrap().trace, path.map(PathBuf::from), "{text}");
        }
        let latin = OsStr::from_bytes(b"caf\xe9.json");
        assert_eq!(
            Settings::read(|name| (name == TRACE).then(|| latin.into())).unwrap().trace,
            Some(latin.into())
        );
    }

    #[test]
    fn a_bad_value_is_named() {
        for (name, value) in [
            ("HALOX_SHARED_MEMORY", "maybe"),
            ("HALOX_TIMEOUT", "-3"),
            ("HALOX_TIMEOUT", "nan"),
            ("HALOX_TIMEOUT", "5:00"),
            ("HALOX_SHARED_MEMORY_LIMIT", "1,5G"),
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
