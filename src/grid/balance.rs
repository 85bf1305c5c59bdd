//! Deals tiles out along a curve, so that each rank gets the same weight.
//!
//! A tile's rank follows from the weight before it. That is summed over a tree of the positions' digits, whose nodes are
//! hashed over the ranks. So no rank sees more than its share, and the result does not depend on who had a tile.

use super::directory::{self, add_letter, Letters};
use super::tile_list::{check_tile_count, take_in};
use super::{Grid, TILES};
use crate::element::{Scalar, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Context, Topic};
use crate::irregular::Irregular;
use crate::plan::tiles::{Cuboid, Curve, Domain, AXES};
use crate::size;
use crate::transport::mpi::Fold;
use bytemuck::{Pod, Zeroable};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

const ACTION: &str = "balancing the tiles";

/// The bits of a position that one level of the tree takes.
const DIGIT: u32 = 8;

/// A tile, or all with the same leading digits.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Load {
    /// The high word first.
    position: [u64; 2],
    cells: Cuboid,
    weight: u64,
}

impl Value for Load {
    const SCALAR: Scalar = Scalar::Byte;
}

impl Load {
    fn new(position: u128, cells: Cuboid, weight: u64) -> Self {
        Self { position: [(position >> 64) as u64, position as u64], cells, weight }
    }

    fn parent(&self) -> u128 {
        (u128::from(self.position[0]) << 64 | u128::from(self.position[1])) >> DIGIT
    }

    fn order(&self) -> impl Ord {
        (self.position, self.cells.begin, self.cells.end, self.weight)
    }
}

/// Collective. For each of `loads`, the weight of those before it on all ranks. Their positions have so many `bits`.
fn weights_before(context: &Context, loads: Result<&[Load]>, bits: u32) -> Result<Vec<u64>> {
    let (mut office, topic, mut before) = (Irregular::new(context, false)?, Topic::new(ACTION), Vec::new());
    office.set_name("directory");
    let keeper = |load: &Load| {
        (BuildHasherDefault::<DefaultHasher>::default().hash_one(load.parent()) % context.size() as u64)
            as i32
    };
    let keepers = loads.clone().and_then(|loads| {
        before = size::filled(TILES, 0, loads.len())?;
        size::collect(TILES, loads.iter().map(keeper))
    });
    let sorted = office
        .deliver(topic, keepers.as_deref().map_err(Clone::clone), loads.unwrap_or_default())?
        .and_then(|kept| {
            let mut sorted = size::collect(TILES, kept.into_iter().zip(0usize..))?;
            sorted.sort_unstable_by_key(|(load, arrival)| (load.order(), *arrival));
            Ok(sorted)
        });
    let families =
        || sorted.iter().flat_map(|sorted| sorted.chunk_by(|one, next| one.0.parent() == next.0.parent()));
    let parent = |family: &[(Load, usize)]| {
        Load::new(family[0].0.parent(), Cuboid::zeroed(), family.iter().map(|child| child.0.weight).sum())
    };
    let parents =
        sorted.as_ref().map_err(Clone::clone).and_then(|_| size::collect(TILES, families().map(parent)));
    let starts = match bits > DIGIT {
        true => weights_before(context, parents.as_deref().map_err(Clone::clone), bits - DIGIT)?,
        false => vec![0],
    };
    let replies =
        parents.and_then(|_| size::filled(TILES, 0, families().map(<[_]>::len).sum())).map(|mut replies| {
            for (family, mut sum) in families().zip(starts) {
                for (load, arrival) in family {
                    (replies[*arrival], sum) = (sum, sum + load.weight);
                }
            }
            replies
        });
    context.confirm(topic, office.answer(replies.as_deref().map_err(Clone::clone), &mut before))?;
    Ok(before)
}

impl Grid {
    /// Collective. A grid of the same tiles and seams, in which each rank has a stretch of a Hilbert curve through the
    /// panels. No rank's weight exceeds the mean by more than one tile's. `weights` has one for each of the rank's tiles.
    pub fn balanced(&self, weights: &[f64]) -> Result<Self> {
        self.create_balanced(Ok(weights))
    }

