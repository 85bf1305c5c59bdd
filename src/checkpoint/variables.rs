//! A grid's named arrays in a NetCDF file.

use super::netcdf::{self, Definition, Found};
use super::stream::{self, Place, CHUNK_BYTES};
use crate::element::{Element, Scalar};
use crate::error::{ensure, error, Result};
use crate::exchange::Terms;
use crate::grid::{Grid, GridArray, Stored};
use crate::plan::tiles::{Chunks, Corner, Format, Record};
use crate::size;
use crate::transport::mpi::Fold;
use rustc_hash::FxHashSet;
use std::path::Path;
use std::rc::Rc;

const SAVING: &str = "saving the arrays";
const LOADING: &str = "loading the arrays";
const WHAT: &str = "the variables";

/// The most of one call.
const MOST_VARIABLES: usize = 8192;

/// The path, the names and the arrays of a call.
pub type Arguments<'a> = (&'a Path, &'a [&'a [u8]], &'a [GridArray<'a>]);

struct Variable {
    definition: Definition,
    format: Rc<Format>,
    chunks: Chunks,
    /// One for each of the rank's tiles.
    arrays: Vec<*mut u8>,
}

impl Grid {
    /// Collective. Writes the own points of the variables of these `names` to a NetCDF file of the form CDF-5. `arrays`
    /// has one for each name on each of the rank's tiles, tile by tile. Whatever happens, the path then holds its old
    /// contents or the whole new file.
    pub fn save(&self, path: impl AsRef<Path>, names: &[&str], arrays: &[GridArray]) -> Result<()> {
        self.save_to(Ok((
            path.as_ref(),
            &names.iter().map(|name| name.as_bytes()).collect::<Vec<_>>(),
            arrays,
        )))
    }

    /// Collective. Reads those variables from a classic NetCDF file, on any tiles, halos and padding. Ghosts are left
    /// alone. A file that does not fit is refused, and changes no array.
    pub fn load(&self, path: impl AsRef<Path>, names: &[&str], arrays: &[GridArray]) -> Result<()> {
        self.load_from(Ok((
            path.as_ref(),
            &names.iter().map(|name| name.as_bytes()).collect::<Vec<_>>(),
            arrays,
        )))
    }

    pub(crate) fn save_to(&self, arguments: Result<Arguments>) -> Result<()> {
        let described = self.describe_variables(SAVING, self.check_apart().and(arguments), false)?;
        stream::save(
            (self.context(), SAVING),
            |_| described,
            |variables, stream| {
                let (mut definitions, mut records) = (Vec::new(), Vec::new());
                for Variable { definition, format, chunks, arrays } in variables {
                    definitions.push(definition);
                    records.push((format, chunks, arrays));
                }
                let starts = netcdf::header(&definitions).1;
                for ((definition, (format, chunks, arrays)), &start) in
                    definitions.iter_mut().zip(records).zip(&starts)
                {
                    let zero = self
                        .context()
                        .agree(SAVING, |_| size::filled("a hole", 0, format.element_bytes()))?;
                    definition.checksum = self.with_stored(
                        &format,
                        &arrays,
                        Some(format.hole.as_deref().unwrap_or(&zero)),
                        |stored| {
                            // SAFETY: the arrays have been checked, and are borrowed.
                            unsafe {
                                stream.write(Place { start, chunks }, stored, |_, bytes| {
                                    swap_order(bytes, format.scalar)
                                })
                            }
                        },
                    )?;
                }
                Ok((Ok(netcdf::header(&definitions).0), starts[definitions.len()]))
            },
        )
    }

