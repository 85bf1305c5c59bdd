//! Creating a publisher.

use super::lists::{AllLists, Levels, Lists};
use super::{describe, Publisher};
use crate::element::Element;
use crate::error::{ensure, Result};
use crate::exchange::{would_copy_directly, Allocation, Context, Subject, Terms};
use crate::grid::{Field, Geometry};
use crate::plan::KeptPlan;
use crate::size;
use crate::transport::{Room, ALIGNMENT};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Ring {
    pub levels: usize,
    pub sparse: bool,
    /// What the caller takes a level's length to be.
    pub array_len: Option<usize>,
}

impl Field {
    /// Collective. A publisher whose levels are arrays of this field, with the same batch.
    /// A `sparse` one needs single floats without padding.
    pub fn publisher(&self, levels: usize, sparse: bool) -> Result<Publisher> {
        self.publisher_for(Ok(Ring { levels, sparse, array_len: None }))
    }

    pub(crate) fn publisher_for(&self, ring: Result<Ring>) -> Result<Publisher> {
        Publisher::create(self.grid().context(), |terms| {
            self.identify(terms);
            self.check_whole_and_regular("a publisher")?;
            Ok((self.geometry().clone(), ring?))
        })
    }
}

impl Publisher {
    /// Collective. The ranks must agree on the geometry, by the terms that `describe_level` gives.
    pub(crate) fn create(
        context: &Context,
        describe_level: impl FnOnce(&mut Terms) -> Result<(Geometry, Ring)>,
    ) -> Result<Self> {
        let created =
            context.create(Subject { kind: "publisher", describe, room: Room::Agreed }, |terms| {
                let (geometry, Ring { levels, sparse, array_len }) = describe_level(terms)?;
                let (len, batch, element) = (geometry.len, geometry.batch(), geometry.element);
                let can_list = element == Element::of::<f32>() && geometry.layout.dense_everywhere;
                ensure!(
                    can_list || !sparse,
                    Argument,
                    "active lists need a field of single floats without padding"
                );
                ensure!(levels > 0, Argument, "the number of levels is 0, expected at least 1");
                terms.same("the number of levels", levels);
                terms.same("whether it is sparse", sparse);
                let (plan, claimed) = (geometry.halo_plan()?, array_len.unwrap_or(len));
                ensure!(
                    claimed == len,
                    Argument,
                    "the array has {claimed} items, but its geometry has {len}"
                );
                ensure!(
                    plan.extras.is_none() || !sparse,
                    Argument,
                    "active lists need a field without slip walls"
                );
                let level = size::product("a level", &[len, element.size()])?.next_multiple_of(ALIGNMENT);
                size::product("all levels", &[levels, level])?;
                Lists::check_len(if sparse { len / batch } else { 0 })?;
                // A sparse level's borders travel as lists, which beats even a direct copy.
                let shared = !sparse && would_copy_directly(context, &plan, element);
                let memory =
                    Arc::new(Allocation::reserve(context, "the levels", (levels, level), shared, terms)?);
                let listed = Levels { memory: &memory, count: levels, bytes_apart: level, len, batch };
                let lists = sparse
                    .then(|| AllLists::new(listed, &plan, context.rank(), context.settings().check))
                    .transpose()?;
                let times = size::product("the update times", &[levels, batch])?;
                let times = size::filled("the update times", f64::NEG_INFINITY, times)?;
                Ok((geometry, plan, memory, size::filled("the levels", None, levels)?, times, lists))
            })?;
        let (geometry, plan, memory, exchanges, times, lists) = created.value;
        created.channel.introduce(plan.ranks());
        Ok(Self {
            channel: created.channel,
            batch: geometry.batch(),
            geometry,
            plan: KeptPlan::new(plan),
            memory: Allocation::new(memory, created.unanimous),
            exchanges,
            newest: 0,
            step: 0,
            times,
            lists: lists.map(Rc::new),
        })
    }
}
