//! ANR thread dumps: bytes -> [`Dump`] -> [`Report`].

mod dump;
mod input;
mod locks;
mod markdown;
mod paste;
mod report;
mod retrace;
mod stacks;
#[cfg(test)]
mod tests;
mod thread;

pub use dump::Dump;
pub use report::Report;

/// Why a file gives no report. Each text follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "is an archive that cannot be unpacked ({0}); fetch it again, or pass the text inside it"
    )]
    Archive(std::io::Error),
    #[error("is a crash report, not an ANR; export an issue of type ANR")]
    Crash,
    #[error(
        "is a dropbox listing without stacks; run `adb shell dumpsys dropbox --print data_app_anr`"
    )]
    DropboxListing,
    #[error(
        "is an ANR record without stacks, as when the system could not dump the process; use another occurrence"
    )]
    NoStacks,
    #[error(
        "is a bugreport with no stacks under VM TRACES AT LAST ANR; take another right after the ANR"
    )]
    NoAnrInBugreport,
    #[error(
        "has stack frames but no thread's header; pass the whole dump, or, if they are the main thread's, put the line `\"main\" tid=1` above them"
    )]
    NoHeaders,
    #[error(
        "holds no thread stacks; pass a Crashlytics or Play Console export, an ANR trace or a bugreport"
    )]
    NoThreads,
}
