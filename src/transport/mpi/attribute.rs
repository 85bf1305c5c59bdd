//! What halox hangs on the application's communicators.

use super::{call, constant, RawComm, ENDED, FORKED};
use crate::error::Result;
use once_cell::sync::OnceCell;
use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::sync::atomic::Ordering;

/// One value of type `T` per communicator. It is not passed on to duplicates, and is dropped when the
/// communicator is freed. Handles get reused, so a table keyed by them would go wrong.
pub struct Cache<T> {
    key: OnceCell<Result<c_int>>,
    value: PhantomData<fn() -> T>,
}

impl<T> Cache<T> {
    pub const fn new() -> Self {
        Self { key: OnceCell::new(), value: PhantomData }
    }

    fn key(&self) -> Result<c_int> {
        unsafe extern "C" fn skip(
            _: RawComm,
            _: c_int,
            _: *mut c_void,
            _: *mut c_void,
            _: *mut c_void,
            copy: *mut c_int,
        ) -> c_int {
            *copy = 0;
            0
        }
        unsafe extern "C" fn delete<T>(_: RawComm, _: c_int, value: *mut c_void, _: *mut c_void) -> c_int {
            let _ = catch_unwind(AssertUnwindSafe(|| drop(Box::from_raw(value.cast::<T>()))));
            0
        }
        let create = || {
            let mut key = 0;
            call!(MPI_Comm_create_keyval(Some(skip), Some(delete::<T>), &mut key, std::ptr::null_mut()))
                .map(|()| key)
        };
        self.key.get_or_init(create).clone()
    }

    pub fn get(&self, comm: RawComm) -> Result<Option<T>>
    where
        T: Clone,
    {
        let (mut value, mut found) = (std::ptr::null::<T>(), 0);
        call!(MPI_Comm_get_attr(comm, self.key()?, (&raw mut value).cast(), &mut found))?;
        // SAFETY: only `set` stores under this key, and the value lives as long as the attribute.
        Ok((found != 0).then(|| unsafe { &*value }.clone()))
    }

    pub fn set(&self, comm: RawComm, value: T) -> Result<()> {
        call!(MPI_Comm_set_attr(comm, self.key()?, Box::into_raw(Box::new(value)).cast()))
    }
}

/// Runs `clean_up` at the start of `MPI_Finalize`, while MPI still works, but not in the child of a fork.
/// Only the first call counts.
pub fn at_finalize(clean_up: fn()) -> Result<()> {
    struct Hook(fn());
    impl Drop for Hook {
        fn drop(&mut self) {
            if super::is_forked() {
                return;
            }
            self.0();
            super::token::release_idle();
            ENDED.store(true, Ordering::Relaxed);
        }
    }
    static HOOKS: Cache<Hook> = Cache::new();
    static SET: OnceCell<Result<()>> = OnceCell::new();
    extern "C" fn in_child() {
        FORKED.store(true, Ordering::Relaxed);
        ENDED.store(true, Ordering::Relaxed);
    }
    let set = || {
        super::loaded::pin_own_code();
        // SAFETY: the handler only sets flags.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
        HOOKS.set(constant!(RSMPI_COMM_SELF), Hook(clean_up))
    };
    SET.get_or_init(set).clone()
}
