//! What a parent's rollout tells of its subagents.

use super::rows::Payload;
use crate::readers::draft::Draft;
use crate::session::Actor;

pub fn spawned(draft: &mut Draft, thread: &str, role: Option<String>, name: Option<String>) {
    let now = draft.now;
    let subagent = draft.subagent(&Actor::subagent(thread));
    (subagent.kind, subagent.name) = (role, name);
    subagent.started = subagent.started.or(now);
}

/// Stands in for the subagent's own rollout where that is missing.
pub fn answer_to_parent(draft: &mut Draft, message: &Payload<'_>) {
    let (author, text, now) = (message.author.string(), message.content.prose(), draft.now);
    let sender =
        draft.session.subagents.iter_mut().rfind(|one| one.name.is_some() && one.name == author);
    if let Some(sender) = sender.filter(|_| text.contains("FINAL_ANSWER")) {
        sender.set_answer(text.split_once("Payload:\n").map_or(&text, |(_, answer)| answer));
        sender.ended = sender.ended.max(now);
    }
}
