//! Which rank owns which global index.

use crate::element::Scalar;
use crate::error::{ensure, error, Error, Result};
use crate::exchange::{Context, Topic};
use crate::irregular::Irregular;
use crate::plan::partition::Partition;
use crate::size;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::fmt;

const ACTION: &str = "creating the distribution";
const DIRECTORY: &str = "the directory of owners";
const OWNERS: &str = "the owners";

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

/// Owners that have no formula. Each index is registered with a keeper that does have one, so any rank
/// finds any owner with one question and one answer.
struct Directory {
    globals: Vec<usize>,
    locals: FxHashMap<usize, usize>,
    keepers: Partition,
    register: Register,
    post: RefCell<Irregular>,
}

/// The indexes that a rank keeps, each with an owner.
struct Register {
    /// In ascending order.
    entries: Vec<(usize, i32)>,
    /// Where each bucket of `1 << shift` indexes from `lowest` starts. A search of all entries would miss
    /// the cache at most of its steps.
    starts: Vec<usize>,
    lowest: usize,
    shift: u32,
}

impl Register {
    const ENTRIES_PER_BUCKET: usize = 4;

    fn new(mut entries: Vec<(usize, i32)>) -> Result<Self> {
        entries.sort_unstable();
        let [lowest, highest] =
            [entries.first(), entries.last()].map(|entry| entry.map_or(0, |entry| entry.0));
        let width = (highest - lowest) / entries.len().div_ceil(Self::ENTRIES_PER_BUCKET).max(1);
        let shift = width.next_power_of_two().trailing_zeros();
        let mut starts = size::filled(DIRECTORY, 0, ((highest - lowest) >> shift) + 2)?;
        entries.iter().for_each(|entry| starts[((entry.0 - lowest) >> shift) + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        Ok(Self { entries, starts, lowest, shift })
    }

    /// The first owner of `global` from `asker` on, round the ring.
    fn owner(&self, global: usize, asker: i32) -> Option<i32> {
        let bucket = global.checked_sub(self.lowest)? >> self.shift;
        let &[start, end] = self.starts.get(bucket..)?.first_chunk()?;
        let entries = &self.entries[start..end];
        let owner_from = |rank| {
            let at = entries.partition_point(|&entry| entry < (global, rank));
            entries.get(at).filter(|entry| entry.0 == global).map(|entry| entry.1)
        };
        owner_from(0).map(|first| if first < asker { owner_from(asker).unwrap_or(first) } else { first })
    }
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
        let (len, globals, locals) = context.agree(ACTION, |terms| {
            let (len, globals) = list?;
            terms.same("the global size", size::product("the distribution", &[len])?);
            let mut locals = FxHashMap::default();
            locals
                .try_reserve(globals.len())
                .map_err(|_| size::out_of_memory(DIRECTORY, 2 * size_of_val(globals)))?;
            for (local, &global) in globals.iter().enumerate() {
                ensure!(
                    global < len,
                    Argument,
                    "index {local} of the list is {}, expected 0 to {}",
                    global as i64,
                    len as i64 - 1
                );
                ensure!(
                    locals.insert(global, local).is_none(),
                    Argument,
                    "the list has index {global} twice"
                );
            }
            Ok((len, size::copied(DIRECTORY, globals)?, locals))
        })?;
        let (keepers, mut post) = (Partition::block(len, context.size()), Irregular::new(context, true)?);
        post.set_name("directory");
        let destinations = size::collect(DIRECTORY, globals.iter().map(|&global| keeper(&keepers, global)));
        let kept = post.deliver(destinations.as_deref().map_err(Clone::clone), &globals)?;
        let register = context.agree(ACTION, |_| {
            let mut entries = size::collect(DIRECTORY, kept?.into_iter().map(|global| (global, 0)))?;
            post.each_source(|rank, arrivals| {
                entries[arrivals].iter_mut().for_each(|entry| entry.1 = rank as i32)
            })?;
            Register::new(entries)
        })?;
        let directory = Directory { globals, locals, keepers, register, post: RefCell::new(post) };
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
            Kind::Listed(directory) => directory.locals.get(&global).copied(),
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
        let directory = match &self.kind {
            Kind::Formula(partition) => {
                return size::collect(OWNERS, globals?.iter().map(|&global| keeper(partition, global)))
            }
            Kind::Listed(directory) => directory,
        };
        let (mut owners, post) = (Vec::new(), &mut directory.post.borrow_mut());
        let destinations = globals.clone().and_then(|globals| {
            let own = |global| directory.locals.contains_key(global);
            owners = size::collect(
                OWNERS,
                globals.iter().map(|global| if own(global) { self.context.rank() as i32 } else { -1 }),
            )?;
            let ask = |(&global, &owner)| {
                if owner < 0 {
                    keeper(&directory.keepers, global)
                } else {
                    Irregular::DROP
                }
            };
            size::collect(OWNERS, globals.iter().zip(&owners).map(ask))
        });
        let questions =
            post.deliver(destinations.as_deref().map_err(Clone::clone), globals.unwrap_or_default())?;
        let answers = questions.and_then(|questions| {
            let mut answers = size::filled(OWNERS, -1, questions.len())?;
            post.each_source(|asker, arrivals| {
                for at in arrivals {
                    answers[at] = directory.register.owner(questions[at], asker as i32).unwrap_or(-1);
                }
            })?;
            Ok(answers)
        });
        let replied = post.answer(answers.as_deref().map_err(Clone::clone), &mut owners);
        self.context.confirm(Topic::new("finding owners"), replied).map(|()| owners)
    }

    /// A description that is equal on ranks whose distributions go together.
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

/// The owner by formula. An index out of range gets -1, which is also [`Irregular::DROP`].
fn keeper(partition: &Partition, global: usize) -> i32 {
    partition.locate(global).map_or(Irregular::DROP, |(owner, _)| owner as i32)
}
