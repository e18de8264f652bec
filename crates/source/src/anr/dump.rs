//! Reads the threads of the process that stopped responding, and counts everything else.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use serde::Serialize;

use super::thread::{Dialect, Frame, Thread};
use super::{Refusal, input, paste};

const DIALECTS: [Dialect; 4] =
    [Dialect::Watchdog, Dialect::Play, Dialect::Dumpsys, Dialect::Crashlytics];

pub struct Dump {
    pub dialect: Dialect,
    pub head: IndexMap<String, String>,
    pub application: Option<String>,
    pub threads: Vec<Thread>,
    pub main: Option<usize>,
    pub threads_of_other_processes: usize,
    pub entries: usize,
    pub cut: Option<usize>,
    pub load: Vec<Load>,
    pub unread: Unread,
}

#[derive(Clone, Debug, Serialize)]
pub struct Load {
    /// Percent of one CPU.
    pub share: f64,
    pub process: String,
}

/// Lines that meant nothing to the reader.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Unread {
    /// Between two threads.
    pub outside: usize,
    pub inside: usize,
    pub after_the_threads: usize,
    pub before_the_threads: usize,
    /// Of those in no thread, how many are stack frames.
    pub stray_frames: usize,
}

#[derive(Default)]
struct Process {
    pid: Option<u32>,
    name: Option<String>,
    declared_threads: usize,
    threads: Vec<Thread>,
    unread: Unread,
    truncated: bool,
    has_end_line: bool,
    /// Further dumps that follow this one with no line to tell them apart.
    later_dumps: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Position {
    #[default]
    Outside,
    InThread,
    /// A blank line ends a thread only if something unknown follows, as pastes have spare ones.
    AfterBlank,
    WaitingChannels,
}

/// One entry of a dropbox, or the whole of any other file.
#[derive(Default)]
struct Entry {
    head: IndexMap<String, String>,
    load: Vec<Load>,
    done: Vec<Process>,
    process: Process,
    position: Position,
    previous_line: String,
}

impl Dump {
    pub fn read(bytes: Vec<u8>) -> Result<Self, Refusal> {
        let text = input::decode(bytes)?;
        let section = input::anr_section(&text)?;
        let read = |text: &str| {
            let mut readings = [false, true].into_iter().map(|way| read_entries(text, way));
            readings.find(|entries| !entries.is_empty())
        };
        // A log counts only if there is nothing else, as real dumps come with a log of other stacks.
        let entries = read(section)
            .or_else(|| read(&paste::without_log_columns(section)))
            .unwrap_or_default();
        let count = entries.len();
        let entry = entries.into_iter().next().ok_or_else(|| why_no_threads(&text))?;
        Ok(entry.into_dump(count))
    }

    /// The process name without its `:suffix`.
    pub fn package(&self) -> Option<&str> {
        self.application.as_deref()?.split(':').next()
    }

    pub fn reason(&self) -> Option<&str> {
        ["Subject", "Reason"].iter().find_map(|key| self.head.get(*key)).map(String::as_str)
    }

