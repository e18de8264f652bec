//! The shapes of a rollout's rows.

use serde::Deserialize;

use crate::readers::json::{self, Raw, Shape};

pub const BOOKKEEPING: &[&str] = &[
    "CollabAgentToolCall",
    "ContextCompaction",
    "ImageView",
    "McpToolCall",
    "Plan",
    "WebSearch",
    "additional_tools",
    "agent_reasoning",
    "agent_reasoning_raw_content",
    "compacted",
    "compaction",
    "context_compacted",
    "entered_review_mode",
    "error",
    "exec_command_end",
    "exited_review_mode",
    "ghost_snapshot",
    "inter_agent_communication_metadata",
    "mcp_tool_call_end",
    "state",
    "thread_name_updated",
    "thread_rolled_back",
    "thread_settings_applied",
    "tool_search_call",
    "tool_search_output",
    "web_search_end",
    "world_state",
];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Row<'a> {
    pub r#type: Raw<'a>,
    pub record_type: Raw<'a>,
    pub timestamp: Raw<'a>,
    pub ordinal: Raw<'a>,
    pub payload: Shape<Payload<'a>>,
}

/// The fields of all payloads. The oldest rollouts have them in the row itself.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub r#type: Raw<'a>,
    pub role: Raw<'a>,
    pub content: Raw<'a>,
    pub message: Raw<'a>,
    pub author: Raw<'a>,
    pub last_agent_message: Raw<'a>,
    pub model: Raw<'a>,
    pub name: Raw<'a>,
    pub call_id: Raw<'a>,
    pub arguments: Raw<'a>,
    pub action: Raw<'a>,
    pub input: Raw<'a>,
    pub output: Raw<'a>,
    pub item: Shape<json::Object<'a>>,
    pub started_at_ms: Raw<'a>,
    pub changes: Raw<'a>,
    pub success: Raw<'a>,
    pub response_id: Raw<'a>,
    pub usage: Raw<'a>,
    pub info: Raw<'a>,
}
