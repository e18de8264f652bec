//! Reads Perfetto and atrace recordings into tables.

pub mod builder;
mod model;

pub use model::*;
