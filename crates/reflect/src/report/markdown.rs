//! A report for people.

use std::collections::BTreeMap;

use echolot_text::{counted, markdown};
use indexmap::{IndexMap, IndexSet};

use super::Report;
use super::page::{self, Page, agent, clock, code, plain};
use crate::excerpt::Excerpt;
use crate::facts::activity::Window;
use crate::facts::hunts::{Hunt, missing};
use crate::facts::invocations::Invocation;
use crate::moment::span_text;
use crate::session::{Ending, Evidence, Usage};
use crate::signals::{Cell, Outcome, Severity};

impl Report {
    /// Under 30 KB, however long the session.
    pub fn markdown(&self) -> String {
        let sections = [
            Self::header,
            Self::findings,
            Self::entry_section,
            Self::calls,
            Self::conversation,
            Self::hunt_sections,
            Self::markers,
            Self::cost_section,
            Self::sources,
        ];
        page::fitted(|page| sections.iter().for_each(|section| section(self, page)))
    }

    fn header(&self, page: &mut Page) {
        let (source, context, tally) = (&self.source, &self.context, &self.summary);
        page.paragraph(format!("# Session {}", code(&source.session).unwrap_or_default()));
        let labelled = |label: &str, value: &Option<Excerpt>| {
            Some(format!("{label} {}", code(value.as_ref()?)?))
        };
        let about = [
            labelled(source.agent, &source.agent_version).or(plain(source.agent)),
            labelled("model", &source.model),
            labelled("echolot", &context.echolot_version),
            labelled("branch", &source.git_branch),
            context.started.map(|at| format!("{} UTC", at.day_and_time())),
            context.duration_s.map(span_text),
        ];
        page.paragraph(about.into_iter().flatten().collect::<Vec<_>>().join(" · "));
        let signals = &tally.signals;
        page.paragraph(format!(
            "**{}**, {} info, {} passed, {} not checked. {}, {}, {}.",
            counted(signals.warn, "warning"),
            signals.info,
            signals.ok,
            signals.skip,
            counted(tally.echolot_calls, "echolot call"),
            counted(tally.hunts, "hunt"),
            counted(tally.asks, "question"),
        ));
        page.long_list(&self.notes, |note| {
            format!("Reader note: {}", markdown::mid_line(note.as_str()))
        });
    }

    fn findings(&self, page: &mut Page) {
        let with = |severity| self.signals.iter().filter(move |one| one.severity == severity);
        page.heading("Signals");
        if !self.signals.iter().any(|one| one.severity.fired()) {
            page.paragraph("None of those that were checked fired.");
        }
        with(Severity::Warn).chain(with(Severity::Info)).for_each(|signal| fired(page, signal));
        if self.summary.signals.ok > 0 {
            page.heading("Checks passed");
            page.list(with(Severity::Ok).map(|one| format!("`{}`: {}.", one.id, one.title)));
        }
        let mut by_reason: IndexMap<&str, Vec<&str>> = IndexMap::new();
        with(Severity::Skip).for_each(|one| by_reason.entry(one.why).or_default().push(one.id));
        if !by_reason.is_empty() {
            page.heading("Not checked");
            page.list(
                by_reason
                    .iter()
                    .map(|(why, ids)| format!("Because {why}: `{}`.", ids.join("`, `"))),
            );
        }
    }

    fn entry_section(&self, page: &mut Page) {
        let entry = &self.entry;
        if self.source.carries.contains(&Evidence::Turns) {
            page.heading("Entry");
            let skills: Vec<String> =
                entry.skills_loaded.iter().take(page.most_rows).filter_map(code).collect();
            let (slashes, stops) = (
                counted(entry.slash_commands.len(), "slash command"),
                counted(entry.interruptions, "interruption"),
            );
            let lines = [
                Some(format!("{slashes}, {stops}.")),
                entry.seconds_to_first_call.map(|seconds| {
                    format!("The first echolot call came after {}.", span_text(seconds))
                }),
                (!skills.is_empty()).then(|| format!("Skills loaded: {}.", skills.join(", "))),
            ];
            page.list(lines.into_iter().flatten());
            page.table(&["Time", "The person"], &entry.user_prompts, |typed| {
                vec![clock(typed.ts), code(&typed.text)]
            });
        }
        if !self.timeline.is_empty() {
            page.heading("Timeline");
            page.table(&["Time", "Agent", "Event", "Detail"], &self.timeline, |event| {
                vec![
                    clock(event.ts),
                    agent(&event.agent),
                    Some(markdown::text(event.label.as_str())),
                    code(&event.detail),
                ]
            });
        }
    }

