use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::facts::Step;
use crate::pattern;
use crate::session::Action;

pub static SIGNAL: Signal = Signal {
    id: "trace_opened_directly",
    group: Group::Protocol,
    fires: "Warns on `trace_processor`, Perfetto's Python library, `echolot export`, or reading a \
        trace file.",
    why: "A trace fills the context window, and numbers from improvised queries differ from one \
        session to the next.",
    hint: "Look at what the agent wanted from the trace: it may be a view or a detector that the \
        report lacks.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let steps = facts.work.steps.iter().filter(|step| opens_trace(facts, step));
    let rows =
        steps.map(|step| row! { ts: step.call.at, agent: step.call.actor, what: step.subject() });
    Severity::Warn
        .of("A trace was opened directly", rows)
        .or(Severity::Ok.says("No trace was opened directly"))
}

fn opens_trace(facts: &Facts<'_>, step: &Step<'_>) -> bool {
    if let Action::Read(path) = &step.call.action {
        return pattern!(r"\.(?:perfetto-trace|pftrace|perfetto|atrace)(?:\.gz)?$").is_match(path);
    }
    let queries = pattern!(r"trace_processor|TraceProcessor\(|(?:import|from) perfetto");
    let others = step.commands.iter().filter(|command| command.program != "echolot");
    let mut texts = others.flat_map(|one| [one.program.as_str()].into_iter().chain(one.texts()));
    texts.any(|text| queries.is_match(text))
        || facts
            .work
            .invocations_of(step)
            .iter()
            .any(|call| call.verb() == "export" && !call.is_help)
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::{Script, hunt, sh};

    #[test]
    fn fires_on_every_way_in() {
        assert_eq!(sh("~/bin/trace_processor a.pftrace").verdict(&SIGNAL), "warn");
        assert_eq!(sh("python3 <<EOF\nfrom perfetto.x import y\nEOF").verdict(&SIGNAL), "warn");
        assert_eq!(sh("echolot export a.pftrace --table slice").verdict(&SIGNAL), "warn");
        assert_eq!(Script::new().read("/app/a.perfetto-trace").verdict(&SIGNAL), "warn");
    }

    #[test]
    fn passes_where_only_echolot_names_the_program() {
        assert_eq!(sh("echolot --tp-binary ./trace_processor analyze").verdict(&SIGNAL), "ok");
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot").seen_in_the_log().verdict(&SIGNAL), "skip");
        assert_eq!(hunt().without_its_transcript().verdict(&SIGNAL), "skip");
    }
}
