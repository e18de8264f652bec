//! Globs, and keeping foreign text inert in Markdown, terminals and shells.

pub mod glob;
pub mod inert;
pub mod markdown;
pub mod secrets;

pub use glob::Glob;
