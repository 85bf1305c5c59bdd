//! The plans of all ranks of random grids, carried out in one process and compared with a model that
//! works on one global array, point by point.

use super::*;
use crate::plan::Run;
use fastrand::Rng;
use std::collections::BTreeMap;

type Arrays = Vec<Vec<i64>>;

fn random_wall(random: &mut Rng) -> WallRule {
    match random.u8(0..7) {
        0..=2 => WallRule::Leave,
        3 => WallRule::Constant(random.i64(1..99).to_ne_bytes().to_vec().into()),
        4 => WallRule::Repeat,
        _ => WallRule::Mirror { odd: random.bool(), about_point: random.bool(), slips: false },
    }
}

fn random_layouts(random: &mut Rng) -> Vec<Layout> {
    let (axes, mut ranks) = (random.usize(1..=4), 1);
    let (most_tiles, widest) = [(6, 7), (4, 4), (2, 2), (2, 1)][axes - 1];
    let mut lines = Vec::new();
    for _ in 0..axes {
        let (cells, tiles) = (random.usize(1..=widest + 2), random.usize(1..=most_tiles));
        let mut starts: Vec<_> = (1..tiles).map(|_| random.usize(0..=cells)).chain([0, cells]).collect();
        starts.sort_unstable();
        lines.push(Line {
            cuts: if random.bool() { Cuts::Even { cells, tiles } } else { Cuts::Listed(starts.into()) },
            periodic: random.bool(),
            rank_stride: ranks,
            halo: [random.usize(0..=widest), random.usize(0..=widest)],
            nodal: random.u8(0..3) == 0,
            walls: [random_wall(random), random_wall(random)],
        });
        ranks *= tiles;
    }
    let layouts: Result<Vec<_>> = (0..ranks).map(|rank| Layout::dense(lines.clone(), rank)).collect();
    layouts.unwrap_or_else(|_| random_layouts(random))
}

fn random_arrays(layouts: &[Layout], random: &mut Rng) -> Arrays {
    layouts.iter().map(|layout| (0..layout.len()).map(|_| random.i64(100..1 << 40)).collect()).collect()
}

fn cells(selection: &Selection) -> Vec<usize> {
    selection.each_run().flat_map(Run::range).collect()
}

/// Every (sender, its cell, receiver, its cell), after checking that both sides and both forms agree.
fn transfers(plans: &[Plan]) -> Vec<(usize, usize, usize, usize)> {
    let mut all = Vec::new();
    for (receiver, plan) in plans.iter().enumerate() {
        for peer in &plan.peers {
            let back = plans[peer.rank].peer(receiver).expect("neighbours list each other");
            assert_eq!(back.send.len(), peer.receive.len());
            let pairs: Vec<_> = cells(&back.send).into_iter().zip(cells(&peer.receive)).collect();

            let (mine, theirs) = (peer.direct.as_ref().unwrap(), back.direct.as_ref().unwrap());
            assert_eq!((&mine.pull, mine.rows), (&theirs.push, theirs.rows));
            let rows =
                mine.pull.iter().flat_map(|block| (0..block.rows()).map(|row| (block.row(row), block.run)));
            let mut direct: Vec<_> =
                rows.flat_map(|((from, to), run)| (from..from + run).zip(to..)).collect();
            let mut packed = pairs.clone();
            direct.sort_unstable();
            packed.sort_unstable();
            assert_eq!(direct, packed);
            all.extend(pairs.into_iter().map(|(from, to)| (peer.rank, from, receiver, to)));
        }
    }
    all
}

fn plans(layouts: &[Layout], pattern: Pattern) -> Vec<Plan> {
    layouts.iter().map(|layout| layout.plan(pattern).unwrap()).collect()
}

/// The global coordinates of a cell of `layout`'s array, and how far outside the tile it is on each axis.
fn locate(layout: &Layout, cell: usize) -> (Vec<isize>, Vec<usize>) {
    let on_axis = |(line, stride): (&Line, &usize)| {
        let tile = line.tile_of(layout.rank);
        let local = (cell / stride % line.extent(tile)) as isize - line.halo[0] as isize;
        (
            local + line.cuts.range(tile).start as isize,
            local.abs_diff(local.clamp(0, line.points(tile) as isize - 1)),
        )
    };
    layout.lines.iter().zip(&layout.strides).map(on_axis).unzip()
}

