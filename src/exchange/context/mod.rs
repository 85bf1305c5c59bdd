//! The ranks that work together, and what their objects have in common.

mod rounds;

use super::equipment::Equipment;
use super::lifetimes::{Affinity, Lifetimes};
use super::partners::Partners;
use super::patience::{self, Patience};
use super::queue::Leftovers;
use super::ranks::{Agreement, Discovery, Roster};
use crate::device::{Device, Gpu, GpuKind, GpuOptions, MemorySpace};
use crate::error::{ensure, Result};
use crate::kernels::Workers;
use crate::settings::Settings;
use crate::transport::mpi::{self, Cache, Comm, Fold, RawComm};
use crate::transport::shared::{Node, Root};
use crate::transport::{tags, Links, Port, Room};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// A group of ranks on which objects are created. It has a duplicate of its communicator, so it never
/// touches the application's messages. Clones are the same context, and its objects keep it alive.
#[derive(Clone)]
pub struct Context(Rc<Core>);

pub(super) struct Core {
    settings: Settings,
    traits: Traits,
    agreement: Agreement,
    roster: RefCell<Roster>,
    discovery: RefCell<Discovery>,
    partners: Partners,
    leftovers: RefCell<Leftovers>,
    equipment: Rc<Equipment>,
    /// Some ranks lack a mailbox for some object. All ranks know that.
    uses_messages: Cell<bool>,
    has_ended: Cell<bool>,
}

/// What the ranks of a context have agreed on, and how this one may use it.
#[derive(Clone, Copy)]
struct Traits {
    /// Some rank is in checking mode.
    checks: bool,
    /// That, or some rank's program is safe Rust.
    verifies_collectives: bool,
    affinity: Affinity,
}

const ACTION: &str = "creating a context";

fn activate(settings: Settings) -> Result<Settings> {
    let settings = settings.checked()?;
    crate::diagnosis::start();
    settings.trace.as_deref().into_iter().for_each(crate::diagnosis::trace::open);
    Ok(settings)
}

impl Core {
    /// Closes every queue, and leaves what MPI still has to the process. Nothing of the caller's goes with it.
    pub fn end(&self) {
        if self.has_ended.replace(true) {
            return;
        }
        let (links, roster) = (&self.agreement.links, self.roster.borrow());
        let queues = || roster.queues().chain([&self.partners.queue]).map(|queue| queue.borrow_mut());
        if links.comm().is_none() || !mpi::has_ended() {
            queues().for_each(|mut queue| _ = queue.close());
        }
        if let Some(mut remains) = links.end(self.uses_messages.get()) {
            queues().for_each(|mut queue| queue.leave_to(&mut remains));
            self.discovery.borrow_mut().leave_to(&mut remains);
            self.agreement.leave_to(&mut remains);
            Lifetimes::inherit(remains, self.settings.timeout);
        }
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        if self.agreement.links.comm().is_none() || !mpi::is_forked() {
            Lifetimes::forget(self);
            self.end();
        }
    }
}

impl Context {
    /// Collective. A context with the settings of the environment.
    #[cfg(feature = "mpi")]
    pub fn new(comm: &impl ::mpi::topology::Communicator) -> Result<Self> {
        Self::duplicate(
            comm.as_raw(),
            Settings::from_environment(),
            Affinity::Thread(std::thread::current().id()),
        )
    }

    /// Collective. A context with the given settings.
    #[cfg(feature = "mpi")]
    pub fn with_settings(comm: &impl ::mpi::topology::Communicator, settings: Settings) -> Result<Self> {
        Self::duplicate(comm.as_raw(), Ok(settings), Affinity::Thread(std::thread::current().id()))
    }

    /// Collective. A context for the communicator that has this `handle` in Fortran, or from mpi4py's `py2f`.
    /// It is the way in with the feature `any-mpi`. In a build without MPI, every handle stands for one rank.
    ///
    /// # Safety
    /// The handle must be a live communicator's, and MPI must not be finalized on another thread while the
    /// context or its objects are in use.
    pub unsafe fn from_fortran(handle: i32, settings: Result<Settings>) -> Result<Self> {
        match mpi::IS_BUILT_IN {
            true => Self::from_raw(mpi::from_fortran(handle)?, settings),
            false => Self::serial_with(settings?),
        }
    }

    /// A context of one rank that never calls MPI.
    pub fn serial() -> Result<Self> {
        Self::serial_with(Settings::from_environment()?)
    }

    /// The same with the given settings.
    pub fn serial_with(settings: Settings) -> Result<Self> {
        let settings = activate(settings)?;
        let links = Rc::new(Links::new(None, None, settings.split_bytes));
        let traits = Traits { checks: settings.check, verifies_collectives: false, affinity: Affinity::Any };
        let agreement = Agreement::new(links.clone(), Patience::new(&links, &settings));
        Ok(Self::assemble(agreement, settings, traits, [None, None], Equipment::default()))
    }

