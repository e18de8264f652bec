//! What a hunt's brief says, and which fields its conclusion has.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use crate::excerpt::Excerpt;
use crate::pattern;

const LONGEST_CONFIDENCE: usize = 60;

const LABELS: [(&str, &str); 8] = [
    ("place", "Place|Место"),
    ("evidence", "Evidence|Улик|Доказательств"),
    ("mechanism", "Mechanism|Механизм"),
    ("suggestion", "Suggestion|(?:Suggested )?Fix|Предложен|Рекоменд|Что (?:делать|чинить|исправ)"),
    ("confidence", "Confidence|Уверенност"),
    ("ruled_out", "Ruled out|Отброшен|Исключ[её]н"),
    ("also_measured", "Also measured|(?:Ещ[её]|Также) измер"),
    ("cleanup", "Clean[ -]?up|Уборк|Очистк"),
];

/// A label is followed by a colon, or is a heading, a table cell or in bold. A word in prose is not.
static FIELDS: LazyLock<[Regex; 8]> = LazyLock::new(|| {
    LABELS.map(|(_, label)| {
        let label = format!("(?:{label})[а-яё]*");
        let opening_a_line = format!(
            r"^[ \t>#*_|0-9.)-]*{label}(?: [^:\n]{{1,30}}:|[*_ ]*(?:[:|—–]|- |\r?$)|[.]?\*\*)"
        );
        Regex::new(&format!(r"(?im){opening_a_line}|[.;,] +\**{label}\**:"))
            .expect("a valid pattern")
    })
});

pub fn fields(answer: &str) -> IndexMap<&'static str, bool> {
    LABELS.iter().zip(&*FIELDS).map(|((key, _), label)| (*key, label.is_match(answer))).collect()
}

pub fn confidence(answer: &str) -> Option<Excerpt> {
    let at = LABELS.iter().position(|(key, _)| *key == "confidence")?;
    let rest = &answer[FIELDS[at].find(answer)?.end()..];
    let value = rest.trim_start_matches(|c: char| c.is_whitespace() || "*_:".contains(c));
    Some(Excerpt::of(value.lines().next()?, LONGEST_CONFIDENCE))
}

/// Whether a brief gives each of the three things that a hunt starts from.
pub fn mentions(brief: &str) -> IndexMap<&'static str, bool> {
    let filled = pattern!(r"<[^<>\n]*>").replace_all(brief, "");
    let bare_label = pattern!(r"(?m)^[ \t*-]*[A-Za-zА-Яа-яё ]{1,30}:[ \t*,.;]*(?:after *)?\r?$");
    let said = bare_label.replace_all(&filled, "");
    [
        ("traces", pattern!(r"(?i)(?-u:\b)traces?(?-u:\b)|\.pftrace|трейс|трасс")),
        ("regression", pattern!(r"(?i)regress|регресс|was .*now|было .*стало|P9[0-9]|[0-9] ?(?:m?s(?:ec[a-z]*)?(?-u:\b)|мс|сек)")),
        ("since_change", pattern!(r"(?i)(?:after|since|change:|после) +[^\s,.]|commit|коммит|(?-u:\b)[PM]R(?-u:\b)|unknown|неизвестн")),
    ]
    .into_iter()
    .map(|(key, words)| (key, words.is_match(&said)))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_count_in_any_markup_but_not_in_prose() {
        let answer = "## Place\nA.kt\n**Evidence:** 4 ms\n- Механизм — ждёт\n| Fix | move it |\n\
            **Уверенность**: высокая\nCleanup was forgotten, and GC is not ruled out";
        let found: Vec<_> =
            fields(answer).into_iter().filter_map(|(key, has)| has.then_some(key)).collect();
        assert_eq!(found, ["place", "evidence", "mechanism", "suggestion", "confidence"]);
        assert_eq!(confidence(answer).unwrap().as_str(), "высокая");
    }
}
