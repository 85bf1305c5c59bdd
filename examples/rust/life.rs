//! Conway's Life on a torus. Two threads update the core of a rank's tile while its ghosts travel.
//!
//! usage: cargo run --release --example life [PICTURE.png], or the built program under mpiexec

use halox::{mpi, Axis, Context, Field, FieldSpec, Grid, GridOptions, Op, Region};
use std::{error::Error, fs::File, thread};

const SHAPE: [usize; 2] = [180, 320];
const STEPS: usize = 200;

/// Writes the next state of `region` into the `rows` of the next array that start at row `first`.
fn update(now: &[u8], width: usize, region: &Region, first: usize, rows: &mut [u8]) {
    for (y, row) in (first..).zip(rows.chunks_mut(width)).filter(|(y, _)| region[0].contains(y)) {
        for x in region[1].clone() {
            let block: u8 = (y - 1..=y + 1).flat_map(|near| &now[near * width + x - 1..][..3]).sum();
            row[x] = u8::from(block == 3 || (block == 4 && now[y * width + x] == 1));
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (universe, _) =
        mpi::initialize_with_threading(mpi::Threading::Funneled).ok_or("MPI has been started")?;
    let context = Context::new(&universe.world())?;
    let axes = SHAPE.map(|cells| Axis { cells, periodic: true, ..Axis::default() });
    let grid = Grid::new(&context, &axes, GridOptions::default())?;
    let field = Field::new(&grid, &FieldSpec::of::<u8>(&grid, 1))?;

    let (origin, width, (core, rim)) = (field.origin(), field.strides()[0], field.split(None));
    let is_seeded = |at: usize| {
        let cell = (origin[0] + (at / width) as isize) * 1000 + origin[1] + (at % width) as isize;
        fastrand::Rng::with_seed(cell as u64).u8(0..3) == 0
    };
    let mut now: Vec<u8> = (0..field.array_len()).map(|at| is_seeded(at).into()).collect();
    let (mut next, half) = (now.clone(), field.extents()[0].div_ceil(2));
    for _ in 0..STEPS {
        field.overlap([&mut now], |[now]| {
            thread::scope(|scope| {
                for (at, rows) in next.chunks_mut(half * width).enumerate() {
                    let core = &core;
                    scope.spawn(move || update(now, width, core, at * half, rows));
                }
            })
        })?;
        rim.iter().for_each(|region| update(&now, width, region, 0, &mut next));
        std::mem::swap(&mut now, &mut next);
    }

    let (own, mut alive) = (field.own(), [0]);
    let mine =
        own[0].clone().flat_map(|y| &now[y * width..][own[1].clone()]).map(|&cell| u64::from(cell)).sum();
    context.all_reduce(Op::Sum, &[mine], &mut alive)?;
    let mut whole = vec![0; if context.rank() == 0 { field.global_len()? } else { 0 }];
    field.gather(0, &now, &mut whole)?;
    if context.rank() == 0 {
        let path = std::env::args().nth(1).unwrap_or("life.png".to_owned());
        let mut picture =
            png::Encoder::new(File::create(&path)?, SHAPE[1] as u32, SHAPE[0] as u32).write_header()?;
        picture.write_image_data(&whole.iter().map(|cell| 255 * cell).collect::<Vec<_>>())?;
        println!("{} cells are alive after {STEPS} steps; wrote {path}", alive[0]);
    }
    Ok(())
}
