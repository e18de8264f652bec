//! The shapes of Claude Code's rows.

use std::borrow::Cow;

use serde::Deserialize;

use crate::readers::json::{Raw, Shape};
use crate::session::Ending;

pub const BOOKKEEPING: &[&str] = &[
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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Row<'a> {
    pub r#type: Raw<'a>,
    pub uuid: Raw<'a>,
    pub timestamp: Raw<'a>,
    pub cwd: Raw<'a>,
    pub version: Raw<'a>,
    pub git_branch: Raw<'a>,
    pub is_sidechain: Raw<'a>,
    pub is_meta: Raw<'a>,
    pub is_compact_summary: Raw<'a>,
    pub message: Shape<Message<'a>>,
    pub attachment: Shape<Attachment<'a>>,
    pub tool_use_result: Shape<Details<'a>>,
    pub tool_denial_kind: Raw<'a>,
    pub tool_call_ended: Raw<'a>,
    pub permission_decision: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Raw<'a>,
    pub model: Raw<'a>,
    pub usage: Shape<Tokens<'a>>,
    pub content: Shape<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Tokens<'a> {
    pub input_tokens: Raw<'a>,
    pub cache_read_input_tokens: Raw<'a>,
    pub cache_creation_input_tokens: Raw<'a>,
    pub output_tokens: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    pub r#type: Raw<'a>,
    pub text: Raw<'a>,
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
    pub tool_use_id: Raw<'a>,
    pub is_error: Raw<'a>,
    /// Most of a transcript's bytes, so it is decoded in its row's pass.
    pub content: Shape<Part<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Part<'a> {
    text: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    pub r#type: Raw<'a>,
    pub prompt: Raw<'a>,
}

/// What the client knows of a result beyond the text that the model got.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Details<'a> {
    pub agent_id: Raw<'a>,
    pub status: Raw<'a>,
    pub content: Raw<'a>,
    pub answers: Raw<'a>,
    pub interrupted: Raw<'a>,
    pub background_task_id: Raw<'a>,
    pub timed_out_after_ms: Raw<'a>,
    pub persisted_output_size: Raw<'a>,
}

/// The text of a call's result.
pub fn prose<'t>(content: &'t Shape<Part<'_>>) -> Cow<'t, str> {
    match content {
        Shape::Text(text) => text.into(),
        Shape::Object(part) => part.text.text(),
        Shape::List(parts) => {
            let texts = parts.iter().map(prose).filter(|text| !text.is_empty());
            Vec::from_iter(texts).join("\n").into()
        }
        Shape::Other => "".into(),
    }
}

pub fn blocks(content: Shape<Block<'_>>) -> (Option<String>, Vec<Block<'_>>) {
    match content {
        Shape::Text(text) => (Some(text), Vec::new()),
        Shape::List(items) => (None, items.into_iter().map(Shape::object).collect()),
        Shape::Object(block) => (None, vec![block]),
        Shape::Other => (None, Vec::new()),
    }
}

pub fn ending(block: &Block<'_>, row: &Row<'_>, details: &Details<'_>) -> Ending {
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
