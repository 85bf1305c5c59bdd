//! Which rank owns which global index.

use super::directory::{Directory, Homes};
use crate::element::Scalar;
use crate::error::{ensure, error, Error, Result};
use crate::exchange::{Context, Topic};
use crate::plan::partition::Partition;
use crate::size;
use std::fmt;

pub(super) const ACTION: &str = "creating the distribution";

/// A division of the indexes below a global size among the ranks of a context.
pub struct Distribution {
    context: Context,
    len: usize,
    kind: Kind,
}

enum Kind {
    Formula(Partition),
    Listed(Box<Directory>),
}

/// How a rank describes its own range.
#[derive(Clone, Copy)]
pub(crate) enum Share {
    Size(usize),
    Range { first: usize, size: usize },
    Weight(f32),
}

impl Distribution {
    fn by_formula(
        context: &Context,
        len: usize,
        partition: impl FnOnce() -> Result<Partition>,
    ) -> Result<Self> {
        size::product("the distribution", &[len])?;
        Ok(Self { context: context.clone(), len, kind: Kind::Formula(partition()?) })
    }

    /// Ranges of `len / ranks` indexes, rounded up. The last ranks may get less, or nothing.
    pub fn block(context: &Context, len: usize) -> Result<Self> {
        Self::by_formula(context, len, || Ok(Partition::block(len, context.size())))
    }

    /// Chunks that are dealt out to the ranks in turn.
    pub fn cyclic(context: &Context, len: usize, chunk: usize) -> Result<Self> {
        Self::by_formula(context, len, || Partition::cyclic(len, context.size(), chunk))
    }

    /// Consecutive ranges, given the size of every rank's.
    pub fn from_sizes(context: &Context, len: usize, sizes: &[usize]) -> Result<Self> {
        Self::by_formula(context, len, || Partition::ranges(len, context.size(), sizes))
    }

    /// Collective. Consecutive ranges, given the size of this rank's.
    pub fn from_own_size(context: &Context, len: usize, size: usize) -> Result<Self> {
        Self::from_shares(context, Ok((len, Share::Size(size))))
    }

    /// Collective. The same, checking that this rank's range starts at `first`.
    pub fn from_own_range(context: &Context, len: usize, first: usize, size: usize) -> Result<Self> {
        Self::from_shares(context, Ok((len, Share::Range { first, size })))
    }

    /// Collective. Consecutive ranges in proportion to each rank's weight.
    pub fn from_own_weight(context: &Context, len: usize, weight: f32) -> Result<Self> {
        Self::from_shares(context, Ok((len, Share::Weight(weight))))
    }

    pub(crate) fn from_shares(context: &Context, share: Result<(usize, Share)>) -> Result<Self> {
        let (len, share, mut shares) = context.agree(ACTION, |terms| {
            let (len, share) = share?;
            terms.same("the global size", len);
            terms.same("whether ranges come from weights", matches!(share, Share::Weight(_)));
            Ok((len, share, size::filled("the ranges", 0usize, context.size())?))
        })?;
        let mine = match share {
            Share::Weight(weight) => weight.to_bits() as usize,
            Share::Size(size) | Share::Range { size, .. } => size,
        };
        context.all_gather_bytes(Scalar::U64, &mine.to_ne_bytes(), bytemuck::cast_slice_mut(&mut shares))?;
        context.agree(ACTION, |_| {
            if let Share::Weight(_) = share {
                let weights =
                    size::collect("the ranges", shares.iter().map(|&bits| f32::from_bits(bits as u32)))?;
                return Self::by_formula(context, len, || Partition::weighted(len, &weights));
            }
            let distribution = Self::from_sizes(context, len, &shares)?;
            if let Share::Range { first, size: 1.. } = share {
                let start: usize = shares[..context.rank()].iter().sum();
                ensure!(
                    first == start,
                    Argument,
                    "the range starts at {first}, but those before it end at {start}"
                );
            }
            Ok(distribution)
        })
    }

    /// Collective. Each rank lists its indexes, in the order of its local array. An index may have no owner
    /// or several, but no rank may list it twice.
    pub fn general(context: &Context, len: usize, globals: &[usize]) -> Result<Self> {
        Self::from_list(context, Ok((len, globals)))
    }

