//! The only form in which a transcript's text reaches a report.

use std::borrow::Cow;

use echolot_text::secrets;
use serde::Serialize;
use smol_str::SmolStr;

use crate::pattern;

/// Text is masked this far past the cut, so that a cut never hides what marks a secret as one.
const LOOKAHEAD: usize = 200;
const LONGEST_NAME: usize = 200;

/// Foreign text with its secrets masked and its length bounded.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Excerpt(SmolStr);

impl Excerpt {
    pub fn of(text: &str, most: usize) -> Self {
        let looked_at = first_chars(text, most + LOOKAHEAD);
        let is_cut = looked_at.len() < text.len();
        // Half a secret has lost its shape, and masking what precedes it can pull it into view.
        let masked = secrets::mask(looked_at.trim());
        let whole = if is_cut { without_last_word(&masked) } else { &masked };
        if !is_cut && first_chars(whole, most).len() == whole.len() {
            return Self(whole.into());
        }
        Self([first_chars(whole, most.saturating_sub(1)), "…"].concat().into())
    }

    /// A name, a path or another short text.
    pub fn name(text: &str) -> Self {
        Self::of(text, LONGEST_NAME)
    }

    /// A word of echolot's own, which needs no masking.
    pub(crate) fn own(word: &str) -> Self {
        Self(word.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn without_last_word(text: &str) -> &str {
    text.trim_end_matches(|c: char| c.is_ascii_graphic() && !"\"',;<>[]{}()".contains(c))
}

pub(crate) fn first_chars(text: &str, count: usize) -> &str {
    if text.len() <= count {
        return text;
    }
    if let Some(ascii) = text.get(..count).filter(|start| start.is_ascii()) {
        return ascii;
    }
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// What a reader keeps of a text that a report may show up to `most` characters of.
pub(crate) fn kept(text: &str, most: usize) -> String {
    first_chars(text, most + LOOKAHEAD + 1).to_owned()
}

/// Some models think aloud, in tags within their reply.
pub(crate) fn without_thinking(reply: &str) -> Cow<'_, str> {
    pattern!(r"(?ms)^ *<(?:think|thinking|thought)>.*?(?:</(?:think|thinking|thought)>|\z)")
        .replace_all(reply, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_across_the_cut_leaves_nothing_behind() {
        let text = format!("clone https://me:{}@example.com", "p".repeat(40));
        assert_eq!(Excerpt::of(&kept(&text, 24), 24).as_str(), "clone https://[masked]@…");
    }

    #[test]
    fn a_secret_that_runs_past_what_was_kept_is_not_shown() {
        let long = "Zq9".repeat(200);
        for text in [
            format!("use eyJhbGciOiJIUzI1NiJ9.{long}.signature"),
            format!("use https://ci:{long}@example.com"),
            format!("use password=\"{long}\""),
            format!("use ghp_{} https://ci:{}@example.com", "a".repeat(240), "Zq9".repeat(20)),
        ] {
            let shown = Excerpt::of(&kept(&text, 80), 80);
            assert!(shown.0.starts_with("use ") && !shown.0.contains("Zq9"), "{shown:?}");
        }
    }
}
