//! Many sessions side by side, and whether a release helped.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use echolot_text::{counted, markdown};
use indexmap::IndexMap;
use serde::Serialize;

use crate::excerpt::Excerpt;
use crate::moment::{Moment, span_text};
use crate::report::page::{self, Cells, code, plain};
use crate::report::{Report, SCHEMA, Tally};
use crate::session::Evidence;
use crate::signals::{self, Severity};

const VERSIONS_SHOWN: usize = 8;
const PROMPT_SHOWN: usize = 60;

/// What is kept of a session's report.
#[derive(Debug, Serialize)]
pub struct Overview {
    session: Excerpt,
    /// The name of its files.
    pub name: String,
    agent: &'static str,
    started: Option<Moment>,
    duration_s: Option<f64>,
    echolot_version: Option<Excerpt>,
    /// Of each hunt whose transcript is there.
    rounds: Vec<usize>,
    /// The last hunt's.
    confidence: Option<Excerpt>,
    tokens: Option<u64>,
    pub summary: Tally,
    #[serde(skip)]
    first_prompt: Option<Excerpt>,
}

impl Overview {
    pub fn of(name: String, report: &Report) -> Self {
        let tokens =
            report.cost.usage_main.tokens().saturating_add(report.cost.usage_subagents.tokens());
        Self {
            session: report.source.session.clone(),
            name,
            agent: report.source.agent,
            started: report.context.started,
            duration_s: report.context.duration_s,
            echolot_version: report.context.echolot_version.clone(),
            rounds: report
                .hunts
                .iter()
                .filter(|hunt| hunt.has_transcript)
                .map(|hunt| hunt.rounds)
                .collect(),
            confidence: report.hunts.last().and_then(|hunt| hunt.confidence.clone()),
            tokens: Some(tokens)
                .filter(|&tokens| tokens > 0 && report.source.carries.contains(&Evidence::Usage)),
            summary: report.summary.clone(),
            first_prompt: report
                .entry
                .user_prompts
                .first()
                .map(|typed| Excerpt::of(typed.text.as_str(), PROMPT_SHOWN)),
        }
    }

    /// A table of sessions to choose from.
    pub fn list(sessions: &[Self]) -> String {
        let titles = [&Self::TITLES[..], &["First prompt"]].concat();
        page::table(
            &titles,
            sessions
                .iter()
                .map(|one| [one.cells(), vec![one.first_prompt.as_ref().and_then(code)]].concat()),
        )
    }

    const TITLES: [&str; 6] = ["Session", "Agent", "Started (UTC)", ">Took", ">Calls", ">Hunts"];

    fn cells(&self) -> Cells {
        vec![
            Some(markdown::code(&self.name)),
            plain(self.agent),
            self.started.map(Moment::day_and_time),
            self.duration_s.map(span_text),
            plain(self.summary.echolot_calls),
            plain(self.summary.hunts),
        ]
    }
}

#[derive(Debug, Serialize)]
pub struct Summary {
    schema: u32,
    generated_at: Moment,
    sessions: Vec<Overview>,
    /// Most frequent first.
    signals: Vec<Frequency>,
    /// Oldest first, after the sessions whose version is unknown.
    versions: Vec<Release>,
}

#[derive(Debug, Serialize)]
struct Frequency {
    id: &'static str,
    severity: Severity,
    sessions: usize,
}

#[derive(Debug, Serialize)]
struct Release {
    version: Option<Excerpt>,
    sessions: usize,
    hunts: usize,
    median_rounds: Option<f64>,
    median_tokens: Option<f64>,
    signals: IndexMap<&'static str, Rate>,
}

/// A session in which a signal was not checked counts neither for it nor against it.
#[derive(Debug, Serialize)]
struct Rate {
    fired: usize,
    checked: usize,
    rate: Option<f64>,
}

