//! Reads Perfetto and atrace recordings into tables.

mod model;

pub use model::*;
