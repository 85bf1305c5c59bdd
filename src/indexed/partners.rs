//! Communication plans: how many elements go to, or come from, each partner.

use crate::element::{Element, Value};
use crate::error::{ensure, error, Result};
use crate::exchange::{Context, Dealing, Notes, Request, Stretch, Topic, Waiting};
use crate::size;
use rustc_hash::FxHashMap;

const ENTRIES: &str = "the plan's entries";

/// One partner's range of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlanEntry {
    /// The partner.
    pub rank: usize,
    /// How many elements.
    pub quantity: usize,
    /// The sum of the quantities before it.
    pub offset: usize,
}

/// A plain value: entries in ascending order of rank.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommunicationPlan {
    entries: Vec<PlanEntry>,
}

impl CommunicationPlan {
    /// `partners` are ranks, in ascending order, with their quantities.
    pub(crate) fn from_partners(partners: impl IntoIterator<Item = (usize, usize)>) -> Result<Self> {
        let mut end = 0;
        let entry = |(rank, quantity)| {
            let offset = end;
            end = size::sum("the plan", &[offset, quantity])?;
            Ok(PlanEntry { rank, quantity, offset })
        };
        Ok(Self { entries: size::try_collect(ENTRIES, partners.into_iter().map(entry))? })
    }

    /// A plan with `quantities[rank]` for each rank. With `compress`, zeros get no entry.
    pub fn from_quantities(quantities: &[usize], compress: bool) -> Result<Self> {
        Self::from_partners(
            quantities.iter().copied().enumerate().filter(|&(_, quantity)| quantity > 0 || !compress),
        )
    }

    /// A plan that counts how often each of `ranks` ranks occurs in `owners`.
    pub fn from_owners(ranks: usize, owners: &[i32], compress: bool) -> Result<Self> {
        let mut counts = FxHashMap::<usize, usize>::default();
        for same in owners.chunk_by(|one, next| one == next) {
            ensure!(
                (same[0] as usize) < ranks,
                Argument,
                "an owner is {}, expected 0 to {}",
                same[0],
                ranks as i64 - 1
            );
            counts
                .try_reserve(1)
                .map_err(|_| size::out_of_memory(ENTRIES, counts.len() * size_of::<PlanEntry>()))?;
            *counts.entry(same[0] as usize).or_default() += same.len();
        }
        if !compress {
            return Self::from_partners(
                (0..ranks).map(|rank| (rank, counts.get(&rank).copied().unwrap_or(0))),
            );
        }
        let mut partners = size::collect(ENTRIES, counts)?;
        partners.sort_unstable();
        Self::from_partners(partners)
    }

    /// The entries.
    pub fn entries(&self) -> &[PlanEntry] {
        &self.entries
    }

    /// The sum of the quantities.
    pub fn total(&self) -> usize {
        self.entries.last().map_or(0, |last| last.offset + last.quantity)
    }

    fn with_quantities(&self, quantity: impl Fn(&PlanEntry) -> usize) -> Result<Self> {
        Self::from_partners(self.entries.iter().map(|entry| (entry.rank, quantity(entry))))
    }

    /// The plan without its zero entries.
    pub fn compressed(&self) -> Self {
        Self { entries: self.entries.iter().copied().filter(|entry| entry.quantity > 0).collect() }
    }

    /// The same, for callers who are told when memory runs out.
    pub(crate) fn try_compressed(&self) -> Result<Self> {
        Ok(Self {
            entries: size::collect(ENTRIES, self.entries.iter().copied().filter(|entry| entry.quantity > 0))?,
        })
    }

    /// The plan for `factor` values per element.
    pub fn scaled(&self, factor: usize) -> Result<Self> {
        self.with_quantities(|entry| entry.quantity.saturating_mul(factor))
    }

    /// The plan for `counts[i]` values for element i. Entries that become zero stay.
    pub fn expanded(&self, counts: &[usize]) -> Result<Self> {
        ensure!(
            counts.len() == self.total(),
            Argument,
            "there are {} counts for {} elements",
            counts.len(),
            self.total()
        );
        self.with_quantities(|entry| {
            counts[entry.offset..][..entry.quantity].iter().fold(0, |sum, &count| sum.saturating_add(count))
        })
    }

    /// Collective. The plan whose quantity for p is p's quantity for this rank. It has no zero entries.
    pub fn transposed(&self, context: &Context) -> Result<Self> {
        Self::transpose(Ok(self), context)
    }

    pub(crate) fn transpose(plan: Result<&Self>, context: &Context) -> Result<Self> {
        let write = |own: &mut Option<_>, notes: &mut Notes| {
            for entry in plan?.within(context)?.iter().filter(|entry| entry.quantity > 0) {
                match entry.rank == context.rank() {
                    true => *own = Some((entry.rank, entry.quantity)),
                    false => notes.add_value(entry.rank, entry.quantity)?,
                }
            }
            Ok(())
        };
        let read = |own: &mut Option<_>, notes: Result<&Notes>| {
            let mut partners = size::collect(ENTRIES, notes?.values().chain(*own))?;
            partners.sort_unstable();
            Self::from_partners(partners)
        };
        let topic = Topic::new("transposing a plan");
        context.confirm(topic, context.discover(topic, &mut None, write, read)?)
    }

    fn within(&self, context: &Context) -> Result<&[PlanEntry]> {
        match self.entries.last().filter(|last| last.rank >= context.size()) {
            Some(last) => Err(error!(
                Argument,
                "the plan has an entry for rank {}, but there are {} ranks",
                last.rank,
                context.size()
            )),
            None => Ok(&self.entries),
        }
    }
}

impl Context {
    /// Sends each entry's range of `send` to its partner, and fills the ranges of `receive`. Only partners
    /// take part, and any two must begin their exchanges in the same order.
    pub fn exchange_by_plan<T: Value>(
        &self,
        send_plan: &CommunicationPlan,
        send: &[T],
        receive_plan: &CommunicationPlan,
        receive: &mut [T],
    ) -> Result<()> {
        for (name, len, plan) in [("send", send.len(), send_plan), ("receive", receive.len(), receive_plan)] {
            ensure!(
                len >= plan.total(),
                Argument,
                "the {name} array has {len} elements, but its plan needs {}",
                plan.total()
            );
        }
        let (source, target) = (send.as_ptr().cast(), receive.as_mut_ptr().cast());
        // SAFETY: both slices are long enough, and borrowed until the request is over.
        unsafe {
            self.start_by_plan(
                Element::of::<T>(),
                (send_plan, source),
                (receive_plan, target),
                Waiting::AtOnce,
            )
        }?
        .wait()
    }

    /// # Safety
    /// The arrays must be apart and hold their plans' totals. The target must last as long as the request.
    /// So must the source if the caller waits at once.
    pub(crate) unsafe fn start_by_plan(
        &self,
        element: Element,
        send: (&CommunicationPlan, *const u8),
        receive: (&CommunicationPlan, *mut u8),
        waiting: Waiting,
    ) -> Result<Request> {
        let stretch =
            |entry: &PlanEntry| Stretch { rank: entry.rank, start: entry.offset, len: entry.quantity };
        let (sends, receives) =
            (send.0.within(self)?.iter().map(stretch), receive.0.within(self)?.iter().map(stretch));
        self.partners().begin(
            self,
            (Dealing::ByPlan, waiting),
            element,
            (sends, send.1),
            (receives, receive.1),
        )
    }
}
