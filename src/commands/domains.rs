//! `echolot domains`.

use echolot_source::Domains;
use echolot_text::inert;

use crate::invocation::Invocation;
use crate::outcome::{Exit, Outcome};
use crate::root_args::RootArgs;
use crate::terminal;

/// List the trace sections in the sources, as a `domains:` block for echolot.yml
#[derive(clap::Args, Default)]
#[command(after_help = "Example:\n  echolot domains --root ../my-app")]
pub struct Args {
    #[command(flatten)]
    root: RootArgs,

    /// How many of the largest modules to list if there is no section
    #[arg(long, value_name = "N", default_value_t = 12)]
    top: usize,
}

pub fn run(args: Args, call: &mut Invocation) -> Outcome {
    let checkout = args.root.checkout()?;
    let domains = Domains::new(&checkout);
    call.fact("sites", domains.sites());
    terminal::print(domains.yaml(args.top))?;
    for file in checkout.sources() {
        if let Some(problem) = file.read_problem().or_else(|| file.parse_problem()) {
            let warning = format!("sections in {} may be missed: {problem}", file.relative);
            terminal::warn(inert::line(&warning));
        }
    }
    Ok(Exit::Done)
}
