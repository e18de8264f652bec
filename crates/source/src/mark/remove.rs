//! Taking inserted lines out again.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Edit;
use crate::Checkout;
use crate::markers::{TAG, is_removable};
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
        let lines =
            tagged_lines(file.text(), Language::of(file)).filter(|(_, line)| is_removable(line));
        lines
            .map(|(line, _)| Self { file: file.relative.clone(), line, reason: reason.clone() })
            .collect()
    }
}

#[derive(Default)]
pub struct Removal<'c> {
    pub edits: Vec<Edit<'c>>,
    pub stuck: Vec<Stuck>,
}

pub fn removal(checkout: &Checkout) -> Removal<'_> {
    let mut removal = Removal::default();
    for file in checkout.sources_containing(TAG) {
        let edit = without_markers(file).unwrap_or_else(|problem| {
            removal.stuck.extend(Stuck::all_in(file, &problem));
            None
        });
        let remaining = edit.as_ref().map_or(file.text(), |edit| &edit.text);
        let foreign =
            tagged_lines(remaining, Language::of(file)).filter(|(_, line)| !is_removable(line));
        let reason = "it is not a line that mark inserts";
        removal.stuck.extend(foreign.map(|(line, _)| Stuck {
            file: file.relative.clone(),
            line,
            reason: reason.to_owned(),
        }));
        removal.edits.extend(edit);
    }
    removal.stuck.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    removal
}

fn without_markers(file: &File) -> Result<Option<Edit<'_>>, String> {
    let language = Language::of(file);
    let inserted: Vec<_> =
        tagged_lines(file.text(), language).filter(|(_, line)| is_removable(line)).collect();
    if inserted.is_empty() {
        return Ok(None);
    }
    file.read_problem().map_or(Ok(()), Err)?;
    let numbers: BTreeSet<u32> = inserted.iter().map(|(number, _)| *number).collect();
    let kept = (1..)
        .zip(file.text().split_inclusive('\n'))
        .filter(|(number, _)| !numbers.contains(number));
    let text: String = kept.map(|(_, line)| line).collect();

    // A formatter may have split one of a marker's lines; deleting the rest would unbalance braces.
    let count =
        |start| inserted.iter().filter(|(_, line)| line.trim_start().starts_with(start)).count();
    let parses =
        |text| Syntax::parse(text, language).is_some_and(|syntax| syntax.first_error().is_none());
    if count("try") != count("} finally") && !parses(&text) {
        return Err("a marker's try and finally lines no longer pair up".to_owned());
    }
    let markers =
        inserted.iter().filter_map(|(_, line)| line.split('"').nth(1)).map(str::to_owned).collect();
    Ok(Some(Edit { file, text, markers }))
}

/// The lines that carry the tag outside strings and block comments, with their numbers.
fn tagged_lines(text: &str, language: Language) -> impl Iterator<Item = (u32, &str)> {
    let syntax = text.contains(TAG).then(|| Syntax::parse(text, language)).flatten();
    let mut end = 0;
    (1..).zip(text.split_inclusive('\n')).filter(move |(_, line)| {
        end += line.len();
        let is_quoted =
            |at| syntax.as_ref().is_some_and(|syntax| syntax.is_quoted(end - line.len() + at));
        line.rfind(TAG).is_some_and(|at| !is_quoted(at))
    })
}
