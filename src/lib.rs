//! x
mod element;
mod error;
mod kernels;
mod plan;
mod settings;
mod size;
