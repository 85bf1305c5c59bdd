//! Owners that have no formula. Each index is registered with a keeper that does have one, so any rank finds any
//! index's owner, and its place there, with one question and one answer.

use super::distribution::ACTION;
use super::register::{Register, NONE, WHAT};
use crate::error::{ensure, error, Result};
use crate::exchange::{Context, Topic};
use crate::irregular::Irregular;
use crate::plan::partition::Partition;
use crate::size;
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};

const HOMES: &str = "the owners";

/// Where some indexes are at home: each one's owner, or -1, and its local index there.
pub(super) struct Homes {
    pub owners: Vec<i32>,
    pub locals: Vec<usize>,
}

impl Homes {
    /// Replaces each of `numbers` by what it stands for.
    pub fn of(mut numbers: Vec<usize>, home: impl Fn(usize) -> Option<(usize, usize)>) -> Result<Self> {
        let split = |number: &mut usize| {
            let (owner, local) = home(*number).map_or((-1, 0), |(owner, local)| (owner as i32, local));
            *number = local;
            owner
        };
        Ok(Self { owners: size::collect(HOMES, numbers.iter_mut().map(split))?, locals: numbers })
    }
}

pub(super) struct Directory {
    pub globals: Vec<usize>,
    /// It is made when it is first needed. A halo does without.
    locals: OnceCell<FxHashMap<usize, usize>>,
    keepers: Partition,
    /// Its numbers have the owner above so many bits of local index.
    register: Register,
    local_bits: u32,
    post: RefCell<Irregular>,
}

impl Directory {
    /// Collective. Returns the global size too.
    pub fn new(context: &Context, list: Result<(usize, &[usize])>) -> Result<(usize, Self)> {
        let local_bits = context.size().leading_zeros() - 1;
        let (len, globals) = context.agree(ACTION, |terms| {
            let (len, globals) = list?;
            terms.same("the global size", size::product("the distribution", &[len])?);
            if let Some(at) = globals.iter().position(|&global| global >= len) {
                let (global, last) = (globals[at] as i64, len as i64 - 1);
                return Err(error!(Argument, "index {at} of the list is {global}, expected 0 to {last}"));
            }
            let count = globals.len();
            ensure!(
                count >> local_bits == 0,
                Argument,
                "the list has {count} indexes, expected below 2^{local_bits}"
            );
            Ok((len, size::copied(WHAT, globals)?))
        })?;
        let (keepers, mut post) = (Partition::block(len, context.size()), Irregular::new(context, true)?);
        post.set_name("directory");
        let destinations = keepers.owners(&globals);
        let kept =
            post.deliver(Topic::new(ACTION), destinations.as_deref().map_err(Clone::clone), &globals)?;
        let first = context.rank() << local_bits;
        let homes = destinations.and_then(|_| size::collect(WHAT, first..first + globals.len()));
        let kept_homes = post.deliver_more(homes.as_deref().map_err(Clone::clone))?;
        drop(homes);
        let (register, has_no_repeat) = context.vote(ACTION, |terms| {
            let register = Register::new(&kept?, &kept_homes?)?;
            terms.vote(register.repeats().all(|[one, other]| one >> local_bits != other >> local_bits));
            Ok(register)
        })?;
        if !has_no_repeat {
            context.agree(ACTION, |_| number(&globals).map(drop))?;
        }
        Ok((
            len,
            Self {
                globals,
                locals: OnceCell::new(),
                keepers,
                register,
                local_bits,
                post: RefCell::new(post),
            },
        ))
    }

    /// The local index of each of this rank's.
    pub fn locals(&self) -> Result<&FxHashMap<usize, usize>> {
        match self.locals.get() {
            Some(locals) => Ok(locals),
            None => number(&self.globals).map(|locals| self.locals.get_or_init(|| locals)),
        }
    }

    /// Collective. Of several owners it is this rank, or else the next one up, round the ring. The outer error is
    /// that of all ranks, and the inner must be made known to them.
    pub fn find(&self, topic: Topic, globals: Result<&[usize]>) -> Result<Result<Homes>> {
        let (post, mut found) = (&mut self.post.borrow_mut(), Vec::new());
        let destinations = globals.clone().and_then(|globals| {
            found = size::filled(HOMES, NONE, globals.len())?;
            self.keepers.owners(globals)
        });
        let questions =
            post.deliver(topic, destinations.as_deref().map_err(Clone::clone), globals.unwrap_or_default())?;
        drop(destinations);
        let answers = questions.and_then(|mut asked| {
            post.each_source(|asker, arrivals| {
                self.register.look_up(&mut asked[arrivals], asker << self.local_bits)
            })?;
            Ok(asked)
        });
        let replied = post.answer(answers.as_deref().map_err(Clone::clone), &mut found);
        drop(answers);
        let home = |number| {
            (number != NONE).then(|| (number >> self.local_bits, number & ((1 << self.local_bits) - 1)))
        };
        Ok(post.context().agreement().unless_timed_out(replied)?.and_then(|()| Homes::of(found, home)))
    }

    /// The same on all ranks, and no other live directory's.
    pub fn identity(&self) -> usize {
        self.post.borrow().identity().1
    }
}

fn number(globals: &[usize]) -> Result<FxHashMap<usize, usize>> {
    let mut locals = FxHashMap::default();
    locals.try_reserve(globals.len()).map_err(|_| size::out_of_memory(WHAT, 2 * size_of_val(globals)))?;
    for (local, &global) in globals.iter().enumerate() {
        ensure!(locals.insert(global, local).is_none(), Argument, "the list has index {global} twice");
    }
    Ok(locals)
}
