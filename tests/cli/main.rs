//! Tests through the real binary, in one target so that they link once.

mod sandbox;
mod hunt;
mod kills;
mod layer;
mod prompt;
mod status;
mod anr;
mod compiled_markers;
mod mark;
mod scan;
mod export;
mod analyze;
mod compare;
mod generated;
mod pages;
mod traces;
