//! Claude Code: a row for each content block, and a file for each subagent.

mod find;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Deserialize;

pub(super) use self::find::in_directory;
use super::draft::{Draft, Fate};
use super::json::{self, Raw, Shape};
use super::tools::{self, number_in, tagged};
use super::{Client, Transcript, jsonl_stem};
use crate::excerpt::Excerpt;
use crate::moment::between;
use crate::pattern;
use crate::session::{Action, Actor, Ending, Evidence, Session, Subagent, TurnKind, Usage};

pub(super) static CLIENT: Client = Client {
    name: "claude-code",
    carries: Evidence::ALL,
    moved_by: ("CLAUDE_CONFIG_DIR", ""),
    folder: ".claude",
    find: find::find,
    read,
};

const BOOKKEEPING: &[&str] = &[
    "agent-name",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "call-started",
    "cost-state",
    "custom-title",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "progress",
    "queue-operation",
    "summary",
    "tag",
    "tools-used",
];

/// User rows that the client wrote.
const NOT_TYPED: [&str; 4] = ["<local-command", "<system-reminder>", "<bash-stdout>", "<ide_"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Row<'a> {
    r#type: Raw<'a>,
    uuid: Raw<'a>,
    timestamp: Raw<'a>,
    cwd: Raw<'a>,
    version: Raw<'a>,
    git_branch: Raw<'a>,
    is_sidechain: Raw<'a>,
    is_meta: Raw<'a>,
    is_compact_summary: Raw<'a>,
    message: Shape<Message<'a>>,
    attachment: Shape<Attachment<'a>>,
    tool_use_result: Shape<Details<'a>>,
    tool_denial_kind: Raw<'a>,
    tool_call_ended: Raw<'a>,
    permission_decision: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    id: Raw<'a>,
    model: Raw<'a>,
    usage: Shape<Tokens<'a>>,
    content: Shape<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Tokens<'a> {
    input_tokens: Raw<'a>,
    cache_read_input_tokens: Raw<'a>,
    cache_creation_input_tokens: Raw<'a>,
    output_tokens: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Raw<'a>,
    text: Raw<'a>,
    id: Raw<'a>,
    name: Raw<'a>,
    input: Raw<'a>,
    tool_use_id: Raw<'a>,
    is_error: Raw<'a>,
    content: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Attachment<'a> {
    r#type: Raw<'a>,
    prompt: Raw<'a>,
}

/// What the client knows of a result beyond the text that the model got.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Details<'a> {
    agent_id: Raw<'a>,
    status: Raw<'a>,
    content: Raw<'a>,
    answers: Raw<'a>,
    interrupted: Raw<'a>,
    background_task_id: Raw<'a>,
    timed_out_after_ms: Raw<'a>,
    persisted_output_size: Raw<'a>,
}

#[derive(Default)]
struct Reader {
    inherited: HashSet<String>,
    seen: foldhash::HashSet<String>,
    /// Subagents by the call that started them, until its result or their file gives their id.
    launched: HashMap<String, Subagent>,
    /// Calls in the background, by task id.
    tasks: HashMap<String, usize>,
    /// Whose file is being read.
    owner: Actor,
}

fn read(transcript: &Transcript) -> Session {
    let mut draft = Draft::of(transcript);
    let mut reader = Reader { inherited: find::inherited(transcript), ..Reader::default() };
    draft.read_file(&transcript.file, |draft, line| Some(reader.row(draft, json::row(line)?)));
    for file in &transcript.companions {
        reader.enter_subagent(&mut draft, file);
        draft.read_file(file, |draft, line| Some(reader.row(draft, json::row(line)?)));
    }
    reader.place_unanswered(&mut draft);
    draft.finish()
}

fn blocks(content: Shape<Block<'_>>) -> (Option<String>, Vec<Block<'_>>) {
    match content {
        Shape::Text(text) => (Some(text), Vec::new()),
        Shape::List(items) => (None, items.into_iter().map(Shape::object).collect()),
        Shape::Object(block) => (None, vec![block]),
        Shape::Other => (None, Vec::new()),
    }
}

