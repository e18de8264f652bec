//! `echolot doctor`: the environment, the agent layer, and a self-check.

mod init_checks;

use std::env::consts::{ARCH, OS};
use std::panic;
use std::path::Path;

use echolot_agents::codex::Codex;
use echolot_agents::layer::{Layer, State, Verdict, WrittenBy};
use echolot_agents::machine::Machine;
use echolot_agents::{VERSION, cursor};
use echolot_project::Project;
use echolot_project::run_log::SelfCheck;
use echolot_project::stamp::Stamp;

use crate::config_args::ConfigArgs;
use crate::invocation::Invocation;
use crate::outcome::{Exit, Failure, Outcome};
use crate::{self_check, terminal};

/// Check that echolot works here, and show the state of the agents' files
///
/// The self-check analyses a built-in trace against known answers and tries `init` in temporary
/// directories. It needs no device and no network, and only its failure gives exit code 1.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echolot doctor -q")]
pub struct Args {
    /// Print only the verdicts and any failures
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    files: ConfigArgs,
}

struct Check {
    name: &'static str,
    finding: Finding,
}

enum Finding {
    Passed,
    Skipped(String),
    Failed(String),
}

struct Examination {
    layer: Layer,
    codex: Option<Codex>,
    checks: Vec<Check>,
    /// False if the self-check broke off, and `checks` holds only that failure.
    ran: bool,
}

pub fn run(args: Args, call: &mut Invocation) -> Outcome {
    call.config(args.files.path());
    let (project, machine) = (Project::beside(args.files.path()), Machine::from_env());
    if args.quiet {
        return Ok(exit_for(&examine_quietly(project.root(), &machine, call)?));
    }
    let config = match args.files.load(call) {
        Ok(Some(config)) => format!("{} loads", project.relative(&config.path)),
        Ok(None) => "absent".to_owned(),
        Err(error) => format!("does not load: {error}"),
    };
    let examination = Examination::of(project.root(), &machine);
    let outcome = examination.record(call);
    let mut lines = examination.heading();
    lines.extend(layer_details(&examination.layer));
    lines.extend(examination.codex_line());
    lines.extend(examination.codex.iter().flat_map(imported_copies));
    lines.extend(cursor::outdated_line(&machine).map(|line| format!("cursor: {line}")));
    lines.extend([format!("config: {config}"), examination.tally()]);
    lines.extend(examination.checks.iter().map(Check::line));
    terminal::print_lines(&lines)?;
    Ok(exit_for(&outcome))
}

/// What `doctor -q` prints and logs.
pub fn examine_quietly(
    root: &Path,
    machine: &Machine,
    call: &mut Invocation,
) -> Result<SelfCheck, Failure> {
    let examination = Examination::of(root, machine);
    let outcome = examination.record(call);
    let mut lines = examination.heading();
    lines.extend(examination.codex_line());
    lines.push(examination.tally());
    lines.extend(examination.checks.iter().filter(|check| check.has_failed()).map(Check::line));
    terminal::print_lines(&lines).map(|()| outcome)
}

pub fn exit_for(outcome: &SelfCheck) -> Exit {
    if outcome.failed == 0 { Exit::Done } else { Exit::Failed }
}

impl Examination {
    fn of(root: &Path, machine: &Machine) -> Self {
        let run = || {
            let analysis = self_check::analysis().into_iter();
            analysis
                .map(|(name, result)| Check::of(name, result))
                .chain(init_checks::all())
                .collect()
        };
        let (ran, checks) = match panic::catch_unwind(run) {
            Ok(checks) => (true, checks),
            Err(_) => (false, vec![Check::of("self-check", Err("it crashed".to_owned()))]),
        };
        Self { layer: Layer::of(root), codex: Codex::of(root, machine), checks, ran }
    }

    fn heading(&self) -> Vec<String> {
        vec![format!("echolot {VERSION} on {OS} {ARCH}"), format!("layer: {}", self.layer.line())]
    }

    fn codex_line(&self) -> Option<String> {
        self.codex.as_ref().map(|codex| format!("codex: {}", codex.line()))
    }

    fn names(&self, wanted: fn(&Check) -> bool) -> Vec<&'static str> {
        self.checks.iter().filter(|check| wanted(check)).map(|check| check.name).collect()
    }

    fn tally(&self) -> String {
        if !self.ran {
            return "self-check: could not run".to_owned();
        }
        let (failed, skipped) =
            (self.names(Check::has_failed).len(), self.names(Check::was_skipped).len());
        format!(
            "self-check: {} passed, {failed} failed, {skipped} skipped",
            self.checks.len() - failed - skipped
        )
    }

    fn record(&self, call: &mut Invocation) -> SelfCheck {
        let (failed, skipped) = (self.names(Check::has_failed), self.names(Check::was_skipped));
        let checks = if self.ran { self.checks.len() as u64 } else { 0 };
        call.fact("layer", self.layer.verdict().word());
        call.fact("checks", checks);
        call.fact("failed", &failed);
        if !skipped.is_empty() {
            call.fact("skipped", skipped);
        }
        if let Some(codex) = &self.codex {
            call.fact("codex", codex.verdict.word());
        }
        if self.ran && !failed.is_empty() {
            call.error(&format!("the self-check failed: {}", failed.join("; ")));
        }
        SelfCheck { at: Some(Stamp::now()), checks, failed: failed.len() }
    }
}

impl Check {
    fn of(name: &'static str, result: Result<(), String>) -> Self {
        Self { name, finding: result.map_or_else(Finding::Failed, |()| Finding::Passed) }
    }

    fn has_failed(&self) -> bool {
        matches!(self.finding, Finding::Failed(_))
    }

    fn was_skipped(&self) -> bool {
        matches!(self.finding, Finding::Skipped(_))
    }

    fn line(&self) -> String {
        match &self.finding {
            Finding::Passed => format!("  ok    {}", self.name),
            Finding::Skipped(why) => format!("  skip  {}: {why}", self.name),
            Finding::Failed(why) => format!("  FAILS {}: {why}", self.name),
        }
    }
}

fn imported_copies(codex: &Codex) -> Vec<String> {
    let copy = |path| format!("  {path} is a copy from /import, which nothing updates");
    let advice = "  the plugin stays current (see `echolot plugin`); with it you can delete these";
    let advice = (!codex.imported.is_empty()).then(|| advice.to_owned());
    codex.imported.iter().map(copy).chain(advice).collect()
}

fn layer_details(layer: &Layer) -> Vec<String> {
    if !layer.is_present || matches!(layer.verdict(), Verdict::Newer | Verdict::OptedOut) {
        return Vec::new();
    }
    let mut files: Vec<_> =
        layer.files.iter().filter(|file| file.state != State::Current).collect();
    files.sort_by_key(|file| file.state);
    let mut lines: Vec<_> =
        files.iter().map(|file| format!("  {:<10} {}", file.state.word(), file.path)).collect();
    if let WrittenBy::NotNewer(version) = layer.written_by() {
        lines.push(format!("  written by echolot {version}"));
    }
    lines
}
