//! `.claude/echolot-layer.json`: which release wrote the layer, and what each file held then.
//! That is how a team's edit is told from an outdated text.

use std::collections::BTreeMap;
use std::path::Path;

use echolot_project::{json_text, read_json};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::VERSION;
use crate::version::Version;

pub const PATH: &str = ".claude/echolot-layer.json";

#[derive(Debug, Default)]
pub struct Manifest {
    pub writer: WrittenBy,
    /// Hashes by path under `.claude/`.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum WrittenBy {
    #[default]
    Unstated,
    NotNewer(String),
    Newer(String),
    /// What is wrong with it. It may be a newer release's, so it counts as one.
    Unreadable(String),
}

impl Manifest {
    pub fn read(root: &Path) -> Self {
        let path = root.join(PATH);
        let Some(file) = read_json(&path).filter(Json::is_object) else {
            let damaged =
                || WrittenBy::Unreadable("is not a JSON object (a merge conflict?)".to_owned());
            return Self {
                writer: path.exists().then(damaged).unwrap_or_default(),
                ..Self::default()
            };
        };
        let entry = |(path, hash): (&String, &Json)| {
            Some((path.replace('\\', "/"), hash.as_str()?.to_owned()))
        };
        let mut files: BTreeMap<_, _> =
            file["files"].as_object().into_iter().flatten().filter_map(entry).collect();
        files.remove("settings.json");
        Self { writer: written_by(&file["echolot"]), files }
    }

    /// As this release writes it.
    pub fn text(&self) -> String {
        json_text(&json!({"echolot": VERSION, "files": self.files}))
    }
}

fn written_by(version: &Json) -> WrittenBy {
    let text = version.as_str().unwrap_or_default();
    if version.is_null() {
        return WrittenBy::Unstated;
    }
    if text == VERSION {
        return WrittenBy::NotNewer(text.to_owned());
    }
    match Version::parse(text) {
        None => WrittenBy::Unreadable(format!("gives {version}, which is not a version")),
        theirs if theirs > Version::parse(VERSION) => WrittenBy::Newer(text.trim().to_owned()),
        _ => WrittenBy::NotNewer(text.trim().to_owned()),
    }
}

/// The same for a checkout with CRLF as for one with LF.
pub fn full_hash(bytes: &[u8]) -> String {
    let mut hash = Sha256::new();
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(text) => hash.update([text, b"\n"].concat()),
            None => hash.update(line),
        }
    }
    format!("{:x}", hash.finalize())
}

pub fn hash(bytes: &[u8]) -> String {
    full_hash(bytes)[..16].to_owned()
}
