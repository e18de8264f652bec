//! The device, and what was recorded on it.

use crate::NameId;

pub struct Package {
    pub name: NameId,
    pub uid: u32,
    pub debuggable: bool,
    pub profileable: bool,
    pub version_code: i64,
}

#[derive(Default)]
pub struct Device {
    pub sdk: Option<u32>,
    pub fingerprint: Option<String>,
    pub kernel: Option<String>,
}

/// What the recording asked for, and what turned up.
#[derive(Default)]
pub struct Recording {
    /// `None` if the trace embeds no config (text traces).
    pub config: Option<RecordingConfig>,
    /// A perf session exists, even if it took no sample.
    pub sampler_started: bool,
    /// Kinds of data of which at least one event was read.
    pub seen: Seen,
}

#[derive(Clone, Default)]
pub struct RecordingConfig {
    pub data_sources: Vec<String>,
    pub ftrace_events: Vec<String>,
    pub atrace_categories: Vec<String>,
    pub atrace_apps: Vec<String>,
    pub sampling_hz: Option<u64>,
}

#[derive(Default, Clone, Copy)]
pub struct Seen {
    pub sched_switch: bool,
    pub sched_waking: bool,
    pub blocked_reason: bool,
    pub binder: bool,
    pub atrace: bool,
    pub track_events: bool,
    pub frame_timeline: bool,
    pub process_tree: bool,
}
