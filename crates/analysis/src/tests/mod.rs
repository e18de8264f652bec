//! Tests that take a trace all the way to the pages.

mod damage;
mod opening;
mod scale;
