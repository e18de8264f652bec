//! The files of a checkout, without build output, tool folders and linked worktrees.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const SKIPPED: [&str; 12] = [
    "build",
    "generated",
    ".git",
    ".gradle",
    ".echolot",
    ".claude",
    ".idea",
    "node_modules",
    ".venv",
    "venv",
    ".tox",
    "__pycache__",
];
const SOURCE_ENDINGS: [&str; 2] = [".kt", ".java"];
const BUILD_ENDINGS: [&str; 5] =
    [".gradle", ".gradle.kts", ".versions.toml", "gradle.properties", "AndroidManifest.xml"];
const TEST_SETS: [&str; 2] = ["test", "androidTest"];

/// A file that is read at most once.
#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    /// From the root, with `/` on every platform.
    pub relative: String,
    content: OnceLock<io::Result<Content>>,
    /// Set once a parse has met an error.
    pub(crate) unparsed_line: OnceLock<u32>,
}

#[derive(Debug)]
struct Content {
    text: String,
    lossless: bool,
}

impl File {
    fn content(&self) -> &io::Result<Content> {
        self.content.get_or_init(|| {
            Ok(match String::from_utf8(fs::read(&self.path)?) {
                Ok(text) => Content { text, lossless: true },
                Err(error) => {
                    let text = String::from_utf8_lossy(error.as_bytes()).into_owned();
                    Content { text, lossless: false }
                }
            })
        })
    }

    /// Good for searching. Edit it only if there is no [`Self::read_problem`].
    pub fn text(&self) -> &str {
        self.content().as_ref().map_or("", |content| &content.text)
    }

    /// Why [`Self::text`] is not the file's exact bytes.
    pub fn read_problem(&self) -> Option<String> {
        match self.content() {
            Ok(content) => (!content.lossless).then(|| "it is not UTF-8".to_owned()),
            Err(error) => Some(format!("it cannot be read: {error}")),
        }
    }

    /// What went wrong when the file was parsed. One that nothing had to parse has no problem.
    pub fn parse_problem(&self) -> Option<String> {
        self.unparsed_line.get().map(|line| format!("it does not parse at line {line}"))
    }

    pub fn name(&self) -> &str {
        self.relative.rsplit_once('/').map_or(&self.relative, |(_, name)| name)
    }

    pub fn directory(&self) -> &str {
        parent(&self.relative)
    }

    /// `main` for a file under `src/main`.
    pub fn source_set(&self) -> Option<&str> {
        self.directory().split('/').skip_while(|segment| *segment != "src").nth(1)
    }

    pub fn is_test(&self) -> bool {
        self.source_set().is_some_and(|set| {
            let variant_of = |base| {
                set.strip_prefix(base).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
            };
            TEST_SETS.into_iter().any(variant_of) || set.ends_with("Test")
        })
    }

    pub fn is_in_package(&self, package: &str) -> bool {
        let mut directories = self.directory().rsplit('/');
        package.is_empty() || package.rsplit('.').all(|part| directories.next() == Some(part))
    }
}

/// The directory of a relative path; the root is the empty string.
pub fn parent(relative: &str) -> &str {
    relative.rsplit_once('/').map_or("", |(directory, _)| directory)
}

/// Joins two relative paths, resolving `.` and `..`.
pub fn join(directory: &str, relative: &str) -> String {
    let mut segments = Vec::new();
    for segment in directory.split('/').chain(relative.split('/')) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// Both lists are sorted by path.
#[derive(Debug, Default)]
pub struct Tree {
    pub sources: Vec<File>,
    pub build_files: Vec<File>,
}

/// `None` if the root holds more than `most_entries`. Symbolic links are not followed.
pub fn walk(root: &Path, most_entries: usize) -> Option<Tree> {
    let mut tree = Tree::default();
    let mut pending = vec![(root.to_owned(), String::new())];
    let mut entries_left = most_entries;
    while let Some((directory, prefix)) = pending.pop() {
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            entries_left = entries_left.checked_sub(1)?;
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            let name = name.to_string_lossy();
            if kind.is_dir() {
                let path = entry.path();
                if !SKIPPED.contains(&&*name) && !is_linked_worktree(&path) {
                    pending.push((path, format!("{prefix}{name}/")));
                }
                continue;
            }
            let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
            let list = match kind.is_file() {
                true if ends_in(&SOURCE_ENDINGS) => &mut tree.sources,
                true if ends_in(&BUILD_ENDINGS) => &mut tree.build_files,
                _ => continue,
            };
            let relative = format!("{prefix}{name}");
            list.push(File {
                path: entry.path(),
                relative,
                content: OnceLock::new(),
                unparsed_line: OnceLock::new(),
            });
        }
    }
    for list in [&mut tree.sources, &mut tree.build_files] {
        list.sort_by(|a, b| a.relative.split('/').cmp(b.relative.split('/')));
    }
    Some(tree)
}

/// A submodule has a `.git` file too, but it points into `modules/`.
fn is_linked_worktree(directory: &Path) -> bool {
    let link = directory.join(".git");
    link.is_file()
        && fs::read_to_string(link)
            .is_ok_and(|target| target.trim_end().rsplit(['/', '\\']).nth(1) == Some("worktrees"))
}

pub(crate) fn skipped_folder(path: &str) -> Option<&str> {
    path.split('/').find(|name| SKIPPED.contains(name))
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn build_output_and_worktrees_are_skipped_but_submodules_are_not() {
        let project = Project::new(&[
            ("app/build/A.kt", ""),
            ("copy/.git", "gitdir: /x/.git/worktrees/copy\n"),
            ("copy/B.kt", ""),
            ("lib/.git", "gitdir: ../.git/modules/lib\n"),
            ("lib/C.java", ""),
            ("app/D.kt", ""),
        ]);
        let found: Vec<_> = project.checkout.sources().iter().map(|f| &f.relative).collect();
        assert_eq!(found, ["app/D.kt", "lib/C.java"]);
        assert!(super::walk(project.checkout.root(), 3).is_none());
    }
}
