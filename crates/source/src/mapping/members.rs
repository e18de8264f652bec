//! The method entries of one class in a mapping.

use std::collections::HashMap;

use proguard::ProguardRecord;
use serde::Deserialize;

/// R8's JSON comments. The `proguard` crate reads them too, but keeps their type private.
#[derive(Deserialize)]
#[serde(tag = "id")]
pub enum Comment {
    #[serde(rename = "sourceFile", rename_all = "camelCase")]
    SourceFile { file_name: String },
    #[serde(rename = "com.android.tools.r8.synthesized")]
    Synthesized,
    #[serde(rename = "com.android.tools.r8.outline")]
    Outline,
    #[serde(rename = "com.android.tools.r8.outlineCallsite")]
    OutlineCallsite { positions: HashMap<String, u32> },
}

impl Comment {
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line.trim_ascii().strip_prefix(b"#")?).ok()
    }
}

/// One line `a:b:type name(args):c:d -> minified`.
pub struct Entry {
    /// Set if the method was inlined or moved from another class.
    pub class: Option<String>,
    pub method: String,
    pub range: Option<(u32, u32)>,
    original_start: Option<u32>,
    original_end: Option<u32>,
    synthesized: bool,
    outline: bool,
    /// From a position in an outline to the line in this method that it stands for.
    call_sites: HashMap<u32, u32>,
}

impl Entry {
    pub fn symbol(&self, declaring_class: &str) -> String {
        format!("{}.{}", self.class.as_deref().unwrap_or(declaring_class), self.method)
    }

    pub fn original_line(&self, line: Option<u32>) -> Option<u32> {
        let Some(start) = self.original_start else { return line };
        let shifted = match (self.range, self.original_end, line) {
            (Some((first, _)), Some(end), Some(line)) if start > 0 && end > start => {
                start.saturating_add(line.saturating_sub(first)).min(end)
            }
            _ => start,
        };
        (shifted > 0).then_some(shifted)
    }
}

/// By minified name, in file order.
pub struct Members(HashMap<String, Vec<Entry>>);

impl Members {
    pub fn read<'m>(lines: impl Iterator<Item = &'m [u8]>) -> Self {
        let mut methods: HashMap<String, Vec<Entry>> = HashMap::new();
        let mut latest = None;
        for line in lines {
            match ProguardRecord::try_parse(line) {
                Ok(ProguardRecord::Method {
                    original,
                    obfuscated,
                    original_class,
                    line_mapping,
                    ..
                }) => {
                    let number =
                        |line: Option<usize>| line.and_then(|line| u32::try_from(line).ok());
                    let range = line_mapping
                        .and_then(|lines| number(lines.startline).zip(number(lines.endline)));
                    methods.entry(obfuscated.to_owned()).or_default().push(Entry {
                        class: original_class.map(str::to_owned),
                        method: original.to_owned(),
                        range: range.filter(|&(_, last)| last > 0),
                        original_start: line_mapping
                            .and_then(|lines| number(lines.original_startline)),
                        original_end: line_mapping.and_then(|lines| number(lines.original_endline)),
                        synthesized: false,
                        outline: false,
                        call_sites: HashMap::new(),
                    });
                    latest = Some(obfuscated);
                }
                Ok(ProguardRecord::Field { .. }) => latest = None,
                _ => {
                    let entry = latest.and_then(|name| methods.get_mut(name)?.last_mut());
                    if let Some((entry, comment)) = entry.zip(Comment::parse(line)) {
                        annotate(entry, comment);
                    }
                }
            }
        }
        Self(methods)
    }

    /// Consecutive entries with one range are an inline chain, innermost first.
    pub fn chains(&self, method: &str) -> impl Iterator<Item = &[Entry]> {
        let entries = self.0.get(method).map_or(&[][..], Vec::as_slice);
        // An inlined call always states its original line; overloads that share a range do not.
        entries
            .chunk_by(|a, b| a.range.is_some() && a.range == b.range && b.original_start.is_some())
    }

    pub fn holding(&self, method: &str, line: Option<u32>) -> impl Iterator<Item = &[Entry]> {
        self.chains(method).filter(move |chain| {
            chain[0]
                .range
                .zip(line)
                .is_some_and(|((first, last), line)| (first..=last).contains(&line))
        })
    }

    pub fn is_outline(&self, method: &str) -> bool {
        self.chains(method).flatten().any(|entry| entry.outline)
    }

    pub fn call_site(&self, method: &str, line: Option<u32>, position: u32) -> Option<u32> {
        self.holding(method, line)
            .flatten()
            .find_map(|entry| entry.call_sites.get(&position).copied())
    }
}

fn annotate(entry: &mut Entry, comment: Comment) {
    match comment {
        Comment::Synthesized => entry.synthesized = true,
        Comment::Outline => entry.outline = true,
        Comment::OutlineCallsite { positions } => {
            let numbered =
                positions.into_iter().filter_map(|(from, to)| Some((from.parse().ok()?, to)));
            entry.call_sites = numbered.collect();
        }
        Comment::SourceFile { .. } => {}
    }
}

/// A chain without the wrapper that the compiler put around it.
pub fn written(chain: &[Entry]) -> &[Entry] {
    match chain {
        [inner @ .., wrapper] if wrapper.synthesized && !inner.is_empty() => inner,
        _ => chain,
    }
}

pub fn outermost(chain: &[Entry]) -> Option<&Entry> {
    written(chain).last()
}
