//! The state of the device, which moves timings without any change in the app.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::values::{Fraction, null_as_default};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Environment {
    pub cpu: Option<Cpu>,
    pub thermal: Option<Thermal>,
    pub memory: Option<Memory>,
    pub sampling: Option<Sampling>,
    pub compose_names: Option<ComposeNames>,
    /// Which of `cpu`, `memory` and `thermal` are null.
    pub missing: Vec<String>,
    /// Null if the trace does not name the system's build.
    pub device: Option<Device>,
    /// Whether the app was debuggable; null if the trace lists no packages.
    pub debuggable: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Device {
    /// Android's `ro.build.fingerprint`.
    pub fingerprint: String,
    pub emulator: bool,
}

/// The clock of the CPUs while they ran the app.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cpu {
    pub mean_mhz: f64,
    pub min_mhz: f64,
    pub max_mhz: f64,
    pub on_cpu_ms: f64,
    pub measured_ms: f64,
    pub mean_mhz_min: Option<f64>,
    pub mean_mhz_max: Option<f64>,
    pub runs: Option<Fraction>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Thermal {
    #[serialize_always]
    pub max_celsius: Option<f64>,
    #[serialize_always]
    pub hottest_zone: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub throttled: bool,
    #[serialize_always]
    pub throttle_device: Option<String>,
    pub throttled_runs: Option<Fraction>,
    pub runs: Option<Fraction>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Memory {
    pub available_mb_min: Option<f64>,
    pub major_faults: Option<u64>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sampling {
    #[serialize_always]
    pub hz: Option<u64>,
    pub started: bool,
    #[serde(deserialize_with = "null_as_default")]
    pub samples: usize,
    #[serde(deserialize_with = "null_as_default")]
    pub with_stack: usize,
    pub names: Option<SampledNames>,
    pub runs: Option<Fraction>,
    pub runs_with_stack: Option<Fraction>,
}

/// Whether the app's sampled methods have readable names.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SampledNames {
    pub methods: usize,
    pub minified: usize,
    /// Only with a mapping.
    pub renamed: Option<usize>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ComposeNames {
    pub asked: bool,
    pub calls: usize,
    pub runs: Option<Fraction>,
}
