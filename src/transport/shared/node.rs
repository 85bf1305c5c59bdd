//! The memory that a context's ranks on one node share.
//!
//! It is one sparse file without a name, so it needs no room in `/dev/shm`, no other user can open it,
//! and it ends with the last process. Each rank allocates from its own window of the file.

use super::protocol::Notice;
use super::space::{segment, segment_of, Space, SEGMENTS, WINDOW_BITS};
use crate::diagnosis::lock;
use crate::error::{ensure, error, warn, Result};
use crate::transport::memory::ALIGNMENT;
use crate::transport::mpi::{self, Comm};
use crate::transport::tags;
use crate::{limits, size};
use std::fmt::Display;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, Once};

/// A seat and an offset into its window, which mean the same on every rank of the node. No block has address 0.
pub type Address = u64;

/// A window starts with the address of each tag's root block.
const ROOT_TABLE: usize = tags::OBJECTS.end as usize * size_of::<Notice>();

/// Larger blocks take whole pages, which go back to the system when the block is released.
const LARGE: usize = 64 << 10;

/// So much may be taken before the free memory is looked at again.
const UNWEIGHED: usize = 16 << 20;

/// This rank's part of the file.
struct Window {
    free: Space,
    /// How much more the settings let it take.
    allowance: usize,
    /// How much more it may take without asking the system.
    credit: usize,
}

