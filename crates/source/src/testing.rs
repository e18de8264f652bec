//! Checkouts for tests.

use std::fs;

use tempfile::TempDir;

use crate::Checkout;

pub struct Project {
    _scratch: TempDir,
    pub checkout: Checkout,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        for (relative, text) in files {
            let path = scratch.path().join(relative);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self { checkout: Checkout::new(scratch.path()), _scratch: scratch }
    }
}
