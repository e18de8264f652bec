//! The report over an agent's session.
