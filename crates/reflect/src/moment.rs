//! Points in time as transcripts give them, and spans as the report shows them.

use std::fmt;
use std::path::Path;

use echolot_project::stamp::Stamp;
use jiff::Timestamp;
use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(Timestamp);

impl Moment {
    pub fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }

    pub fn from_millis(millis: i64) -> Option<Self> {
        Timestamp::from_millisecond(millis).ok().map(Self)
    }

    pub fn now() -> Self {
        Stamp::now().into()
    }

    pub(crate) fn modified(path: &Path) -> Option<Self> {
        Stamp::modified(path).map(Self::from)
    }

    /// Stays put if the result would be no date.
    pub fn plus(self, seconds: f64) -> Self {
        let millis = self.0.as_millisecond().saturating_add((seconds * 1000.0) as i64);
        Self::from_millis(millis).unwrap_or(self)
    }

    /// Negative if `later` is earlier.
    pub fn seconds_until(self, later: Self) -> f64 {
        (later.0.as_millisecond() - self.0.as_millisecond()) as f64 / 1000.0
    }

    pub(crate) fn stamp(self) -> Stamp {
        Stamp(self.0)
    }

    pub(crate) fn clock(self) -> String {
        self.0.strftime("%H:%M:%S").to_string()
    }

    pub(crate) fn day_and_time(self) -> String {
        self.0.strftime("%Y-%m-%d %H:%M").to_string()
    }
}

impl From<Stamp> for Moment {
    fn from(stamp: Stamp) -> Self {
        Self(stamp.0)
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.0)
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The seconds from one moment to another, if both are known.
pub(crate) fn between(from: Option<Moment>, to: Option<Moment>) -> Option<f64> {
    Some(from?.seconds_until(to?).max(0.0))
}

pub(crate) fn span_text(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match whole {
        0..10 => format!("{seconds:.1} s"),
        10..90 => format!("{whole} s"),
        90..3600 => format!("{} min {} s", whole / 60, whole % 60),
        _ => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}
