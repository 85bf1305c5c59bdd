//! A user's Rust program: a periodic row of cells over the `mpi` crate's world.

use halox::{Axis, Context, Field, FieldSpec, Grid, GridArray, GridExchange, GridOptions};

const CELLS: usize = 12;

fn main() -> halox::Result<()> {
    let universe = mpi::initialize().expect("MPI starts once");
    let context = Context::new(&universe.world())?;
    assert_eq!(Some(context.size().to_string()), std::env::args().nth(1));

    let axis = Axis { cells: CELLS, periodic: true, ..Axis::default() };
    let grid = Grid::new(&context, &[axis], GridOptions::default())?;
    let field = Field::new(&grid, &FieldSpec::of::<f64>(&grid, 1))?;

    let own = grid.tile()[0].cells.clone();
    let expected: Vec<f64> = (own.start..own.end + 2).map(|i| ((i + CELLS - 1) % CELLS) as f64).collect();
    let mut values = expected.clone();
    (values[0], values[own.len() + 1]) = (-1.0, -1.0);
    grid.exchange(GridExchange::HALO, &[GridArray::new(&field, &mut values)?])?;
    assert_eq!(values, expected);
    Ok(())
}
