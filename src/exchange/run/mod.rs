//! One exchange: a schedule at work on a call's arrays, from the begin until everything has arrived.

mod begin;
mod checking;
mod debts;
mod direct;
mod finish;

pub use finish::Poll;

use super::schedule::{Path, Route, Schedule};
use super::{Call, Codec, Operands, Waiting};
use crate::error::{Error, Result};
use crate::plan::Peer;
use crate::transport::Memory;
use std::rc::Rc;

/// It is reused, so that its lists need no allocation.
pub struct Exchange {
    pub call: Call,
    pub operands: Operands,
    pub manner: Manner,
    /// From the begin until it is over.
    schedule: Option<Rc<Schedule>>,
    /// For each route.
    progress: Vec<Progress>,
    /// In a blocking call, where the schedule's spots are.
    spots: Vec<*mut u8>,
    /// Stages what the rank sends to itself, where that cannot be copied in one pass, or is a plan's scratch.
    pub loopback: Option<Memory>,
    /// In checking mode, a digest of what was sent.
    sent: Option<u64>,
    /// Nobody wants the result, and the caller's arrays may be gone.
    pub is_given_up: bool,
    /// The first, unless a later one puts the ranks out of step.
    pub failure: Option<Failure>,
}

/// Who may use the arrays, and until when. It follows from how the caller waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// The caller may give it up. Neighbours may still use allocated arrays then.
    Detached,
    /// The caller is blocked until it is over, so MPI may use any array in place.
    Blocking,
    /// A time-out may end the call, and from then on no rank may touch its arrays.
    Revocable,
    /// The rank has no arrays to exchange, and only says so.
    Declining,
}

impl Manner {
    #[inline]
    pub fn of(waiting: Waiting, has_timeout: bool) -> Self {
        match (waiting, has_timeout) {
            (Waiting::AtOnce, false) => Self::Blocking,
            (Waiting::AtOnce, true) => Self::Revocable,
            _ => Self::Detached,
        }
    }
}

pub struct Failure {
    pub error: Error,
    /// Later exchanges can go on, whatever the object.
    pub stays_in_step: bool,
}

#[derive(Clone, Copy)]
struct Progress {
    stage: Stage,
    /// Which of the lane's messages is this route's.
    turn: u64,
    /// Where its message is written. Null if that goes in place.
    message: *mut u8,
    debt: Debt,
    /// MPI has put the neighbour's message where it belongs.
    is_in_place: bool,
}

/// What is left to do for this rank's message, after it has been sent.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Debt {
    None,
    /// To write its further parts.
    Parts,
    /// To pack it, unless the neighbour comes for the cells themselves.
    Loan,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Receiving,
    /// The same, after this rank has taken its arrays back from a direct copy.
    Withdrawn,
    /// The neighbour's addresses are here, and it is making one of the direct copies.
    Copying,
    /// The neighbour's message has landed, and it has yet to take up this rank's loan.
    Lending,
    /// MPI still has this rank's message.
    Sending,
    Done,
}

impl Exchange {
    #[cold]
    pub fn new() -> Box<Self> {
        Box::new(Self {
            call: Call::forward("", Waiting::Later),
            operands: Operands::default(),
            manner: Manner::Detached,
            schedule: None,
            progress: Vec::new(),
            spots: Vec::new(),
            loopback: None,
            sent: None,
            is_given_up: false,
            failure: None,
        })
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.schedule.is_none()
    }

    /// Whether the devices have done what they must before anything is sent.
    pub fn is_packed(&mut self) -> Result<bool> {
        self.operands.stagings.iter_mut().try_fold(true, |all, staging| Ok(all && staging.is_packed()?))
    }

    /// The ranks that it still waits for.
    pub fn awaited(&self) -> impl Iterator<Item = usize> + '_ {
        let routes = self.schedule.iter().flat_map(|schedule| &schedule.routes).zip(&self.progress);
        routes
            .filter(|(route, progress)| progress.stage != Stage::Done && route.path != Path::Local)
            .map(|(route, _)| route.rank)
    }
}

/// The call's codec, which of its arrays this is, and the plan's entry for `route`.
#[inline(always)]
fn codec_for<'a>(operands: &'a Operands, route: &Route) -> Option<(&'a dyn Codec, usize, &'a Peer)> {
    let (codec, which) = operands.codec.as_ref()?;
    Some((&**codec, *which, operands.plans[0].plan.peer(route.rank)?))
}