impl Summary {
    pub fn of(sessions: Vec<Overview>) -> Self {
        let frequencies = |id| {
            let count = |ids: fn(&Tally) -> &Vec<&'static str>| {
                sessions.iter().filter(|one| ids(&one.summary).contains(&id)).count()
            };
            [
                (Severity::Warn, count(|tally| &tally.warn_ids)),
                (Severity::Info, count(|tally| &tally.info_ids)),
            ]
            .map(|(severity, sessions)| Frequency { id, severity, sessions })
        };
        let mut signals: Vec<_> = signals::ALL
            .iter()
            .flat_map(|signal| frequencies(signal.id))
            .filter(|one| one.sessions > 0)
            .collect();
        signals.sort_by_key(|one| (Reverse(one.sessions), one.severity));
        let mut by_version: BTreeMap<_, Vec<&Overview>> = BTreeMap::new();
        for session in &sessions {
            let version = session.echolot_version.as_ref();
            by_version
                .entry(version.map(|version| (numbers(version), version)))
                .or_default()
                .push(session);
        }
        let versions = by_version.values().map(|sessions| Release::of(sessions)).collect();
        Self { schema: SCHEMA, generated_at: Moment::now(), sessions, signals, versions }
    }

    pub fn markdown(&self) -> String {
        page::fitted(|page| {
            page.paragraph(format!("# Summary of {}", counted(self.sessions.len(), "session")));
            let titles = [&Overview::TITLES[..], &[">Rounds", "Confidence", "Warnings"]].concat();
            page.table(&titles, &self.sessions, |one| {
                let joined = |words: Vec<String>| (!words.is_empty()).then(|| words.join(", "));
                let rounds = joined(one.rounds.iter().map(usize::to_string).collect());
                let warnings =
                    joined(one.summary.warn_ids.iter().map(|id| format!("`{id}`")).collect());
                [one.cells(), vec![rounds, one.confidence.as_ref().and_then(code), warnings]]
                    .concat()
            });
            page.heading("Signals");
            let rows = self.signals.iter().map(|one| {
                vec![Some(format!("`{}`", one.id)), plain(one.severity.name()), plain(one.sessions)]
            });
            page.paragraph(if self.signals.is_empty() {
                "None of those that were checked fired.".to_owned()
            } else {
                page::table(&["Signal", "Severity", ">Sessions"], rows)
            });
            page.heading("By echolot version");
            page.paragraph("A signal's rate is out of the sessions in which it could be checked.");
            page.paragraph(self.releases());
            if let older @ 1.. = self.versions.len().saturating_sub(VERSIONS_SHOWN) {
                page.paragraph(format!(
                    "Cut here: the JSON has {}.",
                    counted(older, "older version")
                ));
            }
        })
    }

    fn releases(&self) -> String {
        let shown = &self.versions[self.versions.len().saturating_sub(VERSIONS_SHOWN)..];
        let row = |title: &str, cell: &dyn Fn(&Release) -> Option<String>| -> Cells {
            [plain(title)].into_iter().chain(shown.iter().map(cell)).collect()
        };
        let mut rows = vec![
            row("sessions", &|release| plain(release.sessions)),
            row("hunts", &|release| plain(release.hunts)),
            row("rounds a hunt, median", &|release| plain(release.median_rounds?)),
            row("tokens a session, median", &|release| plain(release.median_tokens?.round())),
        ];
        let fired =
            signals::ALL.iter().filter(|signal| self.signals.iter().any(|one| one.id == signal.id));
        rows.extend(fired.map(|signal| {
            row(&format!("`{}`", signal.id), &|release| {
                let Rate { fired, checked, rate } = release.signals[signal.id];
                Some(format!("{:.0}% ({fired} of {checked})", rate? * 100.0))
            })
        }));
        let title = |release: &Release| {
            release.version.as_ref().and_then(code).map_or(">unknown".to_owned(), |version| {
                format!(">{}", version.replace('|', "\\|"))
            })
        };
        let titles: Vec<String> =
            ["Version".to_owned()].into_iter().chain(shown.iter().map(title)).collect();
        page::table(&titles.iter().map(String::as_str).collect::<Vec<_>>(), rows)
    }
}

impl Release {
    fn of(sessions: &[&Overview]) -> Self {
        let rate = |id| {
            let checked = || {
                sessions
                    .iter()
                    .map(|one| &one.summary)
                    .filter(|tally| !tally.skipped_ids.contains(&id))
            };
            let fired = checked()
                .filter(|tally| tally.warn_ids.contains(&id) || tally.info_ids.contains(&id))
                .count();
            let checked = checked().count();
            Rate { fired, checked, rate: (checked > 0).then(|| fired as f64 / checked as f64) }
        };
        Self {
            version: sessions.first().and_then(|one| one.echolot_version.clone()),
            sessions: sessions.len(),
            hunts: sessions.iter().map(|one| one.summary.hunts).sum(),
            median_rounds: median(
                sessions.iter().flat_map(|one| &one.rounds).map(|&rounds| rounds as f64).collect(),
            ),
            median_tokens: median(
                sessions.iter().filter_map(|one| one.tokens).map(|tokens| tokens as f64).collect(),
            ),
            signals: signals::ALL.iter().map(|signal| (signal.id, rate(signal.id))).collect(),
        }
    }
}

/// So that 0.16 comes after 0.9.
fn numbers(version: &Excerpt) -> Vec<u64> {
    version
        .as_str()
        .split(|c: char| !c.is_ascii_digit())
        .map_while(|part| part.parse().ok())
        .collect()
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Script, sh};

    #[test]
    fn a_rate_is_by_version_and_out_of_the_sessions_that_were_checked() {
        let on = |version: &str| sh("echolot").prints(&format!("echolot {version} in /app"));
        let opens = |script: Script| script.hunt().sh("echolot analyze; trace_processor t");
        let scripts =
            [opens(on("0.9.0")), on("0.9.0").seen_in_the_log(), opens(on("0.16.0")), on("0.16.0")];
        let summary = Summary::of(
            scripts.iter().map(|one| Overview::of("s".into(), &one.report())).collect(),
        );
        let markdown = summary.markdown();
        for line in [
            "| Version | `0.9.0` | `0.16.0` |",
            "| rounds a hunt, median | 1 | 1 |",
            "| `trace_opened_directly` | 100% (1 of 1) | 50% (1 of 2) |",
            "| `trace_opened_directly` | warn | 2 |",
        ] {
            assert!(markdown.contains(line), "{line} is not in:\n{markdown}");
        }
    }
}
