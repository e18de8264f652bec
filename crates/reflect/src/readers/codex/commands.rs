//! A thread's shell commands. Depending on the generation, one shows as a direct call, as a literal
//! in a script, as an item when it has ended, or as two of those. Each must become one call.

use std::collections::{HashMap, HashSet};

use crate::moment::Moment;
use crate::pattern;
use crate::readers::draft::Draft;
use crate::readers::json::{Fields, Raw};
use crate::readers::tools::{self, number_in};
use crate::session::{Action, Ending, Output};

#[derive(Default)]
pub struct Commands {
    /// The calls that each script spells out, by the script's id.
    scripts: HashMap<String, Vec<usize>>,
    /// Those of them that no item has confirmed yet.
    unconfirmed: Vec<usize>,
    /// Calls that an item has ended, which says more than any output after it.
    settled: HashSet<usize>,
    /// Calls that outlived their first output, by the id that polls name.
    running: HashMap<i32, usize>,
    polls: HashMap<String, i32>,
    pub turn_was_aborted: bool,
}

/// The result of a call, taken out of whichever wrapping its generation has.
struct Reply {
    ending: Ending,
    exit: Option<i32>,
    output: String,
    /// The id to poll, if the command is still running.
    process: Option<i32>,
}

impl Reply {
    fn of(text: &str) -> Self {
        let headed =
            pattern!(r"^(?:Chunk ID:|Wall time|Exit code:|Script |Process )").is_match(text);
        let (header, body) = text.split_once("Output:\n").filter(|_| headed).unwrap_or(("", text));
        let printed = Raw::from_json(body).fields();
        let exit = number_in(header, pattern!(r"(?:exited with code|Exit code:) (-?[0-9]+)"))
            .or(printed.get("exit_code").or(printed.get("metadata").get("exit_code")).number());
        let process = number_in(header, pattern!(r"running with session ID ([0-9]+)"))
            .or(printed.get("session_id").number());
        let output =
            if printed.get("output").exists() { printed.get("output").text() } else { body.into() };
        let refusal =
            pattern!(r"Rejected\(|reject command|rejected by user|rejected: blocked by policy");
        let failed = header.starts_with("Script failed")
            || pattern!(r"^(?:[a-z_]+ (?:verification )?failed|failed |execution error)")
                .is_match(text);
        let ending = match exit {
            None if text.starts_with("aborted") => Ending::Interrupted,
            None if refusal.is_match(crate::excerpt::first_chars(body, 400)) => Ending::Refused,
            None if failed => Ending::Failed,
            None if process.is_some() => Ending::Unknown,
            _ => Ending::Done,
        };
        Self {
            ending,
            exit,
            output: output.into_owned(),
            process: process.filter(|_| exit.is_none()),
        }
    }
}

