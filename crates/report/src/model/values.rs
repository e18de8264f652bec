//! Small values with a JSON form of their own.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_with::skip_serializing_none;

/// A run count sizes lists, and `compare` takes its square, so a file may not claim a huge one.
pub const MOST_RUNS: usize = 1000;

/// `"3/5"`: in how many runs, of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Fraction {
    pub some: usize,
    pub of: usize,
}

impl Fraction {
    pub fn is_partial(self) -> bool {
        0 < self.some && self.some < self.of
    }

    pub fn share(self) -> f64 {
        self.some as f64 / self.of.max(1) as f64
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.some, self.of)
    }
}

impl From<Fraction> for String {
    fn from(fraction: Fraction) -> Self {
        fraction.to_string()
    }
}

impl TryFrom<String> for Fraction {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let count = |part: &str| part.parse().ok().filter(|&count| count <= MOST_RUNS);
        text.split_once('/')
            .and_then(|(some, of)| Some(Self { some: count(some)?, of: count(of)? }))
            .ok_or_else(|| format!("{text:?} is not a count of runs such as \"3/5\""))
    }
}

impl JsonSchema for Fraction {
    fn schema_name() -> Cow<'static, str> {
        "Fraction".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "pattern": "^[0-9]+/[0-9]+$" })
    }
}

/// A number that is written as an integer when it is whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = self.0 as i64;
        if whole as f64 == self.0 {
            serializer.serialize_i64(whole)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub type Params = IndexMap<String, ParamValue>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum ParamValue {
    Number(Number),
    Text(String),
}

impl fmt::Display for ParamValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// One figure over the repeats.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Spread {
    pub min: f64,
    pub max: f64,
    /// One value per run, in trace order.
    #[serde(serialize_with = "on_one_line", deserialize_with = "one_per_run")]
    pub values: Vec<f64>,
    /// From four runs on: the smallest move that this many runs can tell from noise.
    pub resolves_ms: Option<f64>,
    pub resolves_pct: Option<f64>,
}

/// By the key of the figure. Empty for a single trace.
pub type Spreads = IndexMap<String, Spread>;

/// The per-run values of the figure under `key`, or the figure itself if there was one run.
pub fn values_of(spreads: &Spreads, key: &str, figure: f64) -> Vec<f64> {
    match spreads.get(key) {
        Some(spread) if !spread.values.is_empty() => spread.values.clone(),
        _ => vec![figure],
    }
}

fn within_most_runs<E: serde::de::Error>(runs: usize) -> Result<(), E> {
    match runs <= MOST_RUNS {
        true => Ok(()),
        false => Err(E::custom(format_args!("{runs} runs, and a report has at most {MOST_RUNS}"))),
    }
}

pub(crate) fn run_count<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<usize>, D::Error> {
    let runs = Option::deserialize(deserializer)?;
    within_most_runs(runs.unwrap_or_default()).map(|()| runs)
}

pub(crate) fn one_per_run<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<f64>, D::Error> {
    let values = Vec::deserialize(deserializer)?;
    within_most_runs(values.len()).map(|()| values)
}

pub(crate) fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Deserialize<'de>,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Writes a value without indentation. Agents pay for every line, and most of a report's lines
/// would otherwise hold one number of a list.
pub(crate) fn on_one_line<T: Serialize, S: Serializer>(
    value: &T,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serde_json::value::to_raw_value(value).map_err(serde::ser::Error::custom)?.serialize(serializer)
}

pub(crate) fn one_line_each<T: Serialize, S: Serializer>(
    items: &[T],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let lines = items.iter().map(serde_json::value::to_raw_value).collect::<Result<Vec<_>, _>>();
    lines.map_err(serde::ser::Error::custom)?.serialize(serializer)
}

pub(crate) fn is_false(flag: &bool) -> bool {
    !flag
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_written_as_integers() {
        assert_eq!(serde_json::to_string(&[Number(3.0), Number(2.5)]).unwrap(), "[3,2.5]");
    }

    #[test]
    fn a_fraction_cannot_claim_a_huge_run_count() {
        assert_eq!(Fraction::try_from("3/5".to_owned()), Ok(Fraction { some: 3, of: 5 }));
        assert!(Fraction::try_from("1/99999999999".to_owned()).is_err());
    }
}
