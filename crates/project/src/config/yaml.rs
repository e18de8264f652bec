//! Bytes to a document: encodings, anchors, merge keys and the limits on all three.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::ConfigError;
use super::node::{Line, Map, Node, Source, Value};
use super::scalar::Scalar;

const MOST_BYTES: usize = 1 << 20;
/// With aliases expanded. A value counts as its text plus [`BYTES_PER_VALUE`].
const MOST_EXPANDED_BYTES: usize = 32 << 20;
const BYTES_PER_VALUE: usize = 128;
const DEEPEST: usize = 64;

pub(super) fn read(path: &Path) -> Result<Vec<u8>, ConfigError> {
    let refuse = |reason: &str| ConfigError::new(format_args!("{}: {reason}", path.display()));
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => refuse("no such file; check the path"),
        _ => refuse(&format!("cannot be read: {error}")),
    };
    if !fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err(refuse("not a file; name the YAML file itself"));
    }
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(unreadable)?;
    file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > MOST_BYTES {
        return Err(refuse("larger than the 1 MiB limit for a config; is it the right file?"));
    }
    Ok(bytes)
}

/// The document, which is a mapping. An empty file is an empty one.
pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<Node, ConfigError> {
    let text = decode(bytes).map_err(|reason| {
        ConfigError::new(format_args!("{}: {reason}; save it as UTF-8", path.display()))
    })?;
    let source = Arc::new(Source { path: path.to_owned(), text });
    match Reader::new(&source).document()? {
        Some(node) if node.map().is_some() => Ok(node),
        Some(node) if !node.is_null() => {
            Err(node.line.error("the file must be a mapping of `key: value` lines"))
        }
        _ => Ok(Node { value: Value::Map(Map::new()), line: Line { source, number: 1 } }),
    }
}

pub(super) fn parse_scalar(text: &str) -> Option<Scalar> {
    let source = Arc::new(Source { path: PathBuf::new(), text: text.to_owned() });
    Reader::new(&source).document().ok()??.scalar().cloned()
}

/// UTF-8, or the UTF-16 that Windows PowerShell's `>` writes, with any line ends.
fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| "damaged UTF-16".to_owned())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let good = &bytes[..error.utf8_error().valid_up_to()];
            format!("line {} is not UTF-8", good.split(|&byte| byte == b'\n').count())
        })?,
    };
    if text.contains('\0') {
        return Err("it holds NUL bytes, so it is binary or in another encoding".to_owned());
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    expanded_bytes: usize,
}

