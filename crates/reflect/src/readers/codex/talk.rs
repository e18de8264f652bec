//! What was said and asked in a thread. Each message counts once, however many rows hold it.

use super::find;
use crate::pattern;
use crate::readers::draft::{Draft, Fate};
use crate::readers::json::Raw;
use crate::readers::tools::tagged;
use crate::session::TurnKind;

/// The kinds of row that can hold the same message or the same reasoning.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Response,
    Event,
    Item,
}

#[derive(Default)]
pub struct Talk {
    latest: String,
    /// Those that the latest message has come through.
    channels: Vec<Channel>,
    /// Blocks, by channel.
    reasoning: [usize; 3],
}

impl Talk {
    pub fn reasoning(&mut self, channel: Channel) {
        self.reasoning[channel as usize] += 1;
    }

    pub fn finish(self, draft: &mut Draft) {
        draft.thinking(self.reasoning.into_iter().max().unwrap_or(0));
    }

    /// The client also speaks in the user's role, in tags or with AGENTS.md.
    pub fn user_message(&mut self, draft: &mut Draft, content: Raw<'_>) -> Fate {
        let text = content.prose();
        if draft.session.cwd.is_none() {
            draft.session.cwd = find::cwd_in_context(content.json());
        }
        if text.starts_with("<skill>") {
            draft.skill(tagged(&text, "name").unwrap_or(""));
            Fate::Used
        } else if pattern!(r"^\s*(?:<[a-z]+[_ ][a-z_ ]+>|# AGENTS\.md)").is_match(&text) {
            Fate::Bookkeeping
        } else {
            self.say(draft, Channel::Response, TurnKind::Prompt, &text)
        }
    }

    pub fn say(&mut self, draft: &mut Draft, channel: Channel, kind: TurnKind, text: &str) -> Fate {
        if self.latest == text.trim() && !self.channels.contains(&channel) {
            self.channels.push(channel);
            return Fate::Repeated;
        }
        (self.latest, self.channels) = (text.trim().to_owned(), vec![channel]);
        match kind {
            TurnKind::Prompt if draft.actor.is_main() => draft.prompt(text),
            TurnKind::Prompt => return Fate::Bookkeeping,
            _ => draft.turn(kind, text),
        }
        Fate::Used
    }
}

/// The tool's schema puts the recommended option first. Only its blocking form returns the answers.
pub fn question(draft: &mut Draft, id: &str, asked: Raw<'_>, reply: Raw<'_>) {
    if !reply.get("accepted").is_true() && !reply.get("answers").exists() {
        return;
    }
    let at = draft.call_index(id).and_then(|index| draft.session.calls[index].at);
    for question in draft.ask(id, asked) {
        question.ts = at;
        question.recommended = question.options.first().cloned();
    }
    let questions = asked.get("questions").items();
    draft.answer(id, |position, _| {
        let answer = reply.get("answers").get(&questions.get(position)?.get("id").text());
        Some(answer.get("answers").or(answer).prose().into_owned()).filter(|text| !text.is_empty())
    });
}
