//! The only form in which a transcript's text reaches a report.

use echolot_text::{inert, secrets};
use serde::Serialize;

/// Text is masked this far past the cut, so that a cut never hides what marks a secret as one.
const LOOKAHEAD: usize = 200;
const LONGEST_NAME: usize = 200;

/// Foreign text with its secrets masked and its length bounded.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Excerpt(String);

impl Excerpt {
    pub fn of(text: &str, most: usize) -> Self {
        let text = text.trim();
        let looked_at = first_chars(text, most + LOOKAHEAD);
        let mut masked = secrets::mask(looked_at);
        if looked_at.len() < text.len() {
            masked.to_mut().push('…');
        }
        if masked.len() <= most {
            return Self(masked.into_owned());
        }
        Self(inert::cut(&masked, most).into_owned())
    }

    /// A name, a path or another short text.
    pub fn name(text: &str) -> Self {
        Self::of(text, LONGEST_NAME)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_across_the_cut_leaves_nothing_behind() {
        let text = format!("clone https://me:{}@example.com", "p".repeat(40));
        assert_eq!(Excerpt::of(&kept(&text, 24), 24).as_str(), "clone https://[masked]@…");
    }
}