    pub(crate) fn load_from(&self, arguments: Result<Arguments>) -> Result<()> {
        let described = self.describe_variables(LOADING, arguments, true)?;
        let (mut stream, (variables, found)) = stream::open(
            (self.context(), LOADING),
            |_| described,
            |variables, file, terms| {
                let names: Vec<_> =
                    variables.iter().map(|variable| variable.definition.name.clone()).collect();
                let found = netcdf::find(file.reader(), (file.path(), file.len()?), &names)?;
                terms.same("the file's header", format_args!("{found:?}"));
                variables.iter().zip(&found).try_for_each(|(variable, found)| variable.check_fit(found))?;
                Ok((variables, found))
            },
        )?;
        for (Variable { definition, chunks, .. }, &Found { start, checksum, .. }) in
            variables.iter().zip(&found)
        {
            let name = format!(
                "the checksum of {:?} (after an edit, remove its attribute {})",
                definition.name,
                netcdf::CHECKSUM
            );
            checksum.map_or(Ok(()), |expected| {
                stream.verify(Place { start, chunks: *chunks }, expected, &name)
            })?;
        }
        for (Variable { format, chunks, arrays, .. }, found) in variables.iter().zip(&found) {
            // SAFETY: as in a save.
            self.with_stored(format, arrays, None, |stored| unsafe {
                stream.read(*chunks, stored, |file, chunk, bytes| {
                    file.read_at(bytes, found.start + chunk.bytes.start)
                        .map(|()| swap_order(bytes, format.scalar))
                })
            })?;
        }
        Ok(())
    }

    /// Only a save has a `hole`, and only there do axes wrap.
    fn with_stored<T>(
        &self,
        format: &Format,
        arrays: &[*mut u8],
        hole: Option<&[u8]>,
        body: impl FnOnce(&Stored) -> Result<T>,
    ) -> Result<T> {
        let holdings =
            self.holdings(format.nodal, self.periodic().map(|periodic| periodic && hole.is_some()))?;
        let spacing = &|corner: &Corner| format.spacing(corner.tile, corner.cells);
        let stored = Stored {
            holdings,
            element: Element::new(format.scalar, format.components)?,
            hole,
            arrays,
            spacing,
        };
        body(&stored)
    }

    /// Collective. A rank without tiles learns the fields from the others. The inner error has yet to be made known.
    fn describe_variables<'a>(
        &self,
        action: &str,
        arguments: Result<Arguments<'a>>,
        writes: bool,
    ) -> Result<Result<(&'a Path, Vec<Variable>)>> {
        let (context, tiles) = (self.context(), self.tile_count());
        let (path, names, arrays) = context.agree(action, |terms| {
            let (path, names, arrays) = arguments?;
            self.identify(terms);
            let (count, given) = (names.len(), arrays.len());
            ensure!(
                given == count * tiles,
                Argument,
                "there are {given} arrays, expected {count} for each of {tiles} tiles"
            );
            Ok((path, check_names(names, terms)?, arrays))
        })?;
        let mut numbers: Vec<_> = (0..names.len())
            .map(|at| arrays.get(at).map_or(1, |array| -(array.field().number() as i64)))
            .collect();
        context.agreement().fold(action, &mut numbers, Fold::Min)?;
        let count = names.len();
        let describe = |(at, (name, number)): (usize, (String, i64))| {
            ensure!(number <= 0, Argument, "the grid has no tile");
            let (number, own) =
                (number.unsigned_abs() as usize, arrays.get(at).map(|array| array.field().number()));
            if let Some(own) = own.filter(|&own| own != number) {
                return Err(error!(
                    Mismatch,
                    "{name:?} is of field {own} on this rank, but of field {number} on another"
                ));
            }
            let starts = (0..tiles).map(|tile| {
                let array =
                    arrays[tile * count + at].clone().in_place(self, tile * count + at, (tile, number))?;
                array.field().check_whole("a file").and_then(|()| array.start(writes))
            });
            let arrays = size::try_collect(WHAT, starts)?;
            let format = self
                .format(number)
                .ok_or_else(|| error!(State, "field {number} has been destroyed on this rank"))?;
            self.variable(name, format, arrays)
        };
        Ok(names
            .into_iter()
            .zip(numbers)
            .enumerate()
            .map(describe)
            .collect::<Result<_>>()
            .map(|variables| (path, variables)))
    }

    fn variable(&self, name: String, format: Rc<Format>, arrays: Vec<*mut u8>) -> Result<Variable> {
        let (points, panels, batch) =
            (self.holdings(format.nodal, self.periodic())?.points(), self.panels(), format.batch);
        let (scalar, element) = (netcdf::stored_as(format.scalar), format.element_bytes());
        let unless_one = |name: String, len: usize| (len > 1).then_some((name, len));
        let axis = |axis: usize| {
            (
                format!("{}{}", if format.nodal[axis] { "node" } else { "cell" }, self.inward(axis)),
                points[axis],
            )
        };
        let dimensions = [unless_one("panel".into(), panels), unless_one(format!("batch{batch}"), batch)]
            .into_iter()
            .flatten();
        let components = element / scalar.size();
        let dimensions = dimensions
            .chain((0..format.axes).rev().map(axis))
            .chain(unless_one(format!("component{components}"), components));
        let definition = Definition { name, scalar, dimensions: dimensions.collect(), checksum: 0 };
        let chunks = Record { element, points, batch, panels, prefix: 0 }.chunks(CHUNK_BYTES)?;
        Ok(Variable { definition, format, chunks, arrays })
    }
}

