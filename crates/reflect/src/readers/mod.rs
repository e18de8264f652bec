//! Finding a project's transcripts and reading them. A client is one module and one line in
//! [`CLIENTS`].

mod claude_code;
mod codex;
mod copilot;
mod draft;
mod gemini;
mod json;
mod lines;
pub mod run_log;
mod tools;

use std::env;
use std::path::{Path, PathBuf};

use crate::moment::Moment;
use crate::session::{Evidence, Session};

pub static CLIENTS: [&Client; 4] =
    [&claude_code::CLIENT, &codex::CLIENT, &gemini::CLIENT, &copilot::CLIENT];

#[derive(Debug)]
pub struct Client {
    pub name: &'static str,
    pub carries: &'static [Evidence],
    /// The variable that moves the client's folder, and the folder's path below its value.
    moved_by: (&'static str, &'static str),
    /// The folder's name in the home directory.
    folder: &'static str,
    /// The project's transcripts in the folder. Of another project's, only a head may be read.
    find: fn(&Path, &Spellings) -> Vec<Transcript>,
    read: fn(&Transcript) -> Session,
}

impl Client {
    /// Where this user's copy of the client keeps its state.
    pub fn folder(&self) -> Option<PathBuf> {
        let (variable, below) = self.moved_by;
        let moved = env::var_os(variable).filter(|value| !value.is_empty());
        let moved = moved.map(|value| Path::new(&value).join(below));
        moved.or_else(|| Some(env::home_dir()?.join(self.folder)))
    }

    pub fn find(&self, folder: &Path, project: &Path) -> Vec<Transcript> {
        let spellings = Spellings::of(project);
        let found = (self.find)(folder, &spellings).into_iter();
        found.map(|one| Transcript { project: spellings.0.first().cloned(), ..one }).collect()
    }
}

/// The sessions in one of Claude Code's project directories, whichever project that is.
pub fn claude_code_directory(directory: &Path) -> Vec<Transcript> {
    claude_code::in_directory(directory)
}

/// A session's files, found but not yet read.
#[derive(Clone, Debug)]
pub struct Transcript {
    pub client: &'static Client,
    pub id: String,
    pub file: PathBuf,
    pub modified: Option<Moment>,
    /// The directory that it was found for, since not every client's rows name theirs.
    project: Option<String>,
    /// The session's other files, such as its subagents'.
    companions: Vec<PathBuf>,
    /// Sessions whose rows this one may repeat, if it is a fork.
    ancestors: Vec<PathBuf>,
}

impl Transcript {
    pub fn new(client: &'static Client, id: String, file: PathBuf) -> Self {
        let modified = Moment::modified(&file);
        Self {
            client,
            id,
            file,
            modified,
            project: None,
            companions: Vec::new(),
            ancestors: Vec::new(),
        }
    }

    /// Never fails: what cannot be read becomes a note.
    pub fn read(&self) -> Session {
        let session = (self.client.read)(self);
        Session { cwd: session.cwd.or(self.project.clone()), ..session }
    }
}

/// The project's path as given and with its symlinks resolved. A client may have saved either.
struct Spellings(Vec<String>);

impl Spellings {
    fn of(project: &Path) -> Self {
        let real = project.canonicalize().ok();
        let spell = |path: &Path| path.to_string_lossy().trim_start_matches(r"\\?\").to_owned();
        let mut all: Vec<String> =
            real.as_deref().into_iter().chain([project]).map(spell).collect();
        all.dedup();
        Self(all)
    }

    fn is(&self, cwd: &str) -> bool {
        self.0.iter().any(|spelling| Path::new(spelling) == Path::new(cwd))
    }
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("")
}

/// The name of a `.jsonl` file without that ending.
fn jsonl_stem(path: &Path) -> Option<&str> {
    file_name(path).strip_suffix(".jsonl").filter(|_| path.is_file())
}

#[cfg(test)]
mod tests;