impl Commands {
    /// Takes the calls that a script's JavaScript spells out. Computed ones show only as items.
    pub fn script(&mut self, draft: &mut Draft, id: &str, source: &str, has_items: bool) {
        let literal = pattern!(
            r#"^\s*\{(?:[^{}]*?[,\s])??["']?cmd["']?\s*:\s*(?:("(?:[^"\\]|\\.)*")|'((?:[^'\\]|\\.)*)'|`((?:[^`$]|\$[^{`])*)`)\s*[,}]"#
        );
        let mut calls = Vec::new();
        for found in pattern!(r"\btools\.([A-Za-z0-9_]+)\(").captures_iter(source) {
            let arguments = &source[found.get_match().end()..];
            let call = match (&found[1], literal.captures(arguments)) {
                // Every generation has an event for a patch.
                ("apply_patch", _) => continue,
                ("exec_command", Some(command)) => {
                    tools::shell(&unquoted(command.extract::<1>().1[0], command.get(1).is_some()))
                }
                ("exec_command", None) if has_items => continue,
                ("exec_command", None) => {
                    draft.note(
                        "a script computed a command, and this history mode does not record which",
                    );
                    tools::named("exec", Action::Other)
                }
                (tool, _) => tools::named(tool, Action::Other),
            };
            let is_command = call.command().is_some();
            let Some(index) = draft.call(&format!("{id}@{}", found.get_match().start()), call)
            else {
                continue;
            };
            self.unconfirmed.extend(is_command.then_some(index));
            calls.push(index);
        }
        if let Some(process) =
            number_in(source, pattern!(r#"write_stdin\(\s*\{\s*"?session_id"?\s*:\s*([0-9]+)"#))
        {
            self.poll(id, process);
        }
        self.scripts.insert(id.to_owned(), calls);
    }

    pub fn poll(&mut self, id: &str, process: i32) {
        self.polls.insert(id.to_owned(), process);
    }

    /// A command has ended.
    pub fn item(&mut self, draft: &mut Draft, item: &Fields<'_>, started: Option<Moment>) {
        let id = item.get("id").text();
        let call = tools::shell(&tools::line_of(item.get("command")).unwrap_or_default());
        let spelled = |&index: &usize| {
            let known = &draft.session.calls[index];
            known.command() == call.command() && known.ending != Ending::Refused
        };
        let known = draft.call_index(&id).or_else(|| {
            let position = self.unconfirmed.iter().position(spelled)?;
            Some(self.unconfirmed.remove(position))
        });
        let Some(index) = known.or_else(|| draft.call(&id, call)) else { return };
        if draft.session.calls[index].actor != draft.actor {
            return;
        }
        let exit = item.get("exit_code").number();
        let ending = match (exit, &*item.get("status").text()) {
            (None, "failed" | "declined") | (_, "declined") => Ending::Refused,
            (Some(-1 | 130 | 137 | 143), _) if self.turn_was_aborted => Ending::Interrupted,
            _ => Ending::Done,
        };
        draft.session.calls[index].at = started.or(draft.session.calls[index].at);
        draft.end_call(index, ending, exit, &item.get("aggregated_output").text());
        let duration = item.get("duration").fields();
        let measured = duration.get("secs").count() as f64
            + (duration.get("nanos").count() / 1_000_000) as f64 / 1000.0;
        let seconds = &mut draft.session.calls[index].seconds;
        *seconds = Some(measured).filter(|&measured| measured > 0.0).or(*seconds);
        self.settled.insert(index);
    }

    /// The output of a direct call or of a script.
    pub fn output(&mut self, draft: &mut Draft, id: &str, text: &str) {
        let mut calls = self.scripts.remove(id).unwrap_or_else(|| draft.calls_of(id));
        calls.retain(|index| {
            !self.settled.contains(index) && draft.session.calls[*index].actor == draft.actor
        });
        if calls.is_empty() {
            return;
        }
        let mut reply = Reply::of(text);
        if let Some(process) = self.polls.remove(id) {
            self.continue_running(draft, process, &reply);
            reply = Reply::of("");
        }
        for index in calls {
            // The calls of one script share its output, which must count once.
            draft.end_call(index, reply.ending, reply.exit, &std::mem::take(&mut reply.output));
            self.running.extend(reply.process.map(|process| (process, index)));
        }
    }

    fn continue_running(&mut self, draft: &mut Draft, process: i32, reply: &Reply) {
        let unsettled = self.running.get(&process).filter(|index| !self.settled.contains(index));
        let Some(&index) = unsettled else { return };
        let before: Output = std::mem::take(&mut draft.session.calls[index].output);
        draft.end_call(index, reply.ending, reply.exit, &(before.clues + &reply.output));
        draft.session.calls[index].output.chars = before.chars + reply.output.chars().count();
    }

    /// Where items are recorded, a command that a finished script spelled out and that has none
    /// stood in a branch that was not taken.
    pub fn finish(self, draft: &mut Draft) {
        for &index in self.unconfirmed.iter().filter(|_| !self.settled.is_empty()) {
            let call = &mut draft.session.calls[index];
            if call.ending == Ending::Done && call.exit.is_none() {
                call.ending = Ending::Skipped;
            }
        }
    }
}

fn unquoted(literal: &str, is_json: bool) -> String {
    if is_json {
        return Raw::from_json(literal).text().into_owned();
    }
    let escapes = pattern!(r"\\(.)");
    escapes
        .replace_all(literal, |found: &regex::Captures<'_>| found[1].replace('n', "\n"))
        .into_owned()
}
