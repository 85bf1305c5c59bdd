//! Mistakes that safe Rust lets a program make. Each is refused, and no memory is harmed. It needs two ranks.

use halox::{
    Axis, Context, Distribution, ErrorKind, Field, FieldSpec, GhostOrder, Grid, GridArray, GridExchange,
    GridOptions, Halo, HaloArray, Irregular, Op, Result, Wall,
};
use std::cell::Cell;

const CELLS: usize = 100_000;

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, kind: ErrorKind, text: &str) {
    let error = outcome.map(drop).expect_err("it must be refused");
    assert!(error.kind() == kind && error.to_string().contains(text), "{error}");
}

/// Two rows between walls, with ghost rows that are long enough for direct copies.
fn rows(context: &Context, wall: Wall) -> Result<Field> {
    let axes = [2, CELLS].map(|cells| Axis { cells, ..Axis::default() });
    let grid = Grid::new(context, &axes, GridOptions::default())?;
    let mut spec = FieldSpec::of::<i64>(&grid, 1);
    spec.axes[0].walls = [wall, Wall::Leave];
    Field::new(&grid, &spec)
}

fn storage_of_another_context(context: &Context, other: &Context) -> Result<()> {
    let square = |context| {
        let grid = Grid::new(
            context,
            &[0; 2].map(|_| Axis { cells: 2048, ..Axis::default() }),
            GridOptions::default(),
        )?;
        Field::new(&grid, &FieldSpec::of::<i64>(&grid, 1))
    };
    let (field, storage) = (square(context)?, square(other)?.allocate()?);
    match GridArray::from_storage(&field, &storage) {
        // Private memory is as good in one context as in another.
        Ok(array) if !context.settings().shared_memory => {
            field.grid().exchange(GridExchange::HALO, &[array])?
        }
        outcome => assert_refused(outcome, ErrorKind::Argument, "another context"),
    }
    Ok(())
}

fn floats_on_a_field_of_integers(context: &Context) -> Result<()> {
    let (plain, mirrored) = (rows(context, Wall::Leave)?, rows(context, Wall::Odd)?);
    let mut values = vec![1.5f64; plain.array_len()];
    let mut exchange =
        |field: &Field, what| field.grid().exchange(what, &[GridArray::new(field, &mut values)?]);
    exchange(&plain, GridExchange::HALO)?;
    let reverse = GridExchange::Reverse { op: Op::Sum, width: None };
    for (field, what) in
        [(&plain, reverse), (&plain, GridExchange::SharedSum), (&mirrored, GridExchange::HALO)]
    {
        assert_refused(exchange(field, what), ErrorKind::Argument, "double");
    }
    assert!(values.iter().all(|&value| value == 1.5));
    Ok(())
}

/// Rank 1 has eight times as much to send, and rank 0 a guard behind its slice.
fn unequal_sizes(context: &Context) -> Result<()> {
    let is_odd = context.rank() == 1;
    let (mut memory, sent) = (vec![7u8; 32 * CELLS], vec![1u8; 16 * CELLS]);
    let len = if is_odd { 8 * CELLS } else { CELLS };

    let mut irregular = Irregular::new(context, false)?;
    irregular.create_data_uniform(&vec![1 - context.rank() as i32; CELLS])?;
    let outcome = match is_odd {
        true => irregular.exchange_uniform(&vec![1u64; CELLS], &mut vec![0; CELLS]),
        false => irregular.exchange_uniform(&sent[..len], &mut memory[..len]),
    };
    for outcome in [
        outcome,
        context.broadcast(&mut memory[..len], 1),
        context.all_reduce(Op::Max, &sent[..len], &mut memory[..len]),
        context.gather(&sent[..len], &mut memory[..2 * len], 0),
        context.scatter(&sent[..2 * len], &mut memory[..len], 1),
        context.all_to_all(&sent[..2 * len], &mut memory[..2 * len]),
        context.all_gather(&sent[..len]).map(drop),
        context.swap(1 - context.rank(), &mut memory[..len]),
    ] {
        assert_refused(outcome, ErrorKind::Mismatch, "rank");
    }
    assert!(memory.iter().all(|&byte| byte == 7));
    Ok(())
}

/// Each rank's ghosts are the other's elements and its own, alternately, and lie on top of its own.
fn overlapping_halo_arrays(context: &Context) -> Result<()> {
    let required: Vec<_> = (0..CELLS).map(|at| (at % 2) * CELLS + (CELLS - 1 - at)).collect();
    let halo = Halo::new(&Distribution::block(context, 2 * CELLS)?, &required, GhostOrder::AsRequired)?;
    for shift in [0, 1, CELLS / 2] {
        let values: Vec<_> =
            (0..2 * CELLS).map(|at| Cell::new((context.rank() * CELLS + at) as u64)).collect();
        let ghosts = &values[shift..][..CELLS];
        halo.exchange(&[HaloArray::from_cells(&values[..CELLS], ghosts)])?;
        assert!(ghosts.iter().map(|ghost| ghost.get() as usize).eq(required.iter().copied()));
    }
    Ok(())
}

fn main() -> Result<()> {
    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Multiple).expect("MPI starts once");
    let (context, other) = (Context::new(&universe.world())?, Context::new(&universe.world())?);
    assert_eq!(Some(context.size().to_string()), std::env::args().nth(1));
    storage_of_another_context(&context, &other)?;
    floats_on_a_field_of_integers(&context)?;
    unequal_sizes(&context)?;
    overlapping_halo_arrays(&context)?;

    // MPI ends on this thread while another has a context, which must be left to that one.
    let (made, ended) = (std::sync::Barrier::new(2), std::sync::Barrier::new(2));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let context = Context::new(&mpi::topology::SimpleCommunicator::world()).unwrap();
            let mut irregular = Irregular::new(&context, false).unwrap();
            made.wait();
            ended.wait();
            assert_refused(irregular.migrate(&[0], &[1u8]), ErrorKind::State, "MPI");
        });
        made.wait();
        drop(universe);
        ended.wait();
    });
    Ok(())
}
