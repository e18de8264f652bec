//! Moments as the state files hold them, and ages as people read them.

use std::fmt;
use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

/// Written as `2026-01-02T03:04:05+00:00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Stamp(pub Timestamp);

impl Stamp {
    pub fn now() -> Self {
        Self(Timestamp::now())
    }

    pub fn modified(path: &Path) -> Option<Self> {
        path.metadata().ok()?.modified().ok()?.try_into().ok().map(Self)
    }

    pub fn from_epoch(seconds: f64) -> Option<Self> {
        Timestamp::from_second(seconds as i64).ok().map(Self)
    }

    pub fn epoch(self) -> f64 {
        self.0.as_millisecond() as f64 / 1000.0
    }

    pub fn until(self, later: Self) -> Age {
        Age { seconds: (later.0.as_second() - self.0.as_second()).max(0) }
    }

    pub fn age(self) -> Age {
        self.until(Self::now())
    }

    /// In the user's time zone, by a `strftime` format.
    pub fn local(self, format: &str) -> String {
        self.0.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.strftime("%Y-%m-%dT%H:%M:%S+00:00"))
    }
}

impl From<Stamp> for String {
    fn from(stamp: Stamp) -> Self {
        stamp.to_string()
    }
}

impl TryFrom<String> for Stamp {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Age {
    seconds: i64,
}

impl Age {
    pub const fn minutes(minutes: i64) -> Self {
        Self { seconds: minutes * 60 }
    }
}

impl fmt::Display for Age {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            seconds @ ..90 => write!(f, "{seconds} s"),
            seconds @ ..5400 => write!(f, "{} min", seconds / 60),
            seconds @ ..172_800 => write!(f, "{} h", seconds / 3600),
            seconds => write!(f, "{} days", seconds / 86_400),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ages_change_unit_at_their_limits() {
        let shown =
            [89, 90, 5399, 5400, 172_799, 172_800].map(|seconds| Age { seconds }.to_string());
        assert_eq!(shown, ["89 s", "1 min", "89 min", "1 h", "47 h", "2 days"]);
    }

    #[test]
    fn a_stamp_with_z_is_written_with_its_offset() {
        let stamp = Stamp::try_from("2026-01-02T03:04:05Z".to_owned()).unwrap();
        assert_eq!(stamp.to_string(), "2026-01-02T03:04:05+00:00");
    }
}
