//! The memory that a context's ranks on one node share.
//!
//! It is one sparse file without a name, so it needs no room in `/dev/shm`, no other user can open it,
//! and it ends with the last process. Each rank allocates from its own window of the file.

use super::protocol::Notice;
use super::space::{segment, segment_of, Space, SEGMENTS, WINDOW_BITS};
use crate::error::{ensure, error, Result};
use crate::size;
use crate::transport::memory::ALIGNMENT;
use crate::transport::mpi::Comm;
use crate::transport::tags;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// An offset into the file, which means the same on every rank of the node. No block has address 0.
pub type Address = u64;

/// A window starts with the address of each tag's root block.
const ROOT_TABLE: usize = tags::OBJECTS.end as usize * size_of::<Notice>();

/// Larger blocks take whole pages, which go back to the system when the block is released.
const LARGE: usize = 64 << 10;

pub struct Node {
    file: File,
    /// The context's ranks on this node, ascending. A rank's position here is its seat.
    ranks: Vec<usize>,
    seat: usize,
    /// For each seat and segment, its mapping or null.
    mappings: Vec<[AtomicPtr<u8>; SEGMENTS]>,
    /// What is free of this rank's window, and how much more it may take.
    window: Mutex<(Space, usize)>,
    /// So many bytes of this rank's table of roots have their pages.
    table_backed: AtomicUsize,
    page: usize,
    keep_contents: AtomicBool,
}

impl Node {
    /// Collective. Either all ranks of a node get its memory, or none does. `local` holds those ranks.
    pub fn join(comm: &Comm, local: &Comm, wanted: bool, limit: usize) -> Result<Option<Arc<Self>>> {
        if local.size() == 1 {
            return Ok(None);
        }
        let wanted = wanted && files_may_be_large();
        let created = if wanted && local.rank() == 0 { create_file(local.size()).ok() } else { None };
        let [fd, device, inode] = created.as_ref().and_then(identify).unwrap_or_default();
        let all = local.all_gather(&[[comm.rank() as u64, std::process::id().into(), fd, device, inode]])?;
        let file = if wanted && local.rank() > 0 { open_file(all[0]) } else { created };
        // This also keeps the first rank's descriptor open until everyone has used it.
        let opened = local.all_gather(&[u64::from(file.is_some())])?;
        Ok(file.filter(|_| !opened.contains(&0)).map(|file| {
            Arc::new(Self {
                file,
                ranks: all.iter().map(|entry| entry[0] as usize).collect(),
                seat: local.rank(),
                mappings: all.iter().map(|_| Default::default()).collect(),
                window: Mutex::new((Space::new(ROOT_TABLE), limit)),
                table_backed: AtomicUsize::new(0),
                page: size::page_size(),
                keep_contents: AtomicBool::new(false),
            })
        }))
    }

    pub fn ranks(&self) -> &[usize] {
        &self.ranks
    }

    pub fn seat(&self) -> usize {
        self.seat
    }

    pub fn seat_of(&self, rank: usize) -> Option<usize> {
        self.ranks.binary_search(&rank).ok()
    }

    /// The pointer for an address in any rank's window. It stays valid as long as the node.
    #[inline(always)]
    pub fn locate(&self, address: Address) -> Result<*mut u8> {
        let (seat, offset) = (address as usize >> WINDOW_BITS, address as usize & ((1 << WINDOW_BITS) - 1));
        let number = segment_of(offset);
        let mut mapping = self.mappings[seat][number].load(Acquire);
        if mapping.is_null() {
            mapping = self.map(seat, number)?;
        }
        Ok(mapping.wrapping_add(offset - segment(number).start))
    }

    #[cold]
    fn map(&self, seat: usize, number: usize) -> Result<*mut u8> {
        let (len, offset) = (segment(number).len(), (seat << WINDOW_BITS) + segment(number).start);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: a new mapping at an address of the kernel's choice.
        let start = unsafe {
            libc::mmap(
                std::ptr::null_mut(),
                len,
                access,
                libc::MAP_SHARED,
                self.file.as_raw_fd(),
                offset as _,
            )
        };
        if start == libc::MAP_FAILED {
            let (rank, cause) = (self.ranks[seat], io::Error::last_os_error());
            return Err(error!(Memory, "cannot map {len} bytes of rank {rank}'s shared memory: {cause}"));
        }
        // SAFETY: advice on the new mapping. A core dump would otherwise fill in all its holes.
        unsafe { libc::madvise(start, len, libc::MADV_DONTDUMP) };
        let earlier =
            self.mappings[seat][number].compare_exchange(std::ptr::null_mut(), start.cast(), AcqRel, Acquire);
        // SAFETY: another thread's mapping has won, so nothing points into the new one.
        Ok(earlier.inspect_err(|_| _ = unsafe { libc::munmap(start, len) }).err().unwrap_or(start.cast()))
    }

