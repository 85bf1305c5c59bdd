//! The ranks that work together, and what their objects have in common.

use super::agreement::Tags;
use super::discovery::{Discovery, MAILBOX_TAG};
use super::queue::Queue;
use super::roll_call::RollCall;
use super::{lifecycle, patience};
use crate::device::Device;
use crate::error::{ensure, Result};
use crate::kernels::Workers;
use crate::plan::Plan;
use crate::settings::Settings;
use crate::transport::mpi::{self, Cache, Comm, Fold, RawComm};
use crate::transport::shared::{Node, Root};
use crate::transport::Route;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;

const PARTNER_TAG: u16 = 4;

/// A group of ranks on which objects are created. It has a duplicate of its communicator, so it never
/// touches the application's messages. Clones are the same context, and its objects keep it alive.
#[derive(Clone)]
pub struct Context(Rc<Owner>);

/// Hands the core over when the last user has gone; the core lives on while MPI uses its buffers.
struct Owner(ManuallyDrop<Rc<Core>>);

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: the field is not used again. It is moved so that this thread keeps no reference.
        lifecycle::close(unsafe { ManuallyDrop::take(&mut self.0) });
    }
}

pub(super) struct Core {
    /// `None` in a serial context.
    pub comm: Option<Rc<Comm>>,
    pub node: Option<Rc<Node>>,
    pub settings: Settings,
    /// The queue of each object that some rank may still use, in order of creation: the same on all ranks.
    pub queues: RefCell<Vec<Rc<RefCell<Queue>>>>,
    /// The plan of the latest exchange between partners, whose queue is the first.
    pub partners: RefCell<Rc<Plan>>,
    pub tags: RefCell<Tags>,
    pub discovery: RefCell<Discovery>,
    pub roll_call: RefCell<RollCall>,
    pub workers: RefCell<Workers>,
    pub devices: RefCell<Vec<Rc<Device>>>,
    /// The roots of objects whose creation was given up.
    pub orphans: RefCell<Vec<Root>>,
    /// Some rank is in checking mode, so all objects announce their MPI messages.
    pub announces: Cell<bool>,
    pub spins: Cell<u32>,
    /// The node has more of the context's ranks than cores for them.
    pub crowded: Cell<bool>,
    /// A collective call has failed half-way, so the ranks are out of step.
    pub broken: Cell<bool>,
}

fn activate(settings: Settings) -> Result<Settings> {
    let settings = settings.checked()?;
    settings.trace.as_deref().map_or(Ok(()), crate::diagnosis::trace::open)?;
    Ok(settings)
}

impl Context {
    /// Collective. A context with the settings of the environment.
    #[cfg(feature = "mpi")]
    pub fn new(comm: &impl ::mpi::topology::Communicator) -> Result<Self> {
        Self::from_raw(comm.as_raw(), Settings::from_environment())
    }

    /// Collective. A context with the given settings.
    #[cfg(feature = "mpi")]
    pub fn with_settings(comm: &impl ::mpi::topology::Communicator, settings: Settings) -> Result<Self> {
        Self::from_raw(comm.as_raw(), Ok(settings))
    }

    /// A context of one rank that never calls MPI.
    pub fn serial() -> Result<Self> {
        Self::serial_with(Settings::from_environment()?)
    }

    /// The same with the given settings.
    pub fn serial_with(settings: Settings) -> Result<Self> {
        activate(settings).map(|settings| Self::assemble(None, None, settings, None))
    }

    pub(crate) fn from_raw(raw: RawComm, settings: Result<Settings>) -> Result<Self> {
        Comm::check(raw)?;
        Self::adopt(Comm::duplicate(raw)?, settings)
    }

    /// The context that belongs to `raw` until that is freed. Collective on the first call.
    pub(crate) fn cached(raw: RawComm) -> Result<Self> {
        static CONTEXTS: Cache<Context> = Cache::new();
        Comm::check(raw)?;
        if let Some(context) = CONTEXTS.get(raw)? {
            return Ok(context);
        }
        let context = Self::from_raw(raw, Settings::from_environment())?;
        CONTEXTS.set(raw, context.clone())?;
        Ok(context)
    }

    /// Collective. A context for the ranks that give the same `colour`.
    pub(crate) fn split(&self, colour: usize) -> Result<Self> {
        match self.comm() {
            Some(comm) => Self::adopt(comm.split(colour)?, Ok(self.settings().clone()))
                .inspect(|part| part.set_workers(self.workers())),
            None => Ok(self.clone()),
        }
    }