pub struct Node {
    file: File,
    /// The bytes of the file that each rank has.
    window_len: usize,
    /// The context's ranks on this node, ascending. A rank's position here is its seat.
    ranks: Vec<usize>,
    seat: usize,
    /// For each seat and segment, its mapping or null.
    mappings: Vec<[AtomicPtr<u8>; SEGMENTS]>,
    window: Mutex<Window>,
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
        let created = (wanted && local.rank() == 0).then(|| create_file(local.size()));
        let [fd, device, inode] = created.iter().flatten().find_map(identify).unwrap_or_default();
        let process = if wanted { std::process::id().into() } else { 0 };
        let all = local.all_gather(&[[comm.rank() as u64, process, fd, device, inode]])?;
        if all.iter().any(|entry| entry[1] == 0) {
            return Ok(None);
        }
        let file = created.unwrap_or_else(|| open_file(all[0]));
        let file = file.and_then(|file| Ok((file.metadata()?.len() as usize / local.size(), file)));
        // This also keeps the first rank's descriptor open until everyone has used it.
        let opened = local.all_gather(&[u64::from(file.is_ok())])?;
        let first_without = opened.iter().position(|&is_open| is_open == 0);
        if let (Err(cause), true) = (&file, first_without == Some(local.rank())) {
            warn_once(format_args!(
                "the node of rank {} goes without shared memory, since {cause}",
                comm.rank()
            ));
        }
        Ok(file.ok().filter(|_| first_without.is_none()).map(|(window_len, file)| {
            Arc::new(Self {
                file,
                window_len,
                ranks: all.iter().map(|entry| entry[0] as usize).collect(),
                seat: local.rank(),
                mappings: all.iter().map(|_| Default::default()).collect(),
                window: Mutex::new(Window {
                    free: Space::new(ROOT_TABLE..window_len),
                    allowance: limit,
                    credit: 0,
                }),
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
        let (len, offset) = (segment(number).len(), seat * self.window_len + segment(number).start);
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
            self.back_with_pages(table, self.locate(table)?, end)?;
            self.table_backed.store(end, Relaxed);
        }
        let word = self.locate(table + offset as Address)?;
        // SAFETY: the table is mapped as long as `self`, and is only ever used as such words.
        Ok(unsafe { &*word.cast() })
    }

    fn window(&self) -> MutexGuard<'_, Window> {
        lock(&self.window)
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
        let refuse = |cause: &dyn Display| {
            let rank = self.ranks[self.seat];
            warn_once(format_args!(
                "rank {rank} goes without {len} more bytes of shared memory, since {cause}"
            ));
        };
        let address = {
            let window = &mut *self.window();
            let Some(left) = window.allowance.checked_sub(rounded) else {
                refuse(&"it has reached the limit that was set");
                return None;
            };
            self.weigh(&mut window.credit, rounded).map_err(|cause| refuse(&cause)).ok()?;
            let Some(offset) = window.free.take(rounded, alignment) else {
                refuse(&format_args!(
                    "its part of the file has {}; `ulimit -f` can limit that",
                    self.window_len
                ));
                return None;
            };
            window.allowance = left;
            ((self.seat << WINDOW_BITS) + offset) as Address
        };
        let start = self.locate(address).inspect(|&start| touch(start));
        let start = start.and_then(|start| self.back_with_pages(address, start, rounded).map(|()| start));
        if let Err(cause) = &start {
            refuse(cause);
            self.release(address, len);
        }
        start.ok().map(|start| (address, start))
    }

    /// The kernel kills a process that takes more pages than there are, and all the node's ranks may ask at once.
    fn weigh(&self, credit: &mut usize, len: usize) -> Result<()> {
        if len > *credit {
            let free = limits::free_memory().unwrap_or(usize::MAX);
            let share = (free - free / 4) / self.ranks.len();
            ensure!(
                len <= share,
                Memory,
                "only {free} bytes are free for the node's {} ranks",
                self.ranks.len()
            );
            *credit = share.min(len + UNWEIGHED);
        }
        *credit -= len;
        Ok(())
    }

    fn place_in_file(&self, address: Address) -> libc::off_t {
        (self.seat * self.window_len + (address as usize - (self.seat << WINDOW_BITS))) as _
    }

    /// Takes the pages of an own block now, so that a shortage is a refusal here and not a signal later.
    fn back_with_pages(&self, address: Address, start: *mut u8, len: usize) -> Result<()> {
        // The second way works on old kernels too, but makes the node's ranks queue for the file.
        // SAFETY: it changes no contents.
        let is_backed = size::populate(start, len)
            || unsafe {
                libc::fallocate(self.file.as_raw_fd(), 0, self.place_in_file(address), len as _) == 0
            };
        ensure!(is_backed, Memory, "shared memory cannot be reserved: {}", io::Error::last_os_error());
        Ok(())
    }

    pub(in crate::transport) fn release(&self, address: Address, len: usize) {
        // The parent still has the block.
        if mpi::is_forked() {
            return;
        }
        let (rounded, _) = self.rounded(len);
        if len >= LARGE && !self.keep_contents.load(Relaxed) {
            let punch = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
            // SAFETY: these pages belong to the released block alone.
            unsafe {
                libc::fallocate(self.file.as_raw_fd(), punch, self.place_in_file(address), rounded as _)
            };
        }
        let window = &mut *self.window();
        window.free.give(address as usize - (self.seat << WINDOW_BITS), rounded);
        window.allowance += rounded;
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

fn warn_once(message: impl Display) {
    static TOLD: Once = Once::new();
    TOLD.call_once(|| warn(message));
}

fn create_file(seats: usize) -> io::Result<File> {
    let largest = limits::largest_file();
    let window = 1 << (largest / seats as u64).clamp(1, 1 << WINDOW_BITS).ilog2();
    if window < segment(0).end as u64 {
        return Err(io::Error::other(format!("`ulimit -f` keeps files to {largest} bytes")));
    }
    // SAFETY: the name is a C string.
    let fd = unsafe { libc::memfd_create(c"halox".as_ptr(), libc::MFD_CLOEXEC) };
    if fd < 0 {
        return Err(io::Error::other(format!("memfd_create failed: {}", io::Error::last_os_error())));
    }
    // SAFETY: the descriptor is new and has no other owner.
    let file = unsafe { File::from_raw_fd(fd) };
    file.set_len(seats as u64 * window)?;
    Ok(file)
}

fn identify(file: &File) -> Option<[u64; 3]> {
    file.metadata().ok().map(|found| [file.as_raw_fd() as u64, found.dev(), found.ino()])
}

/// In another container the same process id means somebody else, so the file is identified before it is opened.
fn open_file([rank, process, fd, device, inode]: [u64; 5]) -> io::Result<File> {
    let path = format!("/proc/{process}/fd/{fd}");
    let opened =
        std::fs::metadata(&path).and_then(|found| match (found.dev(), found.ino()) == (device, inode) {
            true => File::options().read(true).write(true).open(&path),
            false => Err(io::Error::other("it is another file")),
        });
    opened.map_err(|cause| {
        io::Error::other(format!(
            "it cannot open rank {rank}'s {path}, as when each rank has its own container: {cause}"
        ))
    })
}
