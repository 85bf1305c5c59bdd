//! The C interface: pointers and status codes in, safe Rust out. The comments here become `halox.h`,
//! with a section for each file. A `.h` file beside one has the section's inline functions.
//!
//! # Safety
//! Every function needs its pointers to be null or valid as its comment says. That is the reason for all
//! `unsafe` in this module, and it is not repeated.

#![allow(non_camel_case_types, clippy::missing_safety_doc)]

mod block;
mod border;
mod checkpoint;
mod collectives;
mod context;
mod convert;
mod distribution;
mod element;
mod field;
mod grid;
mod grid_exchange;
mod halo;
mod irregular;
#[cfg(any(feature = "mpi", feature = "any-mpi"))]
mod mpi_requests;
mod particles;
mod plan;
mod process_grid;
mod publisher;
mod request;
mod space;
mod status;
mod tiles;
mod transfer;
