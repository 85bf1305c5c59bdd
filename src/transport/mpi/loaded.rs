//! The MPI libraries that the process has loaded. None is ever loaded here.

use crate::error::{error, Result};
use libloading::os::unix::{Library, RTLD_LAZY};
use std::ffi::{c_int, c_void, CStr, OsStr};
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

/// A binary interface of MPI.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    OpenMpi,
    /// Also Intel's, Cray's and MVAPICH.
    Mpich,
    /// That of MPI 5.
    Standard,
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OpenMpi => "Open MPI",
            Self::Mpich => "MPICH",
            Self::Standard => "the standard ABI",
        })
    }
}

/// A file that holds an MPI.
pub struct Found {
    pub family: Option<Family>,
    file: PathBuf,
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.family {
            Some(family) => write!(f, "{family} ({:?})", self.file),
            None => write!(f, "an unknown MPI ({:?})", self.file),
        }
    }
}

/// Where MPI's symbols are sought. The global scope comes first, since it has profilers' wrappers and the program's
/// own copies of Open MPI's objects. Python's MPI is not in it.
pub struct Scopes(Vec<Library>);

impl Scopes {
    pub fn new() -> Self {
        let others = loaded_files().into_iter().filter_map(|file| reopen(&file));
        let others = others.filter(|scope| find(scope, WITNESS).is_some());
        Self([Library::this()].into_iter().chain(others).collect())
    }

    pub fn symbol(&self, name: &str) -> Option<NonNull<c_void>> {
        self.0.iter().find_map(|scope| find(scope, name))
    }

    pub fn mpis(&self) -> Vec<Found> {
        let mut all = Vec::<Found>::new();
        for scope in &self.0 {
            let Some(file) = find(scope, WITNESS).and_then(|witness| file_of(witness.as_ptr())) else {
                continue;
            };
            if all.iter().all(|known| known.file != file) {
                // A wider scope could hold another MPI's marks too.
                let own = reopen(&file);
                all.push(Found { family: family_of(own.as_ref().unwrap_or(scope)), file });
            }
        }
        all
    }

    /// The one MPI of the process.
    #[cfg_attr(feature = "mpi", allow(dead_code))]
    pub fn family(&self) -> Result<Family> {
        match &self.mpis()[..] {
            [] => Err(error!(
                State,
                "the program has loaded no MPI library; if it links one statically, it must export that one's symbols"
            )),
            [Found { family: Some(family), .. }] => Ok(*family),
            [only] => Err(error!(State, "the program has {only}, expected Open MPI, MPICH or the standard ABI")),
            [first, second, ..] => Err(error!(State, "the program has loaded two MPIs: {first} and {second}")),
        }
    }
}

fn reopen(file: &Path) -> Option<Library> {
    // SAFETY: an object that is loaded already runs no initialiser.
    unsafe { Library::open(Some(file), RTLD_LAZY | libc::RTLD_NOLOAD) }.ok()
}

/// Every MPI defines it, and no profiler does.
const WITNESS: &str = "PMPI_Comm_rank";

fn find(scope: &Library, name: &str) -> Option<NonNull<c_void>> {
    // SAFETY: the symbol is only taken for an address.
    unsafe { scope.get::<*mut c_void>(name) }.ok().and_then(|symbol| NonNull::new(symbol.into_raw()))
}

fn family_of(scope: &Library) -> Option<Family> {
    let (mut major, mut minor) = (0, 0);
    // The native libraries of MPI 5 have this function too, and answer -1.
    // SAFETY: that is its signature, and it may be called at any time.
    let ask = unsafe { scope.get::<extern "C" fn(&mut c_int, &mut c_int) -> c_int>("MPI_Abi_get_version") };
    if let Ok(ask) = ask {
        ask(&mut major, &mut minor);
    }
    let has = |name| find(scope, name).is_some();
    match major {
        1 => Some(Family::Standard),
        2.. => None,
        _ if has("ompi_mpi_comm_world") => Some(Family::OpenMpi),
        _ => has("MPIR_Dup_fn").then_some(Family::Mpich),
    }
}

fn path_of(name: &CStr) -> PathBuf {
    OsStr::from_bytes(name.to_bytes()).into()
}

fn file_of(address: *const c_void) -> Option<PathBuf> {
    // SAFETY: the record is all pointers, and the loader's name stays valid while it is copied.
    unsafe {
        let mut found = std::mem::zeroed::<libc::Dl_info>();
        (libc::dladdr(address, &mut found) != 0).then(|| path_of(CStr::from_ptr(found.dli_fname)))
    }
}

/// In the order of loading, without the program itself.
fn loaded_files() -> Vec<PathBuf> {
    unsafe extern "C" fn note(object: *mut libc::dl_phdr_info, _: usize, files: *mut c_void) -> c_int {
        (*files.cast::<Vec<PathBuf>>()).push(path_of(CStr::from_ptr((*object).dlpi_name)));
        0
    }
    let mut files = Vec::<PathBuf>::new();
    // SAFETY: the callback gets the list that it expects.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut files).cast()) };
    files.retain(|file| !file.as_os_str().is_empty());
    files
}

/// Keeps halox's code loaded for good, whichever file holds it, because MPI will call back into it.
pub fn pin_own_code() {
    // It fails if the file is the program itself, which stays anyway.
    std::mem::forget(file_of(pin_own_code as *const c_void).and_then(|file| reopen(&file)));
}
