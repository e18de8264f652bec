//! Most lines are only words, quotes and operators. Splitting those is many times quicker than the
//! grammar, and a test holds the two to the same result.

use super::{Joint, Word};

const KEYWORDS: [&str; 20] = [
    "case", "declare", "do", "done", "elif", "else", "esac", "export", "fi", "for", "function",
    "if", "local", "readonly", "select", "then", "typeset", "unset", "until", "while",
];
const OPERATORS: [(&str, Joint); 4] =
    [("&&", Joint::And), ("||", Joint::Or), ("|", Joint::Pipe), (";", Joint::Then)];

/// Each command's words, or `None` for a line that needs the grammar.
pub fn split(line: &str) -> Option<Vec<(Joint, Vec<Word<'_>>)>> {
    let (mut commands, mut rest) = (vec![(Joint::Then, Vec::new())], line.trim_matches(' '));
    while !rest.is_empty() {
        let words = &mut commands.last_mut()?.1;
        let operator =
            OPERATORS.iter().find_map(|&(sign, joint)| Some((joint, rest.strip_prefix(sign)?)));
        if let Some((joint, after)) = operator.filter(|_| !words.is_empty()) {
            commands.push((joint, Vec::new()));
            rest = after;
        } else if let Some(after) =
            rest.strip_prefix("2>&1").filter(|after| !words.is_empty() && ends_command(after))
        {
            rest = after;
        } else {
            let (value, written) = word(rest)?;
            if words.is_empty() && (written.contains('=') || KEYWORDS.contains(&written)) {
                return None;
            }
            rest = &rest[written.len()..];
            words.push((value, written));
        }
        rest = rest.trim_start_matches(' ');
    }
    Some(commands)
}

fn ends_command(rest: &str) -> bool {
    matches!(rest.trim_start_matches(' ').bytes().next(), None | Some(b'|' | b'&' | b';'))
}

fn word(text: &str) -> Option<Word<'_>> {
    let (mut value, mut rest) = (String::new(), text);
    loop {
        let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || b"_./:,@+*=~-".contains(byte);
        let (bare, after) = rest.split_at(rest.bytes().take_while(is_bare).count());
        value += bare;
        let Some(quote @ ('\'' | '"')) = after.chars().next() else {
            let written = &text[..text.len() - after.len()];
            return (!written.is_empty()).then_some((value, written));
        };
        let (quoted, after) = after[1..].split_once(quote)?;
        if quote == '"' && quoted.contains(['$', '`', '\\']) {
            return None;
        }
        value += quoted;
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::shell::Walk;

    proptest! {
        #[test]
        fn the_grammar_agrees(
            line in r#"(ls|\./gradlew|echolot)( ([a-c*./-]{1,4}|--x=|'[a $";|]{0,3}'|"[a ';&]{0,3}"){1,2}){0,3}( 2>&1)?(( \| |;| && | \|\| )wc( -l)?){0,3}"#,
        ) {
            prop_assert!(super::split(&line).is_some());
            let mut walk = Walk::default();
            walk.parsed(&line, 0);
            prop_assert_eq!(crate::shell::parse(&line), walk.commands);
        }
    }
}
