//! What the verbs that read traces and reports share: finding the files, resolving settings,
//! and handing analysis what it needs to know of the sources.

pub mod code;
pub mod places;
pub mod reading;
pub mod settings;
pub mod trace_files;