    pub(crate) fn create_balanced(&self, weights: Result<&[f64]>) -> Result<Self> {
        let (context, count) = (self.context(), self.tile_count());
        let (weights, domain) = context.agree(ACTION, |terms| {
            self.identify(terms);
            let weights = weights?;
            ensure!(
                weights.len() == count,
                Argument,
                "there are {} weights, expected one for each of {count} tiles",
                weights.len()
            );
            Scale::check("tile", weights)?;
            Ok((
                weights,
                self.0.list.as_ref().map_or_else(|| self.domain_as_list(), |list| Ok(list.domain.clone()))?,
            ))
        })?;
        let (curve, loads) = self.loads(weights)?;
        let mut total = [loads.iter().flatten().map(|load| load.weight as i64).sum()];
        context.agreement().fold(ACTION, &mut total, Fold::Sum)?;
        let bits = curve.bits() + self.panels().next_power_of_two().ilog2();
        let before = weights_before(context, loads.as_deref().map_err(Clone::clone), bits)?;

        let (mut office, mut letters, ranks) =
            (Irregular::new(context, false)?, Letters::default(), context.size());
        office.set_name("directory");
        // A tile goes to the rank whose share has its middle.
        let addressed = loads.iter().flatten().zip(before).try_for_each(|(load, before)| {
            let rank = u128::from(2 * before + load.weight) * ranks as u128 / (2 * total[0] as u128);
            add_letter(&mut letters, (rank as usize).min(ranks - 1), *load)
        });
        let arrived = directory::post(&mut office, ACTION, addressed.map(|()| letters))?;
        let own = context.agree(ACTION, |_| {
            let mut arrived = arrived?;
            arrived.sort_unstable_by_key(Load::order);
            check_tile_count(arrived.len())
                .and_then(|()| size::collect(TILES, arrived.iter().map(|load| load.cells)))
        })?;
        Self::of_tiles(context, (domain, self.0.fortran_order), own, self.check_apart().is_err())
    }

    /// That of a regular grid, if its tile suits a list.
    fn domain_as_list(&self) -> Result<Rc<Domain>> {
        let axes: Vec<_> = self.0.lines.iter().map(|line| (line.cuts.cells(), line.periodic)).collect();
        let (domain, tile) = (Domain::new(&axes, !self.0.fortran_order, &[])?, self.cuboid(0));
        take_in(&domain, 0, &mut Cuboid::new(0, (0..axes.len()).map(|axis| tile.range(self.inward(axis)))))?;
        Ok(Rc::new(domain))
    }

    /// Collective. If all weights are 0, tiles count alike.
    fn loads(&self, weights: &[f64]) -> Result<(Curve, Result<Vec<Load>>)> {
        let (tiles, mut least) = (|| (0..weights.len()).map(|tile| self.cuboid(tile)), [[i64::MAX; 3]; AXES]);
        for measures in tiles().map(|tile| Curve::measures(&tile)) {
            least
                .as_flattened_mut()
                .iter_mut()
                .zip(measures.as_flattened())
                .for_each(|(least, &one)| *least = one.min(*least));
        }
        self.context().agreement().fold(ACTION, least.as_flattened_mut(), Fold::Min)?;
        let (curve, scale) = (Curve::new(&least), Scale::suiting(self.context(), ACTION, weights)?);
        let loads = tiles()
            .zip(weights)
            .map(|(tile, &weight)| Load::new(curve.position(&tile), tile, scale.whole(weight)));
        let loads = size::collect(TILES, loads);
        Ok((curve, loads))
    }
}

/// Turns weights into whole numbers, whose sums are exact and so the same in any order.
pub struct Scale {
    /// The power of two at or below the heaviest, which scales without rounding.
    unit: f64,
    factor: f64,
}

impl Scale {
    /// Refuses the weights of some `kind` of thing, unless they are finite and not negative.
    pub fn check(kind: &str, weights: &[f64]) -> Result<()> {
        for (at, weight) in weights.iter().enumerate() {
            ensure!(
                (0.0..=f64::MAX).contains(weight),
                Argument,
                "the weight of {kind} {at} is {weight}, expected a finite one of 0 or more"
            );
        }
        Ok(())
    }

    /// Collective. The sum of all ranks' `weights` stays below 2^62.
    pub fn suiting(context: &Context, action: &str, weights: &[f64]) -> Result<Self> {
        let heaviest = weights.iter().map(|weight| weight.abs().to_bits()).max().unwrap_or(0);
        let (mut least, mut count) = ([-(heaviest as i64)], [weights.len() as i64]);
        context.agreement().fold(action, &mut least, Fold::Min)?;
        context.agreement().fold(action, &mut count, Fold::Sum)?;
        let heaviest = least[0].unsigned_abs();
        let unit = f64::from_bits(if heaviest >> 52 > 0 { heaviest >> 52 << 52 } else { heaviest });
        Ok(Self { unit, factor: (1u64 << (60 - count[0].max(1).ilog2())) as f64 })
    }

    /// If all weights are 0, each counts as 1.
    pub fn whole(&self, weight: f64) -> u64 {
        if self.unit == 0.0 {
            1
        } else {
            (weight / self.unit * self.factor) as u64
        }
    }
}
