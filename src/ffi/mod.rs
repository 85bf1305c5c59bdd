//! The C interface: pointers and status codes in, safe Rust out. The comments here become `halox.h`.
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
mod halo;
mod irregular;
#[cfg(feature = "mpi")]
mod mpi_requests;
mod plan;
mod publisher;
mod request;
mod space;
mod status;
