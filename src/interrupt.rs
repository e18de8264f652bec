//! Ctrl-C and SIGTERM: logged, then exit 130, unless a verb has something to finish first.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use crate::invocation::Invocation;
use crate::outcome::Exit;

static DEFERRALS: AtomicUsize = AtomicUsize::new(0);
static REQUESTED: AtomicBool = AtomicBool::new(false);

/// While one lives, an interrupt only raises [`Deferral::flag`]. Its holder watches that, tidies
/// up and returns `Failure::Interrupted`.
pub struct Deferral(());

pub fn handle(mut call: Invocation) {
    // Without a handler the signal still ends the process; only the log line is lost.
    let _ = ctrlc::set_handler(move || {
        REQUESTED.store(true, SeqCst);
        if DEFERRALS.load(SeqCst) == 0 {
            call.error("interrupted");
            call.end(Exit::Interrupted);
            std::process::exit(Exit::Interrupted as i32);
        }
    });
}

pub fn defer() -> Deferral {
    DEFERRALS.fetch_add(1, SeqCst);
    Deferral(())
}

impl Deferral {
    pub fn flag(&self) -> &'static AtomicBool {
        &REQUESTED
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        DEFERRALS.fetch_sub(1, SeqCst);
    }
}
