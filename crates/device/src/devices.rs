//! The devices that adb knows.

use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Serialize;

const PATIENCE: Duration = Duration::from_secs(15);
/// What adb prints when it may not open its local port.
const SANDBOX_SIGNS: [&str; 3] = ["operation not permitted", "permission denied", "smartsocket"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Device {
    pub serial: String,
    /// `device` when it is ready; else `offline`, `unauthorized`, `no permissions`…
    pub state: String,
    pub model: Option<String>,
    pub device: Option<String>,
    pub emulator: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum AdbError {
    #[error("adb is not on PATH: install the Android platform tools and add them to it")]
    Missing,
    #[error(
        "adb may not open its port, as happens in an agent's sandbox: run this outside it ({0})"
    )]
    Sandboxed(String),
    #[error("adb failed: {0}")]
    Failed(String),
    #[error("adb did not answer in {} s: try `adb kill-server`", PATIENCE.as_secs())]
    TimedOut,
}

impl From<io::Error> for AdbError {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

pub fn devices() -> Result<Vec<Device>, AdbError> {
    // A file, not a pipe: the server that adb may start would hold a pipe open.
    let mut output = tempfile::tempfile()?;
    let mut command = Command::new("adb");
    command.args(["devices", "-l"]).stdin(Stdio::null());
    command.stdout(output.try_clone()?).stderr(output.try_clone()?);
    let mut adb = command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => AdbError::Missing,
        _ => error.into(),
    })?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = adb.try_wait()? {
            break status;
        }
        if started.elapsed() > PATIENCE {
            adb.kill()?;
            adb.wait()?;
            return Err(AdbError::TimedOut);
        }
        std::thread::sleep(Duration::from_millis(10));
    };
    let mut bytes = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    if status.success() { Ok(parse(&text)) } else { Err(failure(&text)) }
}

fn failure(output: &str) -> AdbError {
    let refused = |line: &&str| {
        let line = line.to_lowercase();
        !line.contains("in use") && SANDBOX_SIGNS.iter().any(|sign| line.contains(sign))
    };
    match output.lines().find(refused) {
        Some(line) => AdbError::Sandboxed(line.trim().to_owned()),
        None => AdbError::Failed(
            output.trim().lines().last().unwrap_or("it printed nothing").to_owned(),
        ),
    }
}

fn parse(listing: &str) -> Vec<Device> {
    let rows = listing.lines().skip_while(|line| !line.starts_with("List of devices")).skip(1);
    let device = |row: &str| {
        let mut words = row.split_whitespace();
        let (serial, state) = (words.next().filter(|word| *word != "*")?, words.next()?);
        let field = |key| words.clone().find_map(|word| word.strip_prefix(key)).map(str::to_owned);
        let (model, device) = (field("model:"), field("device:"));
        let emulator = serial.starts_with("emulator-")
            || model.as_ref().is_some_and(|model| model.contains("sdk_"));
        let state = if state == "no" { "no permissions" } else { state };
        Some(Device { serial: serial.to_owned(), state: state.to_owned(), model, device, emulator })
    };
    rows.filter_map(device).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_is_read_past_the_daemons_chatter() {
        let found = parse(
            "* daemon started successfully\nList of devices attached\r\nemulator-5554  device product:p model:M device:d\r\nA1 no permissions (udev)\n\n",
        );
        let rows: Vec<_> =
            found.iter().map(|d| (&*d.serial, &*d.state, d.model.as_deref(), d.emulator)).collect();
        assert_eq!(
            rows,
            [("emulator-5554", "device", Some("M"), true), ("A1", "no permissions", None, false)]
        );
    }

    #[test]
    fn a_refused_port_is_told_from_other_failures() {
        let listener = "could not install *smartsocket* listener";
        assert!(matches!(
            failure(&format!("{listener}: Operation not permitted")),
            AdbError::Sandboxed(_)
        ));
        assert!(matches!(
            failure(&format!("{listener}: Address already in use")),
            AdbError::Failed(_)
        ));
    }
}