impl Reader {
    fn row(&mut self, draft: &mut Draft, mut row: Row<'_>) -> Fate {
        let kind = row.r#type.text();
        if !matches!(&*kind, "user" | "assistant" | "system" | "attachment") {
            return Fate::unread(&kind, BOOKKEEPING);
        }
        if let Some(uuid) = row.uuid.string() {
            if self.inherited.contains(&uuid) {
                draft.note(
                    "a fork: the rows that it repeats are counted in the session that wrote them",
                );
                return Fate::Repeated;
            } else if !self.seen.insert(uuid) {
                return Fate::Repeated;
            }
        }
        let inline = self.owner.is_main() && row.is_sidechain.is_true();
        draft.actor = if inline { Actor::subagent("inline") } else { self.owner.clone() };
        draft.tick(row.timestamp.moment());
        let session = &mut draft.session;
        if session.cwd.is_none() {
            session.cwd = row.cwd.string();
            session.client_version = row.version.string();
            session.git_branch = row.git_branch.string();
        }
        let message = std::mem::take(&mut row.message).object();
        let attachment = std::mem::take(&mut row.attachment).object();
        match &*kind {
            "assistant" => self.assistant(draft, message),
            "user" => self.user(draft, message, row),
            _ if attachment.r#type.text() == "queued_command" => {
                self.user_text(draft, &attachment.prompt.prose(), false);
            }
            _ => return Fate::Bookkeeping,
        }
        Fate::Used
    }

    fn assistant(&mut self, draft: &mut Draft, message: Message<'_>) {
        // The client's own notices, such as an API error, pose as a model's.
        if message.model.text() == "<synthetic>" {
            return;
        }
        if draft.session.model.is_none() {
            draft.session.model = message.model.string();
        }
        if let Shape::Object(tokens) = message.usage {
            let usage = Usage {
                input: tokens.input_tokens.count(),
                cache_read: tokens.cache_read_input_tokens.count(),
                cache_create: tokens.cache_creation_input_tokens.count(),
                output: tokens.output_tokens.count(),
                messages: 1,
            };
            draft.response(&message.id.text(), usage);
        }
        let (text, blocks) = blocks(message.content);
        draft.turn(TurnKind::Reply, &text.unwrap_or_default());
        for block in blocks {
            match &*block.r#type.text() {
                "text" => draft.turn(TurnKind::Reply, &block.text.text()),
                "thinking" | "redacted_thinking" => draft.thinking(1),
                "tool_use" => self.tool_use(draft, &block),
                _ => {}
            }
        }
    }

    fn tool_use(&mut self, draft: &mut Draft, block: &Block<'_>) {
        let (id, input) = (block.id.text(), block.input.fields());
        let Some(index) = draft.call(&id, tools::call(&block.name.text(), &input)) else { return };
        match draft.session.calls[index].action {
            Action::Ask => drop(draft.ask(&id, block.input)),
            Action::Delegate => {
                let mut subagent = Subagent {
                    kind: input.get("subagent_type").string(),
                    description: input.get("description").string(),
                    started: draft.now,
                    ..Subagent::default()
                };
                subagent.set_brief(&input.get("prompt").text());
                self.launched.insert(id.into_owned(), subagent);
            }
            _ => {}
        }
    }

    fn user(&mut self, draft: &mut Draft, message: Message<'_>, mut row: Row<'_>) {
        let injected = row.is_meta.is_true() || row.is_compact_summary.is_true();
        let details = std::mem::take(&mut row.tool_use_result).object();
        let (text, blocks) = blocks(message.content);
        let mut texts: Vec<String> = text.into_iter().collect();
        for block in blocks {
            match &*block.r#type.text() {
                "text" => texts.extend(block.text.string()),
                "tool_result" => self.tool_result(draft, &block, &row, &details),
                _ => {}
            }
        }
        texts.retain(|text| !NOT_TYPED.iter().any(|tag| text.trim_start().starts_with(tag)));
        self.user_text(draft, &texts.join("\n"), injected);
    }

    fn user_text(&mut self, draft: &mut Draft, text: &str, injected: bool) {
        let text = text.trim();
        if let Some(rest) = text.strip_prefix("Base directory for this skill:") {
            let directory = Path::new(rest.lines().next().unwrap_or("").trim());
            draft.skill(super::file_name(directory));
        } else if text.starts_with("<task-notification>") {
            text.split("<task-notification>").skip(1).for_each(|one| self.notification(draft, one));
        } else if injected || text.is_empty() {
        } else if text.starts_with("[Request interrupted by user") {
            draft.turn(TurnKind::Interrupt, text);
        } else if let Some(name) = tagged(text, "command-name").filter(|_| text.starts_with('<')) {
            let arguments = tagged(text, "command-args").unwrap_or("");
            draft.turn(TurnKind::Slash, &format!("/{} {arguments}", name.trim_start_matches('/')));
        } else {
            draft.prompt(text);
        }
    }

    /// Work in the background has ended: a command with its exit code, or a subagent with its answer.
    fn notification(&mut self, draft: &mut Draft, text: &str) {
        let (task, now) = (tagged(text, "task-id").unwrap_or(""), draft.now);
        let summary = tagged(text, "summary").unwrap_or("");
        draft.turn(TurnKind::Notification, summary);
        if let Some(index) = self.tasks.remove(task) {
            let call = &mut draft.session.calls[index];
            call.exit = number_in(summary, pattern!(r"exit code (-?[0-9]+)\)?\s*$"));
            call.seconds = between(call.at, now);
        } else if let Some(answer) = tagged(text, "result") {
            let subagent = draft.subagent(&Actor::subagent(task));
            subagent.set_answer(answer);
            subagent.ended = now;
        }
    }

    fn tool_result(
        &mut self,
        draft: &mut Draft,
        block: &Block<'_>,
        row: &Row<'_>,
        details: &Details<'_>,
    ) {
        let (id, text) = (block.tool_use_id.text(), block.content.prose());
        let Some(index) = draft.call_index(&id) else { return };
        let ending = ending(block, row, details);
        let exit = (ending == Ending::Failed)
            .then(|| number_in(&text, pattern!(r"^(?:Error: )?Exit code (-?[0-9]+)")))
            .flatten();
        let output =
            if exit.is_some() { text.split_once('\n').map_or("", |(_, rest)| rest) } else { &text };
        draft.end_call(index, ending, exit, output);
        let call = &mut draft.session.calls[index];
        call.output.chars = details.persisted_output_size.number().unwrap_or(call.output.chars);
        self.tasks.extend(details.background_task_id.string().map(|task| (task, index)));
        match call.action {
            Action::Ask => draft.answer(&id, |_, asked| chosen(&asked.question, details, &text)),
            Action::Delegate => self.subagent_result(draft, &id, ending, details, &text),
            _ => {}
        }
    }

    fn subagent_result(
        &mut self,
        draft: &mut Draft,
        call: &str,
        ending: Ending,
        details: &Details<'_>,
        text: &str,
    ) {
        let Some(launched) = self.launched.get_mut(call) else { return };
        if !details.status.text().starts_with("async") && !text.starts_with("Async agent launched")
        {
            launched.ended = draft.now;
            if ending == Ending::Done {
                let clean = details.content.prose();
                launched.set_answer(if clean.is_empty() { text } else { &clean });
            }
        }
        let in_text = || Some(pattern!(r"agentId: ([0-9a-zA-Z]+)").captures(text)?[1].to_owned());
        if let Some(id) = details.agent_id.string().or_else(in_text) {
            self.identify(draft, call, &Actor::subagent(&id));
        } else if matches!(ending, Ending::Refused | Ending::Failed) {
            self.launched.remove(call);
        }
    }

    fn identify(&mut self, draft: &mut Draft, call: &str, actor: &Actor) {
        let Some(launched) = self.launched.remove(call) else { return };
        let known = draft.subagent(actor);
        *known = Subagent {
            actor: actor.clone(),
            has_transcript: known.has_transcript,
            ended: known.ended.max(launched.ended),
            answer: launched.answer.or(known.answer.take()),
            ..launched
        };
    }

    fn enter_subagent(&mut self, draft: &mut Draft, file: &Path) {
        self.owner = Actor::subagent(jsonl_stem(file).unwrap_or("").trim_start_matches("agent-"));
        let meta = std::fs::read_to_string(file.with_extension("meta.json")).unwrap_or_default();
        let meta = Raw::from_json(&meta).fields();
        self.identify(draft, &meta.get("toolUseId").text(), &self.owner.clone());
        let subagent = draft.subagent(&self.owner);
        subagent.kind = subagent.kind.take().or(meta.get("agentType").string());
        subagent.description = subagent.description.take().or(meta.get("description").string());
        draft.enter(self.owner.clone());
    }

    /// Launches that got no id are matched to rows by their brief, or else go by the call's id.
    fn place_unanswered(&mut self, draft: &mut Draft) {
        let mut calls: Vec<String> = self.launched.keys().cloned().collect();
        calls.sort();
        for call in calls {
            let brief = &self.launched[&call].brief;
            let mut unclaimed = draft.session.subagents.iter().filter(|one| one.kind.is_none());
            let same = unclaimed.find(|one| one.brief == *brief).map(|one| one.actor.clone());
            self.identify(draft, &call, &same.unwrap_or_else(|| Actor::subagent(&call)));
        }
    }
}

