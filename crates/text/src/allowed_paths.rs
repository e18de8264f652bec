//! The paths that `instrumentation.allowed` opens to markers.

use crate::Glob;

/// Each entry is a glob for each leading part of a path.
pub struct AllowedPaths(Vec<Vec<Glob>>);

impl AllowedPaths {
    pub fn new(entries: &[String]) -> Self {
        let parts = |entry: &String| {
            entry.split('/').filter(|part| !matches!(*part, "" | ".")).map(Glob::new).collect()
        };
        Self(entries.iter().map(parts).collect())
    }

    /// The path is from the project's root. Without entries, every path is allowed.
    pub fn allows(&self, path: &str) -> bool {
        let leads = |globs: &Vec<Glob>| {
            let mut parts = path.split('/');
            globs.iter().all(|glob| parts.next().is_some_and(|part| glob.matches(part)))
        };
        self.0.is_empty() || self.0.iter().any(leads)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_allows_what_lies_below_it() {
        let allowed = AllowedPaths::new(&["./feature/*/src/".to_owned()]);
        let paths =
            ["feature/a/src/A.kt", "feature/a/b/src/A.kt", "feature/a/src2/A.kt", "feature"];
        assert_eq!(paths.map(|path| allowed.allows(path)), [true, false, false, false]);
        assert!(AllowedPaths::new(&[]).allows("A.kt"));
    }
}
