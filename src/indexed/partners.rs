//! Communication plans: how many elements go to, or come from, each partner.

use crate::element::{Element, Value};
use crate::error::{ensure, error, Result};
use crate::exchange::{Context, Notes, Request, Stretch};
use crate::size;
use std::collections::BTreeMap;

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
        let (mut entries, mut offset) = (Vec::new(), 0usize);
        for (rank, quantity) in partners {
            size::reserve(&mut entries, 1)?;
            entries.push(PlanEntry { rank, quantity, offset });
            offset = size::sum("the plan", &[offset, quantity])?;
        }
        Ok(Self { entries })
    }

    /// A plan with `quantities[rank]` for each rank. With `compress`, zeros get no entry.
    pub fn from_quantities(quantities: &[usize], compress: bool) -> Result<Self> {
        Self::from_partners(
            quantities.iter().copied().enumerate().filter(|&(_, quantity)| quantity > 0 || !compress),
        )
    }

    /// A plan that counts how often each of `ranks` ranks occurs in `owners`.
    pub fn from_owners(ranks: usize, owners: &[i32], compress: bool) -> Result<Self> {
        let mut counts = BTreeMap::<usize, usize>::new();
        for same in owners.chunk_by(|one, next| one == next) {
            ensure!(
                (same[0] as usize) < ranks,
                Argument,
                "an owner is {}, expected 0 to {}",
                same[0],
                ranks as i64 - 1
            );
            *counts.entry(same[0] as usize).or_default() += same.len();
        }
        match compress {
            true => Self::from_partners(counts),
            false => {
                Self::from_partners((0..ranks).map(|rank| (rank, counts.get(&rank).copied().unwrap_or(0))))
            }
        }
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
        let mut partners = Vec::new();
        let write = |partners: &mut Vec<_>, notes: &mut Notes| {
            for entry in plan?.within(context)?.iter().filter(|entry| entry.quantity > 0) {
                match entry.rank == context.rank() {
                    true => partners.push((entry.rank, entry.quantity)),
                    false => notes.add_value(entry.rank, entry.quantity)?,
                }
            }
            Ok(())
        };
        context.discover("transposing a plan", 0, &mut partners, write, |partners, notes| {
            partners.extend(notes.values::<usize>());
            Ok(())
        })?;
        partners.sort_unstable();
        Self::from_partners(partners)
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
        unsafe { self.start_by_plan(Element::of::<T>(), (send_plan, source), (receive_plan, target), true) }?
            .wait()
    }

    /// # Safety
    /// See [`Context::begin_with_partners`].
    pub(crate) unsafe fn start_by_plan(
        &self,
        element: Element,
        send: (&CommunicationPlan, *const u8),
        receive: (&CommunicationPlan, *mut u8),
        blocking: bool,
    ) -> Result<Request> {
        let stretch =
            |entry: &PlanEntry| Stretch { rank: entry.rank, start: entry.offset, len: entry.quantity };
        let (sends, receives) =
            (send.0.within(self)?.iter().map(stretch), receive.0.within(self)?.iter().map(stretch));
        self.begin_with_partners(
            "exchange_by_plan",
            element,
            (sends, send.1),
            (receives, receive.1),
            blocking,
        )
    }
}
