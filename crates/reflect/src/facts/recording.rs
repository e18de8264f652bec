//! Commands that record traces, and the rounds that they divide a hunt into.

use super::invocations::Invocation;
use super::{Step, Work};
use crate::shell::{Command, base_name};

pub enum Event<'w> {
    Analyze(&'w Invocation),
    Collect,
    /// A recording that echolot did not make.
    Record,
    Other(&'w Command),
}

/// The task names of a Gradle command, without their modules.
pub fn gradle_tasks(command: &Command) -> impl Iterator<Item = &str> {
    let lists_only = command.operands().any(|task| task.rsplit(':').next() == Some("tasks"));
    let runs = command.is(&["gradlew", "gradle"]) && !lists_only;
    command.operands().filter(move |_| runs).filter_map(|task| task.rsplit(':').next())
}

/// `adb shell perfetto`, whichever flags come between, and quoted or not.
pub fn is_adb_perfetto(command: &Command) -> bool {
    let on_device = command.args.iter().skip_while(|word| *word != "shell").skip(1);
    let mut words = on_device.flat_map(|word| word.split_whitespace());
    let (mut before, is_start) = ("", |word: &str| {
        word.is_empty() || word.starts_with('-') || word.ends_with(['|', ';', '&'])
    });
    command.program == "adb"
        && words.any(|word| {
            is_start(std::mem::replace(&mut before, word)) && base_name(word) == "perfetto"
        })
}

fn records(command: &Command) -> bool {
    let is_script = |word: &str| base_name(word).starts_with("record_android_trace");
    is_adb_perfetto(command)
        || is_script(&command.program)
        || command.program.starts_with("python") && command.operands().any(is_script)
        || gradle_tasks(command).any(|task| task.starts_with("connected"))
}

impl Work<'_> {
    /// What a line did, in order. An echolot run that failed recorded and analysed nothing.
    pub fn events<'w>(&'w self, step: &'w Step<'_>) -> impl Iterator<Item = Event<'w>> {
        let commands = step.commands.iter().enumerate().filter(|_| step.started());
        commands.filter_map(|(at, command)| {
            match self.invocations_of(step).iter().find(|one| one.place.1 == at) {
                Some(call) if !call.is_real() || call.surely_failed() => None,
                Some(call) if call.verb() == "analyze" => Some(Event::Analyze(call)),
                Some(call) if call.verb() == "collect" => Some(Event::Collect),
                None if records(command) => Some(Event::Record),
                _ => Some(Event::Other(command)),
            }
        })
    }
}
