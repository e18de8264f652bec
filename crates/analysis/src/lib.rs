//! Measures an app in a trace and says where its time went.
//!
//! [`measure`] turns one trace into a [`Run`], and [`merge`] turns runs into a report. Nothing
//! here reads a file, the clock or the environment, so the same input gives the same report.

mod app;
pub mod calibrate;
mod causes;
mod codebase;
mod compare;
pub mod detectors;
mod environment;
mod error;
mod figures;
mod finding;
mod fold;
mod frames;
mod main_thread;
mod markers;
mod merge;
mod recorded;
mod run;
mod runtime;
mod scope;
mod settings;
pub mod shapes;
mod span;
mod startup;
mod stats;
pub mod survey;
mod symbols;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod trust;
pub mod tuning;
mod window;

pub use codebase::{Codebase, PackageOnly};
pub use compare::compare;
pub use error::Refusal;
pub use merge::merge;
pub use recorded::Data;
pub use run::{Run, measure};
pub use settings::{DEFAULT_TEMP_PREFIX, Settings, WindowRule};

/// A map that keeps first-seen order, so that no result depends on a hash.
type Groups<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
