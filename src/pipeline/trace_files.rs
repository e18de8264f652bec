//! Turns trace arguments into files. A directory or a quoted glob is expanded here, because an
//! agent's sandbox treats a line that the shell expands as a different command.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use echolot_project::repeat::{self, Repeat};
use echolot_report::MOST_RUNS;
use echolot_text::{counted, inert};

use crate::outcome::Failure;
use crate::terminal;

/// Gradle leaves Macrobenchmark's traces seven directories below a module.
const DEEPEST: usize = 10;
const TRACE_ENDINGS: [&str; 3] = [".perfetto-trace", ".pftrace", ".perfetto"];
const NOT_TRACE_ENDINGS: [&str; 9] =
    ["json", "md", "yml", "yaml", "log", "png", "xml", "csv", "lock"];

#[derive(clap::Args, Default)]
pub struct TraceArgs {
    /// Traces of one scenario: files, a directory, or a quoted glob [default: the scenario's
    /// current set]
    #[arg(value_name = "TRACE")]
    pub traces: Vec<PathBuf>,

    /// Where the traces are of several benchmarks: the one whose name contains this
    #[arg(long, value_name = "TEXT")]
    pub benchmark: Option<String>,
}

impl TraceArgs {
    /// `scenario` settles a directory that holds several scenarios' sets.
    pub fn files(&self, traces_dir: &Path, scenario: &str) -> Result<Vec<PathBuf>, Failure> {
        if self.traces.is_empty() {
            let current = echolot_project::traces::of_scenario(traces_dir, scenario);
            return Some(current).filter(|set| !set.is_empty()).ok_or_else(|| {
                Failure::input(format_args!(
                    "no trace was named, and {} has none of the scenario `{scenario}`; name one, or record some with `echolot collect`",
                    traces_dir.display()
                ))
            });
        }
        let (mut files, mut listed) = (Vec::new(), Vec::new());
        for argument in &self.traces {
            match expand(argument)? {
                Some(found) => files.extend(self.one_set(argument, found, scenario)?),
                // The shell may have expanded a glob over several benchmarks.
                None if self.benchmark.is_some() && argument.exists() => {
                    listed.push(argument.clone())
                }
                None => files.push(argument.clone()),
            }
        }
        if let Some(dir) = listed.first().and_then(|file| file.parent()).map(Path::to_owned) {
            let dir = if dir.as_os_str().is_empty() { Path::new(".") } else { &dir };
            files.extend(self.one_set(dir, listed, scenario)?);
        }
        if files.len() > MOST_RUNS {
            return Err(Failure::input(format_args!(
                "{} traces were named, and a report has at most {MOST_RUNS} runs; name fewer",
                files.len()
            )));
        }
        warn_of_false_repeats(&files);
        Ok(files)
    }

    fn one_set(
        &self,
        argument: &Path,
        files: Vec<PathBuf>,
        scenario: &str,
    ) -> Result<Vec<PathBuf>, Failure> {
        let mut sets = sets(argument, files);
        let listing = sets.iter().map(|(name, files)| {
            format!("--benchmark {} ({})", inert::shell_word(name), counted(files.len(), "trace"))
        });
        let listing = listing.collect::<Vec<_>>().join(", ");
        let wanted = self.benchmark.as_deref();
        if let Some(exact) = sets.remove(wanted.unwrap_or(scenario)) {
            return Ok(latest_recording(exact));
        }
        sets.retain(|name, _| wanted.is_none_or(|wanted| name.contains(wanted)));
        match (sets.pop_first(), sets.is_empty()) {
            (Some((_, only)), true) => Ok(latest_recording(only)),
            (Some(_), false) => Err(Failure::input(format_args!(
                "{}: holds several benchmarks, which must not be mixed; pick one with {listing}",
                argument.display()
            ))),
            (None, _) => Err(Failure::input(format_args!(
                "{}: has no benchmark of that name; pick one with {listing}",
                argument.display()
            ))),
        }
    }
}

fn warn_of_false_repeats(files: &[PathBuf]) {
    let sets: BTreeSet<_> = files.iter().filter_map(|f| Repeat::of(f)).map(|r| r.set).collect();
    if sets.len() > 1 {
        let names = Vec::from_iter(sets).join(", ");
        terminal::warn(format_args!(
            "these traces are merged as repeats, but their names say that they are different sets: {names}"
        ));
    }
    let mut seen = BTreeSet::new();
    if let Some(again) =
        files.iter().find(|file| file.canonicalize().is_ok_and(|path| !seen.insert(path)))
    {
        terminal::warn(format_args!(
            "{} is named twice and counts as two runs, which understates the noise",
            again.display()
        ));
    }
}