/// The rank and cell that hold `point`. On axes where `depth` is 0, that is the asker's own tile.
fn holder(layouts: &[Layout], asker: usize, point: &[isize], depth: &[usize]) -> (usize, usize) {
    let lines = &layouts[0].lines;
    let tile = |axis: usize| match depth[axis] {
        0 => lines[axis].tile_of(asker),
        _ => {
            let nearest = point[axis].clamp(0, lines[axis].cuts.cells() as isize - 1) as usize;
            (0..).find(|&tile| lines[axis].cuts.range(tile).contains(&nearest)).unwrap()
        }
    };
    let rank: usize = (0..lines.len()).map(|axis| tile(axis) * lines[axis].rank_stride).sum();
    let offset = |axis: usize| {
        let local =
            point[axis] + lines[axis].halo[0] as isize - lines[axis].cuts.range(tile(axis)).start as isize;
        local as usize * layouts[rank].strides[axis]
    };
    (rank, (0..lines.len()).map(offset).sum())
}

/// Applies the rules one at a time, the outermost axis first.
fn expected(
    layouts: &[Layout],
    before: &Arrays,
    asker: usize,
    mut point: Vec<isize>,
    depth: &[usize],
) -> i64 {
    let mut sign = 1;
    for (axis, line) in layouts[0].lines.iter().enumerate().rev().filter(|(axis, _)| depth[*axis] > 0) {
        let (at, cells) = (&mut point[axis], line.cuts.cells() as isize);
        let last = if line.nodal { cells } else { cells - 1 };
        if line.periodic {
            *at = at.rem_euclid(cells);
        }
        while *at < 0 || *at > last {
            match &line.walls[usize::from(*at > 0)] {
                WallRule::Leave => break,
                WallRule::Constant(bytes) => return sign * bytemuck::pod_read_unaligned::<i64>(bytes),
                WallRule::Repeat => *at = (*at).clamp(0, last),
                WallRule::Mirror { odd, about_point, .. } => {
                    sign *= if *odd { -1 } else { 1 };
                    let face = isize::from(!about_point);
                    *at = if *at < 0 { -*at - face } else { 2 * last - *at + face };
                    *at *= isize::from(last > 0 || !about_point);
                }
            }
        }
    }
    let (rank, cell) = holder(layouts, asker, &point, depth);
    sign * before[rank][cell]
}

fn is_exchanged(depth: &[usize], width: usize, star: bool) -> bool {
    let outside = depth.iter().filter(|&&depth| depth > 0).count();
    outside > 0 && (!star || outside == 1) && depth.iter().all(|&depth| depth <= width)
}

fn every_cell(layouts: &[Layout]) -> impl Iterator<Item = (usize, usize, Vec<isize>, Vec<usize>)> + '_ {
    layouts.iter().flat_map(|layout| {
        (0..layout.len()).map(|cell| {
            let (point, depth) = locate(layout, cell);
            (layout.rank, cell, point, depth)
        })
    })
}

#[test]
fn ghosts_follow_the_model() {
    let mut random = Rng::with_seed(5);
    for _ in 0..4000 {
        let layouts = random_layouts(&mut random);
        let (width, star) = ([1, 2, 99, 99][random.usize(0..4)], random.bool());
        let plans = plans(&layouts, Pattern::Halo { width, star });
        let before = random_arrays(&layouts, &mut random);
        // Copying in place also shows that no source is anybody's target, but for what is relayed.
        let mut after = before.clone();
        let mut transfers = transfers(&plans);
        transfers.sort_by_key(|&(sender, _, receiver, _)| !(sender == receiver && plans[sender].relays));
        for (sender, from, receiver, to) in transfers {
            after[receiver][to] = after[sender][from];
        }
        for (plan, array) in plans.iter().zip(&mut after) {
            for (fill, cell) in
                plan.fills.iter().flat_map(|fill| cells(&fill.cells).into_iter().map(move |c| (fill, c)))
            {
                array[cell] = match &fill.value {
                    FillValue::Constant(bytes) => bytemuck::pod_read_unaligned(bytes),
                    FillValue::Negated => -array[cell],
                };
            }
        }
        for (rank, cell, point, depth) in every_cell(&layouts) {
            let right = match is_exchanged(&depth, width, star) {
                true => expected(&layouts, &before, rank, point.clone(), &depth),
                false => before[rank][cell],
            };
            assert_eq!(
                after[rank][cell], right,
                "rank {rank} at {point:?}, {width} {star} {:?}",
                layouts[0].lines
            );
        }
    }
}

