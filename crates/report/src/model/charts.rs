//! What only the HTML page draws. It is too bulky for report.json.

use super::causes::Kind;

#[derive(Clone, Debug, Default)]
pub struct Charts {
    /// Of the run whose window is the median.
    pub timeline: Timeline,
    /// Every frame of every run.
    pub frames: Vec<FrameMark>,
}

/// Times are ms from the window's start. Lanes hold a bounded number of bands, in time order;
/// where the trace is finer than that, a band stands for what took most of its time.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub trace: String,
    pub window_ms: f64,
    /// The main thread's outermost sections.
    pub sections: Vec<Band>,
    /// Idle time is a gap.
    pub main: Vec<Band>,
    /// Whoever the main thread was waiting for.
    pub behind: Vec<Band>,
    /// Initial and full display, where they fall in the window.
    pub milestones: Vec<(&'static str, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    pub from_ms: f64,
    pub to_ms: f64,
    pub location: String,
    pub kind: Kind,
    /// In the `behind` lane: process and thread.
    pub who: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug)]
pub struct FrameMark {
    pub ms: f64,
    pub late: bool,
}
