//! Asks a person at a terminal which agents to set up.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use echolot_agents::hosts::Hosts;
use echolot_agents::menu::{self, Gates};

use crate::outcome::Failure;
use crate::{interrupt, terminal};

pub fn gates(answered_by_flag: bool) -> Gates {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    Gates {
        answered_by_flag,
        silenced_by_env: is_set("CI") || is_set("ECHOLOT_NO_INPUT"),
        has_terminals: io::stdin().is_terminal() && io::stdout().is_terminal(),
    }
}

/// Enter, the end of input and Ctrl-C all keep `starting`.
pub fn ask(root: &Path, starting: &Hosts) -> Result<Hosts, Failure> {
    let deferral = interrupt::defer();
    terminal::print(menu::render(root, starting))?;
    // A read cannot be interrupted, so it waits on a thread of its own.
    let (sender, typed) = mpsc::channel();
    thread::spawn(move || sender.send(io::stdin().lines().next().and_then(Result::ok)));
    let answer = loop {
        match typed.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) if !deferral.flag().load(SeqCst) => {}
            line => break line.ok().flatten().unwrap_or_default(),
        }
    };
    let (hosts, complaints) = menu::read_answer(&answer, starting);
    complaints.into_iter().for_each(terminal::warn);
    Ok(hosts)
}
