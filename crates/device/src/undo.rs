//! What a run has changed on the device, and taking it back.
//!
//! Each change is listed in a file on the device before it is made. So if a run is killed or the
//! device unplugged, the next run finds the list, from whichever project or computer it comes.

use serde::{Deserialize, Serialize};

use crate::adb::{Adb, quoted};
use crate::error::Result;
use crate::stabilise::{self, Setting};
use crate::{Package, compose, perfetto};

const FILE: &str = "/data/local/tmp/echolot-undo.json";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    FixedPerformance,
    AirplaneMode,
    Setting { setting: Setting, was: Option<u32> },
    ComposeTracing(Package),
    ComposeLibrary(Package),
    TraceFile(perfetto::TraceFile),
    Recorder(perfetto::Recorder),
}

pub struct Undo<'a> {
    adb: Adb<'a>,
    changes: Vec<Change>,
}

impl Change {
    /// Returns the device's complaint, if it refused.
    fn revert(&self, adb: &Adb) -> Result<Option<String>> {
        match self {
            Self::FixedPerformance => stabilise::set_fixed_performance(adb, false),
            Self::AirplaneMode => stabilise::set_airplane_mode(adb, false),
            Self::Setting { setting, was } => setting.set(adb, *was),
            Self::ComposeTracing(package) => compose::disable(adb, package),
            Self::ComposeLibrary(package) => compose::remove_library(adb, package),
            Self::TraceFile(file) => file.remove(adb),
            Self::Recorder(recorder) => recorder.stop(adb),
        }
    }

    /// What to do by hand instead.
    fn chore(&self) -> String {
        match self {
            Self::FixedPerformance => "turn fixed performance mode off (a restart does)".into(),
            Self::AirplaneMode => "turn airplane mode off".into(),
            Self::Setting { setting, was: Some(was) } => format!("set {} to {was}", setting.key()),
            Self::Setting { setting, was: None } => format!("unset {}", setting.key()),
            Self::ComposeTracing(package) => format!("turn Compose tracing off in {package}"),
            Self::ComposeLibrary(package) => format!("delete {}", compose::library_path(package)),
            Self::TraceFile(file) => format!("delete {}", file.path()),
            Self::Recorder(_) => "stop the recording".into(),
        }
    }
}

impl<'a> Undo<'a> {
    /// Starts by taking back whatever an earlier run left.
    pub fn begin(adb: &Adb<'a>) -> Result<Self> {
        let left = serde_json::from_str(&adb.run(&["cat", FILE])?.stdout);
        let mut undo = Self { adb: adb.tidying(), changes: left.unwrap_or_default() };
        if !undo.changes.is_empty() {
            adb.observer.note(&format!("finishing an earlier run's clean-up: {}", undo.chores()));
            undo.revert_all()?;
        }
        Ok(undo)
    }

    /// Call it before making the change.
    pub fn expect(&mut self, change: Change) -> Result<()> {
        self.changes.push(change);
        self.save()
    }

    /// For the latest change, when it was not made after all or has ended by itself.
    pub fn withdraw(&mut self) -> Result<()> {
        self.changes.pop();
        self.save()
    }

    pub fn finish(mut self) {
        self.adb.observer.doing("restoring the device");
        if self.revert_all().is_err() && !self.changes.is_empty() {
            self.adb.observer.warn(&format!(
                "{} does not answer, so the next `echolot collect` on it will {}",
                self.adb.serial,
                self.chores()
            ));
        }
    }

    fn revert_all(&mut self) -> Result<()> {
        while let Some(change) = self.changes.last() {
            if let Some(refusal) = change.revert(&self.adb)? {
                self.adb.observer.warn(&format!("could not {}: {refusal}", change.chore()));
            }
            self.changes.pop();
        }
        self.adb.run(&["rm", "-f", FILE]).map(drop)
    }

    fn chores(&self) -> String {
        self.changes.iter().rev().map(Change::chore).collect::<Vec<_>>().join(", ")
    }

    /// The list travels in the command itself, so that a kill cannot leave half of it.
    fn save(&self) -> Result<()> {
        let list = serde_json::to_string(&self.changes).unwrap_or_default();
        let saved = self.adb.script(&format!("{} > {FILE}", quoted(&["echo", &list])), "")?;
        if !saved.succeeded() && self.changes.len() == 1 {
            self.adb.observer.warn(&format!(
                "cannot write {FILE} ({}); if this run is killed, the next cannot restore the device",
                saved.complaint()
            ));
        }
        Ok(())
    }
}
