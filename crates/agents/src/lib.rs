//! The layer that teaches coding agents to use echolot.
