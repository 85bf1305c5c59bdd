//! Every kind of object through the Rust interface, on the number of ranks that is its argument.

use halox::bytemuck::{Pod, Zeroable};
use halox::{
    Axis, Backflow, Context, Distribution, Field, FieldOptions, FieldSpec, GhostOrder, Grid, GridArray,
    GridExchange, GridOptions, Halo, HaloArray, Irregular, Op, PanelBox, Part, ParticleAxis, ParticleOptions,
    Particles, Result, Scalar, TileOptions, Transfer, TransferOptions, Value,
};

const EACH: usize = 4;

fn axis(context: &Context) -> [Axis; 1] {
    [Axis { cells: EACH * context.size(), periodic: true, ..Axis::default() }]
}

fn ring(context: &Context) -> Result<Field> {
    let grid = Grid::new(context, &axis(context), GridOptions::default())?;
    Field::new(&grid, &FieldSpec::of::<i64>(&grid, 1))
}

/// The global index of every point of an array, or -1 for its ghosts unless they are `filled`.
fn indexes(field: &Field, filled: bool) -> Vec<i64> {
    let cells = (EACH * field.grid().context().size()) as isize;
    let index = |at| {
        (filled || field.own()[0].contains(&at)).then(|| (field.origin()[0] + at as isize).rem_euclid(cells))
    };
    (0..field.array_len()).map(|at| index(at).unwrap_or(-1) as i64).collect()
}

fn grids(context: &Context) -> Result<()> {
    let field = ring(context)?;
    let (mut u, mut v, expected) = (indexes(&field, false), indexes(&field, false), indexes(&field, true));
    let seen = field
        .overlap([&mut u, &mut v], |[u, v]| std::thread::scope(|scope| scope.spawn(|| u[1] + v[2]).join()))?;
    assert!(seen.unwrap() == expected[1] + expected[2] && u == expected && v == expected);
    assert!(format!("{field:?}").contains("extents: [6]"));

    let mut storage = field.allocate()?;
    storage.as_mut_slice()?[..EACH + 2].copy_from_slice(&indexes(&field, false));
    let low_side = field.part(&Part::new([[1, 0]]))?;
    field.grid().exchange(GridExchange::HALO, &[GridArray::from_storage(&low_side, &storage)?])?;
    assert_eq!(storage.as_mut_slice::<i64>()?[..EACH + 2], [&expected[..=EACH], &[-1]].concat());

    let mut ones = [1i64; EACH + 2];
    field.grid().overlap_back(
        Backflow::Adjoint { width: None },
        &[GridArray::new(&field, &mut ones)?],
        || (),
    )?;
    assert_eq!(ones, [0, 2, 1, 1, 2, 0]);

    let mut past = field.publisher(2, false)?;
    past.publish(&indexes(&field, false), 1.0)?;
    past.increase_time_level()?;
    assert_eq!(past.read(1)?.cells::<i64>()?, expected);
    Ok(())
}

fn listed<'a>(views: &'a [Field], arrays: &'a mut [Vec<i64>]) -> Result<Vec<GridArray<'a>>> {
    views.iter().zip(arrays).map(|(view, array)| GridArray::new(view, array)).collect()
}

