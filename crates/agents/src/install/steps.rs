//! The steps of an install, one for each kind of file.

use std::fs;
use std::path::Path;

use echolot_project::{WriteError, Writer};

use super::git::Repository;
use super::{Action, Installer, ignore};
use crate::codex::{self, EARLIER_RULES, RULE, RULE_PATH};
use crate::hosts::{Choice, Host};
use crate::layer::settings::{self, Merge};
use crate::layer::{File, Layer, Role, State, manifest};
use crate::pointer::{self, Edit};
use crate::texts::LAYER;

impl Installer<'_> {
    pub(super) fn update_exclude_file(&mut self) -> Result<(), WriteError> {
        let Some(repository) = &self.repository else { return Ok(()) };
        let path = &repository.exclude_file;
        let old = match fs::read(path) {
            Err(source) if path.exists() => {
                return Err(WriteError::Io { path: path.clone(), source });
            }
            read => read.unwrap_or_default(),
        };
        let own = self.choice.private.then(|| (self.root.to_owned(), self.choice.clone()));
        let installs = own.iter().chain(&self.private_worktrees);
        let hidden: Vec<_> =
            installs.flat_map(|(root, choice)| hidden_paths(root, choice, repository)).collect();
        let shown = echolot_project::Project::at(self.root).relative(path);
        match ignore::with_block(&old, &repository.prefix, &hidden) {
            None => {
                let note = format!(
                    "echolot's block has no end, so it was not edited and git may see these files; add the line `{}` and run init again",
                    ignore::BLOCK_END
                );
                self.journal.file(Action::Unmergeable, &shown, note);
            }
            Some(new) if new == old => {}
            Some(new) => {
                Writer::new(path.parent().unwrap_or(path)).write(path, new)?;
                let note = match (self.choice.private, hidden.is_empty()) {
                    (true, _) => "hides this install from git",
                    (false, true) => "git sees this install again",
                    (false, false) => "hides only what other worktrees keep private",
                };
                self.journal.file(Action::Updated, &shown, note);
            }
        }
        Ok(())
    }

    pub(super) fn update_gitignore(&mut self) {
        const PATH: &str = ".gitignore";
        // NUL bytes mean UTF-16, which git does not read either.
        let old = self.read(PATH).filter(|old| !old.contains(&0));
        let is_git_root = self.root.join(".git").exists();
        let is_done = match old.as_deref().map(ignore::extend_gitignore) {
            Some(None) => true,
            Some(Some(new)) if is_git_root => {
                let action =
                    if self.root.join(PATH).exists() { Action::Updated } else { Action::Written };
                self.put(action, PATH, &new, "")
            }
            _ => false,
        };
        if !is_done {
            let why = if is_git_root {
                ".gitignore could not be edited"
            } else {
                "This is not the top of a git repository"
            };
            let lines = ignore::IGNORED.join("\n");
            self.journal.note(format!(
                "{why}. Put these lines in a .gitignore in this directory:\n{lines}\n"
            ));
        }
    }

    pub(super) fn update_layer(&mut self) {
        let layer = Layer::under(self.root, self.choice.clone());
        let mut hashes = layer.manifest.files.clone();
        for file in &layer.files {
            let key = file.path.trim_start_matches(".claude/").to_owned();
            match &file.role {
                Role::Text(text) if self.update_text(file, text) => {
                    hashes.insert(key, manifest::hash(text.as_bytes()));
                }
                Role::Dropped if self.remove_dropped(&file.path) => {
                    hashes.remove(&key);
                }
                Role::Text(_) | Role::Dropped => {}
                Role::Settings(Merge::AlreadyThere) => {
                    self.journal.file(Action::Current, &file.path, "")
                }
                Role::Settings(Merge::Impossible) => {
                    self.journal.file(Action::Unmergeable, &file.path, layer.settings_remedy())
                }
                Role::Settings(Merge::Gives(text)) => {
                    let action =
                        if file.state == State::Missing { Action::Written } else { Action::Merged };
                    self.put(
                        action,
                        &file.path,
                        text.as_bytes(),
                        "lets Claude Code run echolot without asking",
                    );
                }
            }
        }
        let text = manifest::Manifest { files: hashes, ..layer.manifest }.text();
        let on_disk = fs::read(self.root.join(manifest::PATH)).unwrap_or_default();
        if manifest::hash(&on_disk) != manifest::hash(text.as_bytes()) {
            self.write(manifest::PATH, text.as_bytes());
        }
    }

    /// Whether the file holds `text` afterwards.
    fn update_text(&mut self, file: &File, text: &str) -> bool {
        let path = &file.path;
        match file.state {
            State::Current => {
                self.journal.file(Action::Current, path, "");
                true
            }
            State::Missing => {
                self.read(path).is_some() && self.put(Action::Written, path, text.as_bytes(), "")
            }
            State::Stale => self.put(Action::Updated, path, text.as_bytes(), ""),
            State::Customised => self.settle_edit(path, text, "customised here"),
            State::Conflict => self.settle_edit(
                path,
                text,
                "conflict: edited here, and this release has a new text",
            ),
            State::Differs | State::Unreadable => {
                self.settle_edit(path, text, "differs from this release's text")
            }
        }
    }

    fn remove_dropped(&mut self, path: &str) -> bool {
        let removed = self.may_change(path)
            && self.writer.remove(path).map_err(|error| self.fail(path, &error)).is_ok();
        if removed {
            self.journal.file(Action::Removed, path, "no longer part of the layer");
        }
        removed
    }

    pub(super) fn update_pointer(&mut self, host: Host) {
        let Some(path) = host.pointer_file() else { return };
        let Some(old) = self.read(path) else { return };
        // One file under two names has one section, and AGENTS.md's says the most.
        let real = |host: Host| self.root.join(host.pointer_file()?).canonicalize().ok();
        let is_agents_file = real(host).is_some() && real(host) == real(Host::Agents);
        let host =
            if is_agents_file && self.choice.has(Host::Agents) { Host::Agents } else { host };
        let is_done = match pointer::edit(host, &old) {
            _ if !self.root.join(path).exists() => {
                self.put(Action::Written, path, pointer::new_file(host).as_bytes(), "")
            }
            Edit::Replace(new) => self.put(Action::Updated, path, &new, "only echolot's section"),
            Edit::Current => return self.journal.file(Action::Current, path, ""),
            Edit::NoClosing => {
                let note = format!(
                    "echolot's section has no end; add `{}` where it stops, and init will maintain it",
                    pointer::CLOSING
                );
                return self.journal.file(Action::Kept, path, note);
            }
            Edit::NoSection => {
                self.journal.file(Action::Kept, path, "it is yours, and has no echolot section");
                false
            }
        };
        if !is_done {
            self.journal.note(format!(
                "\nPaste this into {path}, markers included:\n\n{}\n",
                pointer::section(host)
            ));
        }
    }

    pub(super) fn update_rule(&mut self) {
        let Some(old) = self.read(RULE_PATH) else { return };
        let hash = manifest::full_hash(&old);
        let is_new = if !self.root.join(RULE_PATH).exists() {
            self.put(Action::Written, RULE_PATH, RULE.as_bytes(), "")
        } else if hash == manifest::full_hash(RULE.as_bytes()) {
            self.journal.file(Action::Current, RULE_PATH, "");
            false
        } else if EARLIER_RULES.contains(&hash.as_str()) {
            self.put(Action::Updated, RULE_PATH, RULE.as_bytes(), "")
        } else {
            self.settle_edit(RULE_PATH, RULE, "edited here")
        };
        if is_new {
            self.journal.note("The rule lets every echolot command out of Codex's sandbox. That includes `runner.command` and Gradle, which `collect` runs as echolot.yml says, so review that file as you would a script.");
        }
        if self.root.join(RULE_PATH).exists() {
            self.journal.note(match codex::is_trusted(self.root, self.machine) {
                true => "Codex trusts this project, and loads its rules when a session starts.",
                false => "Codex loads rules when a session starts, and only in a trusted project. This one is not trusted yet.",
            });
        }
    }
}

/// Also what an earlier choice of agents left behind, which would otherwise surface.
fn hidden_paths(root: &Path, choice: &Choice, repository: &Repository) -> Vec<String> {
    let layer = LAYER.iter().map(|file| format!(".claude/{}", file.path));
    let layer = layer.chain([manifest::PATH, settings::PRIVATE].map(String::from));
    let owned = layer.map(|path| (Host::Claude, path)).chain([(Host::Codex, RULE_PATH.to_owned())]);
    let owned = owned.filter(|(host, path)| choice.has(*host) || root.join(path).exists());
    let pointers = Host::ALL.into_iter().filter_map(|host| {
        let path = host.pointer_file()?;
        let file = fs::read(root.join(path));
        file.map_or(choice.has(host), |file| pointer::is_wholly_ours(host, &file))
            .then(|| path.to_owned())
    });
    let untracked =
        owned.map(|(_, path)| path).chain(pointers).filter(|path| !repository.tracks(path));
    untracked.chain(ignore::ALWAYS_HIDDEN.map(String::from)).collect()
}
