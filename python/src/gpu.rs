//! The process's GPU. Contexts may serve different threads, so each gets a memory space of its own for it.

use crate::errors::{bad_argument, to_python};
use halox::{Context, Gpu, GpuKind, GpuOptions, Result};
use pyo3::prelude::*;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

static CHOICE: Mutex<Option<(GpuKind, i32, GpuOptions, usize)>> = Mutex::new(None);

/// How often it has been chosen.
static CHOICES: AtomicUsize = AtomicUsize::new(0);

#[pyfunction]
pub fn use_gpu(
    py: Python,
    kind: &str,
    number: i32,
    stream: usize,
    gpu_aware_mpi: Option<bool>,
) -> PyResult<()> {
    let kind = match kind {
        "cuda" => GpuKind::Cuda,
        "hip" => GpuKind::Hip,
        _ => return Err(bad_argument(format!("kind is {kind:?}, expected \"cuda\" or \"hip\""))),
    };
    let mut options = GpuOptions::default();
    options.is_known_to_mpi = gpu_aware_mpi;
    Gpu::with_options(kind, number, options).map_err(|error| to_python(py, &error))?;
    *CHOICE.lock().unwrap_or_else(PoisonError::into_inner) = Some((kind, number, options, stream));
    CHOICES.fetch_add(1, Ordering::Relaxed);
    Ok(())
}

/// A context, and how far it has followed the choice.
pub struct Follower {
    context: Context,
    gpu: Option<Rc<Gpu>>,
    choices: usize,
}

impl Follower {
    pub fn new(context: Context) -> Self {
        Self { context, gpu: None, choices: 0 }
    }

    #[inline]
    pub fn follow(&mut self) -> Result<()> {
        let choices = CHOICES.load(Ordering::Relaxed);
        if choices == self.choices {
            return Ok(());
        }
        if let Some((kind, number, options, stream)) = *CHOICE.lock().unwrap_or_else(PoisonError::into_inner)
        {
            let add = || {
                self.context
                    .open_gpu(kind, number, options)
                    .inspect(|gpu| self.context.add_space(gpu.clone()))
            };
            let gpu = self.gpu.clone().map_or_else(add, Ok)?;
            // SAFETY: the user vouches for the stream.
            unsafe { self.gpu.insert(gpu).set_stream(std::ptr::with_exposed_provenance_mut(stream)) }?;
        }
        self.choices = choices;
        Ok(())
    }
}
