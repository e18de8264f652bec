//! YAML that an agent wrote, which need not be a valid config.

use std::collections::BTreeMap;

use saphyr_parser::{Event, Parser};

const DEEPEST: usize = 32;

/// The values in mappings, by dotted path, as far as the text parses.
pub fn values(text: &str) -> BTreeMap<String, String> {
    enum Level {
        List,
        /// With the key whose value comes next.
        Mapping(Option<String>),
    }
    let (mut levels, mut found) = (Vec::new(), BTreeMap::new());
    for (event, _) in Parser::new_from_str(text).map_while(Result::ok) {
        match (event, levels.last_mut()) {
            (Event::MappingStart(..), _) => levels.push(Level::Mapping(None)),
            (Event::SequenceStart(..), _) => levels.push(Level::List),
            (Event::Scalar(text, ..), Some(Level::Mapping(key @ None))) => *key = Some(text.into()),
            (event, _) => {
                if matches!(event, Event::MappingEnd | Event::SequenceEnd) {
                    levels.pop();
                }
                let keys = levels.iter().map(|level| match level {
                    Level::Mapping(key) => key.as_deref(),
                    Level::List => None,
                });
                if let (Event::Scalar(text, ..), Some(keys)) =
                    (event, keys.collect::<Option<Vec<_>>>())
                {
                    found.insert(keys.join("."), text.into());
                }
                if let Some(Level::Mapping(key)) = levels.last_mut() {
                    *key = None;
                }
            }
        }
        if levels.len() > DEEPEST {
            break;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_found_by_path_up_to_the_damage() {
        let found = super::values("a: {b: 1, list: [x, {y: 2}], c: 3}\nd: 4\ne: [");
        let found: Vec<_> = found.iter().map(|(key, value)| format!("{key}={value}")).collect();
        assert_eq!(found, ["a.b=1", "a.c=3", "d=4"]);
    }
}
