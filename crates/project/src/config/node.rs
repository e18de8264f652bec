//! A YAML document in which every value knows the line that it came from.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::sync::Arc;

use echolot_text::inert;
use indexmap::IndexMap;

use super::ConfigError;
use super::scalar::Scalar;

#[derive(Debug)]
pub(super) struct Source {
    pub path: PathBuf,
    pub text: String,
}

/// A line of `echolot.yml` or `local.yml`. It displays as `echolot.yml, line 3`.
#[derive(Clone, Debug)]
pub struct Line {
    pub(super) source: Arc<Source>,
    pub number: usize,
}

impl Line {
    /// An error that names this line and shows its text.
    pub fn error(&self, reason: impl Display) -> ConfigError {
        ConfigError::new(format_args!("{self}: {reason}{}", self.excerpt()))
    }

    pub(super) fn error_at(&self, column: usize, reason: impl Display) -> ConfigError {
        ConfigError::new(format_args!("{self}, column {column}: {reason}{}", self.excerpt()))
    }

    pub(super) fn text(&self) -> &str {
        self.source.text.lines().nth(self.number.saturating_sub(1)).unwrap_or("")
    }

    fn excerpt(&self) -> String {
        match self.text().trim() {
            "" => String::new(),
            text => format!(" (the line reads: {})", inert::cut(text, 100)),
        }
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}", self.source.path.display(), self.number)
    }
}

/// For a value in a mapping, `line` is that of its key.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub value: Value,
    pub line: Line,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    /// With the text as it was written, which is what a key that takes text gets.
    Scalar(Scalar, String),
    List(Vec<Node>),
    Map(Map),
}

pub(super) type Map = IndexMap<String, Node>;

impl Node {
    pub fn scalar(&self) -> Option<&Scalar> {
        match &self.value {
            Value::Scalar(scalar, _) => Some(scalar),
            _ => None,
        }
    }

    pub fn map(&self) -> Option<&Map> {
        match &self.value {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        self.scalar() == Some(&Scalar::Null)
    }

    /// The value under `key`, unless it is null or this is not a mapping.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.map()?.get(key).filter(|node| !node.is_null())
    }

    /// A scalar as text, unless it is null or blank.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(_, text) if !self.is_null() && !text.trim().is_empty() => Some(text),
            _ => None,
        }
    }

    /// The items of a list; anything else is a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn must_be(&self, key: &str, expected: &str) -> ConfigError {
        let found = match &self.value {
            Value::Scalar(scalar, _) => inert::cut(&scalar.to_string(), 60).into_owned(),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
        };
        self.line.error(format_args!("`{key}` must be {expected}, not {found}"))
    }

    /// Two mappings merge key by key; otherwise `upper` replaces this value whole.
    pub fn overlay(&mut self, upper: &Node) {
        let (Value::Map(lower), Value::Map(entries)) = (&mut self.value, &upper.value) else {
            return self.clone_from(upper);
        };
        for (key, node) in entries {
            lower.entry(key.clone()).and_modify(|old| old.overlay(node)).or_insert(node.clone());
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Scalar(scalar, _) => serde_json::to_value(scalar).unwrap_or_default(),
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(map) => map.iter().map(|(key, node)| (key, node.to_json())).collect(),
        }
    }
}
