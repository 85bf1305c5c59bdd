//! A context's links to other ranks. Each is opened when an object first needs it, and outlives the objects.

use super::farewell::Farewells;
use super::mpi::Comm;
use super::shared::Node;
use super::wire::Bodies;
use super::{Remains, Stock};
use crate::error::Result;
use crate::size;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// Open MPI delivers so many bytes at once within a node. More cost a handshake and a system call, which take longer
/// than a few such pieces.
const EAGER: usize = 4032;
const MOST_EAGER_PIECES: usize = 3;

/// What all lanes to one rank have in common.
pub struct Link {
    pub rank: usize,
    pub comm: Rc<Comm>,
    pub stock: Rc<Stock>,
    /// The longest MPI message.
    pub split: usize,
    /// See [`Links::eager_ranks`].
    pub is_eager: bool,
    pub bodies: RefCell<Bodies>,
}

impl Link {
    /// The length of the pieces of a body of `len` bytes.
    #[inline]
    pub fn piece(&self, len: usize) -> usize {
        if self.is_eager && len <= MOST_EAGER_PIECES * EAGER {
            self.split.min(EAGER)
        } else {
            self.split
        }
    }
}

pub struct Links {
    /// `None` in a serial context.
    comm: Option<Rc<Comm>>,
    stock: Rc<Stock>,
    split: usize,
    /// The node has more of the context's ranks than cores for them.
    pub is_crowded: bool,
    /// The ranks that Open MPI reaches through its own shared memory, ascending.
    pub eager_ranks: Vec<usize>,
    open: RefCell<FxHashMap<usize, Rc<Link>>>,
    pub(super) farewells: RefCell<Farewells>,
}

impl Links {
    pub fn new(comm: Option<Rc<Comm>>, node: Option<Arc<Node>>, split: usize) -> Self {
        let stock = Rc::new(Stock::new(node));
        Self {
            comm,
            stock,
            split,
            is_crowded: false,
            eager_ranks: Vec::new(),
            open: RefCell::default(),
            farewells: RefCell::default(),
        }
    }

    #[inline]
    pub fn comm(&self) -> Option<&Rc<Comm>> {
        self.comm.as_ref()
    }

    #[inline]
    pub fn rank(&self) -> usize {
        self.comm().map_or(0, |comm| comm.rank())
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.comm().map_or(1, |comm| comm.size())
    }

    pub fn node(&self) -> Option<&Arc<Node>> {
        self.stock.node()
    }

    #[inline]
    pub fn stock(&self) -> &Rc<Stock> {
        &self.stock
    }

    pub(super) fn to(&self, rank: usize) -> Result<Rc<Link>> {
        let mut open = self.open.borrow_mut();
        open.try_reserve(1).map_err(|_| size::out_of_memory("the links", open.len() * size_of::<Link>()))?;
        let link = open.entry(rank).or_insert_with(|| {
            let comm = self.comm.clone().expect("a serial context has no other rank");
            Rc::new(Link {
                rank,
                comm,
                stock: self.stock.clone(),
                split: self.split,
                is_eager: self.eager_ranks.binary_search(&rank).is_ok(),
                bodies: RefCell::default(),
            })
        });
        Ok(link.clone())
    }

    /// Lets MPI work on the application's messages and ours, and hears who has destroyed what.
    pub fn progress(&self) {
        self.comm().into_iter().for_each(|comm| self.farewells.borrow_mut().listen(comm));
    }

    /// Takes over the communicator, and the links' requests. The lanes must hand theirs over too.
    /// `says_goodbye` must be the same on all ranks.
    pub fn end(&self, says_goodbye: bool) -> Option<Remains> {
        let mut remains = Remains::new(self.comm()?.take(), self.farewells.take(), says_goodbye);
        self.open.borrow().values().for_each(|link| link.bodies.take().leave_to(&mut remains));
        self.node().into_iter().for_each(|node| node.keep_contents());
        Some(remains)
    }
}