fn ending(block: &Block<'_>, row: &Row<'_>, details: &Details<'_>) -> Ending {
    let is_error = block.is_error.is_true();
    // A call that was killed midway also has a denial kind, so that comes second.
    if row.tool_call_ended.text() == "stopped_during_run" || details.interrupted.is_true() {
        Ending::Interrupted
    } else if is_error
        && (row.tool_denial_kind.exists()
            || row.permission_decision.get("decision").text() == "reject")
    {
        Ending::Refused
    } else if details.timed_out_after_ms.exists() {
        Ending::Overran
    } else if details.background_task_id.exists() {
        Ending::Detached
    } else if is_error {
        Ending::Failed
    } else {
        Ending::Done
    }
}

fn chosen(question: &Excerpt, details: &Details<'_>, text: &str) -> Option<String> {
    let is_it = |asked: &str| Excerpt::of(asked, crate::session::LONGEST_PROMPT) == *question;
    let recorded = details.answers.fields().0.into_iter().find(|(asked, _)| is_it(asked));
    recorded.map(|(_, answer)| answer.prose().into_owned()).or_else(|| {
        let mut pairs = pattern!(r#""([^"]+)"="([^"]*)""#).captures_iter(text);
        pairs.find(|pair| is_it(&pair[1])).map(|pair| pair[2].to_owned())
    })
}
