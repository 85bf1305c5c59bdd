//! Collectives on a context. They are MPI's own, behind checks; on one rank they are copies.
//!
//! MPI writes past a buffer when the ranks' counts differ. So in checking mode, and for safe Rust, the ranks
//! first compare their arguments.

mod exact_sum;
mod reduce;
mod ring;

use crate::element::{Op, Scalar, Value};
use crate::error::{ensure, error, Result};
use crate::exchange::Context;
use crate::size;
use crate::transport::mpi::{self, Comm, Shares};
use bytemuck::{cast_slice, cast_slice_mut};

/// How far MPI may be used from several threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum ThreadLevel {
    Single,
    Funneled,
    Serialized,
    Multiple,
}

/// A collective between one buffer on every rank and a larger one that holds a share for each.
#[derive(Clone, Copy)]
pub(crate) enum Spread {
    Gather,
    Scatter,
}

fn check_len(name: &str, found: usize, expected: usize) -> Result<()> {
    ensure!(found == expected, Argument, "{name} has {found} bytes, expected {expected}");
    Ok(())
}

fn in_scalars<T: Value>(sizes: &[usize]) -> Vec<usize> {
    sizes.iter().map(|size| size.saturating_mul(size_of::<T>() / T::SCALAR.size())).collect()
}

/// A collective call as all ranks must make it.
#[derive(Clone, Copy)]
struct Arguments {
    action: &'static str,
    scalar: Scalar,
    /// Each rank's share.
    bytes: usize,
    root: Option<usize>,
    op: Option<Op>,
}

impl Arguments {
    fn of(action: &'static str, scalar: Scalar, bytes: usize) -> Self {
        Self { action, scalar, bytes, root: None, op: None }
    }
}

impl Context {
    /// Collective, where the context verifies its collectives.
    fn verify(&self, Arguments { action, scalar, bytes, root, op }: Arguments) -> Result<()> {
        if !self.verifies_collectives() {
            return self.agreement().check_in_step();
        }
        self.agree(action, |terms| {
            root.into_iter().for_each(|root| terms.same("the root", root));
            op.into_iter().for_each(|op| terms.same("the operation", format_args!("{op:?}")));
            match self.checks() || op.is_some() {
                true => terms.same("the type", scalar),
                false => terms.same("the bytes of a number", scalar.size()),
            }
            terms.same("the count", bytes / scalar.size());
            Ok(())
        })
    }

    /// Passes on a collective call's `arguments`. Where the call is verified, bad ones fail it on all ranks.
    pub(crate) fn screen<T>(&self, arguments: Result<T>) -> Result<T> {
        match arguments {
            Err(error) if self.verifies_collectives() => self.agree("a collective call", |_| Err(error)),
            checked => checked,
        }
    }

