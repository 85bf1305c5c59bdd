//! What each ghost and each shared point of a tile stands for.

use super::domain::MOST_IMAGES;
use super::link::ANY_VALUE;
use super::probe::{Held, Probe, Spot};
use super::{Cuboid, Domain, Format, Link, PerAxis, Purpose, Source, Tree, AXES, LINKS};
use crate::error::{ensure, Result};
use crate::plan::grid::{WallRule, MAX_BOXES};
use crate::size;
use std::array::from_fn;

/// The links into `own` tiles. They name their sources by position in `tiles`, which has all that are near.
pub fn links_into(domain: &Domain, format: &Format, own: &[Cuboid], tiles: &Tree) -> Result<Vec<Link>> {
    let mut probe = Probe::new(domain, tiles);
    let mut rules = Rules {
        format,
        classes: format.classes(),
        tile: Cuboid::new(0, []),
        number: 0,
        links: Vec::new(),
        images: Vec::new(),
        holders: Vec::new(),
    };
    for (number, tile) in own.iter().enumerate().filter(|(_, tile)| !tile.is_empty()) {
        (rules.tile, rules.number) = (*tile, number as u32);
        let (reach, before) = (format.reach(), rules.links.len());
        probe.expect(Cuboid::new(
            tile.panel(),
            (0..AXES).map(|axis| tile.begin[axis] - reach[axis] - 1..tile.end[axis] + reach[axis] + 1),
        ))?;
        let check_count = |links: &[Link]| {
            ensure!(
                links.len() - before <= MAX_BOXES,
                Argument,
                "the halo of tile {} falls into over {MAX_BOXES} boxes",
                domain.describe(tile)
            );
            Ok(())
        };
        let points = format.points(tile.extents());
        for slab in slabs(format, points) {
            probe.cover(slab, |probe, first| {
                rules.link_ghosts(probe, first).and_then(|()| check_count(&rules.links))
            })?;
        }
        if format.nodal.contains(&true) || domain.has_seams(tile.panel()) {
            probe.cover([[0; AXES], points], |probe, first| rules.link_shared(probe, first))?;
        }
    }
    Ok(rules.links)
}

/// The ghosts round so many own `points`, as a first point and lengths, in the order of memory.
pub(super) fn slabs(format: &Format, points: PerAxis<i64>) -> impl Iterator<Item = [PerAxis<i64>; 2]> + '_ {
    let sides = (0..format.axes).rev().map(|axis| (axis, 0)).chain((0..format.axes).map(|axis| (axis, 1)));
    sides.map(move |(outer, side)| {
        let halo =
            |axis: usize, side: usize| if axis < outer && !format.star { format.halo[axis][side] } else { 0 };
        let [mut first, mut len] =
            [from_fn(|axis| -halo(axis, 0)), from_fn(|axis| halo(axis, 0) + points[axis] + halo(axis, 1))];
        (first[outer], len[outer]) =
            ([-format.halo[outer][0], points[outer]][side], format.halo[outer][side]);
        [first, len]
    })
}

struct Rules<'a> {
    format: &'a Format,
    /// The values of `along` that the field has.
    classes: Vec<i8>,
    tile: Cuboid,
    number: u32,
    links: Vec<Link>,
    images: Vec<Spot>,
    holders: Vec<Held>,
}

