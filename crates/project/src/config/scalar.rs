//! YAML 1.1 scalars, which existing configs were written against: `yes` is a boolean,
//! `1_000` a number, `010` octal and `1e3` text.

use std::fmt;

use echolot_text::inert::yaml_string;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
}

impl Scalar {
    /// Reads a value from the command line. What is not one YAML scalar is taken literally.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let quoted = text.starts_with(['"', '\'']).then(|| super::yaml::parse_scalar(text));
        quoted.flatten().unwrap_or_else(|| Self::plain(text))
    }

    /// What an unquoted scalar means.
    pub(super) fn plain(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => {
                Self::Bool(true)
            }
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => {
                Self::Bool(false)
            }
            _ => (integer(text).map(Self::Int))
                .or_else(|| float(text).map(Self::Float))
                .unwrap_or_else(|| Self::Text(text.to_owned())),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }
}

/// As YAML that reads back as the same value.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) if value.fract() == 0.0 => write!(f, "{value:.1}"),
            Self::Float(value) => write!(f, "{value}"),
            Self::Text(text) => f.write_str(&yaml_string(text)),
        }
    }
}

fn split_sign(text: &str) -> (i64, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn integer(text: &str) -> Option<i64> {
    let (sign, body) = split_sign(text);
    let (radix, digits) = match body.as_bytes() {
        [b'0', b'x', ..] => (16, &body[2..]),
        [b'0', b'b', ..] => (2, &body[2..]),
        [b'0', ..] => (8, body),
        [b'1'..=b'9', ..] => (10, body),
        _ => return None,
    };
    let digits = digits.replace('_', "");
    let is_number = digits.chars().all(|c| c.is_digit(radix));
    is_number.then(|| i64::from_str_radix(&digits, radix).ok())?.map(|value| sign * value)
}

/// A float needs its dot, and an exponent its sign.
fn float(text: &str) -> Option<f64> {
    let (sign, body) = split_sign(text);
    let (mantissa, exponent) = body.split_once(['e', 'E']).unwrap_or((body, "+0"));
    let is_number = mantissa.contains('.')
        && !mantissa.starts_with('_')
        && mantissa.chars().all(|c| c.is_ascii_digit() || c == '.' || c == '_')
        && exponent.starts_with(['+', '-']);
    let value: f64 = is_number.then(|| body.replace('_', "").parse().ok())??;
    value.is_finite().then_some(sign as f64 * value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_as_yaml_1_1() {
        let text = |text: &str| Scalar::Text(text.to_owned());
        for (written, expected) in [
            (" 1_000 ", Scalar::Int(1000)),
            ("-0x10", Scalar::Int(-16)),
            ("010", Scalar::Int(8)),
            ("0", Scalar::Int(0)),
            ("1.5e+2", Scalar::Float(150.0)),
            (".5", Scalar::Float(0.5)),
            ("off", Scalar::Bool(false)),
            ("", Scalar::Null),
            ("1e3", text("1e3")),
            ("1.2.3", text("1.2.3")),
            ("12s", text("12s")),
            ("*GC*", text("*GC*")),
            ("'16'", text("16")),
            ("'open", text("'open")),
        ] {
            assert_eq!(Scalar::parse(written), expected, "{written}");
        }
    }

    #[test]
    fn quoted_text_reads_back() {
        for text in ["yes", "a \"b\" \\ #c: d", "line\nbreak\u{1b}\u{85}ü", ""] {
            assert_eq!(Scalar::parse(&yaml_string(text)), Scalar::Text(text.to_owned()));
        }
    }
}
