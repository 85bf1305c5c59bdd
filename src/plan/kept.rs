//! A plan as its object keeps it.

use super::Plan;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Names a plan's contents. What was derived from a plan holds for as long as its edition is the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edition {
    /// No two kept plans of a process have the same.
    pub identity: u64,
    pub revision: u64,
}

/// A plan that exchanges in flight share, and that its owner may rebuild in place.
pub struct KeptPlan {
    plan: Rc<Plan>,
    edition: Edition,
}

impl KeptPlan {
    pub fn new(plan: Plan) -> Self {
        static IDENTITIES: AtomicU64 = AtomicU64::new(0);
        let identity = IDENTITIES.fetch_add(1, Ordering::Relaxed);
        Self { plan: Rc::new(plan), edition: Edition { identity, revision: 0 } }
    }

    #[inline]
    pub fn edition(&self) -> Edition {
        self.edition
    }

    #[inline]
    pub fn share(&self) -> Rc<Plan> {
        self.plan.clone()
    }

    /// The plan to change. If an exchange in flight has it, that keeps it, and this is an empty one.
    #[inline]
    pub fn edit(&mut self) -> &mut Plan {
        self.edition.revision += 1;
        if Rc::get_mut(&mut self.plan).is_none() {
            self.detach();
        }
        Rc::get_mut(&mut self.plan).expect("it has been detached")
    }

    /// A memory space's tables watch their plan without holding it, so its memory can still be taken over.
    #[cold]
    fn detach(&mut self) {
        self.plan = Rc::new(Rc::into_inner(std::mem::take(&mut self.plan)).unwrap_or_default());
    }
}

impl Default for KeptPlan {
    fn default() -> Self {
        Self::new(Plan::default())
    }
}

impl Deref for KeptPlan {
    type Target = Plan;

    #[inline]
    fn deref(&self) -> &Plan {
        &self.plan
    }
}