impl Rules<'_> {
    fn spot(&self, first: PerAxis<i64>) -> Spot {
        let at =
            |axis: usize| 2 * (self.tile.begin[axis] + first[axis]) + i64::from(!self.format.nodal[axis]);
        Spot::new(self.tile.panel(), from_fn(at))
    }

    fn link(&self, purpose: Purpose, first: PerAxis<i64>) -> Link {
        Link::new(purpose, self.number, first.map(|first| first as i32))
    }

    /// The links from `start` on have been made for the probe's box, which has its final size only now.
    fn close(&mut self, start: usize, probe: &Probe) {
        self.links[start..].iter_mut().for_each(|link| link.len = probe.len.map(|len| len as i32));
    }

    fn link_ghosts(&mut self, probe: &mut Probe, first: PerAxis<i64>) -> Result<()> {
        let (mut link, start) = (self.link(Purpose::Ghost, first), self.links.len());
        let source = self.follow(probe, self.spot(first), &mut link);
        if let Some(source) = source.filter(|&source| source != Source::Hole || self.format.hole.is_some()) {
            link.set_source(source);
            size::push(LINKS, &mut self.links, link)?;
            self.close(start, probe);
        }
        Ok(())
    }

    /// A ghost takes the first of these: its tile, a seam's, the outermost wall that has a rule, and the hole.
    fn follow(&self, probe: &mut Probe, mut spot: Spot, link: &mut Link) -> Option<Source> {
        'again: loop {
            probe.wrap(&mut spot);
            let (mut held, mut is_in_seam) = (probe.holder(&spot), false);
            for stitch in probe.domain.stitches(spot.panel) {
                if held.is_none() && probe.is_within(&spot, &stitch.bounds) {
                    let mut image = spot.across(stitch);
                    probe.wrap(&mut image);
                    (held, is_in_seam) = (probe.holder(&image), true);
                }
            }
            if let Some(held) = held {
                point_at(link, &held, probe.tiles);
                return Some(Source::Tile);
            } else if is_in_seam {
                return Some(Source::Hole);
            }
            let mut is_left_alone = false;
            for axis in (0..self.format.axes).rev().filter(|&axis| !probe.domain.periodic[axis]) {
                let inset = i64::from(!self.format.nodal[axis]);
                let edges = [inset, 2 * probe.domain.cells[axis] - inset];
                let Some(side) = probe.side(&spot, axis, edges[0], edges[1]) else { continue };
                match self.format.walls[axis][side] {
                    WallRule::Leave => {
                        is_left_alone = true;
                        continue;
                    }
                    WallRule::Constant(_) => {
                        link.flips = spot.flips;
                        return Some(Source::Wall { axis, side });
                    }
                    WallRule::Repeat => (spot.at[axis], spot.step[axis]) = (edges[side], 0),
                    WallRule::Mirror { odd, about_point, slips } => {
                        (link.is_odd, spot.flips) =
                            (link.is_odd ^ u8::from(odd), spot.flips ^ u8::from(slips) << axis);
                        let mirror = edges[side] + if about_point { 0 } else { 2 * side as i64 - 1 };
                        (spot.at[axis], spot.step[axis]) = match about_point && edges[0] == edges[1] {
                            true => (mirror, 0),
                            false => (2 * mirror - spot.at[axis], -spot.step[axis]),
                        };
                    }
                }
                link.takes_wall = 1;
                continue 'again;
            }
            return (!is_left_alone).then_some(Source::Hole);
        }
    }

    fn link_shared(&mut self, probe: &mut Probe, first: PerAxis<i64>) -> Result<()> {
        let (own, start) = (self.spot(first), self.links.len());
        let mut wrapped = own;
        probe.wrap(&mut wrapped);
        let is_in_seam =
            probe.domain.stitches(own.panel).iter().any(|stitch| probe.is_within(&wrapped, &stitch.bounds));
        for at in 0..if is_in_seam { self.classes.len() } else { 1 } {
            let class = if is_in_seam { self.classes[at] } else { ANY_VALUE };
            let [copy, sum] = [Purpose::SharedCopy, Purpose::SharedSum]
                .map(|purpose| Link { class, ..self.link(purpose, first) });
            self.find_images(probe, wrapped, class)?;
            let earliest = self.images.iter().copied().reduce(|one, other| {
                if is_before(probe, &other, &one, class) {
                    other
                } else {
                    one
                }
            });
            let earliest = earliest.unwrap_or(wrapped);
            if self.images.iter().any(|image| {
                is_same_value(probe, image, &earliest, class)
                    && is_negated(image, class) != is_negated(&earliest, class)
            }) {
                for mut link in [copy, sum] {
                    link.set_source(Source::Zero);
                    size::push(LINKS, &mut self.links, link)?;
                }
                continue;
            }
            let owner = probe.holder(&earliest).expect("an image is held");
            let is_itself = probe.tiles.tiles()[owner.tile].cells == self.tile
                && is_same_value(probe, &owner.spot, &own, class);
            self.find_holders(probe, class)?;
            let copies = [(copy, 0, owner)].into_iter().filter(|_| !is_itself);
            let sums = self
                .holders
                .iter()
                .filter(|_| self.holders.len() > 1)
                .enumerate()
                .map(|(turn, &held)| (sum, turn, held));
            for (mut link, turn, held) in copies.chain(sums) {
                link.turn = turn as u32;
                point_at(&mut link, &held, probe.tiles);
                size::push(LINKS, &mut self.links, link)?;
            }
        }
        self.close(start, probe);
        Ok(())
    }

    /// Lists `spot`, its images that some tile holds, and theirs.
    fn find_images(&mut self, probe: &mut Probe, spot: Spot, class: i8) -> Result<()> {
        self.images.clear();
        size::push(LINKS, &mut self.images, spot)?;
        let mut next = 0;
        while let Some(&spot) = self.images.get(next) {
            for stitch in probe.domain.stitches(spot.panel) {
                if !probe.is_within(&spot, &stitch.bounds) {
                    continue;
                }
                let mut image = spot.across(stitch);
                probe.wrap(&mut image);
                let is_known = |known: &Spot| {
                    is_negated(known, class) == is_negated(&image, class)
                        && is_same_value(probe, known, &image, class)
                };
                if !self.images.iter().any(is_known) && probe.holder(&image).is_some() {
                    ensure!(
                        self.images.len() < MOST_IMAGES,
                        Argument,
                        "seams give a point of tile {} over {MOST_IMAGES} images",
                        probe.domain.describe(&self.tile)
                    );
                    size::push(LINKS, &mut self.images, image)?;
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// Lists all holders of the images: by panel, by the tile's first cell, and by their place in it.
    fn find_holders(&mut self, probe: &mut Probe, class: i8) -> Result<()> {
        let tiles = probe.tiles.tiles();
        let first_cell = |held: &Held| tiles[held.tile].cells.begin.into_iter().rev();
        self.holders.clear();
        for image in &self.images {
            let mut corner = 0;
            while let Some(held) = probe.next_holder(image, &mut corner) {
                if self.holders.iter().any(|known| {
                    known.tile == held.tile && is_same_value(probe, &known.spot, &held.spot, class)
                }) {
                    continue;
                }
                let mut precedes = |known: &Held| match known.tile == held.tile {
                    true => is_before(probe, &known.spot, &held.spot, class),
                    false => first_cell(known).lt(first_cell(&held)),
                };
                let at = self.holders.iter().filter(|known| precedes(known)).count();
                size::reserve(LINKS, &mut self.holders, 1)?;
                self.holders.insert(at, held);
            }
        }
        Ok(())
    }
}

fn point_at(link: &mut Link, Held { tile, spot }: &Held, tiles: &Tree) {
    (link.from_tile, link.flips) = (*tile as u32, spot.flips);
    for (axis, driver) in spot.driver.into_iter().map(usize::from).enumerate() {
        (link.axis[driver], link.step[driver]) = (axis as u8, spot.step[axis]);
        link.from[driver] = ((spot.at[axis] >> 1) - tiles.tiles()[*tile].cells.begin[axis]) as i32;
    }
}

/// The axis of the box along which the values of a class lie.
fn axis_of(class: i8) -> Option<u8> {
    (class != 0 && class != ANY_VALUE).then(|| class.unsigned_abs() - 1)
}

/// The same at the spot.
fn component(spot: &Spot, class: i8) -> Option<usize> {
    axis_of(class).and_then(|axis| spot.driver.iter().position(|&driver| driver == axis))
}

fn is_negated(spot: &Spot, class: i8) -> bool {
    class > 0 && axis_of(class).is_some_and(|axis| spot.flips >> axis & 1 == 1)
}

fn is_same_value(probe: &mut Probe, one: &Spot, other: &Spot, class: i8) -> bool {
    component(one, class) == component(other, class) && probe.compare(one, other).is_eq()
}

fn is_before(probe: &mut Probe, one: &Spot, other: &Spot, class: i8) -> bool {
    probe.compare(one, other).then(component(one, class).cmp(&component(other, class))).is_lt()
}