#[test]
fn every_image_goes_back_to_its_owner() {
    let mut random = Rng::with_seed(6);
    for _ in 0..3000 {
        let layouts = random_layouts(&mut random);
        let (width, star) = ([1, 99][random.usize(0..2)], random.bool());
        let before = random_arrays(&layouts, &mut random);
        let (mut after, mut model) = (before.clone(), before.clone());
        for (owner, from, rank, ghost) in transfers(&plans(&layouts, Pattern::OwnedHalo { width, star })) {
            after[owner][from] += before[rank][ghost];
        }
        for (rank, cell, mut point, depth) in every_cell(&layouts) {
            let mut inside = is_exchanged(&depth, width, star);
            for (axis, line) in layouts[0].lines.iter().enumerate().filter(|(axis, _)| depth[*axis] > 0) {
                let cells = line.cuts.cells() as isize;
                point[axis] = if line.periodic { point[axis].rem_euclid(cells) } else { point[axis] };
                inside &= (0..cells + isize::from(line.nodal)).contains(&point[axis]);
            }
            if inside {
                let (owner, home) = holder(&layouts, rank, &point, &depth);
                model[owner][home] += before[rank][cell];
            }
        }
        assert_eq!(after, model, "{:?}", layouts[0].lines);
    }
}

#[test]
fn holders_of_a_point_get_the_same_values_in_the_same_order() {
    let mut random = Rng::with_seed(7);
    for _ in 0..2000 {
        let layouts = random_layouts(&mut random);
        let mut holders = BTreeMap::<_, Vec<_>>::new();
        for (rank, cell, mut point, _) in
            every_cell(&layouts).filter(|found| found.3.iter().all(|&depth| depth == 0))
        {
            for (at, line) in point.iter_mut().zip(&layouts[0].lines).filter(|(_, line)| line.periodic) {
                *at %= line.cuts.cells() as isize;
            }
            holders.entry(point).or_default().push((rank, cell));
        }
        let arrivals = |pattern| {
            let mut arrivals = BTreeMap::<_, Vec<_>>::new();
            for (sender, from, receiver, to) in transfers(&plans(&layouts, pattern)) {
                arrivals.entry((receiver, to)).or_default().push((sender, from));
            }
            arrivals
        };
        let (mut summed, mut copied) = (arrivals(Pattern::AllHolders), arrivals(Pattern::Owner));
        for (point, holders) in holders.into_iter().filter(|(_, holders)| holders.len() > 1) {
            let mut order = summed[&holders[0]].clone();
            assert!(holders.iter().all(|holder| summed.remove(holder).as_ref() == Some(&order)));
            order.sort_unstable();
            assert_eq!(order, holders);
            let owner = holder(&layouts, 0, &point, &vec![1; point.len()]);
            assert!(holders
                .iter()
                .filter(|&&other| other != owner)
                .all(|other| copied.remove(other) == Some(vec![owner])));
        }
        assert!(summed.is_empty() && copied.is_empty());
    }
}

#[test]
fn an_edge_and_its_corners_are_one_strip() {
    let split = |tiles, rank_stride| Line::plain(Cuts::Even { cells: 8 * tiles, tiles }, rank_stride, [2, 2]);
    let layout = Layout::dense(vec![Line::unsplit(3), split(1, 1), split(2, 1)], 0).unwrap();
    let plan = layout.plan(Pattern::Halo { width: 2, star: false }).unwrap();
    assert_eq!(plan.peers.len(), 1);
    assert_eq!((plan.peers[0].receive.contiguous(), plan.peers[0].receive.len()), (Some(10 * 36), 2 * 36));
}

#[test]
fn a_plan_among_a_million_ranks_has_the_size_of_its_neighbourhood() {
    let line = |rank_stride| Line {
        periodic: true,
        ..Line::plain(Cuts::Even { cells: 3200, tiles: 100 }, rank_stride, [2, 2])
    };
    let layout = Layout::dense(vec![line(1), line(100), line(10_000)], 999_999).unwrap();
    let plan = layout.plan(Pattern::Halo { width: 2, star: false }).unwrap();
    assert_eq!(plan.peers.len(), 26);
    assert!(plan.peers.iter().all(|peer| peer.send.blocks().len() == 1 && peer.receive.blocks().len() == 1));
}
