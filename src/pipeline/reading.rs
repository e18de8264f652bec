//! Reads traces, repeats side by side, with a progress bar when that takes a while.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use echolot_analysis::{Codebase, Run, Settings};
use echolot_report::Report;
use echolot_trace::Trace;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use crate::outcome::Failure;

/// Quicker work ends before a bar could be read.
const QUIET_FOR: Duration = Duration::from_millis(300);
/// Traces are read together only up to this many bytes, which bounds the memory in use.
const BATCH_BYTES: u64 = 512 << 20;
/// Far above any report; a larger file is something else, such as a trace.
const LARGEST_REPORT: u64 = 64 << 20;

/// An error about one file.
pub fn about(path: &Path, reason: impl Display) -> Failure {
    Failure::input(format_args!("{}: {reason}", path.display()))
}

pub fn trace(path: &Path) -> Result<Trace, Failure> {
    Progress::new(&[path.to_owned()]).read(path)
}

/// In the order of `paths`; so is the error, if several fail.
pub fn measure(
    paths: &[PathBuf],
    settings: &Settings,
    code: &dyn Codebase,
) -> Result<Vec<Run>, Failure> {
    let progress = Progress::new(paths);
    let measure = |path: &PathBuf| {
        let trace = progress.read(path)?;
        let run = echolot_analysis::measure(&trace, &path.to_string_lossy(), settings, code);
        if paths.len() == 1 {
            // Freeing a large trace takes as long as writing its report.
            rayon::spawn(move || drop(trace));
        }
        run.map_err(|refusal| about(path, refusal))
    };
    let largest = paths.iter().map(|path| size(path)).max().unwrap_or_default();
    let mut runs = Vec::new();
    for batch in paths.chunks((BATCH_BYTES / largest.max(1)).max(1) as usize) {
        for run in batch.par_iter().map(measure).collect::<Vec<_>>() {
            runs.push(run?);
        }
    }
    Ok(runs)
}

/// A directory stands for the report in it.
pub fn report_in(path: PathBuf) -> PathBuf {
    if path.is_dir() { path.join("report.json") } else { path }
}

pub fn report(path: &Path) -> Result<Report, Failure> {
    let mut json = Vec::new();
    // A pipe has no size to ask for beforehand.
    File::open(path)
        .and_then(|file| file.take(LARGEST_REPORT + 1).read_to_end(&mut json))
        .map_err(|error| about(path, format_args!("{error}; `echolot analyze` writes a report")))?;
    if json.len() as u64 > LARGEST_REPORT {
        return Err(about(
            path,
            "too large to be a report; pass a report.json that `echolot analyze` wrote",
        ));
    }
    Report::parse(&json).map_err(|error| about(path, error))
}

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// Drawn on standard error, and only if that is a terminal.
struct Progress {
    bar: ProgressBar,
    started: Instant,
    done: AtomicU64,
}

impl Progress {
    fn new(paths: &[PathBuf]) -> Self {
        let style = ProgressStyle::with_template("reading {wide_bar} {bytes} of {total_bytes}");
        let bar = ProgressBar::new(paths.iter().map(|path| size(path)).sum())
            .with_style(style.expect("a valid template"))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, started: Instant::now(), done: AtomicU64::new(0) }
    }

    fn read(&self, path: &Path) -> Result<Trace, Failure> {
        let (on_disk, counted) = (size(path), AtomicU64::new(0));
        let advance = |done: u64, total: u64| {
            // The reader counts unpacked bytes, the bar those on disk.
            let now = (on_disk as f64 * done as f64 / total.max(1) as f64) as u64;
            let step = now.saturating_sub(counted.fetch_max(now, Ordering::Relaxed));
            let all = self.done.fetch_add(step, Ordering::Relaxed) + step;
            if self.started.elapsed() > QUIET_FOR {
                self.bar.set_position(all);
            }
        };
        echolot_trace::read_file(path, &advance).map_err(|error| about(path, error))
    }
}
