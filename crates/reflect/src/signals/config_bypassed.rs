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

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::{Script, sh};

    #[test]
    fn fires_on_any_other_config() {
        assert_eq!(
            sh("C=/tmp/x; echolot analyze -c $C/echolot.yml").column(&SIGNAL, "config"),
            "warn [/tmp/x/echolot.yml]"
        );
        assert_eq!(sh("echolot names --config=mine.yml").verdict(&SIGNAL), "warn");
        assert_eq!(
            sh("cat > /opt/echolot.yml <<EOF\na: 1\nEOF\necholot collect -c/opt/echolot.yml")
                .verdict(&SIGNAL),
            "warn"
        );
        assert_eq!(
            sh("echolot analyze -c draft.yml").write("/app/echolot.yml", "a: 1").verdict(&SIGNAL),
            "info"
        );
    }

    #[test]
    fn is_silent_on_the_projects_own_and_on_an_unknown_one() {
        assert_eq!(
            Script::new()
                .write("/app/echolot.yml", "a: 1")
                .sh("echolot analyze -c /app/echolot.yml")
                .sh("echolot analyze -c $C")
                .verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot analyze -c x.yml").seen_in_the_log().verdict(&SIGNAL), "skip");
    }
}