impl Variable {
    fn check_fit(&self, found: &Found) -> Result<()> {
        let Definition { name, scalar, dimensions, .. } = &self.definition;
        let shape: Vec<_> = dimensions.iter().map(|dimension| dimension.1).collect();
        let is_opaque = self.format.scalar == Scalar::Byte && found.scalar.size() == 1;
        // A tool that has picked one time may have kept its dimension.
        let has_shape =
            found.shape.strip_suffix(&shape[..]).is_some_and(|outer| outer.iter().all(|&len| len == 1));
        ensure!(
            (found.scalar == *scalar || is_opaque) && has_shape,
            File,
            "its variable {name:?} is {} of shape {:?}, expected {scalar} of shape {shape:?}",
            found.scalar,
            found.shape
        );
        let is_float = matches!(scalar, Scalar::F32 | Scalar::F64);
        ensure!(
            !(is_float && found.is_packed),
            File,
            "its variable {name:?} has a scale_factor or add_offset, which halox does not apply"
        );
        Ok(())
    }
}

fn check_names(names: &[&[u8]], terms: &mut Terms) -> Result<Vec<String>> {
    let count = names.len();
    ensure!(
        (1..=MOST_VARIABLES).contains(&count),
        Argument,
        "there are {count} variables, expected 1 to {MOST_VARIABLES}"
    );
    let names = names.iter().map(|name| netcdf::stored_name(name)).collect::<Result<Vec<_>>>()?;
    let mut seen = FxHashSet::default();
    if let Some(twice) = names.iter().find(|&name| !seen.insert(name)) {
        return Err(error!(Argument, "two variables have the name {twice:?}"));
    }
    terms.same("the names", format_args!("{names:?}"));
    Ok(names)
}

/// From the machine's order of bytes to the file's, or back.
fn swap_order(bytes: &mut [u8], scalar: Scalar) {
    #[inline(always)]
    fn anywhere(bytes: &mut [u8], size: usize) {
        match size {
            2 => bytes
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|one| *one = u16::from_ne_bytes(*one).to_be_bytes()),
            4 => bytes
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|one| *one = u32::from_ne_bytes(*one).to_be_bytes()),
            8 => bytes
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|one| *one = u64::from_ne_bytes(*one).to_be_bytes()),
            _ => {}
        }
    }
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(bytes: &mut [u8], size: usize) {
            anywhere(bytes, size);
        }
        // SAFETY: the processor has it.
        return unsafe { with_avx2(bytes, scalar.real().size()) };
    }
    anywhere(bytes, scalar.real().size());
}
