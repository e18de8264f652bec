//! A `detectors:` section as written. Ids and parameters are the analysis's to check.

use super::ConfigError;
use super::node::{Line, Node, Value};
use super::scalar::Scalar;

/// In file order.
pub type DetectorLayer = Vec<DetectorEntry>;

#[derive(Clone, Debug)]
pub struct DetectorEntry {
    pub id: String,
    pub setting: DetectorSetting,
    pub line: Line,
}

#[derive(Clone, Debug)]
pub enum DetectorSetting {
    Disabled,
    /// Null: as the layer below has it.
    Inherit,
    /// A mapping, even an empty one, enables what the layer below disabled.
    Parameters(Vec<Parameter>),
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    /// `None` for a list or a mapping, which no parameter takes.
    pub value: Option<Scalar>,
    pub line: Line,
}

pub(super) fn read(path: &str, section: Option<&Node>) -> Result<DetectorLayer, ConfigError> {
    let Some(section) = section else { return Ok(Vec::new()) };
    match &section.value {
        Value::Map(map) => map.iter().map(|(id, node)| entry(path, id, node)).collect(),
        Value::List(items) if items.is_empty() => Ok(Vec::new()),
        Value::Scalar(_, text) if text.is_empty() => Ok(Vec::new()),
        _ => Err(section.must_be(path, "a mapping from detector id to parameters")),
    }
}

fn entry(path: &str, id: &str, node: &Node) -> Result<DetectorEntry, ConfigError> {
    let parameter = |(name, node): (&String, &Node)| Parameter {
        name: name.clone(),
        value: node.scalar().cloned(),
        line: node.line.clone(),
    };
    let setting = match &node.value {
        Value::Scalar(Scalar::Null, _) => DetectorSetting::Inherit,
        Value::Scalar(Scalar::Bool(false), _) => DetectorSetting::Disabled,
        Value::Map(map) => DetectorSetting::Parameters(map.iter().map(parameter).collect()),
        _ => {
            let expected = "a mapping of parameters, or `false` to turn it off";
            return Err(node.must_be(&format!("{path}.{id}"), expected));
        }
    };
    Ok(DetectorEntry { id: id.to_owned(), setting, line: node.line.clone() })
}
