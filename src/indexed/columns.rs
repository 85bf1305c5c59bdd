//! A halo for the columns of a sparse matrix, and their local numbers.

use super::{Distribution, GhostOrder, Halo};
use crate::error::{ensure, Result};
use crate::size;
use rustc_hash::FxHashMap;
use std::cell::Cell;

const WHAT: &str = "the ghost columns";

/// An integer type for local column numbers.
pub trait LocalIndex: Copy + sealed::Index {}

mod sealed {
    pub trait Index {
        const MOST: usize;
        fn of(index: usize) -> Self;
    }
}

macro_rules! local_indexes {
    ($($T:ty)+) => {$(
        impl LocalIndex for $T {}
        impl sealed::Index for $T {
            const MOST: usize = <$T>::MAX as usize;
            #[inline]
            fn of(index: usize) -> Self { index as Self }
        }
    )+};
}
local_indexes!(i32 u32 i64 u64 usize);

impl Halo {
    /// Collective. A halo with one ghost for each distinct index among `columns` that this rank does not own. It sets
    /// `locals[k]` to the place of `columns[k]` in an array of the owned elements followed by the ghosts.
    ///
    /// By owner, the ghosts of one owner ascend. As required, ghosts are in order of their first appearance.
    pub fn from_columns<T: LocalIndex>(
        distribution: &Distribution,
        columns: &[usize],
        locals: &mut [T],
        order: GhostOrder,
    ) -> Result<Self> {
        let locals = Cell::from_mut(locals).as_slice_of_cells();
        Self::renumbering(distribution, Ok((columns.iter().copied(), locals, order)))
    }

    /// Each column is read before its local number is written, so the two may share their memory.
    pub(crate) fn renumbering<T: LocalIndex>(
        distribution: &Distribution,
        arguments: Result<(impl ExactSizeIterator<Item = usize> + Clone, &[Cell<T>], GhostOrder)>,
    ) -> Result<Self> {
        let (owned, mut ghosts, mut required) = (distribution.local_len(), FxHashMap::default(), Vec::new());
        let listed = arguments.and_then(|(columns, locals, order)| {
            let (count, room) = (columns.len(), locals.len());
            ensure!(count == room, Argument, "there are {room} local numbers for {count} columns");
            let to_local = distribution.local_numbers()?;
            for column in columns.clone().filter(|&column| to_local(column).is_none()) {
                ghosts
                    .try_reserve(1)
                    .map_err(|_| size::out_of_memory(WHAT, 4 * size_of_val(&required[..])))?;
                if ghosts.insert(column, 0).is_none() {
                    size::push(WHAT, &mut required, column)?;
                }
            }
            let (all, most) = (owned + required.len(), T::MOST);
            ensure!(
                all.saturating_sub(1) <= most,
                Argument,
                "there are {all} local columns, but their type ends at {most}"
            );
            if order == GhostOrder::ByOwner {
                required.sort_unstable();
            }
            Ok((columns, locals, order, to_local))
        });
        let asked = listed.as_ref().map(|listed| (&required[..], listed.2)).map_err(Clone::clone);
        let mut halo = Self::from_required(distribution, asked)?;
        let (columns, locals, _, to_local) = listed?;
        // A halo from columns has no use for its slots, and nothing may fail now.
        halo.columns = std::mem::take(&mut halo.slots);
        for (column, slot) in required.iter().zip(&halo.columns) {
            ghosts.get_mut(column).into_iter().for_each(|ghost| *ghost = owned + slot);
        }
        ghosts.iter().for_each(|(&column, &local)| halo.columns[local - owned] = column);
        for (column, local) in columns.zip(locals) {
            local.set(T::of(to_local(column).unwrap_or_else(|| ghosts[&column])));
        }
        Ok(halo)
    }

    /// The global index of each ghost. It is empty unless the halo was made from columns.
    pub fn ghost_columns(&self) -> &[usize] {
        &self.columns
    }
}