/// For verbs that look at one trace: the first of a set stands for it.
pub fn first_of(argument: &Path) -> Result<PathBuf, Failure> {
    let Some(first) = expand(argument)?.and_then(|files| files.into_iter().next()) else {
        return Ok(argument.to_owned());
    };
    terminal::note(format_args!("reading {}", first.display()));
    Ok(first)
}

/// `None` for a plain file, there or not. A path that exists is never read as a glob:
/// Macrobenchmark's names hold brackets.
fn expand(argument: &Path) -> Result<Option<Vec<PathBuf>>, Failure> {
    let pattern =
        argument.to_str().filter(|text| text.contains(['*', '?', '[']) && !argument.exists());
    let found = match pattern {
        _ if argument.is_dir() => in_directory(argument),
        Some(pattern) => {
            // Brackets may be a class, or part of a benchmark's name.
            let literal_brackets = pattern.replace('[', "[[]");
            let found = [pattern, &literal_brackets]
                .into_iter()
                .map(matching)
                .find(|found| !found.is_empty());
            likeliest(found.unwrap_or_default())
        }
        None => return Ok(None),
    };
    if found.is_empty() {
        let cause =
            if argument.is_dir() { "the directory holds no trace" } else { "no file matches" };
        let way_out = "name a .perfetto-trace file, or record one with `echolot collect`";
        return Err(Failure::input(format_args!("{}: {cause}; {way_out}", argument.display())));
    }
    Ok(Some(found))
}

fn matching(pattern: &str) -> Vec<PathBuf> {
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..Default::default() };
    let paths = glob::glob_with(pattern, options).into_iter().flatten().flatten();
    paths.filter(|path| path.is_file()).collect()
}

fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

fn is_named_like_a_trace(path: &Path) -> bool {
    let name = file_name(path);
    let unpacked = [".gz", ".zst", ".zip"].iter().find_map(|packed| name.strip_suffix(packed));
    TRACE_ENDINGS.iter().any(|ending| unpacked.unwrap_or(&name).ends_with(ending))
}

/// Those named like traces; if there are none, all that are not named like something else.
fn likeliest(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    if files.iter().any(|file| is_named_like_a_trace(file)) {
        files.retain(|file| is_named_like_a_trace(file));
    }
    files.retain(|file| {
        !NOT_TRACE_ENDINGS.iter().any(|ending| file.extension() == Some(ending.as_ref()))
    });
    files
}

/// Subdirectories count only if the directory has no traces itself, since earlier sets are kept
/// in subdirectories of the current one.
fn in_directory(dir: &Path) -> Vec<PathBuf> {
    let nested = nested_traces(dir, DEEPEST);
    if nested.is_empty() { likeliest(entries(dir).0) } else { nested }
}

fn nested_traces(dir: &Path, depth: usize) -> Vec<PathBuf> {
    let (mut files, dirs) = entries(dir);
    files.retain(|file| is_named_like_a_trace(file));
    if files.is_empty() && depth > 0 {
        files = dirs.iter().flat_map(|dir| nested_traces(dir, depth - 1)).collect();
    }
    files
}

/// Visible files, and directories that are not links, sorted.
fn entries(dir: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let mut paths = echolot_project::entries(dir);
    let is_linked_dir = |path: &Path| path.is_symlink() && path.is_dir();
    paths.retain(|path| !file_name(path).starts_with('.') && !is_linked_dir(path));
    paths.into_iter().partition(|path| !path.is_dir())
}

/// By test and parameters; and by directory, if there are several, since each is a device or a
/// variant.
fn sets(argument: &Path, files: Vec<PathBuf>) -> BTreeMap<String, Vec<PathBuf>> {
    let in_one_dir = files.iter().all(|file| file.parent() == files[0].parent());
    let mut sets = BTreeMap::<String, Vec<PathBuf>>::new();
    for file in files {
        let name = Repeat::of(&file).map_or_else(|| "(unnumbered)".to_owned(), |repeat| repeat.set);
        let dir = file.parent().map(|dir| dir.strip_prefix(argument).unwrap_or(dir));
        let name = match dir.filter(|_| !in_one_dir) {
            Some(dir) => dir.join(name).display().to_string(),
            None => name,
        };
        sets.entry(name).or_default().push(file);
    }
    sets
}

/// Without a time in each name, nothing tells an earlier run of a benchmark from a later one.
fn latest_recording(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let has_time = |file: &PathBuf| Repeat::of(file).is_some_and(|r| !r.recorded_at.is_empty());
    if !files.iter().all(has_time) {
        return files;
    }
    let all = files.len();
    let latest = repeat::last_run(files);
    let stale = all - latest.len();
    if stale > 0 {
        terminal::note(format_args!(
            "left out {} of an earlier run of the benchmark",
            counted(stale, "trace")
        ));
    }
    latest
}
