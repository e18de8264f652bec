//! Masks tokens, keys and passwords.