    /// Collective. A context for a C program.
    fn from_raw(raw: RawComm, settings: Result<Settings>) -> Result<Self> {
        Self::duplicate(raw, settings, Affinity::Any)
    }

    /// The context that belongs to `raw` until that is freed. Collective on the first call.
    pub(crate) fn cached(raw: RawComm, checked: Result<()>) -> Result<Self> {
        static CONTEXTS: Cache<Context> = Cache::new();
        Comm::check(raw)?;
        if let Some(context) = CONTEXTS.get(raw)? {
            return checked.map(|()| context);
        }
        let context = Self::from_raw(raw, checked.and_then(|()| Settings::from_environment()))?;
        CONTEXTS.set(raw, context.clone())?;
        Ok(context)
    }

    /// Collective. A context for the ranks that give the same `colour`, which uses what this one is lent.
    pub(crate) fn split(&self, action: &str, colour: usize) -> Result<Self> {
        let Some(comm) = self.comm() else { return Ok(self.clone()) };
        let (settings, equipment) = (Ok(self.settings().clone()), Equipment::inheriting(&self.0.equipment));
        let part = Self::adopt(comm.split(colour)?, settings, self.0.traits.affinity, equipment);
        part.iter().for_each(|part| part.patience().follow(self.patience()));
        self.agree(action, |_| part)
    }

    fn duplicate(raw: RawComm, settings: Result<Settings>, affinity: Affinity) -> Result<Self> {
        Comm::check(raw)?;
        Self::adopt(Comm::duplicate(raw)?, settings, affinity, Equipment::default())
    }

    fn adopt(
        comm: Comm,
        settings: Result<Settings>,
        affinity: Affinity,
        equipment: Equipment,
    ) -> Result<Self> {
        mpi::at_finalize(Lifetimes::finalize)?;
        crate::diagnosis::set_process(mpi::world_rank()?);
        Lifetimes::sweep();
        let comm = Rc::new(comm);
        // Settings are agreed like any other argument, by ranks that have none yet.
        let links = Rc::new(Links::new(Some(comm.clone()), None, 1));
        let mut agreement = Agreement::new(links.clone(), Patience::new(&links, &Settings::default()));
        let mut settings = agreement.agree(ACTION, || activate(settings?))?;
        let mut least =
            [settings.split_bytes as i64, (!settings.check).into(), matches!(affinity, Affinity::Any).into()];
        agreement.fold(ACTION, &mut least, Fold::Min)?;
        settings.split_bytes = least[0] as usize;
        let traits =
            Traits { checks: least[1] == 0, verifies_collectives: least[1] & least[2] == 0, affinity };

        let local = comm.split_by_node()?;
        let is_crowded = patience::is_crowded(&local)?;
        let node = Node::join(&comm, &local, settings.shared_memory, settings.shared_memory_limit)?;
        let mut links = Links::new(Some(comm.clone()), node, settings.split_bytes);
        links.is_crowded = is_crowded;
        if mpi::is_open_mpi()? {
            links.eager_ranks = local.all_gather(&[comm.rank()])?;
        }
        let links = Rc::new(links);
        let roots = [tags::NOTES, tags::PARTNERS].map(|tag| Root::new(links.stock(), tag));
        let mut rooted = [roots.iter().all(|root| root.is_some() == links.node().is_some()).into()];
        agreement.fold(ACTION, &mut rooted, Fold::And)?;
        (agreement.patience, agreement.links) = (Patience::new(&links, &settings), links);

        let roots = roots.map(|root| root.filter(|_| rooted == [1]));
        let is_all_shared = comm.size() == 1 || (roots[0].is_some() && local.size() == comm.size());
        let context = Self::assemble(agreement, settings, traits, roots, equipment);
        context.0.uses_messages.set(!is_all_shared);
        // SAFETY: the core is in its `Rc`, and is forgotten when it is dropped.
        unsafe { Lifetimes::register(&context.0, affinity) };
        Ok(context)
    }

    fn assemble(
        agreement: Agreement,
        settings: Settings,
        traits: Traits,
        [notes, partners]: [Option<Root>; 2],
        equipment: Equipment,
    ) -> Self {
        let port =
            |tag, root| Port { links: agreement.links.clone(), tag, serial: 0, root, room: Room::Usual };
        Self(Rc::new(Core {
            discovery: RefCell::new(Discovery::new(port(tags::NOTES, notes))),
            partners: Partners::new(port(tags::PARTNERS, partners)),
            settings,
            traits,
            agreement,
            roster: RefCell::default(),
            leftovers: RefCell::default(),
            equipment: Rc::new(equipment),
            uses_messages: Cell::new(false),
            has_ended: Cell::new(false),
        }))
    }

