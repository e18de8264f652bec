//! Why a recording stopped.

use std::fmt::Display;

use crate::AdbError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Adb(#[from] AdbError),
    #[error("{0} was disconnected; check its cable and `adb devices`, then collect again")]
    Disconnected(String),
    #[error(
        "{serial} did not finish `{command}` in {seconds} s; reconnect the device, or restart it"
    )]
    TimedOut { serial: String, command: String, seconds: u64 },
    /// One line: the cause, then the remedy.
    #[error("{0}")]
    Failed(String),
    /// Gradle or `runner.command` failed; `output` is the part of what it printed that matters.
    #[error("{summary}")]
    Command { summary: String, output: Vec<String> },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn failed(cause: impl Display, remedy: impl Display) -> Self {
        Self::Failed(format!("{cause}; {remedy}"))
    }
}
