//! Begins and waits in the JSON trace format that Perfetto opens. All processes append whole lines to one
//! file; the format lets the closing bracket be missing, so a run that is killed leaves a usable trace.

use super::{lock, process};
use crate::error::{error, warn, Result};
use std::fmt::Write as _;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

const FLUSH_BYTES: usize = 256 << 10;

static TRACE: Mutex<Option<(File, String)>> = Mutex::new(None);

/// Starts this process's part of the trace. Process 0 starts the file afresh. Only the first call counts.
pub fn open(path: &Path) -> Result<()> {
    let mut trace = lock(&TRACE);
    if trace.is_none() {
        let failed = |cause| error!(File, "cannot write the trace to {path:?}: {cause}");
        let (mut file, process) =
            (File::options().append(true).create(true).open(path).map_err(failed)?, process());
        if process == 0 {
            file.set_len(0).and_then(|()| file.write_all(b"[\n")).map_err(failed)?;
        }
        let name = format!(
            r#"{{"ph":"M","name":"process_name","pid":{process},"args":{{"name":"rank {process}"}}}},"#
        );
        *trace = Some((file, name + "\n"));
    }
    Ok(())
}

/// Records that `action` on exchange `number` of `object` has just ended.
pub fn record(action: &str, object: &str, number: u64, took: Duration) {
    let mut trace = lock(&TRACE);
    let Some((_, lines)) = trace.as_mut() else { return };
    let start =
        SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().saturating_sub(took);
    let micros = |time: Duration| format!("{}.{:03}", time.as_micros(), time.subsec_nanos() % 1000);
    let (name, process, start, took) =
        (quoted(&format!("{action} {object}")), process(), micros(start), micros(took));
    // SAFETY: a plain query.
    let thread = unsafe { libc::gettid() };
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
    let mut trace = lock(&TRACE);
    let Some((file, lines)) = trace.as_mut() else { return };
    let opening = if file.metadata().is_ok_and(|found| found.len() == 0) { "[\n" } else { "" };
    if let Err(cause) = file.write_all((opening.to_owned() + &std::mem::take(lines)).as_bytes()) {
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
