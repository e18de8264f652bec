//! What analysis asks about the app's code. The caller answers, since only it may read files.

pub trait Codebase: Sync {
    /// Whether a class or method is the app's own, rather than a library's or the platform's.
    fn owns(&self, package: &str, symbol: &str) -> bool;

    /// Whether the sources have `file` in the package of the composable `symbol`.
    fn has_composable_file(&self, symbol: &str, file: &str) -> bool;

    fn has_mapping(&self) -> bool;

    /// `pkg.Class.method` as it was before R8, if the mapping changes it.
    fn deobfuscate(&self, class: &str, method: &str) -> Option<String>;

    fn looks_minified(&self, class: &str) -> bool;
}

pub fn is_under(package: &str, symbol: &str) -> bool {
    symbol.strip_prefix(package).is_some_and(|rest| rest.starts_with('.'))
}

/// No sources and no mapping: only the package tells what is the app's.
pub struct PackageOnly;

impl Codebase for PackageOnly {
    fn owns(&self, package: &str, symbol: &str) -> bool {
        is_under(package, symbol)
    }

    fn has_composable_file(&self, _symbol: &str, _file: &str) -> bool {
        false
    }

    fn has_mapping(&self) -> bool {
        false
    }

    fn deobfuscate(&self, _class: &str, _method: &str) -> Option<String> {
        None
    }

    fn looks_minified(&self, _class: &str) -> bool {
        false
    }
}