    /// This process's rank.
    #[inline]
    pub fn rank(&self) -> usize {
        self.links().rank()
    }

    /// The number of ranks.
    #[inline]
    pub fn size(&self) -> usize {
        self.links().size()
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// The settings in force.
    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// Lends halox the caller's threads for large packs, copies and first touches. `parallel_for(count, task)`
    /// must run `task(0)` to `task(count - 1)`, each once, and return when all have ended. Tasks never call MPI.
    ///
    /// # Safety
    /// A task that is given the same number on two threads at once would write the same memory twice.
    /// `parallel_for` must not unwind.
    pub unsafe fn set_parallel_for(&self, parallel_for: impl Fn(usize, &(dyn Fn(usize) + Sync)) + 'static) {
        self.equipment().set_workers(Workers(Some(Rc::new(parallel_for))));
    }

    /// A wait asks `interrupted` about every 0.05 s, and if it says so, ends as after a time-out. It must not use
    /// the context or its objects.
    pub fn set_interrupt(&self, interrupted: impl Fn() -> bool + 'static) {
        self.patience().set_interrupt(Some(Rc::new(interrupted)));
    }

    /// Ends that.
    pub fn clear_interrupt(&self) {
        self.patience().set_interrupt(None);
    }

    /// Does all work on the calling thread again.
    pub fn clear_parallel_for(&self) {
        self.equipment().set_workers(Workers::default());
    }

    /// From now on, arrays that lie in `space` are packed and unpacked there. It is local: ranks may differ.
    pub fn add_space(&self, space: Rc<dyn MemorySpace>) {
        self.equipment().add_space(space);
    }

    /// A GPU to [add](Self::add_space). If the options leave open whether MPI takes its pointers, the settings decide.
    pub fn open_gpu(&self, kind: GpuKind, ordinal: i32, mut options: GpuOptions) -> Result<Rc<Gpu>> {
        let serial = self.comm().is_none().then_some(false);
        options.is_known_to_mpi = options.is_known_to_mpi.or(self.settings().gpu_aware_mpi).or(serial);
        Gpu::with_options(kind, ordinal, options).map(Rc::new)
    }

    /// Ends that. Exchanges in flight still use the space.
    pub fn remove_space(&self, space: &Rc<dyn MemorySpace>) {
        self.equipment().remove_space(space);
    }

    #[inline]
    pub(crate) fn device_of(&self, address: *const u8) -> Result<Option<Rc<Device>>> {
        match self.equipment().has_spaces() {
            true => self.equipment().device_of(address, self.patience()),
            false => Ok(None),
        }
    }

    /// For calls that read an array on the host.
    #[inline]
    pub(crate) fn check_on_host(&self, array: *const [u8], name: &str) -> Result<()> {
        let on_host = array.is_empty() || self.device_of(array.cast())?.is_none();
        ensure!(on_host, Argument, "{name} lies in device memory, which this call does not take");
        Ok(())
    }

    /// Fails once MPI has ended under a context that needs it.
    #[inline]
    pub(crate) fn check_running(&self) -> Result<()> {
        self.comm().map_or(Ok(()), |_| mpi::check_not_ended())
    }

    /// Whether it is that of a fork's parent, whose shared memory must be left alone.
    pub(super) fn is_inherited(&self) -> bool {
        self.comm().is_some() && mpi::is_forked()
    }

    /// Whether some rank is in checking mode, so that all signatures say more.
    #[inline]
    pub(crate) fn checks(&self) -> bool {
        self.0.traits.checks
    }

    /// Whether the ranks compare the arguments of MPI's collectives before they call those.
    pub(crate) fn verifies_collectives(&self) -> bool {
        self.0.traits.verifies_collectives
    }

    #[inline]
    fn links(&self) -> &Rc<Links> {
        &self.0.agreement.links
    }

    #[inline]
    pub(crate) fn comm(&self) -> Option<&Rc<Comm>> {
        self.links().comm()
    }

    pub(crate) fn node(&self) -> Option<&Arc<Node>> {
        self.links().node()
    }

    pub(crate) fn stock(&self) -> &crate::transport::Stock {
        self.links().stock()
    }

    #[inline]
    pub(crate) fn workers(&self) -> Workers {
        self.equipment().workers()
    }

    #[inline]
    pub(super) fn equipment(&self) -> &Equipment {
        &self.0.equipment
    }

    #[inline]
    pub(super) fn patience(&self) -> &Patience {
        &self.0.agreement.patience
    }

    pub(crate) fn partners(&self) -> &Partners {
        &self.0.partners
    }

    pub(crate) fn agreement(&self) -> &Agreement {
        &self.0.agreement
    }
}
