//! What an install did, in the order it did it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Written,
    Updated,
    Merged,
    Removed,
    Current,
    Kept,
    Overwritten,
    Unmergeable,
    /// Tracked under a private install, or behind a symlink that leaves the project.
    Skipped,
    Failed,
}

#[derive(Debug)]
pub enum Entry {
    File {
        action: Action,
        path: String,
        note: String,
    },
    /// Printed as it is, since it may be text to paste.
    Note(String),
}

#[derive(Debug, Default)]
pub struct Journal {
    pub entries: Vec<Entry>,
}

impl Journal {
    pub fn paths(&self, wanted: Action) -> Vec<&str> {
        let paths = self.entries.iter().filter_map(|entry| match entry {
            Entry::File { action, path, .. } if *action == wanted => Some(path.as_str()),
            _ => None,
        });
        paths.collect()
    }

    pub(super) fn file(&mut self, action: Action, path: &str, note: impl Into<String>) {
        self.entries.push(Entry::File { action, path: path.to_owned(), note: note.into() });
    }

    pub(super) fn note(&mut self, text: impl Into<String>) {
        self.entries.push(Entry::Note(text.into()));
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (action, path, note) = match self {
            Self::Note(text) => return f.write_str(text),
            Self::File { action, path, note } => (action, echolot_text::inert::line(path), note),
        };
        let mark = match action {
            Action::Written => '+',
            Action::Updated | Action::Merged => '↑',
            Action::Removed => '-',
            Action::Current => '=',
            Action::Kept | Action::Skipped => '≠',
            Action::Overwritten | Action::Unmergeable | Action::Failed => '!',
        };
        if note.is_empty() {
            write!(f, "  {mark} {path}")
        } else {
            write!(f, "  {mark} {path}: {note}")
        }
    }
}
