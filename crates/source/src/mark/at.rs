//! Marking the function around a line, which a person chose or an ANR's stack shows.

use std::collections::HashSet;
use std::path::Path;
use std::str::FromStr;

use echolot_text::counted;
use indexmap::IndexMap;

use super::{Kind, LONGEST_MARKER, Plan, Planner, Proposal, Spot, words_joined};
use crate::frame::{JavaFrame, written_name};
use crate::syntax::{Function, FunctionKind, Syntax, simple_name};
use crate::walk::File;

const HASH_DIGITS: usize = 6;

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

    /// The functions behind an ANR's own frames.
    pub fn frames(&self, frames: &[JavaFrame]) -> Plan<'c> {
        let mut plan = Plan::default();
        let mut names = Names::new(self);
        let mut seen = HashSet::new();
        let (mut lineless, mut ambiguous, mut repeated, mut nowhere) = (0, 0, 0, 0);
        for frame in frames {
            let files = self.gradle.checkout.files_of_class(&frame.class, frame.file.as_deref());
            let (file, line) = match (files.as_slice(), frame.line) {
                ([file], Some(line)) => (*file, line),
                (files, _) => {
                    match files.len() {
                        0 => nowhere += 1,
                        1 if !frame.is_ambiguous() => lineless += 1,
                        _ => ambiguous += 1,
                    }
                    continue;
                }
            };
            let (proposal, landed) = self.frame_proposal(frame, file, line, &mut names, &mut seen);
            nowhere += usize::from(!landed);
            repeated += usize::from(proposal.is_none());
            plan.proposals.extend(proposal);
        }
        let skipped = [
            (lineless, "no line number"),
            (ambiguous, "more than one possible file or method"),
            (repeated, "a function that is already listed, as in recursion"),
        ];
        let skipped = skipped.iter().filter(|(count, _)| *count > 0);
        plan.notes.extend(
            skipped.map(|(count, why)| format!("Skipped {} with {why}.", counted(*count, "frame"))),
        );
        if frames.is_empty() {
            plan.notes.push("No frame of the app is on the stacks that matter. If the build is minified, set project.mapping.".to_owned());
        } else if nowhere * 2 > frames.len() {
            plan.notes.push(format!(
                "{nowhere} of {} land in no matching function, so the ANR is probably from a different build. Check out that version.",
                counted(frames.len(), "frame")
            ));
        }
        plan
    }

    /// The proposal, unless its function has one, and whether the frame fits the source.
    fn frame_proposal(
        &self,
        frame: &JavaFrame,
        file: &'c File,
        line: u32,
        names: &mut Names,
        seen: &mut HashSet<(&'c str, usize)>,
    ) -> (Option<Proposal<'c>>, bool) {
        let mut spot = Spot {
            kind: Kind::AnrFrame,
            file,
            line,
            what: frame.symbol(),
            marker: names.plain(simple_name(&frame.class), &frame.method),
        };
        let Some(syntax) = Syntax::of(file) else {
            return (Some(self.refusing(spot, "the file could not be parsed")), true);
        };
        let around: Vec<Function> =
            syntax.functions().filter(|function| function.holds_line(line)).collect();
        let named = around.iter().rev().find(|function| function.kind != FunctionKind::Lambda);
        let wanted = written_name(&frame.method);
        let compiled_lambda = frame.method.contains("lambda")
            || (frame.class.contains('$') && frame.method.starts_with("invoke"));
        // A lambda that was inlined, as by `forEach` or `synchronized`, has no frame of its own.
        let in_lambda = around.last().is_some_and(|inner| inner.kind == FunctionKind::Lambda);
        let (reason, landed) = match named {
            Some(function) if function.name == wanted && !frame.method.contains("lambda") => {
                if !seen.insert((&file.relative, function.node.start_byte())) {
                    return (None, true);
                }
                spot.marker = names.unique(simple_name(&frame.class), &frame.method);
                return (Some(self.marking(spot, &syntax, function)), true);
            }
            _ if compiled_lambda || in_lambda => {
                ("the frame is a lambda; mark a function that it calls".to_owned(), in_lambda)
            }
            Some(function) => {
                (format!("the line is in {}, but the frame names {wanted}", function.name), false)
            }
            None => ("no function holds this line".to_owned(), false),
        };
        (Some(self.refusing(spot, reason)), landed)
    }
}

/// Marker names that fit the platform's limit and that no other marker has.
struct Names<'c> {
    prefix: &'c str,
    taken: HashSet<String>,
}

impl<'c> Names<'c> {
    fn new(planner: &Planner<'c>) -> Self {
        let planted = planner.gradle.checkout.planted_markers(planner.prefix);
        Self {
            prefix: planner.prefix,
            taken: planted.into_iter().map(|marker| marker.name.fixed).collect(),
        }
    }

    fn plain(&self, class: &str, method: &str) -> String {
        marker_name(self.prefix, class, method)
    }

    /// Overloads get `_2`, `_3`, so that each has a row of its own.
    fn unique(&mut self, class: &str, method: &str) -> String {
        let mut marker = self.plain(class, method);
        let mut number = 1;
        while !self.taken.insert(marker.clone()) {
            number += 1;
            marker = self.plain(class, &format!("{method}_{number}"));
        }
        marker
    }
}

fn marker_name(prefix: &str, class: &str, method: &str) -> String {
    let room = LONGEST_MARKER.saturating_sub(prefix.chars().count());
    let whole = words_joined(&format!("{class}.{method}"));
    let is_written = |part: &&str| {
        *part != "lambda" && *part != "inlined" && !part.chars().all(|c| c.is_ascii_digit())
    };
    let written: Vec<&str> = class.split('$').chain(method.split('$')).filter(is_written).collect();
    let written = words_joined(&written.join("."));
    if let Some(name) = [&whole, &written].into_iter().find(|name| name.chars().count() <= room) {
        return format!("{prefix}{name}");
    }
    let hash = sha1_smol::Sha1::from(&whole).digest().to_string();
    let kept = room.saturating_sub(HASH_DIGITS + 2) / 2;
    let chars: Vec<char> = written.chars().collect();
    let (head, tail) =
        (String::from_iter(&chars[..kept]), String::from_iter(&chars[chars.len() - kept..]));
    format!("{prefix}{head}_{}_{tail}", &hash[..HASH_DIGITS])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_lose_compiler_parts_then_their_middle() {
        assert_eq!(marker_name("T_", "A$1", "<init>"), "T_A_1_init");
        let class = "C".repeat(118);
        assert_eq!(
            marker_name("T_", &format!("{class}$1$2"), "go$lambda$3"),
            format!("T_{class}_go")
        );
        let [a, b] =
            ["a", "b"].map(|middle| marker_name("T_", &format!("{class}{middle}{class}"), "go"));
        assert!(a != b && a.len() <= LONGEST_MARKER && a.ends_with("C_go"), "{a}");
    }
}