    /// The process that the head blames, if its stacks are not the ones read.
    pub fn missing_process(&self) -> Option<&str> {
        self.head
            .get("Process")
            .map(String::as_str)
            .filter(|name| self.application.as_deref() != Some(name))
    }
}

/// The entries that have threads. With `exceptions`, a watchdog's error stands for the main thread.
fn read_entries(text: &str, exceptions: bool) -> Vec<Entry> {
    static WATCHDOG: LazyLock<Regex> = crate::pattern!(
        r"(?i-u)^(?:[\w -]+: )?[\w.$]*(?:anr(?:error|exception)|notresponding)[\w$]*(?::|$)|^(?:[\w -]+: )?[\w$]+\.[\w.$]+: (?:application not responding|anr\b)"
    );
    let mut entries = Vec::new();
    let mut entry = Entry::default();
    for line in text.lines().map(paste::plain) {
        if line.len() >= 20 && line.bytes().all(|byte| byte == b'=') {
            entries.push(std::mem::take(&mut entry));
        } else if exceptions && entry.process.threads.is_empty() && WATCHDOG.is_match(&line) {
            entry.head.insert("Reason".to_owned(), line.into_owned());
            entry.open_thread(Thread::new(Dialect::Watchdog, "main", ""));
        } else {
            entry.read(&line);
        }
    }
    entries.push(entry);
    for entry in &mut entries {
        entry.close_process();
    }
    let has_stack = |process: &Process| process.threads.iter().any(|one| !one.frames.is_empty());
    entries.retain(|entry| entry.done.iter().any(|process| !exceptions || has_stack(process)));
    entries
}

fn why_no_threads(text: &str) -> Refusal {
    if input::is_bugreport(text) {
        Refusal::NoAnrInBugreport
    } else if text.contains("Fatal Exception:") || text.contains("FATAL EXCEPTION") {
        Refusal::Crash
    } else if text.contains("Drop box contents:") {
        Refusal::DropboxListing
    } else if text.lines().any(|line| Frame::parse(&paste::plain(line)).is_some()) {
        Refusal::NoHeaders
    } else if ["Waiting Channels", "Subject:", "ANR in ", "reason=6 (ANR)", "Not Responding"]
        .iter()
        .any(|sign| text.contains(sign))
    {
        Refusal::NoStacks
    } else {
        Refusal::NoThreads
    }
}

impl Process {
    /// How many threads a cut took. The declared number leaves out unattached threads, and in a
    /// whole dump may count one that was just ending.
    fn cut(&self) -> Option<usize> {
        let counts = |thread: &&Thread| self.has_end_line || thread.tid.is_some();
        let lost = self.declared_threads.saturating_sub(self.threads.iter().filter(counts).count());
        (lost > 0 || self.truncated).then_some(lost)
    }
}

impl Entry {
    fn read(&mut self, line: &str) {
        if line.is_empty() {
            if self.position == Position::InThread {
                self.position = Position::AfterBlank;
            }
            return;
        }
        let known = self.read_boundary(line) || self.read_thread_line(line) || self.read_head(line);
        if !known {
            let awaits_stack =
                self.process.threads.last().is_some_and(|last| last.frames.is_empty());
            let unread = &mut self.process.unread;
            unread.stray_frames += usize::from(Frame::parse(line).is_some());
            match self.position {
                // A console's page puts labels between a header and its stack.
                Position::InThread | Position::AfterBlank if awaits_stack => unread.outside += 1,
                Position::InThread => unread.inside += 1,
                _ if self.process.threads.is_empty() => unread.before_the_threads += 1,
                _ => {
                    unread.after_the_threads += 1;
                    self.position = Position::Outside;
                }
            }
        }
        line.clone_into(&mut self.previous_line);
    }

    fn read_boundary(&mut self, line: &str) -> bool {
        let number = |text: &str| {
            text.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok())
        };
        if let Some(rest) = line.strip_prefix("----- pid ") {
            self.close_process();
            self.process.pid = number(rest);
        } else if line.starts_with("----- Waiting Channels") {
            self.position = Position::WaitingChannels;
        } else if line.starts_with("----- end ") {
            self.process.has_end_line = true;
            self.position = Position::Outside;
        } else if line.contains("[[TRUNCATED]]") {
            self.process.truncated = true;
        } else if self.position == Position::WaitingChannels && !line.starts_with('"') {
            return true;
        } else if let Some(name) = line.strip_prefix("Cmd line:") {
            if !self.process.threads.is_empty() {
                self.close_process();
            }
            self.process.name = Some(name.trim().to_owned());
        } else if let Some(rest) = line.strip_prefix("DALVIK THREADS") {
            if self.process.declared_threads > 0 {
                self.close_process();
            }
            self.process.declared_threads =
                number(rest.trim_start_matches([' ', '('])).unwrap_or(0) as usize;
        } else {
            return false;
        }
        true
    }

    fn read_thread_line(&mut self, line: &str) -> bool {
        // Text copied from the Crashlytics page has each header split before its `tid=`.
        let continues_header = line.trim_start_matches([':', ' ']).starts_with("tid=");
        let joined = continues_header.then(|| format!("{}{line}", self.previous_line));
        if let Some(thread) = Thread::from_header(joined.as_deref().unwrap_or(line)) {
            self.open_thread(thread);
            return true;
        }
        let inside = matches!(self.position, Position::InThread | Position::AfterBlank);
        let taken =
            inside && self.process.threads.last_mut().is_some_and(|thread| thread.read(line));
        if taken {
            self.position = Position::InThread;
        }
        taken
    }

    fn open_thread(&mut self, thread: Thread) {
        self.process.unread.outside += std::mem::take(&mut self.process.unread.after_the_threads);
        self.process.threads.push(thread);
        self.position = Position::InThread;
    }

