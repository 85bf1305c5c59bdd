//! The one error type, and the macros that raise it.

use std::fmt;

/// What kind of thing went wrong. The numbers are those of the C interface's `hx_status`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is missing, out of range or contradicts another.
    Argument = 1,
    /// Ranks disagree about something that they must share.
    Mismatch = 2,
    /// The call is not possible now, such as an exchange before its plan.
    State = 3,
    /// Memory ran out.
    Memory = 4,
    /// MPI reported a failure.
    Mpi = 5,
    /// A wait outlasted the time-out.
    Timeout = 6,
    /// A file is missing, damaged or cannot be written.
    File = 7,
    /// A GPU or another memory space failed.
    Device = 8,
    /// A fault in halox itself.
    Internal = 9,
}

impl ErrorKind {
    pub(crate) fn from_code(code: u8) -> Self {
        use ErrorKind::*;
        [Argument, Mismatch, State, Memory, Mpi, Timeout, File, Device]
            .into_iter()
            .find(|kind| *kind as u8 == code)
            .unwrap_or(Internal)
    }
}

/// A failure, with a message that gives the bad value and what was expected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

/// The result of a halox call.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Makes an error, for instance to return from a callback.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0 .0
    }

    /// The cause, in words.
    pub fn message(&self) -> &str {
        &self.0 .1
    }

    /// Puts `subject` in front of the message.
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        Self::new(self.kind(), format!("{subject}: {self}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, format!($($message)+))
    };
}

macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::error!($kind, $($message)+));
        }
    };
}

pub(crate) use {ensure, error};

/// Tells the user of something that no return value can carry.
pub(crate) fn warn(message: impl fmt::Display) {
    use std::io::Write;
    // One write, so that the lines of different ranks do not mix. A closed stream is no reason to stop.
    let _ = without_signals(|| std::io::stderr().write_all(format!("halox: {message}\n").as_bytes()));
}

/// Runs `write`, for which a closed pipe or a limit on file size is then an error, and not the end of the process.
pub(crate) fn without_signals(write: impl FnOnce() -> std::io::Result<()>) -> std::io::Result<()> {
    // SAFETY: the sets are locals, and the thread's mask is put back.
    unsafe {
        let [mut fatal, mut before] = [std::mem::zeroed::<libc::sigset_t>(); 2];
        libc::sigaddset(&mut fatal, libc::SIGPIPE);
        libc::sigaddset(&mut fatal, libc::SIGXFSZ);
        libc::pthread_sigmask(libc::SIG_BLOCK, &fatal, &mut before);
        let outcome = write();
        if outcome.is_err() {
            libc::sigtimedwait(&fatal, std::ptr::null_mut(), &libc::timespec { tv_sec: 0, tv_nsec: 0 });
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        outcome
    }
}
