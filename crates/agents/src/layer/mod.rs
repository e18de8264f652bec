//! The state of a project's `.claude/` layer: each file's, and the one verdict that status, init
//! and doctor all go by.

mod line;
pub(crate) mod manifest;
pub(crate) mod settings;

use std::fs;
use std::path::{Component, Path};

use echolot_project::Writer;

use self::manifest::Manifest;
pub use self::manifest::WrittenBy;
use self::settings::Merge;
use crate::hosts::{Choice, Host};
use crate::install::git::Repository;
use crate::texts::LAYER;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Current,
    Missing,
    /// As an earlier release wrote it, or settings without the permission.
    Stale,
    /// Edited, and this release has nothing new for it.
    Customised,
    /// Edited, and this release has a new text too.
    Conflict,
    /// Unlike the template, and the manifest does not know it.
    Differs,
    /// Settings that the permission cannot be merged into.
    Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Newer,
    OptedOut,
    Absent,
    Stale,
    Differs,
    Unreadable,
    Current,
}

#[derive(Debug)]
pub struct File {
    /// From the project's root.
    pub path: String,
    pub state: State,
    /// Unreadable, behind a symlink that leaves the project, or tracked under a private install.
    /// No init can mend such a file, so it must not keep asking for one.
    pub out_of_reach: bool,
    pub(crate) role: Role,
}

#[derive(Debug)]
pub(crate) enum Role {
    Text(&'static str),
    Settings(Merge),
    /// Untouched since an earlier release wrote it, and no longer part of the layer.
    Dropped,
}

#[derive(Debug)]
pub struct Layer {
    pub choice: Choice,
    /// Empty if the layer is newer than this release.
    pub files: Vec<File>,
    pub is_present: bool,
    pub(crate) manifest: Manifest,
}

impl Layer {
    pub fn of(root: &Path) -> Self {
        Self::under(root, Choice::current(root))
    }

    pub(crate) fn under(root: &Path, choice: Choice) -> Self {
        let is_present = LAYER.iter().any(|file| root.join(".claude").join(file.path).exists());
        let mut layer =
            Self { choice, files: Vec::new(), is_present, manifest: Manifest::read(root) };
        if layer.verdict() != Verdict::Newer {
            layer.files = survey(root, &layer.manifest, layer.choice.private);
        }
        layer
    }

    pub fn written_by(&self) -> &WrittenBy {
        &self.manifest.writer
    }

    pub fn verdict(&self) -> Verdict {
        let any = |states: &[State]| self.reachable(states).next().is_some();
        match self.written_by() {
            WrittenBy::Newer(_) | WrittenBy::Unreadable(_) => Verdict::Newer,
            _ if !self.choice.has(Host::Claude) => Verdict::OptedOut,
            _ if !self.is_present => Verdict::Absent,
            _ if any(&[State::Stale, State::Missing]) => Verdict::Stale,
            _ if any(&[State::Conflict, State::Differs]) => Verdict::Differs,
            _ if any(&[State::Unreadable]) => Verdict::Unreadable,
            _ => Verdict::Current,
        }
    }

    /// The files that `init --all` would overwrite.
    pub fn edited(&self) -> Vec<&str> {
        let edited = self.reachable(&[State::Customised, State::Conflict, State::Differs]);
        edited.map(|file| file.path.as_str()).collect()
    }

    fn reachable(&self, states: &[State]) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| !file.out_of_reach && states.contains(&file.state))
    }
}

fn settings_path(private: bool) -> &'static str {
    if private { settings::PRIVATE } else { settings::SHARED }
}

fn survey(root: &Path, manifest: &Manifest, private: bool) -> Vec<File> {
    let file = |path: String, state, role| File { path, state, role, out_of_reach: false };
    let hash_on_disk = |path: &str| {
        fs::read(root.join(".claude").join(path)).ok().map(|bytes| manifest::hash(&bytes))
    };
    let mut files = Vec::new();
    for text in &LAYER {
        let template = manifest::hash(text.text.as_bytes());
        let state =
            state(hash_on_disk(text.path).as_ref(), manifest.files.get(text.path), &template);
        files.push(file(format!(".claude/{}", text.path), state, Role::Text(text.text)));
    }
    for (path, hash) in &manifest.files {
        // The manifest is a committed file, so its paths are not trusted to stay in the layer.
        let stays_inside =
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let is_dropped = LAYER.iter().all(|text| {
            Path::new(text.path) != Path::new(&path) && !text.path.eq_ignore_ascii_case(path)
        });
        if is_dropped && stays_inside && hash_on_disk(path).as_ref() == Some(hash) {
            files.push(file(format!(".claude/{path}"), State::Stale, Role::Dropped));
        }
    }
    let path = settings_path(private);
    let merge = settings::merge(&root.join(path));
    let state = match merge {
        Merge::AlreadyThere => State::Current,
        Merge::Gives(_) if root.join(path).exists() => State::Stale,
        Merge::Gives(_) => State::Missing,
        Merge::Impossible => State::Unreadable,
    };
    files.push(file(path.to_owned(), state, Role::Settings(merge)));
    mark_out_of_reach(root, private, &mut files);
    files
}

fn state(on_disk: Option<&String>, installed: Option<&String>, template: &String) -> State {
    match (on_disk, installed) {
        (None, _) => State::Missing,
        (Some(now), _) if now == template => State::Current,
        (_, None) => State::Differs,
        (Some(now), Some(then)) if now == then => State::Stale,
        (_, Some(then)) if then == template => State::Customised,
        _ => State::Conflict,
    }
}

fn mark_out_of_reach(root: &Path, private: bool, files: &mut [File]) {
    let worth_asking_git = private && files.iter().any(|file| file.state != State::Current);
    let repository = worth_asking_git.then(|| Repository::around(root).ok().flatten()).flatten();
    for file in files.iter_mut().filter(|file| file.state != State::Current) {
        let cannot_be_read = file.state == State::Missing && root.join(&file.path).exists();
        file.out_of_reach = cannot_be_read
            || Writer::new(root).resolve(&file.path).is_err()
            || repository.as_ref().is_some_and(|repository| repository.tracks(&file.path));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_hashes_decide_a_files_state() {
        let [template, old, mine] = ["template", "old", "mine"].map(String::from);
        for (on_disk, installed, expected) in [
            (None, Some(&old), State::Missing),
            (Some(&template), None, State::Current),
            (Some(&old), Some(&old), State::Stale),
            (Some(&mine), Some(&template), State::Customised),
            (Some(&mine), Some(&old), State::Conflict),
            (Some(&mine), None, State::Differs),
        ] {
            assert_eq!(state(on_disk, installed, &template), expected);
        }
    }
}