    pub(crate) fn from_list(context: &Context, list: Result<(usize, &[usize])>) -> Result<Self> {
        let (len, directory) = Directory::new(context, list)?;
        Ok(Self { context: context.clone(), len, kind: Kind::Listed(Box::new(directory)) })
    }

    /// The context that it divides the indexes over.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The number of indexes on all ranks.
    pub fn global_len(&self) -> usize {
        self.len
    }

    /// The number of indexes on this rank.
    pub fn local_len(&self) -> usize {
        match &self.kind {
            Kind::Formula(partition) => partition.local_len(self.context.rank()),
            Kind::Listed(directory) => directory.globals.len(),
        }
    }

    /// The local index of `global`, if this rank owns it.
    pub fn to_local(&self, global: usize) -> Option<usize> {
        match &self.kind {
            Kind::Formula(partition) => partition
                .locate(global)
                .filter(|(owner, _)| *owner == self.context.rank())
                .map(|(_, local)| local),
            Kind::Listed(directory) => match directory.locals() {
                Ok(locals) => locals.get(&global).copied(),
                Err(_) => directory.globals.iter().position(|&own| own == global),
            },
        }
    }

    /// The global index of `local`.
    pub fn to_global(&self, local: usize) -> Result<usize> {
        let len = self.local_len();
        ensure!(local < len, Argument, "the local index is {local}, but the rank has {len} indexes");
        Ok(match &self.kind {
            Kind::Formula(partition) => partition.global(self.context.rank(), local),
            Kind::Listed(directory) => directory.globals[local],
        })
    }

    /// The owner of each index, or -1. Of several owners it is this rank, or else the next one up, round the
    /// ring. Collective for a [general](Self::general) distribution, and local for the others.
    pub fn owners(&self, globals: &[usize]) -> Result<Vec<i32>> {
        self.find_owners(Ok(globals))
    }

    pub(crate) fn find_owners(&self, globals: Result<&[usize]>) -> Result<Vec<i32>> {
        let topic = Topic::new("finding owners");
        match &self.kind {
            Kind::Formula(partition) => partition.owners(globals?),
            Kind::Listed(directory) => {
                Ok(self.context.confirm(topic, directory.find(topic, globals)?)?.owners)
            }
        }
    }

    /// See [`Directory::find`]. It is local if the owners have a formula.
    pub(super) fn find_homes(&self, topic: Topic, globals: Result<&[usize]>) -> Result<Result<Homes>> {
        match &self.kind {
            Kind::Formula(partition) => Ok(globals
                .and_then(|globals| size::copied("the owners", globals))
                .and_then(|globals| Homes::of(globals, |global| partition.locate(global)))),
            Kind::Listed(directory) => directory.find(topic, globals),
        }
    }

    /// [`Self::to_local`] for many indexes.
    pub(super) fn local_numbers(&self) -> Result<impl Fn(usize) -> Option<usize> + '_> {
        let range = match &self.kind {
            Kind::Formula(partition) => partition.range(self.context.rank()),
            Kind::Listed(directory) => directory.locals().map(|_| None)?,
        };
        Ok(move |global: usize| match &range {
            Some(range) => {
                Some(global.wrapping_sub(range.start)).filter(|&local| local < range.end - range.start)
            }
            None => self.to_local(global),
        })
    }

    /// A number that is equal on ranks whose distributions go together.
    pub(super) fn identity(&self) -> usize {
        match &self.kind {
            Kind::Formula(partition) => partition.digest() as usize,
            Kind::Listed(directory) => directory.identity(),
        }
    }

    /// The same in words.
    pub(super) fn describe(&self) -> impl fmt::Display + '_ {
        struct Description<'a>(&'a Distribution);
        impl fmt::Display for Description<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match &self.0.kind {
                    Kind::Formula(partition) => partition.fmt(f),
                    Kind::Listed(_) => write!(f, "{} listed indexes", self.0.len),
                }
            }
        }
        Description(self)
    }

    pub(super) fn unowned(&self, global: usize) -> Error {
        error!(Argument, "no rank owns index {} of the {} in the distribution", global as i64, self.len)
    }
}
