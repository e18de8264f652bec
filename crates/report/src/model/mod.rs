//! report.json. Every key has a default, so that reports from earlier releases and from the
//! Python echolot still open.

mod causes;
mod charts;
mod environment;
mod rows;
mod values;
mod window;

pub use causes::*;
pub use charts::*;
pub use environment::*;
pub use rows::*;
pub use values::*;
pub use window::*;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub const REPORT_SCHEMA: u32 = 1;

/// What `echolot analyze` measured in one trace, or in several repeats of one scenario.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Report {
    pub schema: u32,
    pub generated_at: String,
    /// The first trace, as given.
    pub trace: String,
    /// With repeats: the traces behind the figures, in the order of every `values` list.
    pub traces: Option<Vec<String>>,
    #[serde(deserialize_with = "run_count")]
    pub runs: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    #[serialize_always]
    pub scenario: Option<String>,
    pub trust: Option<Trust>,
    pub toolchain: Toolchain,
    pub summary: Summary,
    pub config: ConfigOrigin,
    pub retrace: Option<Retrace>,
    pub window: Window,
    pub causes: Option<Causes>,
    /// CPU time off the main thread, by thread family.
    #[serde(serialize_with = "one_line_each")]
    pub threads: Vec<ThreadFamily>,
    /// The longest sections on the app's own workers, from the window's start on.
    #[serde(serialize_with = "one_line_each")]
    pub background: Vec<BackgroundWork>,
    pub runtime: Option<Runtime>,
    #[serialize_always]
    pub frames: Option<Frames>,
    pub environment: Environment,
    pub markers: Markers,
    pub detectors: Vec<DetectorResult>,
    /// For the HTML page only.
    #[serde(skip)]
    pub charts: Charts,
}

impl Report {
    pub fn run_count(&self) -> usize {
        self.runs.unwrap_or(1).max(1)
    }

    pub fn detector(&self, id: &str) -> Option<&DetectorResult> {
        self.detectors.iter().find(|detector| detector.id == id)
    }
}

/// A repeat that did not measure the same thing as the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LeftOut {
    pub trace: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trust {
    pub verdict: TrustVerdict,
    pub problems: Vec<Problem>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum TrustVerdict {
    #[default]
    Sound,
    /// Something that bears on the window is missing: figures may be too low.
    Partial,
    /// More than half of the window is lost.
    Unusable,
}

impl TrustVerdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sound => "sound",
            Self::Partial => "partial",
            Self::Unusable => "unusable",
        }
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Problem {
    pub id: String,
    pub text: String,
    pub fix: String,
    /// With repeats: the first trace that has the problem, and how many do.
    pub trace: Option<String>,
    pub runs: Option<Fraction>,
}

/// What read the trace. echolot does so itself, so the external parser's keys are null.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Toolchain {
    pub echolot: Option<String>,
    #[serialize_always]
    pub perfetto_package: Option<String>,
    #[serialize_always]
    pub trace_processor: Option<String>,
    pub source: String,
    #[serialize_always]
    pub binary: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Summary {
    pub detectors_run: usize,
    pub detectors_fired: usize,
    pub fired_ids: Vec<String>,
    /// Disabled in the config.
    pub absent_ids: Vec<String>,
    /// Their data was not recorded, so their silence says nothing.
    pub not_checked_ids: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConfigOrigin {
    pub path: Option<String>,
    pub local: Option<String>,
    pub sha: Option<String>,
    pub defaults: bool,
    pub set: Option<IndexMap<String, Params>>,
    pub mapping: Option<MappingFile>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MappingFile {
    pub path: String,
    pub found: bool,
}

/// Lock frames that went through the R8 mapping.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Retrace {
    pub frames: usize,
    /// Frames with no place in the mapping.
    pub outside: usize,
    pub map_id: Option<MapIds>,
}

/// The build that the frames came from is not the one that the mapping describes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MapIds {
    pub frames: String,
    pub mapping: String,
}
