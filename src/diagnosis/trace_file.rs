//! Where a trace goes: a file that all processes append to, a device or a pipe.

use crate::error::without_signals;
use once_cell::sync::Lazy;
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// How long a full pipe or a foreign lock may hold a process up.
const PATIENCE: Duration = Duration::from_secs(5);

/// When the library was loaded.
pub(super) static START: Lazy<SystemTime> = Lazy::new(SystemTime::now);

#[used]
#[link_section = ".init_array"]
static AT_LOAD: extern "C" fn() = {
    extern "C" fn note() {
        Lazy::force(&START);
    }
    note
};

pub(super) struct TraceFile {
    file: File,
    /// Only a file keeps a long write together.
    is_regular: bool,
}

impl TraceFile {
    /// One process writes the `opening`.
    pub fn open(path: &Path, opening: &str) -> io::Result<Self> {
        let standard = fs::metadata(path).ok().and_then(|target| standard_stream(&target));
        let is_own = standard.is_none();
        let mut options = File::options();
        options.append(true).create(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY);
        let file = match standard.map_or_else(|| options.open(path), Ok) {
            // A pipe whose reader is late.
            Err(cause) if cause.raw_os_error() == Some(libc::ENXIO) => options.read(true).open(path)?,
            opened => opened?,
        };
        let mut opened = Self { is_regular: file.metadata()?.is_file(), file };
        if opened.is_regular && is_own {
            opened.join(opening)?;
        } else if super::process() == 0 {
            // A failure shows again in the first flush, where it does not stop the run.
            let _ = opened.write(opening);
        }
        Ok(opened)
    }

    /// Empties the file if it is an earlier run's. A process of this run either holds a shared lock on it, or has
    /// written it since this one started. Some file systems have no locks.
    fn join(&mut self, opening: &str) -> io::Result<()> {
        if !matches!(self.file.try_lock(), Err(TryLockError::WouldBlock)) {
            if self.file.metadata()?.modified()? < *START {
                self.file.set_len(0)?;
            }
            if self.file.metadata()?.len() == 0 {
                let _ = self.write(opening);
            }
        }
        for _ in 0..PATIENCE.as_millis() {
            match self.file.try_lock_shared() {
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
                _ => break,
            }
        }
        Ok(())
    }

    /// Other processes' lines come between these, never within one.
    pub fn write(&mut self, lines: &str) -> io::Result<()> {
        let most = if self.is_regular { usize::MAX } else { libc::PIPE_BUF };
        let mut rest = lines.as_bytes();
        without_signals(|| {
            while !rest.is_empty() {
                let last_break = rest[..most.min(rest.len())].iter().rposition(|&byte| byte == b'\n');
                match self.file.write(&rest[..last_break.map_or(rest.len(), |at| at + 1)]) {
                    Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                    Ok(written) => rest = &rest[written..],
                    Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => self.await_room()?,
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                    Err(cause) => return Err(cause),
                }
            }
            Ok(())
        })
    }

    fn await_room(&self) -> io::Result<()> {
        let mut wanted = libc::pollfd { fd: self.file.as_raw_fd(), events: libc::POLLOUT, revents: 0 };
        // SAFETY: it is given one record.
        match unsafe { libc::poll(&mut wanted, 1, PATIENCE.as_millis() as _) } {
            0 => Err(io::Error::other("nobody reads it")),
            _ => Ok(()),
        }
    }
}

/// The standard output or error, if it is that file. Opening it again could overwrite or empty the program's log.
fn standard_stream(target: &Metadata) -> Option<File> {
    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let is_target = |found: Metadata| (found.dev(), found.ino()) == (target.dev(), target.ino());
    streams.into_iter().flatten().map(File::from).find(|stream| stream.metadata().is_ok_and(is_target))
}
