//! Begins and waits in the JSON trace format that Perfetto opens. All processes append whole lines to one
//! file; the format lets the closing bracket be missing, so a run that is killed leaves a usable trace.

use super::trace_file::{TraceFile, START};
use super::{is_child, lock, process};
use crate::error::warn;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

const FLUSH_BYTES: usize = 256 << 10;

/// Times count from the latest multiple of this, 48 days, since viewers read them as doubles.
const EPOCH_SECONDS: u64 = 1 << 22;

static TRACE: Mutex<Option<(TraceFile, String)>> = Mutex::new(None);

/// Some programs make a context in every step, and each try of a bad place would warn or stall again.
static TRIED: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Starts this process's part of the trace. Only the first call that succeeds counts.
pub fn open(path: &Path) {
    if is_child() {
        return;
    }
    let mut trace = lock(&TRACE);
    if trace.is_some() || lock(&TRIED).replace(path.into()).is_some_and(|tried| tried == path) {
        return;
    }
    let process = process();
    let name =
        format!(r#"{{"ph":"M","name":"process_name","pid":{process},"args":{{"name":"rank {process}"}}}},"#);
    match TraceFile::open(path, "[\n") {
        Ok(file) => *trace = Some((file, name + "\n")),
        Err(cause) => {
            warn(format_args!("rank {process} goes without a trace, since it cannot write {path:?}: {cause}"))
        }
    }
}

/// Records that `action` on exchange `number` of `object` has just ended.
pub fn record(action: &str, object: &str, number: u64, took: Duration) {
    let Some(mut trace) = (!is_child()).then(|| lock(&TRACE)) else { return };
    let Some((_, lines)) = trace.as_mut() else { return };
    let [loaded, now] = [*START, SystemTime::now()]
        .map(|time| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default());
    let start =
        now.saturating_sub(Duration::from_secs(loaded.as_secs() / EPOCH_SECONDS * EPOCH_SECONDS) + took);
    let micros = |time: Duration| format!("{}.{:03}", time.as_micros(), time.subsec_nanos() % 1000);
    let (name, process, start, took) =
        (quoted(&format!("{action} {object}")), process(), micros(start), micros(took));
    // SAFETY: a plain query. The C library has a function for it only from glibc 2.30 on.
    let thread = unsafe { libc::syscall(libc::SYS_gettid) };
    let _ = writeln!(
        lines,
        r#"{{"ph":"X","name":{name},"pid":{process},"tid":{thread},"ts":{start},"dur":{took},"args":{{"number":{number}}}}},"#
    );
    if lines.len() >= FLUSH_BYTES {
        drop(trace);
        flush();
    }
}

pub fn flush() {
    let Some(mut trace) = (!is_child()).then(|| lock(&TRACE)) else { return };
    let Some((file, lines)) = trace.as_mut() else { return };
    if let Err(cause) = file.write(&std::mem::take(lines)) {
        warn(format_args!("the trace ends here, since it cannot be written: {cause}"));
        *trace = None;
    }
}

fn quoted(text: &str) -> String {
    let escape = |c: char| {
        if c.is_control() || c == '"' || c == '\\' {
            format!("\\u{:04x}", c as u32)
        } else {
            c.to_string()
        }
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_stay_text() {
        assert_eq!(super::quoted("a\"},\\\n é"), r#""a\u0022},\u005c\u000a é""#);
    }
}
