//! In checking mode, the C handles that exist.

use super::{is_child, lock, process};
use crate::error::{ensure, warn, Result};
use crate::settings::Settings;
use once_cell::sync::Lazy;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// Handles can exist before any context, so this does not wait for one's settings.
static CHECKING: Lazy<bool> = Lazy::new(|| Settings::from_environment().is_ok_and(|settings| settings.check));
static LIVE: Mutex<BTreeMap<usize, &'static str>> = Mutex::new(BTreeMap::new());

fn name_of<T>() -> &'static str {
    std::any::type_name::<T>().rsplit("::").next().unwrap_or_default()
}

#[inline]
pub fn created<T>(handle: *mut T) -> *mut T {
    if *CHECKING && !is_child() {
        lock(&LIVE).insert(handle.addr(), name_of::<T>());
    }
    handle
}

#[inline]
pub fn destroyed<T>(handle: *mut T) -> Result<()> {
    if *CHECKING && !is_child() {
        let (mut live, name) = (lock(&LIVE), name_of::<T>());
        ensure!(
            live.get(&handle.addr()) == Some(&name),
            Argument,
            "{handle:?} is no {name}, or has been destroyed already"
        );
        live.remove(&handle.addr());
    }
    Ok(())
}

pub(super) fn report_leaks() {
    let mut counts = BTreeMap::<_, usize>::new();
    lock(&LIVE).values().for_each(|name| *counts.entry(*name).or_default() += 1);
    if !counts.is_empty() {
        let counts: Vec<_> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
        warn(format_args!("process {} has leaked {}", process(), counts.join(", ")));
    }
}