    fn read_head(&mut self, line: &str) -> bool {
        static LOAD: LazyLock<Regex> = crate::pattern!(r"^\+?([0-9.]+)% [0-9]+/(.+?): ");
        static FIELD: LazyLock<Regex> =
            crate::pattern!(r"^(?:# *)?([A-Za-z][A-Za-z0-9 _-]{0,30}): +(.+)");
        if let Some((_, [share, process])) = LOAD.captures(line).map(|found| found.extract()) {
            if !self.load.iter().any(|row| row.process == process) {
                self.load
                    .extend(share.parse().map(|share| Load { share, process: process.to_owned() }));
            }
            return true;
        }
        // What follows `Cmd line:` is the runtime's statistics.
        let in_head =
            self.done.is_empty() && self.process.threads.is_empty() && self.process.name.is_none();
        let Some((_, [key, value])) =
            FIELD.captures(line).filter(|_| in_head).map(|found| found.extract())
        else {
            return false;
        };
        self.head.entry(key.to_owned()).or_insert_with(|| value.trim_matches('\'').to_owned());
        true
    }

    fn close_process(&mut self) {
        self.position = Position::Outside;
        let mut process = std::mem::take(&mut self.process);
        if process.threads.is_empty() {
            self.process.unread = process.unread;
            return;
        }
        let later = later_mains(&process.threads);
        process.later_dumps = later.len();
        process.threads.truncate(later.first().copied().unwrap_or(usize::MAX));
        process.threads = without_repeats(process.threads);
        self.done.push(process);
    }

    fn into_dump(mut self, entries: usize) -> Dump {
        let blamed = ["Application", "Process", "Package"]
            .iter()
            .find_map(|key| self.head.get(*key)?.split(' ').next());
        let blamed = blamed.map(str::to_owned);
        let chosen = self
            .done
            .iter()
            .position(|process| blamed.is_some() && process.name == blamed)
            .unwrap_or(0);
        let cut = self.done[chosen].cut();
        let Process { pid, name, mut threads, unread, later_dumps, .. } = self.done.remove(chosen);
        threads.iter_mut().for_each(Thread::recover_java_frames);
        let others = self.done.iter().filter(|other| other.pid != pid || other.name != name);
        let threads_of_other_processes = others.map(|other| other.threads.len()).sum();
        let find = |is_main: &dyn Fn(&Thread) -> bool| threads.iter().position(is_main);
        let main = find(&|thread| pid.is_some() && thread.system_tid == pid)
            .or_else(|| find(&|thread| thread.tid == Some(1)))
            .or_else(|| find(&|thread| thread.name == "main"))
            .or_else(|| find(&Thread::runs_the_app));
        if let Some(name) = &name {
            self.head.entry("Process".to_owned()).or_insert_with(|| name.clone());
        }
        let speakers =
            |dialect: &Dialect| threads.iter().filter(|thread| thread.dialect == *dialect).count();
        Dump {
            dialect: DIALECTS.into_iter().max_by_key(speakers).unwrap_or(Dialect::Dumpsys),
            application: name.or(blamed),
            main,
            threads_of_other_processes,
            entries: entries + later_dumps,
            cut,
            threads,
            head: self.head,
            load: self.load,
            unread,
        }
    }
}

/// Where the main thread comes again with another stack, as when several ANRs are pasted together.
/// A thread id means nothing beyond its own dump.
fn later_mains(threads: &[Thread]) -> Vec<usize> {
    let mut mains =
        threads.iter().enumerate().filter(|(_, one)| one.tid == Some(1) && !one.frames.is_empty());
    let Some((_, first)) = mains.next() else { return Vec::new() };
    let differs =
        |other: &Thread| first.java_frames().zip(other.java_frames()).any(|(a, b)| a != b);
    mains.filter(|(_, other)| differs(other)).map(|(index, _)| index).collect()
}

/// Pastes repeat headers and whole threads. The first copy that has a stack stays.
fn without_repeats(threads: Vec<Thread>) -> Vec<Thread> {
    let mut unique: IndexMap<_, Thread> = IndexMap::new();
    for (index, thread) in threads.into_iter().enumerate() {
        let unnumbered = (thread.tid.is_none() && thread.system_tid.is_none()).then_some(index);
        let key = (thread.name.clone(), thread.tid, thread.system_tid, unnumbered);
        if unique.get(&key).is_none_or(|earlier| earlier.frames.is_empty()) {
            unique.insert(key, thread);
        }
    }
    unique.into_values().collect()
}
