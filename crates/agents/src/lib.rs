//! The layer that teaches coding agents to use echolot: its texts, installing them into a
//! project, and telling what state each client is in.

pub mod codex;
pub mod cursor;
pub mod hosts;
pub mod install;
pub mod layer;
pub mod machine;
pub mod menu;
pub mod pointer;
pub mod texts;
mod version;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
