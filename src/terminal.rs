//! Standard output for results, standard error for notes. No terminal escape gets through.

use std::fmt::Display;
use std::io::{self, Write};

use echolot_text::inert;
use serde::Serialize;

use crate::outcome::Failure;

/// Prints a result, ending it with one newline.
pub fn print(text: impl Display) -> Result<(), Failure> {
    let text = text.to_string();
    let text = inert::lines(text.strip_suffix('\n').unwrap_or(&text));
    writeln!(io::stdout().lock(), "{text}").map_err(write_failure)
}

/// Each stays one line, whatever it holds.
pub fn print_lines(lines: &[String]) -> Result<(), Failure> {
    lines.iter().try_for_each(|line| print(inert::line(line)))
}

pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    let json = serde_json::to_string_pretty(value).map_err(Failure::input)?;
    writeln!(io::stdout().lock(), "{json}").map_err(write_failure)
}

pub fn note(text: impl Display) {
    // With standard error gone there is nowhere left to complain.
    let _ = writeln!(io::stderr().lock(), "{}", inert::lines(&text.to_string()));
}

pub fn warn(text: impl Display) {
    note(format_args!("warning: {text}"));
}

pub fn write_failure(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::input(format_args!("cannot write to standard output: {error}")),
    }
}
