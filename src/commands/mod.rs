//! One module per verb: its arguments, and the wiring of the crates that do its work.

pub mod analyze;
pub mod anr;
pub mod calibrate;
pub mod collect;
pub mod compare;
pub mod completions;
pub mod demo;
pub mod doctor;
pub mod domains;
pub mod explain;
pub mod export;
pub mod guide;
pub mod hunt;
pub mod init;
pub mod man;
pub mod mark;
pub mod names;
pub mod plugin;
pub mod probe;
pub mod reflect;
pub mod report;
pub mod scan;
pub mod schema;
pub mod status;
