//! The files of a checkpoint: one that all ranks use, and a draft that replaces its target in one step.

use crate::error::{ensure, error, Error, ErrorKind, Result};
use crate::exchange::Context;
use crate::transport::mpi;
use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// Open MPI overruns a buffer on longer paths.
const LONGEST_MPI_PATH: usize = 200;

fn failed(verb: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    let subject = format!("cannot {verb} {path:?}");
    move |cause| error!(File, "{subject}: {cause}")
}

/// Opens a regular file, without blocking on a pipe or following a link in place of a draft.
fn open_regular(path: &Path, options: &mut fs::OpenOptions, flags: i32) -> Result<File> {
    let file = options.custom_flags(libc::O_NONBLOCK | flags).open(path).map_err(failed("open", path))?;
    ensure!(
        file.metadata().map_err(failed("examine", path))?.is_file(),
        File,
        "{path:?} is not a regular file"
    );
    Ok(file)
}

/// Tries to lock a byte far beyond the file's end. MPI-IO locks the ranges that it writes on some file
/// systems, and would wait for a lock on the whole file.
fn is_locked_elsewhere(file: &File) -> bool {
    let lock = libc::flock {
        l_type: libc::F_WRLCK as _,
        l_whence: libc::SEEK_SET as _,
        l_start: 1 << 62,
        l_len: 1,
        l_pid: 0,
    };
    // SAFETY: the descriptor is open, and the lock is a local.
    let refused = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &lock) } != 0;
    refused && matches!(io::Error::last_os_error().raw_os_error(), Some(libc::EAGAIN | libc::EACCES))
}

/// The absolute path of the file that `path` stands for, which need not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(next);
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

pub struct SharedFile {
    path: PathBuf,
    /// Gives errors their real cause, and serves where MPI-IO cannot.
    plain: File,
    mpi: Option<mpi::File>,
}

impl SharedFile {
    pub fn open(path: &Path, writing: bool) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            plain: open_regular(path, File::options().read(!writing).write(writing), 0)?,
            mpi: None,
        })
    }

    /// Collective. Goes on through MPI-IO if the ranks span nodes, whose caches may need its care.
    /// Open MPI keeps files of its own for each one that it opens, and crashes if the disk has no room for them.
    pub fn share(&mut self, context: &Context, writing: bool) -> Result<()> {
        let Some(comm) = context.comm().filter(|comm| comm.size() > 1) else { return Ok(()) };
        if context.agreement().in_step(|| comm.split_by_node())?.size() == comm.size() {
            return Ok(());
        }
        // Opened by all ranks together, it would hang on a full disk.
        let alone = context.agreement().in_step(|| comm.split(comm.rank()))?;
        // MPI reads what stands before a colon as the name of a file system.
        let path = self.path.as_os_str().as_bytes();
        self.mpi = CString::new(path)
            .ok()
            .filter(|_| !path.contains(&b':') && path.len() <= LONGEST_MPI_PATH)
            .and_then(|path| mpi::File::open(&alone, &path, writing).ok());
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// For reading from the start.
    pub fn reader(&self) -> io::BufReader<&File> {
        io::BufReader::new(&self.plain)
    }

    pub fn len(&self) -> Result<usize> {
        Ok(self.plain.metadata().map_err(failed("examine", &self.path))?.len() as usize)
    }

    /// If MPI-IO fails, the plain call either succeeds or names the cause, which MPI does not.
    pub fn write_at(&self, bytes: &[u8], offset: usize) -> Result<()> {
        match self.mpi.as_ref().map(|file| file.write_at(bytes, offset as u64)) {
            Some(Ok(())) => Ok(()),
            _ => self.plain.write_all_at(bytes, offset as u64).map_err(failed("write", &self.path)),
        }
    }

    pub fn read_at(&self, bytes: &mut [u8], offset: usize) -> Result<()> {
        match self.mpi.as_ref().map(|file| file.read_at(bytes, offset as u64)) {
            Some(Ok(())) => Ok(()),
            _ => self.plain.read_exact_at(bytes, offset as u64).map_err(failed("read", &self.path)),
        }
    }

    pub fn unshare(&mut self) -> Result<()> {
        self.mpi
            .take()
            .map_or(Ok(()), mpi::File::close)
            .map_err(|error| Error::new(ErrorKind::File, error.message()))
    }

    /// Makes what this node has written durable.
    pub fn sync(&self) -> Result<()> {
        self.plain.sync_all().map_err(failed("write", &self.path))
    }
}

impl Drop for SharedFile {
    fn drop(&mut self) {
        // The failure that led here is the one to report. Each rank has opened the file alone.
        let _ = self.unshare();
    }
}

/// The new file while it is incomplete. Its name is fixed, so a save that was killed leaves at most one
/// behind, which the next save reuses. Dropping it removes it.
pub struct Draft {
    pub path: PathBuf,
    target: PathBuf,
    file: File,
    committed: bool,
}

impl Draft {
    pub fn create(target: &Path) -> Result<Self> {
        // A link keeps pointing at the checkpoint.
        let target = follow_links(target).map_err(failed("use", target))?;
        let old = fs::metadata(&target).ok();
        ensure!(
            old.as_ref().is_none_or(fs::Metadata::is_file),
            File,
            "{target:?} exists and is not a regular file"
        );
        let mut path = target.clone().into_os_string();
        path.push(".partial");
        let path = PathBuf::from(path);

        let file =
            open_regular(&path, File::options().write(true).create(true).truncate(false), libc::O_NOFOLLOW)?;
        // Some file systems have no locks. And the file may have become the checkpoint since it was opened.
        let is_free = !is_locked_elsewhere(&file);
        let inode = |found: io::Result<fs::Metadata>| found.map(|found| found.ino()).ok();
        ensure!(
            is_free && inode(file.metadata()) == inode(fs::metadata(&path)),
            File,
            "another save is writing {path:?}"
        );
        let draft = Self { path, target, file, committed: false };
        draft.file.set_len(0).map_err(failed("empty", &draft.path))?;
        if let Some(old) = old {
            // The owner must still be able to write it. A file system without modes is no reason to fail.
            let _ =
                draft.file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(old.mode() | 0o200));
        }
        Ok(draft)
    }

    /// Writes the header, pads the file to `len` bytes, and puts it in its target's place.
    pub fn commit(mut self, header: &[u8], len: usize) -> Result<()> {
        self.file
            .set_len(len as u64)
            .and_then(|()| self.file.write_all_at(header, 0))
            .and_then(|()| self.file.sync_all())
            .map_err(failed("write", &self.path))?;
        fs::rename(&self.path, &self.target).map_err(failed("replace", &self.target))?;
        self.committed = true;
        // Either name is a whole checkpoint, so a folder that cannot be synced is no failure.
        let _ = self.target.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.committed {
            // The failure that led here is the one to report.
            let _ = fs::remove_file(&self.path);
        }
    }
}