    /// Runs `collective`, or copies `from` to `to` in a serial context.
    fn collectively(
        &self,
        from: &[u8],
        to: &mut [u8],
        collective: impl FnOnce(&Comm, &[u8], &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let Some(comm) = self.comm() else {
            return check_len("the result", to.len(), from.len()).map(|()| to.copy_from_slice(from));
        };
        // An empty slice may have the address 1, which Open MPI takes for `MPI_IN_PLACE`.
        let (no_source, mut no_target) = ([0], [0]);
        let from = if from.is_empty() { &no_source[..0] } else { from };
        collective(comm, from, if to.is_empty() { &mut no_target[..0] } else { to })
    }

    /// `rank`, if there is such a rank.
    pub(crate) fn check_rank(&self, rank: i64, name: &str) -> Result<usize> {
        ensure!(
            (0..self.size() as i64).contains(&rank),
            Argument,
            "{name} is {rank}, expected 0 to {}",
            self.size() - 1
        );
        Ok(rank as usize)
    }

    /// What MPI has granted. A serial context allows everything.
    pub fn thread_level(&self) -> Result<ThreadLevel> {
        use ThreadLevel::*;
        self.check_running()?;
        self.comm()
            .map_or(Ok(Multiple), |_| Ok([Single, Funneled, Serialized, Multiple][mpi::thread_level()?]))
    }

    /// Collective. Returns once every rank has called it.
    pub fn barrier(&self) -> Result<()> {
        self.verify(Arguments::of("the barrier", Scalar::Byte, 0))?;
        self.collectively(&[], &mut [], |comm, _, _| comm.barrier())
    }

    /// Collective. Replaces `data` with that of `root`.
    pub fn broadcast<T: Value>(&self, data: &mut [T], root: usize) -> Result<()> {
        self.broadcast_bytes(T::SCALAR, cast_slice_mut(data), root)
    }

    pub(crate) fn broadcast_bytes(&self, scalar: Scalar, data: &mut [u8], root: usize) -> Result<()> {
        let root = self.screen(self.check_rank(root as i64, "the root"))?;
        // MPI sees plain bytes, so only the checking mode minds their type.
        let scalar =
            if self.checks() && data.len().is_multiple_of(scalar.size()) { scalar } else { Scalar::Byte };
        self.verify(Arguments { root: Some(root), ..Arguments::of("the broadcast", scalar, data.len()) })?;
        self.collectively(&[], &mut [], |comm, _, _| comm.broadcast(data, root))
    }

    /// Collective. Combines `mine` of all ranks, element by element. The result has the same bits on every rank
    /// and MPI, whichever rank holds which value: a sum of floats is exact and then rounded once, integers wrap
    /// round, a NaN wins, and -0.0 is less than 0.0.
    pub fn all_reduce<T: Value>(&self, op: Op, mine: &[T], all: &mut [T]) -> Result<()> {
        self.reduce_bytes(T::SCALAR, op, cast_slice(mine), cast_slice_mut(all))
    }

    pub(crate) fn reduce_bytes(&self, scalar: Scalar, op: Op, mine: &[u8], all: &mut [u8]) -> Result<()> {
        self.screen(op.check(scalar).and_then(|()| check_len("the result", all.len(), mine.len())))?;
        self.verify(Arguments { op: Some(op), ..Arguments::of("the reduction", scalar, mine.len()) })?;
        self.collectively(mine, all, |comm, mine, all| reduce::all_reduce(comm, scalar.real(), op, mine, all))
    }

    /// Collective. The largest `value` of all ranks, and the smallest `location` that was passed with it.
    pub fn max_location<T: Value + PartialEq>(&self, value: T, location: i64) -> Result<(T, i64)> {
        let (mut largest, mut smallest) = ([value], [location]);
        self.all_reduce(Op::Max, &[value], &mut largest)?;
        // A NaN equals nothing, not even itself, and it has won.
        #[allow(clippy::eq_op)]
        let holds = value == largest[0] || value != value;
        self.all_reduce(Op::Min, &[if holds { location } else { i64::MAX }], &mut smallest)?;
        Ok((largest[0], smallest[0]))
    }

    /// Collective. Everyone's `mine`, in order of rank.
    pub fn all_gather<T: Value>(&self, mine: &[T]) -> Result<Vec<T>> {
        let len = size::product("the result", &[mine.len(), self.size()]);
        let mut all = self.screen(len.and_then(|len| size::filled("the result", T::zeroed(), len)))?;
        self.all_gather_bytes(T::SCALAR, cast_slice(mine), cast_slice_mut(&mut all)).map(|()| all)
    }

    pub(crate) fn all_gather_bytes(&self, scalar: Scalar, mine: &[u8], all: &mut [u8]) -> Result<()> {
        self.verify(Arguments::of("the all-gather", scalar, mine.len()))?;
        self.collectively(mine, all, |comm, mine, all| comm.gather(scalar, mine, all, None))
    }

    /// Collective. Share j of `send` becomes this rank's share of `receive` on rank j.
    pub fn all_to_all<T: Value>(&self, send: &[T], receive: &mut [T]) -> Result<()> {
        let (len, ranks) = (send.len(), self.size());
        if !len.is_multiple_of(ranks) {
            return self.screen(Err(error!(Argument, "{len} elements do not divide among {ranks} ranks")));
        }
        self.all_to_all_bytes(T::SCALAR, cast_slice(send), cast_slice_mut(receive))
    }

    pub(crate) fn all_to_all_bytes(&self, scalar: Scalar, send: &[u8], receive: &mut [u8]) -> Result<()> {
        self.screen(check_len("the receive array", receive.len(), send.len()))?;
        self.verify(Arguments::of("the all-to-all", scalar, send.len() / self.size()))?;
        self.collectively(send, receive, |comm, send, receive| comm.all_to_all(scalar, send, receive))
    }

    /// Collective. Collects everyone's `mine`, all of one length, in `all` on `root`.
    pub fn gather<T: Value>(&self, mine: &[T], all: &mut [T], root: usize) -> Result<()> {
        self.spread_evenly(Spread::Gather, T::SCALAR, cast_slice(mine), cast_slice_mut(all), root)
    }

    /// Collective. The reverse of [`Self::gather`].
    pub fn scatter<T: Value>(&self, all: &[T], mine: &mut [T], root: usize) -> Result<()> {
        self.spread_evenly(Spread::Scatter, T::SCALAR, cast_slice(all), cast_slice_mut(mine), root)
    }

    /// Collective. [`Self::gather`] for `sizes[rank]` elements from each rank. Only `root` needs the sizes.
    pub fn gather_variable<T: Value>(
        &self,
        mine: &[T],
        all: &mut [T],
        sizes: &[usize],
        root: usize,
    ) -> Result<()> {
        self.spread_unevenly(
            Spread::Gather,
            T::SCALAR,
            Ok((cast_slice(mine), cast_slice_mut(all), &in_scalars::<T>(sizes))),
            root,
        )
    }

    /// Collective. The reverse of [`Self::gather_variable`].
    pub fn scatter_variable<T: Value>(
        &self,
        all: &[T],
        mine: &mut [T],
        sizes: &[usize],
        root: usize,
    ) -> Result<()> {
        self.spread_unevenly(
            Spread::Scatter,
            T::SCALAR,
            Ok((cast_slice(all), cast_slice_mut(mine), &in_scalars::<T>(sizes))),
            root,
        )
    }

    pub(crate) fn spread_evenly(
        &self,
        spread: Spread,
        scalar: Scalar,
        from: &[u8],
        to: &mut [u8],
        root: usize,
    ) -> Result<()> {
        let (mine, all) = spread.mine_and_all(from.len(), to.len());
        if self.screen(self.check_rank(root as i64, "the root"))? == self.rank() {
            self.screen(check_len("the root's array", all, mine.saturating_mul(self.size())))?;
        }
        let action = ["the gather", "the scatter"][spread as usize];
        self.verify(Arguments { root: Some(root), ..Arguments::of(action, scalar, mine) })?;
        self.collectively(from, to, |comm, from, to| match spread {
            Spread::Gather => comm.gather(scalar, from, to, Some(root)),
            Spread::Scatter => comm.scatter(scalar, from, to, root),
        })
    }

    /// Only the root knows the sizes, so the ranks' counts are checked there first, and all hear the verdict.
    pub(crate) fn spread_unevenly(
        &self,
        spread: Spread,
        scalar: Scalar,
        buffers: Result<(&[u8], &mut [u8], &[usize])>,
        root: usize,
    ) -> Result<()> {
        let is_root = self.screen(self.check_rank(root as i64, "the root"))? == self.rank();
        let (mine, all) =
            buffers.as_ref().map_or((0, 0), |(from, to, _)| spread.mine_and_all(from.len(), to.len()));
        let mut counts = vec![0u64; if is_root { self.size() } else { 0 }];
        self.gather(
            &[if buffers.is_ok() { (mine / scalar.size()) as u64 } else { u64::MAX }],
            &mut counts,
            root,
        )?;
        let (from, to, shares) = self.agree(["gathering", "scattering"][spread as usize], |terms| {
            terms.same("the bytes of a number", scalar.size());
            if self.checks() {
                terms.same("the type", scalar);
            }
            let (from, to, sizes) = buffers?;
            let sizes = if is_root { sizes } else { &[] };
            ensure!(
                sizes.len() == counts.len(),
                Argument,
                "there are {} sizes, expected {}",
                sizes.len(),
                counts.len()
            );
            for (rank, (&size, &count)) in sizes.iter().zip(&counts).enumerate() {
                ensure!(
                    size as u64 == count || count == u64::MAX,
                    Mismatch,
                    "the size for rank {rank} is {size}, but its count is {count}"
                );
            }
            let shares = Shares::new(sizes)?;
            if is_root {
                check_len("the root's array", all, sizes.iter().sum::<usize>() * scalar.size())?;
            }
            Ok((from, to, shares))
        })?;
        self.collectively(from, to, |comm, from, to| match spread {
            Spread::Gather => comm.gather_shares(scalar, from, to, &shares, root),
            Spread::Scatter => comm.scatter_shares(scalar, from, to, &shares, root),
        })
    }
}

impl Spread {
    /// Sorts what belongs to the source and the target into this rank's and the root's.
    pub fn mine_and_all<T>(self, from: T, to: T) -> (T, T) {
        match self {
            Self::Gather => (from, to),
            Self::Scatter => (to, from),
        }
    }
}
