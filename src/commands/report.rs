//! `echolot report`: one part of a report that is already there.

use std::path::{Path, PathBuf};

use echolot_project::{Config, Project};
use echolot_report::views::Selection;

use crate::config_args::{self, ConfigArgs};
use crate::invocation::Invocation;
use crate::outcome::{Exit, Failure, Outcome};
use crate::pipeline::reading;
use crate::terminal;

/// Show part of the latest report, without reading a trace again
///
/// With no selection it gives the answer and one line for each detector. Selections combine.
#[derive(clap::Args, Default)]
#[command(after_help = "Example:\n  echolot report -d binder_txn --top 10")]
pub struct Args {
    /// A report.json, or the directory that holds one [default: the scenario's latest]
    file: Option<PathBuf>,

    /// The project's config [default: the nearest echolot.yml]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Whose report [default: the open investigation's scenario, else the first]
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,

    /// The window, its anchors, the launch and the device
    #[arg(long)]
    window: bool,

    /// Where every millisecond went, and the other threads' CPU time
    #[arg(long)]
    causes: bool,

    /// Frame times, and the cause of the worst frames
    #[arg(long)]
    frames: bool,

    /// The markers' rows
    #[arg(long)]
    markers: bool,

    /// This detector's rows; may be repeated
    #[arg(short, long, value_name = "ID")]
    detector: Vec<String>,

    /// How many rows to show of each part
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,

    /// Do not cut long cells
    #[arg(long)]
    wide: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, call: &mut Invocation) -> Outcome {
    let path = match args.file {
        Some(file) => reading::report_in(file),
        None => {
            let config = nearest_config(ConfigArgs { config: args.config, local: None }, call)?;
            latest(config.as_ref(), args.scenario.as_deref(), call)?
        }
    };
    let report = reading::report(&path)?;
    if let Some(unknown) = args.detector.iter().find(|id| report.detector(id).is_none()) {
        let ids: Vec<&str> = report.detectors.iter().map(|detector| detector.id.as_str()).collect();
        return Err(reading::about(
            &path,
            format_args!("has no detector `{unknown}`; it has {}", ids.join(", ")),
        ));
    }
    let selection = Selection {
        window: args.window,
        causes: args.causes,
        frames: args.frames,
        markers: args.markers,
        detectors: args.detector,
        top: args.top.map(|top| top as usize),
        wide: args.wide,
    };
    match args.json {
        true => terminal::print_json(&selection.json(&report))?,
        false => terminal::print(selection.markdown(&report))?,
    }
    Ok(Exit::Done)
}

/// Reports can be read without a config, so one that was only found, and is broken, is a note.
pub fn nearest_config(
    mut args: ConfigArgs,
    call: &mut Invocation,
) -> Result<Option<Config>, Failure> {
    let is_named = args.config.is_some();
    args.search_upward();
    match args.load(call) {
        Err(error) if !is_named => {
            terminal::warn(format_args!("going on without the config: {error}"));
            Ok(None)
        }
        loaded => Ok(loaded?),
    }
}

pub fn latest(
    config: Option<&Config>,
    scenario: Option<&str>,
    call: &mut Invocation,
) -> Result<PathBuf, Failure> {
    let dir = match (config, scenario) {
        (Some(config), _) => config.report_dir(config_args::select(config, scenario, call)?),
        (None, None | Some(echolot_project::config::UNNAMED)) => {
            Project::at(Path::new(".")).out_dir()
        }
        (None, Some(name)) => return Err(config_args::scenario_without_config(name)),
    };
    Ok(dir.join("report.json"))
}