    fn adopt(comm: Comm, settings: Result<Settings>) -> Result<Self> {
        mpi::at_finalize(lifecycle::finalize)?;
        crate::diagnosis::set_process(mpi::world_rank()?);
        lifecycle::sweep();
        let comm = Rc::new(comm);
        // Settings are agreed like any other argument, on a context that has none yet.
        let bare = Self::assemble(Some(comm.clone()), None, Settings::default(), None);
        let mut settings = bare.agree("creating a context", |_| activate(settings?))?;
        let least = bare.fold(
            "creating a context",
            &[settings.split_bytes as i64, (!settings.check).into()],
            Fold::Min,
        )?;
        settings.split_bytes = least[0] as usize;
        let local = comm.split_by_node()?;
        let crowded = patience::is_crowded(&local)?;
        let node = Node::join(&comm, &local, settings.shared_memory, settings.shared_memory_limit)?;
        let roots =
            [MAILBOX_TAG, PARTNER_TAG].map(|tag| (tag, node.as_ref().and_then(|node| Root::new(node, tag))));
        let rooted = roots.iter().all(|(_, root)| root.is_some() == node.is_some());
        let rooted = bare.fold("creating a context", &[rooted.into()], Fold::And)? == [1];
        let split = settings.split_bytes;
        let [notes, partners] = roots.map(|(tag, root)| Route {
            comm: comm.clone(),
            tag,
            split,
            root: root.filter(|_| rooted),
            announces: true,
        });
        let context = Self::assemble(Some(comm), node, settings, Some(partners));
        context.core().crowded.set(crowded);
        context.core().announces.set(least[1] == 0);
        context.core().discovery.replace(Discovery::new(notes));
        Ok(context)
    }

    fn assemble(
        comm: Option<Rc<Comm>>,
        node: Option<Rc<Node>>,
        settings: Settings,
        partners: Option<Route>,
    ) -> Self {
        let partners =
            Queue::for_partners(comm.as_ref().map_or(0, |comm| comm.rank()), PARTNER_TAG, partners);
        let core = Rc::new(Core {
            comm,
            node,
            settings,
            queues: RefCell::new(vec![Rc::new(RefCell::new(partners))]),
            partners: RefCell::default(),
            tags: RefCell::default(),
            discovery: RefCell::default(),
            roll_call: RefCell::default(),
            workers: RefCell::default(),
            devices: RefCell::default(),
            orphans: RefCell::default(),
            announces: Cell::new(false),
            spins: Cell::new(patience::MOST_SPINS),
            crowded: Cell::new(false),
            broken: Cell::new(false),
        });
        lifecycle::open(&core);
        Self(Rc::new(Owner(ManuallyDrop::new(core))))
    }

    /// This process's rank.
    #[inline]
    pub fn rank(&self) -> usize {
        self.comm().map_or(0, |comm| comm.rank())
    }

    /// The number of ranks.
    #[inline]
    pub fn size(&self) -> usize {
        self.comm().map_or(1, |comm| comm.size())
    }

    /// Lends halox the caller's threads for large packs, copies and first touches. `parallel_for(count, task)`
    /// must run `task(0)` to `task(count - 1)`, each once, and return when all have ended. Tasks never call MPI.
    ///
    /// # Safety
    /// A task that is given the same number on two threads at once would write the same memory twice.
    pub unsafe fn set_parallel_for(&self, parallel_for: impl Fn(usize, &(dyn Fn(usize) + Sync)) + 'static) {
        self.set_workers(Workers(Some(Rc::new(parallel_for))));
    }

    /// Does all work on the calling thread again.
    pub fn clear_parallel_for(&self) {
        self.set_workers(Workers::default());
    }

    fn set_workers(&self, workers: Workers) {
        self.core().queues.borrow().iter().for_each(|queue| queue.borrow_mut().set_workers(&workers));
        self.core().workers.replace(workers);
    }

    #[inline]
    pub(crate) fn workers(&self) -> Workers {
        self.core().workers.borrow().clone()
    }

    /// The settings in force.
    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.core().settings
    }

    #[inline]
    pub(super) fn core(&self) -> &Core {
        &self.0 .0
    }

    #[inline]
    pub(crate) fn comm(&self) -> Option<&Rc<Comm>> {
        self.core().comm.as_ref()
    }

    pub(crate) fn node(&self) -> Option<&Rc<Node>> {
        self.core().node.as_ref()
    }

    /// Fails once MPI has ended under a context that needs it.
    #[inline]
    pub(crate) fn check_running(&self) -> Result<()> {
        self.comm().map_or(Ok(()), |_| mpi::check_not_ended())
    }

    /// Fails if collective calls are no longer possible.
    pub(crate) fn check_in_step(&self) -> Result<()> {
        ensure!(
            !self.core().broken.get(),
            State,
            "an earlier collective call failed half-way; the context can only be destroyed"
        );
        self.check_running()
    }

    /// Runs one step of a collective call. If it fails, the other ranks may have gone on.
    pub(crate) fn in_step<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check_in_step()?;
        step().inspect_err(|_| self.core().broken.set(true))
    }
}
