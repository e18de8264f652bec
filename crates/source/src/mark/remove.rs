//! Taking inserted lines out again.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Match, Regex};
use serde::Serialize;

use super::Edit;
use crate::Checkout;
use crate::markers::{SIGN, inserted_parts, is_removable};
use crate::syntax::{Language, Syntax};
use crate::walk::File;

/// A tagged line that stays.
#[derive(Debug, Serialize)]
pub struct Stuck {
    pub file: String,
    /// As it is after the removal.
    pub line: u32,
    pub reason: String,
}

impl Stuck {
    /// The lines that would have gone from a file that is left alone.
    pub fn all_in(file: &File, problem: &str) -> Vec<Self> {
        let reason = format!("the file is left alone because {problem}");
        let lines = tagged_lines(file.text(), Language::of(file));
        let removable = lines.iter().filter(|line| is_removable(line.text));
        removable.map(|line| Self::at(file, line, &reason)).collect()
    }

    fn at(file: &File, line: &TaggedLine, reason: &str) -> Self {
        Self { file: file.relative.clone(), line: line.number, reason: reason.to_owned() }
    }
}

#[derive(Default)]
pub struct Removal<'c> {
    pub edits: Vec<Edit<'c>>,
    pub stuck: Vec<Stuck>,
}

pub fn removal(checkout: &Checkout) -> Removal<'_> {
    let mut removal = Removal::default();
    for file in checkout.sources_containing(SIGN) {
        let edit = without_markers(file).unwrap_or_else(|problem| {
            removal.stuck.extend(Stuck::all_in(file, &problem));
            None
        });
        let remaining = edit.as_ref().map_or(file.text(), |edit| &edit.text);
        let lines = tagged_lines(remaining, Language::of(file));
        let foreign = lines.iter().filter(|line| !is_removable(line.text));
        let reason = "it is not as mark inserts it";
        removal.stuck.extend(foreign.map(|line| Stuck::at(file, line, reason)));
        removal.edits.extend(edit);
    }
    removal.stuck.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    removal
}

fn without_markers(file: &File) -> Result<Option<Edit<'_>>, String> {
    let (marked, language) = (file.text(), Language::of(file));
    let parts: Vec<Range<usize>> =
        tagged_lines(marked, language).iter().flat_map(TaggedLine::inserted).collect();
    if parts.is_empty() {
        return Ok(None);
    }
    file.read_problem().map_or(Ok(()), Err)?;
    let mut text = marked.to_owned();
    parts.iter().rev().for_each(|part| text.replace_range(part.clone(), ""));

    // A formatter may have split one of a marker's lines; deleting the rest would unbalance braces.
    let inserted = || parts.iter().map(|part| &marked[part.clone()]);
    let count = |word| inserted().filter(|code| code.contains(word)).count();
    let parses =
        |text| Syntax::parse(text, language).is_some_and(|syntax| syntax.first_error().is_none());
    if count("try {") != count("} finally") && !parses(&text) {
        return Err("a marker's try and finally no longer pair up".to_owned());
    }
    let markers = inserted().filter_map(|code| code.split('"').nth(1)).map(str::to_owned).collect();
    Ok(Some(Edit { file, text, markers }))
}

struct TaggedLine<'t> {
    number: u32,
    start: usize,
    /// With its line ending.
    text: &'t str,
}

impl TaggedLine<'_> {
    /// As offsets into the file.
    fn inserted(&self) -> impl Iterator<Item = Range<usize>> {
        let parts = inserted_parts(self.text).into_iter();
        parts.map(|part| self.start + part.start..self.start + part.end)
    }
}

/// The lines with the sign in a comment of its own, rather than in a string or a longer comment.
fn tagged_lines(text: &str, language: Language) -> Vec<TaggedLine<'_>> {
    static COMMENT: LazyLock<Regex> = crate::pattern!(r"// echolot:mark|/\* echolot:mark \*/");
    let syntax = text.contains(SIGN).then(|| Syntax::parse(text, language)).flatten();
    let (mut lines, mut start) = (Vec::new(), 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let is_quoted = |comment: Match| {
            let range = start + comment.start()..start + comment.end();
            syntax.as_ref().is_some_and(|syntax| syntax.is_quoted(range))
        };
        if COMMENT.find_iter(line).last().is_some_and(|comment| !is_quoted(comment)) {
            lines.push(TaggedLine { number, start, text: line });
        }
        start += line.len();
    }
    lines
}