    fn calls(&self, page: &mut Page) {
        page.heading("echolot calls");
        if self.echolot_calls.is_empty() {
            page.paragraph("None.");
        }
        let has_outputs = self.source.carries.contains(&Evidence::Tools);
        let titles = ["Time", "Agent", "Command", "Result", ">Took", ">Characters"];
        page.table(&titles, &self.echolot_calls, |call| {
            let at_most = if call.shared > 0 { "≤ " } else { "" };
            let logged = call.recorded.as_ref().map(|run| span_text(run.ms as f64 / 1000.0));
            let took = logged
                .or(call.duration_s.map(|seconds| format!("{at_most}{}", span_text(seconds))));
            vec![
                clock(call.ts),
                agent(&call.agent),
                code(&Excerpt::name(&format!("echolot {}", call.argv.as_str()))),
                Some(result(call)),
                took.filter(|_| call.ran),
                (has_outputs && call.ran).then(|| format!("{at_most}{}", call.output_chars)),
            ]
        });
    }

    fn conversation(&self, page: &mut Page) {
        if !self.questions.is_empty() {
            page.heading("Questions");
            page.table(
                &["Time", "Question", "Recommended", "Chosen", ">After"],
                &self.questions,
                |asked| {
                    let (recommended, chosen) = (asked.recommended.as_ref(), asked.chosen.as_ref());
                    vec![
                        clock(asked.ts),
                        code(&asked.question),
                        recommended.and_then(code),
                        chosen.and_then(code),
                        asked.answered_after_s.map(span_text),
                    ]
                },
            );
        }
        if let Some(last) = &self.conclusion {
            page.heading("The main context's last message");
            page.quote(&last.text);
        }
    }

    fn hunt_sections(&self, page: &mut Page) {
        for (number, hunt) in (1..).zip(&self.hunts).take(page.most_rows) {
            page.heading(&format!("Hunt {number}: {}", agent(&hunt.agent).unwrap_or_default()));
            hunt_section(page, hunt);
        }
        page.left_out(self.hunts.len(), "hunt");
    }

    fn markers(&self, page: &mut Page) {
        let markers = &self.instrumentation;
        if markers.files.is_empty() && markers.shell_edits == 0 {
            return;
        }
        page.heading("Temporary instrumentation");
        let search = match (markers.cleanup_grep_after_last_edit, markers.cleanup_grep_clean) {
            (false, _) => "none",
            (true, Some(true)) => "clean",
            (true, Some(false)) => "found markers",
            (true, None) => "unclear",
        };
        let tree = if markers.tree.checked {
            counted(markers.tree.files.len(), "file")
        } else {
            "not checked".to_owned()
        };
        page.list([
            format!(
                "Prefix {}; {} by `mark` or a script.",
                code(&markers.prefix).unwrap_or_default(),
                counted(markers.shell_edits, "edit")
            ),
            format!("Search after the last edit: {search}."),
            format!("Sources that hold a marker now: {tree}."),
        ]);
        let titles = ["File", ">Added", ">Removed", ">By command"];
        page.table(&titles, &Vec::from_iter(&markers.files), |(file, edits)| {
            vec![code(file), plain(edits.added), plain(edits.removed), plain(edits.shell)]
        });
    }

    fn cost_section(&self, page: &mut Page) {
        let cost = &self.cost;
        if !self.source.carries.contains(&Evidence::Tools) {
            return;
        }
        page.heading("Cost");
        let spent = [("main", cost.usage_main), ("subagents", cost.usage_subagents)];
        let rows =
            spent.into_iter().filter(|(_, usage)| usage.messages > 0).map(|(whose, usage)| {
                let Usage { input, cache_read, cache_create, output, messages } = usage;
                [plain(whose)]
                    .into_iter()
                    .chain([input, cache_read, cache_create, output, messages].map(plain))
                    .collect()
            });
        let rows: Vec<_> = rows.collect();
        if !rows.is_empty() {
            page.paragraph(page::table(
                &["Tokens", ">Input", ">Cache read", ">Cache write", ">Output", ">Responses"],
                rows,
            ));
        }
        page.list([
            format!(
                "{} from the person; {} in main.",
                counted(cost.user_turns, "turn"),
                counted(cost.thinking_blocks_main, "thinking block")
            ),
            format!("Tools in main: {}.", tools(page, &cost.tools_main)),
            format!("Tool output in all: {} characters.", cost.tool_output_chars),
        ]);
        window(page, "Main's window", &cost.window_main);
    }

    fn sources(&self, page: &mut Page) {
        page.heading("Recorder");
        let matched = self.echolot_calls.iter().filter(|call| call.recorded.is_some()).count();
        page.paragraph(match self.runs_recorded.len() {
            0 => "The run log has nothing from this time, so exits are those of whole shell lines."
                .to_owned(),
            runs => format!(
                "The run log has {} from this time, {matched} of them matched to a call.",
                counted(runs, "run")
            ),
        });
        page.heading("Sources");
        page.long_list(&self.source.files, |file| markdown::code(file.as_str()));
        let rows = self.source.rows;
        page.paragraph(format!(
            "Rows: {} used, {} of the client's bookkeeping, {} repeated, {} of unknown type, {} unreadable.",
            rows.used, rows.bookkeeping, rows.repeated, rows.unknown, rows.unreadable
        ));
    }
}

