//! `echolot guide`: the instructions for agents, straight from the binary.

#[cfg(test)]
mod tests;

use echolot_agents::texts::{self, TOPICS};

use crate::invocation::Invocation;
use crate::outcome::{Exit, Failure, Outcome};
use crate::terminal;

/// Print the instructions that coding agents follow
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echolot guide hunt")]
pub struct Args {
    #[arg(default_value = TOPICS[0].0, help = format!("One of {}", topic_names()))]
    topic: String,
}

pub fn run(args: Args, _call: &mut Invocation) -> Outcome {
    let page = texts::topic(&args.topic).ok_or_else(|| {
        Failure::input(format_args!(
            "no guide topic {:?}; the topics are {}",
            args.topic,
            topic_names()
        ))
    })?;
    terminal::print(page)?;
    Ok(Exit::Done)
}

fn topic_names() -> String {
    TOPICS.map(|(name, _)| name).join(", ")
}
