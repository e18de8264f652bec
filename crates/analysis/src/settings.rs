//! What to measure, resolved from flags, config and defaults before any trace is read.

use echolot_text::Glob;

use crate::tuning::Tuning;

pub const DEFAULT_TEMP_PREFIX: &str = "AGENTTMP_";

#[derive(Clone, Debug)]
pub struct Settings {
    /// A glob or a pid. Without one the app is worked out from the trace.
    pub process: Option<String>,
    /// The application id, whose code counts as the app's own.
    pub package: Option<String>,
    pub window: WindowRule,
    pub temp_prefix: String,
    /// Globs of sections that are always measured.
    pub domains: Vec<String>,
    pub tuning: Tuning,
}

#[derive(Clone, Debug)]
pub enum WindowRule {
    /// A missing or unmatched anchor falls back to the app's first or last slice.
    Anchors { start: Option<Glob>, end: Option<Glob> },
    /// The app's launch if the trace has one, else its first to last slice.
    Launch,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            process: None,
            package: None,
            window: WindowRule::Launch,
            temp_prefix: DEFAULT_TEMP_PREFIX.to_owned(),
            domains: Vec::new(),
            tuning: Tuning::default(),
        }
    }
}
