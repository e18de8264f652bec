//! PLACEHOLDER

use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome};

#[derive(clap::Args, Default)]
pub struct Args {}

pub fn run(_args: Args, _call: &mut Invocation) -> Outcome {
    Err(Failure::input("`report` is not built yet"))
}
