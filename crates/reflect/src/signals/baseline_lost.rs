use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::excerpt::Excerpt;
use crate::facts::recording::Event;
use crate::shell::Command;

pub static SIGNAL: Signal = Signal {
    id: "baseline_lost",
    group: Group::Protocol,
    fires: "Warns if traces outside `.echolot/` were analysed, and something other than `collect` \
        then recorded before they were copied away.",
    why: "A benchmark run replaces its output directory, and the traces from before the change \
        go with it.",
    hint: "`echolot collect` keeps earlier traces. See why the agent recorded without it.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let (mut at_risk, mut rows): (Vec<&str>, _) = (Vec::new(), Vec::new());
    for step in &facts.work.steps {
        for event in facts.work.events(step) {
            match event {
                Event::Analyze(call) => {
                    at_risk = call.operands().filter(|path| !path.contains(".echolot/")).collect();
                }
                Event::Other(command) => at_risk.retain(|traces| !saves(command, traces)),
                Event::Record if !at_risk.is_empty() => {
                    let traces = Excerpt::name(&std::mem::take(&mut at_risk).join(" "));
                    rows.push(row! { ts: step.call.at, agent: step.call.actor, traces: traces, recorded_by: step.subject() });
                }
                Event::Record | Event::Collect => {}
            }
        }
    }
    Severity::Warn.of("A new recording may have replaced the analysed traces", rows)
}

/// The directory that a trace argument names, or that holds the files it names.
fn directory(path: &str) -> &str {
    let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
    let directory = if name.contains(['.', '*']) { parent } else { path };
    directory.trim_start_matches("./").trim_end_matches('/')
}

fn saves(command: &Command, traces: &str) -> bool {
    if !command.is(&["cp", "rsync", "tar", "zip", "ditto", "mv"]) {
        return false;
    }
    let (home, mut paths) = (directory(traces), command.operands());
    if command.is(&["cp", "mv"]) {
        let target = paths.next_back().unwrap_or("");
        let stays_exposed =
            target.split('/').any(|part| part == "build") || directory(target) == home;
        if stays_exposed && command.program == "mv" {
            return false;
        }
    }
    paths.map(directory).any(|source| {
        source == home
            || !source.is_empty() && home.contains(source)
            || !home.is_empty() && source.contains(home)
    })
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::sh;

    #[test]
    fn fires_unless_the_traces_were_put_aside() {
        let analysed = || sh("echolot analyze -o out bench/build/outputs/*.pftrace");
        assert_eq!(
            analysed().sh("./gradlew connectedCheck").column(&SIGNAL, "traces"),
            "warn [bench/build/outputs/*.pftrace]"
        );
        assert_eq!(analysed().sh("mv bench/build/outputs bench/build/old; cp a.txt /keep; ./gradlew connectedCheck").verdict(&SIGNAL), "warn");
        assert_eq!(
            analysed()
                .sh("cp -r bench/build/outputs /keep && ./gradlew connectedCheck")
                .verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_silent_where_echolot_keeps_them() {
        assert_eq!(sh("echolot analyze traces").sh("echolot collect").verdict(&SIGNAL), "silent");
        assert_eq!(
            sh("echolot analyze .echolot/traces")
                .sh("echolot analyze")
                .sh("./gradlew connectedCheck")
                .verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot analyze a").seen_in_the_log().verdict(&SIGNAL), "skip");
    }
}
