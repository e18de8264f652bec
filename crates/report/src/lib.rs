//! The report and comparison formats, and their Markdown and HTML.

pub mod comparison;
mod model;
mod parse;

pub use comparison::Comparison;
pub use model::*;
pub use parse::ParseError;
