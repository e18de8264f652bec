//! What one run of a verb leaves in the run log.

use serde::Serialize;

#[derive(Default)]
pub struct Invocation {
    facts: serde_json::Map<String, serde_json::Value>,
}

impl Invocation {
    pub fn fact(&mut self, key: &str, value: impl Serialize) {
        if let Ok(value) = serde_json::to_value(value) {
            self.facts.insert(key.to_owned(), value);
        }
    }
}
