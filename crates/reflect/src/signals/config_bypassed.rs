use echolot_project::config::FILE_NAME;

use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::pattern;
use crate::shell::base_name;

pub static SIGNAL: Signal = Signal {
    id: "config_bypassed",
    group: Group::Protocol,
    fires: "Warns if `analyze`, `calibrate`, `collect` or `names` was given a config with another \
        name, in a temporary directory, or written by the agent. Info if that stopped once the \
        project's config was written.",
    why: "Numbers from another config cannot be compared with the project's.",
    hint: "See what the agent changed in its copy: that setting may need a flag.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let work = &facts.work;
    let is_foreign = |path: &str, step: usize| {
        let earlier =
            facts.edits.yaml.iter().filter(|write| write.step <= step && !write.is_config);
        !work.is_the_config(path)
            && (base_name(path) != FILE_NAME
                || work.relative(path).is_none()
                    && pattern!("/(?:tmp|scratchpad|T)/").is_match(path)
                || earlier.map(|write| &write.path).any(|written| written == path))
    };
    let calls: Vec<_> = work
        .real(&["analyze", "calibrate", "collect", "names"])
        .filter(|call| {
            call.config.as_ref().is_some_and(|path| is_foreign(path.as_str(), call.place.0))
        })
        .collect();
    let rows = calls
        .iter()
        .map(|call| row! { ts: call.ts, agent: call.agent, verb: call.sub, config: call.config });
    match facts.edits.config_writes().next() {
        Some(write) if calls.last()?.place.0 < write.step => {
            Severity::Info.of("A draft config was used before the project had its own", rows)
        }
        _ => Severity::Warn.of("echolot ran with a config other than the project's", rows),
    }
}
