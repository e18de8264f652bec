use echolot_text::counted;

use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::facts::invocations::Invocation;

pub static SIGNAL: Signal = Signal {
    id: "echolot_failures",
    group: Group::Failures,
    fires: "Warns if echolot itself failed or crashed. Info if only the shell around it did. A \
        call that the harness refused or moved to the background is no failure, nor is one \
        that the run log says succeeded.",
    why: "A failed call costs a turn, and its message decides what the agent tries next.",
    hint: "Read each message as the agent did: does it name the cause and the way out? A crash is \
        always a bug.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let calls = &facts.work.invocations;
    let others_logged = calls.iter().any(|call| call.recorded.is_some());
    let place = |call: &Invocation| match call.recorded {
        _ if call.traceback => "echolot",
        Some(_) => "echolot",
        None if others_logged && call.ran => "shell (no run recorded)",
        None if !call.ran || call.shell_error || !call.may_own_exit => "shell",
        None => "echolot",
    };
    let mut failed: Vec<&Invocation> = calls.iter().filter(|call| call.failed()).collect();
    // Without the log, nothing tells which invocation of a failed line it was.
    failed.dedup_by(|later, first| {
        later.place.0 == first.place.0 && later.recorded.is_none() && place(later) == place(first)
    });
    let rows = failed.iter().map(|call| {
        let said = call.recorded.as_ref().and_then(|run| run.error.as_ref()).unwrap_or(&call.output_head);
        let mut row = row! { ts: call.ts, agent: call.agent, command: call.command, exit: call.exit, output: *said };
        row.insert("where", place(call).into());
        row
    });
    let mut title = format!("{} failed", counted(failed.len(), "echolot call"));
    if let crashes @ 1.. = failed.iter().filter(|call| call.traceback).count() {
        title += &format!(", {crashes} of them with a crash");
    }
    let is_ours = failed.iter().any(|call| place(call) == "echolot");
    if is_ours {
        Severity::Warn.of(title, rows)
    } else {
        Severity::Info.of(title + " in the shell", rows)
    }
}
