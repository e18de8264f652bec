//! `echolot explain`: what each detector looks for.

use echolot_analysis::detectors::{self, Detector, Param};
use echolot_report::ParamValue;
use echolot_text::inert::yaml_string;

use crate::invocation::Invocation;
use crate::outcome::{Exit, Failure, Outcome};
use crate::terminal;

/// Say what each detector looks for, and its default parameters
#[derive(clap::Args, Default)]
#[command(after_help = "Example:\n  echolot explain binder_txn")]
pub struct Args {
    /// Only these detectors
    #[arg(value_name = "ID")]
    ids: Vec<String>,
}

pub fn run(args: Args, _call: &mut Invocation) -> Outcome {
    if let Some(unknown) = args.ids.iter().find(|id| detectors::find(id).is_none()) {
        return Err(Failure::input(detectors::unknown(unknown)));
    }
    let wanted = detectors::ALL
        .into_iter()
        .filter(|d| args.ids.is_empty() || args.ids.iter().any(|id| id == d.id));
    terminal::print(wanted.map(describe).collect::<Vec<_>>().join("\n"))?;
    Ok(Exit::Done)
}

fn describe(detector: &Detector) -> String {
    let Detector { id, title, why, method, .. } = detector;
    let defaults: Vec<_> =
        detector.params.iter().map(|param| format!("{}: {}", param.name, default(param))).collect();
    let defaults = if defaults.is_empty() { "none".to_owned() } else { defaults.join(", ") };
    format!(
        "{id}\n  {title}\n  {why}\n  {method}\n  Needs: {}.\n  Defaults: {defaults}\n",
        needs(detector)
    )
}

fn needs(detector: &Detector) -> String {
    detector.needs.iter().map(|data| data.title()).collect::<Vec<_>>().join(", ")
}

/// As it is written in the config.
fn default(param: &Param) -> String {
    match param.default() {
        ParamValue::Number(number) => number.to_string(),
        ParamValue::Text(text) => yaml_string(&text),
    }
}
