//! The short section that points a client at `echolot guide`. It never copies the guide, which
//! would go stale, and it shares its file with a team's own text, so it is edited as bytes.

use memchr::memmem;

use crate::hosts::Host;

pub const OPENING: &str = "<!-- echolot -->";
pub const CLOSING: &str = "<!-- /echolot -->";
/// Every session of every client loads the section, whatever it is about.
pub const MOST_BYTES: usize = 1000;

const BODY: &str = include_str!("../texts/pointer/section.md");
const CODEX_NOTE: &str = include_str!("../texts/pointer/codex.md");
const CURSOR_FRONTMATTER: &str = "---\ndescription: Find out why the Android app is slow, with echolot\nalwaysApply: true\n---\n\n";

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Edit {
    Current,
    Replace(Vec<u8>),
    /// The file is the team's alone, and only they add to it.
    NoSection,
    NoClosing,
}

pub fn section(host: Host) -> String {
    let note = if host == Host::Agents { format!("\n{CODEX_NOTE}") } else { String::new() };
    format!("{OPENING}\n{BODY}{note}{CLOSING}")
}

pub(crate) fn new_file(host: Host) -> String {
    format!("{}{}\n", if host == Host::Cursor { CURSOR_FRONTMATTER } else { "" }, section(host))
}

pub(crate) fn edit(host: Host, file: &[u8]) -> Edit {
    let openings = openings(file);
    let Some(&start) = openings.first() else { return Edit::NoSection };
    let Some(closing) = unquoted(file, CLOSING).find(|&at| at > start) else {
        let (ours, text) = (new_file(host), String::from_utf8_lossy(file).replace("\r\n", "\n"));
        let lost_only_its_end = text.trim_end() == ours.replace(CLOSING, "").trim_end();
        return if lost_only_its_end { Edit::Replace(ours.into_bytes()) } else { Edit::NoClosing };
    };
    let end = closing + CLOSING.len();
    // The team's text may lie between a marker that lost its end and a section pasted later.
    let start = openings.into_iter().rfind(|&at| at < end).unwrap_or(start);
    let section = section(host);
    if String::from_utf8_lossy(&file[start..end]).replace("\r\n", "\n") == section {
        return Edit::Current;
    }
    let section = section.replace('\n', line_end(file));
    Edit::Replace([&file[..start], section.as_bytes(), &file[end..]].concat())
}

/// A team's own text may mention the markers: in backticks, or within a line beside the real ones.
fn openings(file: &[u8]) -> Vec<usize> {
    let starts_its_line = |&at: &usize| {
        let before = file[..at].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before).trim_ascii().is_empty()
    };
    let (alone, within): (Vec<_>, Vec<_>) = unquoted(file, OPENING).partition(starts_its_line);
    if alone.is_empty() { within } else { alone }
}

fn unquoted(file: &[u8], marker: &'static str) -> impl Iterator<Item = usize> {
    memmem::find_iter(file, marker).filter(|&at| !file[..at].ends_with(b"`"))
}

/// Whether the file holds nothing but a section, of whichever release.
pub(crate) fn is_wholly_ours(host: Host, file: &[u8]) -> bool {
    let text = String::from_utf8_lossy(file);
    let Some((before, rest)) = text.split_once(OPENING) else { return false };
    let before = before.trim();
    let is_frontmatter =
        host == Host::Cursor && before.starts_with("---") && before.ends_with("---");
    (before.is_empty() || is_frontmatter)
        && rest.split_once(CLOSING).is_some_and(|(_, after)| after.trim().is_empty())
}

pub(crate) fn line_end(file: &[u8]) -> &'static str {
    if memmem::find(file, b"\r\n").is_some() { "\r\n" } else { "\n" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_span_between_the_markers_changes() {
        let file = |section: &str| [b"# Ours \xff\r\n", section.as_bytes(), b"\r\nend"].concat();
        let fresh = file(&section(Host::Gemini).replace('\n', "\r\n"));
        assert_eq!(edit(Host::Gemini, &fresh), Edit::Current);
        assert!(!is_wholly_ours(Host::Gemini, &fresh));
        assert_eq!(
            edit(Host::Gemini, &file(&format!("{OPENING}old{CLOSING}"))),
            Edit::Replace(fresh)
        );
    }

    #[test]
    fn a_missing_end_is_mended_only_in_our_own_text() {
        let ours = new_file(Host::Cursor);
        assert!(is_wholly_ours(Host::Cursor, ours.as_bytes()));
        assert_eq!(
            edit(Host::Cursor, ours.replace(CLOSING, "").as_bytes()),
            Edit::Replace(ours.clone().into())
        );
        assert_eq!(edit(Host::Cursor, ours.replace(CLOSING, "mine").as_bytes()), Edit::NoClosing);
    }

    #[test]
    fn a_mention_of_the_markers_is_no_section() {
        let quoted = format!("From `{OPENING}` on.\nRun lint.\nUp to `{CLOSING}`.\n");
        assert_eq!(edit(Host::Gemini, quoted.as_bytes()), Edit::NoSection);
        for prose in [quoted.replace('`', ""), quoted] {
            let file = |section: &str| format!("{prose}{section}").into_bytes();
            let edited = edit(Host::Gemini, &file(&format!("{OPENING}old{CLOSING}")));
            assert_eq!(edited, Edit::Replace(file(&section(Host::Gemini))));
        }
    }

    #[test]
    fn text_after_a_stray_opening_marker_is_not_ours() {
        let file = |section: &str| format!("{OPENING}\nthe team's own\n{section}").into_bytes();
        let edited = edit(Host::Gemini, &file(&format!("{OPENING}old{CLOSING}")));
        assert_eq!(edited, Edit::Replace(file(&section(Host::Gemini))));
    }
}
