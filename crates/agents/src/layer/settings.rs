//! The one permission that echolot asks of Claude Code, merged into settings that a team owns.

use std::path::Path;

use echolot_project::{json_text, read_json};
use serde_json::{Value as Json, json};

pub const SHARED: &str = ".claude/settings.json";
pub const PRIVATE: &str = ".claude/settings.local.json";
pub const TO_ADD: &str = r#"{"permissions": {"allow": ["Bash(echolot:*)"]}}"#;

const PERMISSION: &str = "Bash(echolot:*)";
const SAME_PERMISSION: &str = "Bash(echolot *)";

#[derive(Debug, PartialEq, Eq)]
pub enum Merge {
    AlreadyThere,
    Gives(String),
    /// Not JSON, or with another kind of value where the permission would go.
    Impossible,
}

pub fn merge(file: &Path) -> Merge {
    let settings = if file.exists() { read_json(file) } else { Some(json!({})) };
    match settings.and_then(merge_into).unwrap_or(Merge::Impossible) {
        Merge::Gives(text) => {
            let old = std::fs::read(file).unwrap_or_default();
            Merge::Gives(text.replace('\n', crate::pointer::line_end(&old)))
        }
        unchanged => unchanged,
    }
}

fn merge_into(mut settings: Json) -> Option<Merge> {
    let permissions = child(&mut settings, "permissions", json!({}))?;
    let allowed = child(permissions, "allow", json!([]))?.as_array_mut()?;
    if allowed.iter().any(|rule| rule == PERMISSION || rule == SAME_PERMISSION) {
        return Some(Merge::AlreadyThere);
    }
    allowed.push(PERMISSION.into());
    Some(Merge::Gives(json_text(&settings)))
}

fn child<'a>(parent: &'a mut Json, key: &str, empty: Json) -> Option<&'a mut Json> {
    let child = parent.as_object_mut()?.entry(key).or_insert(Json::Null);
    if child.is_null() {
        *child = empty;
    }
    Some(child)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nulls_are_filled_and_other_values_win() {
        let expected = json!({"z": "ü", "permissions": {"allow": [PERMISSION]}, "a": 1});
        let merged = merge_into(json!({"z": "ü", "permissions": null, "a": 1}));
        assert_eq!(merged, Some(Merge::Gives(json_text(&expected))));
        assert_eq!(merge_into(serde_json::from_str(TO_ADD).unwrap()), Some(Merge::AlreadyThere));
        assert_eq!(merge_into(json!({"permissions": {"allow": "all"}})), None);
    }
}
