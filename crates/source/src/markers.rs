//! Temporary markers that are in the sources now.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;

use crate::Checkout;
use crate::syntax::{SectionName, Syntax, line_of};

/// Everything that `mark` inserts holds this, in a comment.
pub(crate) const SIGN: &str = "echolot:mark";
/// Ends every line that `mark` inserts.
pub(crate) const TAG: &str = "// echolot:mark";
/// What follows a marked expression, on its last line.
pub(crate) const INLINE_CLOSING: &str =
    " /* echolot:mark */ } finally { android.os.Trace.endSection() }";

/// What precedes a marked expression, on its first line.
pub(crate) fn inline_opening(marker: &str) -> String {
    format!("try {{ android.os.Trace.beginSection(\"{marker}\"); /* {SIGN} */ ")
}

/// The parts of a line that `mark` inserted: all of it, or the ends of an expression's marker.
pub(crate) fn inserted_parts(line: &str) -> Vec<Range<usize>> {
    static INSERTED: LazyLock<Regex> = crate::pattern!(
        r#"(?x)
          ^\s* (?: android\.os\.Trace\.(?:begin|end)Section\([^)]*\);?
                 | try\ \{
                 | \}\ finally\ \{\ android\.os\.Trace\.endSection\(\);?\ \} )
               \s* //\ echolot:mark \s*$
        | try\ \{\ android\.os\.Trace\.beginSection\("[^"]*"\);\ /\*\ echolot:mark\ \*/\x20
        | \ /\*\ echolot:mark\ \*/\ \}\ finally\ \{\ android\.os\.Trace\.endSection\(\)\ \}"#
    );
    INSERTED.find_iter(line).map(|found| found.range()).collect()
}

/// Whether `mark --remove` takes something out of the line.
pub(crate) fn is_removable(line: &str) -> bool {
    line.contains(SIGN) && !inserted_parts(line).is_empty()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leftover {
    pub file: String,
    pub line: u32,
    /// By `mark --remove`; otherwise by hand.
    pub removable: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Leftovers {
    pub lines: Vec<Leftover>,
}

impl Leftovers {
    pub fn removable(&self) -> usize {
        self.lines.iter().filter(|line| line.removable).count()
    }

    pub fn by_hand(&self) -> usize {
        self.lines.len() - self.removable()
    }

    pub fn files(&self) -> usize {
        self.lines.iter().map(|line| &line.file).collect::<HashSet<_>>().len()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Planted {
    pub name: SectionName,
    pub file: String,
}

impl Checkout {
    /// The lines that hold the prefix, by a search of the bytes alone. If there is none, those
    /// that `mark` inserted, which a changed prefix or half a clean-up by hand leaves behind.
    pub fn leftovers(&self, prefix: &str) -> Leftovers {
        let holding = |needle: &str| -> Vec<Leftover> {
            let lines = self.sources_containing(needle).into_iter().flat_map(|file| {
                let found =
                    (1..).zip(file.text().lines()).filter(|(_, text)| text.contains(needle));
                found.map(|(line, text)| Leftover {
                    file: file.relative.clone(),
                    line,
                    removable: is_removable(text),
                })
            });
            lines.collect()
        };
        let mut lines = if prefix.is_empty() { Vec::new() } else { holding(prefix) };
        if lines.is_empty() {
            lines = holding(SIGN);
            lines.retain(|line| line.removable);
        }
        Leftovers { lines }
    }

    /// The prefixed strings on tagged lines.
    pub fn planted_markers(&self, prefix: &str) -> Vec<Planted> {
        let strings = self.prefixed_strings(prefix).into_iter();
        strings.filter_map(|(marker, tagged)| tagged.then_some(marker)).collect()
    }

    /// Those of the names that no string in the sources can produce.
    pub fn unproduced_markers(&self, prefix: &str, names: &[&str]) -> Vec<String> {
        if names.is_empty() || !self.has_sources() {
            return Vec::new();
        }
        let strings = self.prefixed_strings(prefix);
        let produced = |name: &str| strings.iter().any(|(marker, _)| marker.name.matches(name));
        names.iter().filter(|name| !produced(name)).map(|&name| name.to_owned()).collect()
    }

    /// Each with whether its line is tagged.
    fn prefixed_strings(&self, prefix: &str) -> Vec<(Planted, bool)> {
        let per_file =
            self.sources_containing(&format!("\"{prefix}")).into_par_iter().filter_map(|file| {
                let syntax = Syntax::of(file)?;
                let lines: Vec<&str> = file.text().lines().collect();
                let strings = syntax.nodes().filter_map(|node| {
                    let mut name =
                        syntax.literal(node).filter(|name| name.fixed.starts_with(prefix))?;
                    let continued = node.next_sibling().is_some_and(|next| next.kind() == "+");
                    name.templated |= continued || name.fixed == prefix;
                    let tagged = lines.get(line_of(node) as usize - 1)?.contains(SIGN);
                    Some((
                        Planted {
                            name: name.cut_at(&['$', '%', '{']),
                            file: file.relative.clone(),
                        },
                        tagged,
                    ))
                });
                Some(strings.collect::<Vec<_>>())
            });
        per_file.flatten_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn markers_are_told_apart_by_how_they_got_there() {
        let source = "fun f(i: Int) {\n  android.os.Trace.beginSection(\"T_a\") // echolot:mark\n  trace(\"T_row_$i\") {}\n  trace(\"T_n\" + i) {}\n  // \"T_old\"\n}\n";
        let project = Project::new(&[("A.kt", source)]);
        let left = project.checkout.leftovers("T_");
        assert_eq!((left.removable(), left.by_hand(), left.files()), (1, 3, 1));
        assert_eq!(project.checkout.leftovers("RENAMED_").removable(), 1);
        let planted = project.checkout.planted_markers("T_");
        assert_eq!(planted.iter().map(|marker| marker.name.glob()).collect::<Vec<_>>(), ["T_a"]);
        let in_trace = ["T_a", "T_ab", "T_row_3", "T_n1", "T_old"];
        assert_eq!(project.checkout.unproduced_markers("T_", &in_trace), ["T_ab", "T_old"]);
    }
}