fn fired(page: &mut Page, signal: &Outcome) {
    page.paragraph(format!("### {} `{}`: {}", signal.severity.name(), signal.id, signal.title));
    page.paragraph(signal.why);
    let keys: IndexSet<&str> = signal.rows.iter().flat_map(|row| row.keys().copied()).collect();
    let titles: Vec<String> = keys
        .iter()
        .map(|&key| if key == "ts" { "time".to_owned() } else { key.replace('_', " ") })
        .collect();
    page.table(&titles.iter().map(String::as_str).collect::<Vec<_>>(), &signal.rows, |row| {
        keys.iter().map(|key| cell(row.get(key)?)).collect()
    });
    if signal.rows_omitted > 0 {
        page.paragraph(format!(
            "Neither file lists the other {}.",
            counted(signal.rows_omitted, "case")
        ));
    }
    signal.hint.iter().for_each(|hint| page.paragraph(format!("Hint: {hint}")));
}

fn cell(cell: &Cell) -> Option<String> {
    match cell {
        Cell::Empty => None,
        Cell::Word(word) => plain(word),
        Cell::Words(words) => Some(words.join(", ")),
        Cell::Quoted(text) => (!text.as_str().is_empty()).then(|| markdown::code(text.as_str())),
        Cell::Agent(actor) => agent(actor),
        Cell::Time(at) => Some(at.clock()),
        Cell::Whole(number) => plain(number),
        Cell::Number(number) => plain(number),
    }
}

fn result(call: &Invocation) -> String {
    let result = match (call.ending, call.exit) {
        (Ending::Refused, _) => return "refused".to_owned(),
        _ if !call.ran => return "never reached".to_owned(),
        _ if call.traceback => "crashed".to_owned(),
        (Ending::Interrupted, _) => "interrupted".to_owned(),
        (_, Some(exit)) => format!("exit {exit}"),
        (Ending::Detached | Ending::Overran, None) => "in the background".to_owned(),
        (Ending::Failed, None) => "failed".to_owned(),
        _ => "unknown".to_owned(),
    };
    match call.recorded {
        None if call.shared > 0 => format!("{result} (a line of {})", call.shared),
        None if !call.may_own_exit && call.exit.is_some() => format!("{result} (the line's)"),
        _ => result,
    }
}

fn hunt_section(page: &mut Page, hunt: &Hunt) {
    let about = [
        hunt.r#type.as_ref().and_then(code),
        hunt.description.as_ref().and_then(code),
        hunt.duration_s.map(span_text),
    ];
    let about = about.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let mut lines = Vec::from_iter((!about.is_empty()).then_some(about));
    if hunt.has_transcript {
        let (analyses, recordings) =
            (counted(hunt.analyze_calls, "`analyze` call"), counted(hunt.re_records, "recording"));
        lines.push(format!(
            "{} of at most {}: {analyses}, {recordings}.",
            counted(hunt.rounds, "round"),
            hunt.max_rounds
        ));
        lines.push(format!(
            "{} tokens, {} of them output. Tools: {}.",
            hunt.usage.tokens(),
            hunt.usage.output,
            tools(page, &hunt.tools)
        ));
    } else {
        lines.push(
            "Its transcript is missing, so its rounds, calls and tokens are unknown.".to_owned(),
        );
    }
    lines.push(match missing(&hunt.conclusion_fields) {
        _ if hunt.final_text.is_none() => "It gave no answer.".to_owned(),
        absent if absent.is_empty() => "Its conclusion has all eight fields.".to_owned(),
        absent => format!("Its conclusion lacks: {}.", absent.join(", ")),
    });
    page.list(lines);
    window(page, "Its window", &hunt.window);
    if let Some(brief) = &hunt.prompt_head {
        page.paragraph(format!("Its brief ({} characters) begins:", hunt.prompt_chars));
        page.quote(brief);
    }
    if let Some(answer) = &hunt.final_text {
        page.paragraph("It answered:");
        page.quote(answer);
    }
}

fn tools(page: &Page, counts: &BTreeMap<Excerpt, usize>) -> String {
    let mut named: Vec<String> = counts
        .iter()
        .take(page.most_rows)
        .map(|(tool, count)| format!("{} {count}", markdown::mid_line(tool.as_str())))
        .collect();
    named.extend(
        (counts.len() > named.len()).then(|| format!("and {} more", counts.len() - named.len())),
    );
    if named.is_empty() { "none".to_owned() } else { named.join(", ") }
}

fn window(page: &mut Page, title: &str, window: &Window) {
    if !window.by_activity.is_empty() {
        let rows = window.by_activity.iter().map(|(activity, part)| {
            vec![
                plain(activity.name()),
                plain(part.calls),
                plain(part.chars),
                Some(format!("{:.1}%", part.share)),
            ]
        });
        page.paragraph(page::table(&[title, ">Calls", ">Characters", ">Share"], rows));
    }
}
