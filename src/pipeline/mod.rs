//! What the verbs that read traces and reports share: finding the files, resolving settings,
//! handing analysis what it needs to know of the sources, and keeping the result.

pub mod code;
pub mod pages;
pub mod places;
pub mod reading;
pub mod settings;
pub mod trace_files;
