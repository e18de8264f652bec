//! The app's sources and R8 mapping, as analysis asks about them. Both are read only on demand.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use echolot_analysis::Codebase;
use echolot_report::MappingFile;
use echolot_source::{Checkout, Mapping};

use crate::terminal;

pub struct Code {
    pub checkout: Checkout,
    mapping_path: Option<PathBuf>,
    mapping: OnceLock<Option<Mapping>>,
}

impl Code {
    pub fn new(root: &Path, mapping_path: Option<PathBuf>) -> Self {
        if let Some(path) = mapping_path.as_ref().filter(|path| !path.is_file()) {
            terminal::warn(format_args!(
                "the mapping {} does not exist yet, so names stay minified; build the variant to make it",
                path.display()
            ));
        }
        Self { checkout: Checkout::new(root), mapping_path, mapping: OnceLock::new() }
    }

    pub fn mapping(&self) -> Option<&Mapping> {
        self.mapping.get_or_init(|| Mapping::open(self.mapping_path.as_ref()?).ok()).as_ref()
    }

    pub fn mapping_file(&self) -> Option<MappingFile> {
        let path = self.mapping_path.as_ref()?;
        let found = self.mapping.get().map_or_else(|| path.is_file(), Option::is_some);
        Some(MappingFile { path: path.display().to_string(), found })
    }
}

impl Codebase for Code {
    fn owns(&self, package: &str, symbol: &str) -> bool {
        self.checkout.owns(Some(package), symbol)
    }

    fn has_composable_file(&self, symbol: &str, file: &str) -> bool {
        self.checkout.has_file_in_package(file, echolot_source::package_of(symbol))
    }

    fn has_mapping(&self) -> bool {
        self.mapping().is_some()
    }

    fn deobfuscate(&self, class: &str, method: &str) -> Option<String> {
        self.mapping()?.method(class, method)
    }

    fn looks_minified(&self, class: &str) -> bool {
        echolot_source::looks_minified(class)
    }
}