struct Anchored {
    node: Node,
    bytes: usize,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Arc<Source>) -> Self {
        let parser = Parser::new_from_str(&source.text);
        Self { source, parser, anchors: HashMap::new(), expanded_bytes: 0 }
    }

    fn document(mut self) -> Result<Option<Node>, ConfigError> {
        let mut document = None;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(document),
                (Event::DocumentStart(_), line) => match self.node(0)? {
                    Some(node) if node.is_null() => {}
                    Some(_) if document.is_some() => {
                        return Err(line.error("a second YAML document; remove the `---`"));
                    }
                    node => document = node,
                },
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Line), ConfigError> {
        let line = |number| Line { source: self.source.clone(), number };
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, line(span.start.line()))),
            None => Ok((Event::StreamEnd, line(1))),
            Some(Err(error)) => {
                let (line, column) = (line(error.marker().line()), error.marker().col());
                let reason = format!("not valid YAML: {}{}", error.info(), advice(&line, column));
                Err(line.error_at(column + 1, reason))
            }
        }
    }

    /// The next value, or `None` where the enclosing list or mapping ends.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, ConfigError> {
        let (event, line) = self.next()?;
        if depth > DEEPEST {
            return Err(line.error(format_args!("nested past the limit of {DEEPEST} levels")));
        }
        let bytes_before = self.expanded_bytes;
        self.grow(BYTES_PER_VALUE, &line)?;
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.grow(text.len(), &line)?;
                let is_key = |word: &str| word.chars().all(|c| c.is_alphanumeric() || c == '_');
                if style == ScalarStyle::Plain
                    && text.split_once(":\u{a0}").is_some_and(|(word, _)| is_key(word))
                {
                    return Err(line.error("a no-break space follows a key; type a plain space"));
                }
                let is_text = style != ScalarStyle::Plain || tag.is_some_and(|t| t.suffix == "str");
                let scalar =
                    if is_text { Scalar::Text(text.to_string()) } else { Scalar::plain(&text) };
                (Value::Scalar(scalar, text.into_owned()), anchor)
            }
            Event::SequenceStart(anchor, _) => {
                let items = std::iter::from_fn(|| self.node(depth + 1).transpose());
                (Value::List(items.collect::<Result<_, _>>()?), anchor)
            }
            Event::MappingStart(anchor, _) => (Value::Map(self.mapping(depth + 1)?), anchor),
            Event::Alias(anchor) => (self.alias(anchor, depth, &line)?, 0),
            _ => return Ok(None),
        };
        let node = Node { value, line };
        if anchor != 0 {
            let bytes = self.expanded_bytes - bytes_before;
            self.grow(bytes, &node.line)?;
            self.anchors.insert(anchor, Anchored { node: node.clone(), bytes });
        }
        Ok(Some(node))
    }

    fn alias(&mut self, anchor: usize, depth: usize, line: &Line) -> Result<Value, ConfigError> {
        let Some(anchored) = self.anchors.get(&anchor) else {
            return Err(line.error("an alias inside the value that it refers to"));
        };
        if depth + height(&anchored.node) > DEEPEST {
            return Err(line.error(format_args!("aliases nest past the limit of {DEEPEST} levels")));
        }
        self.grow(anchored.bytes, line)?;
        Ok(self.anchors[&anchor].node.value.clone())
    }

    fn mapping(&mut self, depth: usize) -> Result<Map, ConfigError> {
        let (mut merged, mut own) = (Map::new(), Map::new());
        while let Some(key) = self.node(depth)? {
            let Value::Scalar(_, name) = key.value else {
                return Err(key.line.error("a key must be a plain word; put the value in quotes"));
            };
            let Some(Node { value, .. }) = self.node(depth)? else { break };
            let node = Node { value, line: key.line };
            if name != "<<" {
                own.insert(name, node);
                continue;
            }
            for part in node.items().iter().rev() {
                merged.extend(part.map().ok_or_else(|| part.must_be("<<", "a mapping"))?.clone());
            }
        }
        merged.extend(own);
        Ok(merged)
    }

    fn grow(&mut self, bytes: usize, line: &Line) -> Result<(), ConfigError> {
        self.expanded_bytes += bytes;
        if self.expanded_bytes > MOST_EXPANDED_BYTES {
            return Err(line.error("with its aliases expanded the config is past the 32 MiB limit"));
        }
        Ok(())
    }
}

fn height(node: &Node) -> usize {
    let tallest = match &node.value {
        Value::Scalar(..) => None,
        Value::List(items) => items.iter().map(height).max(),
        Value::Map(map) => map.values().map(height).max(),
    };
    tallest.map_or(0, |below| below + 1)
}

/// The usual causes of a syntax error, in words that say what to change.
fn advice(line: &Line, column: usize) -> &'static str {
    let all = &line.source.text;
    if all.lines().any(|text| text.starts_with("<<<<<<<")) {
        "; the file holds merge-conflict markers"
    } else if line.text().starts_with("```") {
        "; remove the Markdown fence that came with the paste"
    } else if all.contains('\u{a0}') {
        "; the file holds a no-break space, as pasted text often does, so retype the spaces near here"
    } else if all
        .lines()
        .take(line.number + 1)
        .any(|text| text.trim_start_matches(' ').starts_with('\t'))
    {
        "; indent with spaces, not a tab"
    } else if line.text().chars().nth(column) == Some('*') {
        "; put a glob that starts with * in quotes"
    } else {
        ""
    }
}
