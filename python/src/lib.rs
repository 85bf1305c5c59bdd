//! `halox._native`: checks arrays and calls the library. The package's Python code gives it its shape and its manual.
//!
//! A collective call takes its arguments from a `spec`, a function that it calls. So whatever goes wrong with them, in
//! Python or here, becomes an error on all ranks.

mod arrays;
mod context;
mod dlpack;
mod errors;
mod field;
mod gate;
mod gpu;
mod grid;
mod halo;
mod memory;
mod migration;
mod particles;
mod publisher;
mod request;
mod transfer;

// The gate relies on the GIL.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        context::Context, field::Field, gpu::use_gpu, grid::cubed_sphere, grid::north_fold, grid::Grid,
        halo::Distribution, halo::Halo, memory::Memory, migration::Migration, particles::Particles,
        publisher::Publisher, request::Request, transfer::Transfer,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