    /// The word in which `seat` gives the address of its root block for `tag`.
    pub(super) fn root_address(&self, seat: usize, tag: u16) -> Result<&Notice> {
        let offset = usize::from(tag) * size_of::<Notice>();
        let (table, end) = ((seat << WINDOW_BITS) as Address, (offset + 1).next_multiple_of(self.page));
        if seat == self.seat && end > self.table_backed.load(Relaxed) {
            ensure!(
                self.back_with_pages(table, self.locate(table)?, end),
                Memory,
                "cannot reserve shared memory"
            );
            self.table_backed.store(end, Relaxed);
        }
        let word = self.locate(table + offset as Address)?;
        // SAFETY: the table is mapped as long as `self`, and is only ever used as such words.
        Ok(unsafe { &*word.cast() })
    }

    fn window(&self) -> MutexGuard<'_, (Space, usize)> {
        self.window.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn rounded(&self, len: usize) -> (usize, usize) {
        let alignment = if len >= LARGE { self.page } else { ALIGNMENT };
        (len.max(1).next_multiple_of(alignment), alignment)
    }

    /// `touch` may take the pages first, from other threads.
    pub(in crate::transport) fn allocate(
        &self,
        len: usize,
        touch: impl FnOnce(*mut u8),
    ) -> Option<(Address, *mut u8)> {
        let (rounded, alignment) = self.rounded(len);
        let address = {
            let (space, allowance) = &mut *self.window();
            let left = allowance.checked_sub(rounded).filter(|_| fits_in_memory(rounded))?;
            let offset = space.take(rounded, alignment)?;
            *allowance = left;
            ((self.seat << WINDOW_BITS) + offset) as Address
        };
        let start = self
            .locate(address)
            .ok()
            .inspect(|&start| touch(start))
            .filter(|&start| self.back_with_pages(address, start, rounded));
        if start.is_none() {
            self.release(address, len);
        }
        start.map(|start| (address, start))
    }

    /// Takes the pages now, so that a shortage is a refusal here and not a signal later.
    fn back_with_pages(&self, address: Address, start: *mut u8, len: usize) -> bool {
        // The second way works on old kernels too, but makes the node's ranks queue for the file.
        // SAFETY: it changes no contents.
        size::populate(start, len)
            || unsafe { libc::fallocate(self.file.as_raw_fd(), 0, address as _, len as _) == 0 }
    }

    pub(in crate::transport) fn release(&self, address: Address, len: usize) {
        let (rounded, _) = self.rounded(len);
        if len >= LARGE && !self.keep_contents.load(Relaxed) {
            let punch = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
            // SAFETY: these pages belong to the released block alone.
            unsafe { libc::fallocate(self.file.as_raw_fd(), punch, address as _, rounded as _) };
        }
        let (space, allowance) = &mut *self.window();
        space.give(address as usize - (self.seat << WINDOW_BITS), rounded);
        *allowance += rounded;
    }

    /// From now on, released blocks stay readable for the ranks that outlive this one's context.
    pub fn keep_contents(&self) {
        self.keep_contents.store(true, Relaxed);
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        for (number, mapping) in self.mappings.iter_mut().flat_map(|seat| seat.iter_mut().enumerate()) {
            if !mapping.get_mut().is_null() {
                // SAFETY: every block and mailbox holds the node alive, so nothing points here any more.
                unsafe { libc::munmap(mapping.get_mut().cast(), segment(number).len()) };
            }
        }
    }
}

/// Going past a limit on file size would raise a signal.
fn files_may_be_large() -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: a plain query into a local.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) == 0 && limit.rlim_cur == libc::RLIM_INFINITY }
}

/// The kernel kills a process that asks for more pages than there are, so large requests are weighed first.
fn fits_in_memory(len: usize) -> bool {
    let available = || {
        let report = std::fs::read_to_string("/proc/meminfo").ok()?;
        let line = report.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
        line.split_whitespace().next()?.parse::<usize>().ok()
    };
    len < 16 << 20 || available().is_some_and(|kibibytes| len / 1024 < kibibytes / 2)
}

fn create_file(seats: usize) -> io::Result<File> {
    // SAFETY: the name is a C string.
    let fd = unsafe { libc::memfd_create(c"halox".as_ptr(), libc::MFD_CLOEXEC) };
    if fd < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new and has no other owner.
    let file = unsafe { File::from_raw_fd(fd) };
    file.set_len((seats as u64) << WINDOW_BITS)?;
    Ok(file)
}

fn identify(file: &File) -> Option<[u64; 3]> {
    file.metadata().ok().map(|found| [file.as_raw_fd() as u64, found.dev(), found.ino()])
}

/// In another container the same process id means somebody else, so the file is identified before it is opened.
fn open_file([_, process, fd, device, inode]: [u64; 5]) -> Option<File> {
    let path = format!("/proc/{process}/fd/{fd}");
    std::fs::metadata(&path).ok().filter(|found| (found.dev(), found.ino()) == (device, inode))?;
    File::options().read(true).write(true).open(path).ok()
}
