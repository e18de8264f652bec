//! The command line. Each verb's flags and help are on its own `Args`.

use std::path::PathBuf;

use crate::commands;
use crate::invocation::Invocation;
use crate::outcome::Outcome;

/// Turns a Perfetto trace into a short report that names why an Android app is slow.
#[derive(clap::Parser)]
#[command(name = "echolot", version, infer_long_args = true)]
pub struct Cli {
    /// Accepted for scripts written against the Python echolot; has no effect
    #[arg(long, global = true, hide = true, value_name = "PATH")]
    tp_binary: Option<PathBuf>,

    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    Analyze(commands::analyze::Args),
    Anr(commands::anr::Args),
    Calibrate(commands::calibrate::Args),
    Collect(commands::collect::Args),
    Compare(commands::compare::Args),
    Completions(commands::completions::Args),
    Demo(commands::demo::Args),
    Doctor(commands::doctor::Args),
    Domains(commands::domains::Args),
    Explain(commands::explain::Args),
    Export(commands::export::Args),
    Guide(commands::guide::Args),
    Hunt(commands::hunt::Args),
    Init(commands::init::Args),
    Man(commands::man::Args),
    Mark(commands::mark::Args),
    Names(commands::names::Args),
    Plugin(commands::plugin::Args),
    Probe(commands::probe::Args),
    Reflect(commands::reflect::Args),
    Report(commands::report::Args),
    Scan(commands::scan::Args),
    Schema(commands::schema::Args),
    Status(commands::status::Args),
}

impl Cli {
    pub fn run(self, call: &mut Invocation) -> Outcome {
        match self.verb.unwrap_or_else(|| Verb::Status(Default::default())) {
            Verb::Analyze(args) => commands::analyze::run(args, call),
            Verb::Anr(args) => commands::anr::run(args, call),
            Verb::Calibrate(args) => commands::calibrate::run(args, call),
            Verb::Collect(args) => commands::collect::run(args, call),
            Verb::Compare(args) => commands::compare::run(args, call),
            Verb::Completions(args) => commands::completions::run(args, call),
            Verb::Demo(args) => commands::demo::run(args, call),
            Verb::Doctor(args) => commands::doctor::run(args, call),
            Verb::Domains(args) => commands::domains::run(args, call),
            Verb::Explain(args) => commands::explain::run(args, call),
            Verb::Export(args) => commands::export::run(args, call),
            Verb::Guide(args) => commands::guide::run(args, call),
            Verb::Hunt(args) => commands::hunt::run(args, call),
            Verb::Init(args) => commands::init::run(args, call),
            Verb::Man(args) => commands::man::run(args, call),
            Verb::Mark(args) => commands::mark::run(args, call),
            Verb::Names(args) => commands::names::run(args, call),
            Verb::Plugin(args) => commands::plugin::run(args, call),
            Verb::Probe(args) => commands::probe::run(args, call),
            Verb::Reflect(args) => commands::reflect::run(args, call),
            Verb::Report(args) => commands::report::run(args, call),
            Verb::Scan(args) => commands::scan::run(args, call),
            Verb::Schema(args) => commands::schema::run(args, call),
            Verb::Status(args) => commands::status::run(args, call),
        }
    }
}
