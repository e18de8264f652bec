//! The `echolot` command: arguments, exit codes and terminal output. The work is in `crates/`.

mod cli;
mod commands;
mod invocation;
mod outcome;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    let mut call = invocation::Invocation::default();
    let exit = cli.run(&mut call).unwrap_or_else(|failure| {
        if let Some(message) = failure.message() {
            terminal::note(message);
        }
        failure.exit()
    });
    ExitCode::from(exit as u8)
}
