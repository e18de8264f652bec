//! The agent clients, and which of them a project has chosen.

use std::collections::BTreeSet;
use std::path::Path;

use echolot_project::{WriteError, Writer, json_text, read_json};
use serde_json::{Value as Json, json};

const CHOICE_FILE: &str = ".echolot/hosts.json";

/// In menu order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    Claude,
    Agents,
    Codex,
    Gemini,
    Cursor,
    Copilot,
    Plugin,
}

pub type Hosts = BTreeSet<Host>;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChoiceError {
    #[error("--for has no agent {0:?}; it takes `all`, or some of {known}", known = keys(&Host::ALL.into()).join(", "))]
    Unknown(String),
    #[error("`claude` and `plugin` carry the same skills, which would load twice; choose one")]
    LoadsTwice,
}

impl Host {
    pub const ALL: [Self; 7] = [
        Self::Claude,
        Self::Agents,
        Self::Codex,
        Self::Gemini,
        Self::Cursor,
        Self::Copilot,
        Self::Plugin,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Agents => "agents",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
            Self::Plugin => "plugin",
        }
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.key().eq_ignore_ascii_case(key))
    }

    /// The file that points this client at `echolot guide`.
    pub fn pointer_file(self) -> Option<&'static str> {
        match self {
            Self::Agents => Some("AGENTS.md"),
            Self::Gemini => Some("GEMINI.md"),
            Self::Cursor => Some(".cursor/rules/echolot.mdc"),
            Self::Copilot => Some(".github/copilot-instructions.md"),
            Self::Claude | Self::Codex | Self::Plugin => None,
        }
    }

    /// Whether the project shows a sign of this client.
    pub fn is_found(self, root: &Path) -> bool {
        let signs: &[&str] = match self {
            Self::Agents => &["AGENTS.md", ".codex"],
            Self::Codex => &[".codex"],
            Self::Gemini => &[".gemini", "GEMINI.md"],
            Self::Cursor => &[".cursor", ".cursorrules"],
            Self::Copilot => &[".github/copilot-instructions.md"],
            Self::Claude | Self::Plugin => &[],
        };
        signs.iter().any(|sign| root.join(sign).exists())
    }
}

pub fn keys(hosts: &Hosts) -> Vec<&'static str> {
    hosts.iter().map(|host| host.key()).collect()
}

/// What `all` means: the layer and the plugin exclude each other, and the one in use stays.
pub fn all(current: &Hosts) -> Hosts {
    let left_out = if current.contains(&Host::Plugin) { Host::Claude } else { Host::Plugin };
    Host::ALL.into_iter().filter(|&host| host != left_out).collect()
}

/// Reads the value of `--for`.
pub fn parse_list(list: &str, current: &Hosts) -> Result<Hosts, ChoiceError> {
    let words: Vec<&str> = list.split(',').map(str::trim).filter(|word| !word.is_empty()).collect();
    let (alls, words): (Vec<&str>, _) =
        words.into_iter().partition(|word| word.eq_ignore_ascii_case("all"));
    let host =
        |word: &str| Host::from_key(word).ok_or_else(|| ChoiceError::Unknown(word.to_owned()));
    let mut hosts: Hosts = words.into_iter().map(host).collect::<Result<_, _>>()?;
    if !alls.is_empty() {
        hosts.extend(all(&(current | &hosts)));
    }
    if hosts.is_empty() {
        return Err(ChoiceError::Unknown(list.to_owned()));
    }
    exclusive(hosts)
}

pub(crate) fn exclusive(hosts: Hosts) -> Result<Hosts, ChoiceError> {
    let has_both = hosts.contains(&Host::Claude) && hosts.contains(&Host::Plugin);
    if has_both { Err(ChoiceError::LoadsTwice) } else { Ok(hosts) }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub hosts: Hosts,
    /// Installed for this clone only, hidden from git.
    pub private: bool,
}

impl Choice {
    /// A malformed file is no choice; an empty list is one.
    pub fn saved(root: &Path) -> Option<Self> {
        let file: Json = read_json(&root.join(CHOICE_FILE))?;
        let keys = file["hosts"].as_array()?.iter().filter_map(Json::as_str);
        Some(Self {
            hosts: keys.filter_map(Host::from_key).collect(),
            private: file["private"] == true,
        })
    }

    /// The saved choice, else what the project shows signs of.
    pub fn current(root: &Path) -> Self {
        Self::saved(root).unwrap_or_else(|| {
            let found = Host::ALL.into_iter().filter(|host| host.is_found(root));
            Self { hosts: found.chain([Host::Claude]).collect(), private: false }
        })
    }

    pub fn has(&self, host: Host) -> bool {
        self.hosts.contains(&host)
    }

    /// How a person in this project starts an agent on echolot.
    pub fn way_in(&self) -> &'static str {
        if self.has(Host::Claude) {
            "`/echolot` in Claude Code"
        } else if self.has(Host::Plugin) {
            "the plugin's skill (`/echolot:echolot` in Claude Code, `$echolot` in Codex)"
        } else {
            "an agent told to run `echolot guide`"
        }
    }

    pub(crate) fn save(&self, root: &Path) -> Result<(), WriteError> {
        if Self::saved(root).as_ref() == Some(self) {
            return Ok(());
        }
        let mut file = json!({"hosts": keys(&self.hosts)});
        if self.private {
            file["private"] = true.into();
        }
        Writer::new(root).write(CHOICE_FILE, json_text(&file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_never_joins_the_layer_and_the_plugin() {
        let parse = |list, current: &[Host]| parse_list(list, &current.iter().copied().collect());
        assert!(!parse("all", &[]).unwrap().contains(&Host::Plugin));
        assert!(!parse("all", &[Host::Plugin]).unwrap().contains(&Host::Claude));
        assert!(!parse("all, plugin", &[Host::Claude]).unwrap().contains(&Host::Claude));
        assert_eq!(parse("plugin,claude", &[]), Err(ChoiceError::LoadsTwice));
        assert_eq!(parse(",", &[]), Err(ChoiceError::Unknown(",".to_owned())));
    }
}
