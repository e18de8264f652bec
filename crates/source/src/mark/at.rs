//! Marking the function around a line that the user names.

use std::collections::HashSet;
use std::path::Path;
use std::str::FromStr;

use indexmap::IndexMap;

use super::names::Names;
use super::{Kind, Plan, Planner, Spot};
use crate::syntax::{Function, FunctionKind, Syntax};
use crate::walk::File;

/// `FILE:LINE`.
#[derive(Clone, Debug)]
pub struct Position {
    file: String,
    line: u32,
}

impl FromStr for Position {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text.rsplit_once(':').and_then(|(file, line)| {
            Some(Self { file: file.to_owned(), line: line.parse().ok()? })
        });
        parsed
            .filter(|at| at.line > 0 && !at.file.is_empty())
            .ok_or("expected FILE:LINE, such as Feed.kt:30")
    }
}

impl<'c> Planner<'c> {
    /// Fails if a position names no file, or several.
    pub fn at(&self, positions: &[Position]) -> Result<Plan<'c>, String> {
        let mut by_file: IndexMap<&str, (&File, Vec<u32>)> = IndexMap::new();
        for position in positions {
            let file = self.resolve(&position.file)?;
            by_file.entry(&file.relative).or_insert((file, Vec::new())).1.push(position.line);
        }
        let mut plan = Plan::default();
        let mut names = Names::new(self);
        for (file, lines) in by_file.into_values() {
            let syntax = Syntax::of(file)
                .ok_or(format!("{} could not be parsed; mark it by hand", file.relative))?;
            let functions: Vec<Function> = syntax.functions().collect();
            let mut seen = HashSet::new();
            for line in lines {
                let around = || functions.iter().rev().filter(|function| function.holds_line(line));
                let Some(function) =
                    around().find(|function| function.kind != FunctionKind::Lambda)
                else {
                    let spot = Spot {
                        kind: Kind::Function,
                        file,
                        line,
                        what: format!("line {line}"),
                        marker: String::new(),
                    };
                    let reason =
                        self.obstacle(&spot).unwrap_or("no function holds this line".to_owned());
                    plan.proposals.push(self.refusing(spot, reason));
                    continue;
                };
                if around()
                    .next()
                    .is_some_and(|inner| inner.kind == FunctionKind::Lambda && inner.line < line)
                {
                    plan.notes.push(format!("{}:{line} is in a lambda. If that runs after {} has returned, the marker misses it.", file.name(), function.name));
                }
                if seen.insert(function.node.id()) {
                    let stem = file.name().split('.').next().unwrap_or_default();
                    let owner =
                        syntax.enclosing_class(function.node).map_or(stem, |class| class.name);
                    let marker = names.unique(owner, &function.name);
                    let spot = Spot {
                        kind: Kind::Function,
                        file,
                        line: function.line,
                        what: format!("{owner}.{}", function.name),
                        marker,
                    };
                    plan.proposals.push(self.marking(spot, &syntax, function));
                }
            }
        }
        Ok(plan)
    }

    /// A path from the root or the working directory, or the end of one.
    fn resolve(&self, given: &str) -> Result<&'c File, String> {
        let checkout = self.gradle.checkout;
        let path = crate::walk::join("", &given.replace('\\', "/"));
        let namesakes = checkout.sources_named(path.rsplit('/').next().unwrap_or_default());
        let on_disk = Path::new(given).canonicalize().ok();
        let exact = namesakes.iter().find(|file| file.relative == path);
        if let Some(file) = exact.or_else(|| {
            namesakes
                .iter()
                .find(|file| on_disk.is_some() && file.path.canonicalize().ok() == on_disk)
        }) {
            return Ok(file);
        }
        let ending: Vec<&File> = namesakes
            .into_iter()
            .filter(|file| file.relative.ends_with(&format!("/{path}")))
            .collect();
        match ending.as_slice() {
            [file] => Ok(file),
            [] if on_disk.is_some()
                && let Some(folder) = crate::walk::skipped_folder(&path) =>
            {
                Err(format!(
                    "{given} is below a folder named `{folder}`, where sources are not looked for; mark its caller instead"
                ))
            }
            [] => Err(format!(
                "{given} is not a Kotlin or Java source under {}; check the path and --root",
                checkout.root().display()
            )),
            _ => {
                let paths: Vec<&str> = ending.iter().map(|file| &*file.relative).collect();
                Err(format!("{given} could be {}; give more of the path", paths.join(" or ")))
            }
        }
    }
}
