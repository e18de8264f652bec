//! The installed app: finding it, stopping it and launching it.

use crate::Package;
use crate::adb::Adb;
use crate::error::{Error, Result};

/// What `am start -W` reported. A slow launch that worked can come without either field.
#[derive(Debug, PartialEq, Eq)]
pub struct Launch {
    pub total_ms: Option<u64>,
    pub state_unknown: bool,
}

/// The base APK comes first. None means that the app is not installed.
pub fn apks(adb: &Adb, package: &Package) -> Result<Vec<String>> {
    let listing = adb.run(&["pm", "path", package.as_str()])?;
    // For an app that is not installed it fails without a word.
    if !listing.succeeded() && listing.lines().next().is_some() {
        return Err(Error::failed(
            format_args!("{} cannot list its apps ({})", adb.serial, listing.complaint()),
            "wait until it has finished starting: `adb shell getprop sys.boot_completed` then prints 1",
        ));
    }
    Ok(listing.lines().filter_map(|line| line.strip_prefix("package:")).map(Into::into).collect())
}

pub fn require_installed(adb: &Adb, package: &Package) -> Result<()> {
    if apks(adb, package)?.is_empty() {
        return Err(Error::failed(
            format_args!("{package} is not installed on {}", adb.serial),
            "install it, and check whether its build variant adds a suffix to the id",
        ));
    }
    Ok(())
}

/// The component to launch: the configured one, else the launcher.
pub fn activity(adb: &Adb, package: &Package, configured: Option<&str>) -> Result<String> {
    match configured {
        Some(component) if component.contains('/') => return Ok(component.to_owned()),
        Some(class) if class.contains('.') => return Ok(format!("{package}/{class}")),
        Some(class) => return Ok(format!("{package}/.{class}")),
        None => {}
    }
    let answer = adb.run(&["cmd", "package", "resolve-activity", "--brief", package.as_str()])?;
    let own = |line: &&str| line.starts_with(&format!("{package}/"));
    answer.stdout.lines().map(str::trim).rfind(own).map(Into::into).ok_or_else(|| {
        Error::failed(
            format_args!("{package} has no single launcher activity ({})", answer.complaint()),
            format_args!(
                "name one in echolot.yml: `runner: {{activity: {package}/.MainActivity}}`"
            ),
        )
    })
}

pub fn force_stop(adb: &Adb, package: &Package) -> Result<()> {
    if let Some(refusal) = adb.refusal(&["am", "force-stop", package.as_str()])? {
        adb.observer.warn(&format!("{package} may still be running: {refusal}"));
    }
    Ok(())
}

pub fn launch(adb: &Adb, activity: &str) -> Result<Launch> {
    let answer = adb.run(&["am", "start", "-W", "-n", activity])?;
    // An error need not show in the exit code.
    let error = answer.lines().find(|line| line.starts_with("Error:")).map(str::to_owned);
    match error.or_else(|| (!answer.succeeded()).then(|| answer.complaint())) {
        Some(error) => Err(Error::failed(
            format_args!("{activity} did not start ({error})"),
            "set `runner.activity` to an exported activity, or remove it to use the launcher",
        )),
        None => Ok(Launch::parse(&answer.stdout)),
    }
}

impl Launch {
    fn parse(answer: &str) -> Self {
        let field = |name| answer.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
        Self {
            total_ms: field("TotalTime:").and_then(|ms| ms.parse().ok()).filter(|&ms| ms > 0),
            state_unknown: field("LaunchState:").is_some_and(|state| state.starts_with("UNKNOWN")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The format is that of `runStartActivity` in AOSP's ActivityManagerShellCommand.java.
    #[test]
    fn every_field_of_a_launch_is_optional() {
        let cold = "Status: ok\r\nLaunchState: COLD\r\nTotalTime: 412\r\nWaitTime: 420\r\n";
        assert_eq!(Launch::parse(cold), Launch { total_ms: Some(412), state_unknown: false });
        let slow = "Status: timeout\nLaunchState: UNKNOWN (-1)\nWaitTime: 10044\nComplete\n";
        assert_eq!(Launch::parse(slow), Launch { total_ms: None, state_unknown: true });
        assert_eq!(Launch::parse("LaunchState: UNKNOWN (0)\nTotalTime: 0\n").total_ms, None);
    }
}