/// The ring goes to tiles of two cells, which start on rank 0 and are then balanced, and through a file back.
fn tiles(context: &Context) -> Result<()> {
    let (regular, count) = (ring(context)?, if context.rank() == 0 { 2 * context.size() } else { 0 });
    let boxes: Vec<_> = (0..count).map(|at| PanelBox::new(0, std::iter::once(2 * at..2 * at + 2))).collect();
    let grid = Grid::from_tiles(context, &axis(context), &boxes, &TileOptions::default())?
        .balanced(&vec![1.0; count])?;
    assert_eq!(grid.tile_count(), 2);
    let field = Field::with_options(&grid, &FieldSpec::of::<i64>(&grid, 1), &FieldOptions::default())?;
    let (views, mut arrays) = ([field.on_tile(0)?, field.on_tile(1)?], [vec![0; 4], vec![0; 4]]);
    let source = indexes(&regular, false);
    let transfer = Transfer::new(&regular, &field, &TransferOptions::default())?;
    transfer.exchange(None, &[GridArray::read_only(&regular, &source)?], &listed(&views, &mut arrays)?)?;
    grid.exchange(GridExchange::HALO, &listed(&views, &mut arrays)?)?;
    assert_eq!(arrays, views.each_ref().map(|view| indexes(view, true)));

    let (mut process, mut loaded) = ([std::process::id()], vec![-1; EACH + 2]);
    context.broadcast(&mut process, 0)?;
    let path = std::env::temp_dir().join(format!("halox-objects-{}.nc", process[0]));
    grid.save(&path, &["u"], &listed(&views, &mut arrays)?)?;
    regular.grid().load(&path, &["u"], &[GridArray::new(&regular, &mut loaded)?])?;
    assert_eq!(loaded, source);
    assert!(context.rank() > 0 || std::fs::remove_file(path).is_ok());
    Ok(())
}

fn halos(context: &Context) -> Result<()> {
    let (ranks, rank) = (context.size(), context.rank());
    let required: Vec<_> = (0..ranks).rev().collect();
    let halo = Halo::new(&Distribution::cyclic(context, 2 * ranks, 1)?, &required, GhostOrder::AsRequired)?;
    let (mut owned, mut ghosts) = ([rank, ranks + rank], vec![0; ranks]);
    halo.overlap_owned(&mut owned, &mut ghosts, |owned| owned.fill(100))?;
    assert_eq!(ghosts, required);
    halo.exchange_reverse(Op::Sum, &[HaloArray::new(&mut owned, &mut ghosts)])?;
    assert_eq!(owned, [100 + ranks * rank, 100]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[bytemuck(crate = "halox::bytemuck")]
#[repr(C)]
struct Traveller {
    home: u32,
    hops: u32,
}

impl Value for Traveller {
    const SCALAR: Scalar = Scalar::Byte;
}

fn migration(context: &Context) -> Result<()> {
    let (mut mover, home) = (Irregular::new(context, false)?, context.rank() as u32);
    let mut all = vec![Traveller { home, hops: 0 }; context.rank() + 1];
    for _ in 0..context.size() {
        mover.migrate_vec(&vec![((context.rank() + 1) % context.size()) as i32; all.len()], &mut all)?;
        all.iter_mut().for_each(|traveller| traveller.hops += 1);
    }
    assert_eq!(all, vec![Traveller { home, hops: context.size() as u32 }; context.rank() + 1]);
    Ok(())
}

/// Each rank starts with the next one's particle, which lies near that one's low face.
fn particles(context: &Context) -> Result<()> {
    let (grid, rank, ranks) =
        (Grid::new(context, &axis(context), GridOptions::default())?, context.rank(), context.size());
    let mut particles =
        Particles::new(&grid, &[ParticleAxis::new(0.0..ranks as f64)], ParticleOptions::default())?;
    let (mut x, mut ids) = (vec![[rank as f64 + 1.25]], vec![(rank + 1) % ranks]);
    let owned = particles.migrate(1, &mut x, &mut [&mut ids])?;
    assert_eq!(particles.plan_ghosts(owned, &x, 0.5)?, 1);
    particles.exchange(&mut x, &mut [])?;
    particles.exchange_columns(&mut [&mut ids])?;
    assert_eq!((x, ids), (vec![[rank as f64 + 0.25], [rank as f64 + 1.25]], vec![rank, (rank + 1) % ranks]));
    let mut force = vec![1.0, 2.0];
    particles.exchange_reverse(Op::Sum, &mut [&mut force])?;
    assert_eq!(force[0], 3.0);
    Ok(())
}

fn main() -> Result<()> {
    let universe = halox::mpi::initialize().expect("MPI starts once");
    let context = Context::new(&universe.world())?;
    assert_eq!(Some(context.size().to_string()), std::env::args().nth(1));
    [grids, tiles, halos, migration, particles].iter().try_for_each(|check| check(&context))
}
