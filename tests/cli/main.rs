//! Tests through the real binary, in one target so that they link once.

mod sandbox;
