//! One thread of a dump: its header in each dialect, its frames and its locks.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::frame::JavaFrame;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Crashlytics,
    Dumpsys,
    Play,
    Watchdog,
}

#[derive(Clone, Debug)]
pub enum Frame {
    Java(JavaFrame),
    Native { symbol: Option<String>, library: String },
}

/// A monitor that a thread waits to enter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wait {
    pub address: Option<String>,
    pub class: Option<String>,
    pub holder: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Thread {
    pub dialect: Dialect,
    pub name: String,
    /// In spaced lower case.
    pub state: String,
    pub tid: Option<u32>,
    pub system_tid: Option<u32>,
    pub frames: Vec<Frame>,
    pub wait: Option<Wait>,
    /// Addresses of the monitors that it holds.
    pub locked: Vec<String>,
}

impl Thread {
    pub fn new(dialect: Dialect, name: &str, state: &str) -> Self {
        let (name, state) = (name.to_owned(), spaced(state));
        Self {
            dialect,
            name,
            state,
            tid: None,
            system_tid: None,
            frames: Vec::new(),
            wait: None,
            locked: Vec::new(),
        }
    }

    pub fn from_header(line: &str) -> Option<Self> {
        static QUOTED: LazyLock<Regex> = crate::pattern!(
            r#"(?x)
            # A paste may have a heading, a bullet or `Thread 1` in front, or lack the first quote.
            ^(?: (?: (?:\#+|[*-]|[^\s"]+\ [0-9]+:?) \s* )? "(?<name>.*) | (?<name2>[^\s"]+) )" \s*
            (?:daemon\s+)? (?<prio>prio=-?[0-9]+\s+)?
            (?: tid=(?<tid>[0-9]+) \s* (?<state>[A-Za-z_\ ]*)
              | \((?<state2>not\ attached)\)
              | sysTid=(?<sys>[0-9]+) )"#
        );
        static CRASHLYTICS: LazyLock<Regex> = crate::pattern!(
            r"^(?<name>.*?) *\((?<state>[A-Za-z_ ]+)\) *:? *(?:tid=(?<tid>[0-9]+) *(?:systid=(?<sys>[0-9]+))?|systid=(?<sys2>[0-9]+))"
        );
        static WATCHDOG: LazyLock<Regex> =
            crate::pattern!(r"_Thread: (?<name>.*) \(state = (?<state>[A-Z_]+)\)$");
        let quoted = line.contains('"').then(|| QUOTED.captures(line)).flatten();
        let (found, dialect) = if let Some(found) = quoted {
            let is_play = found.name("prio").is_none() && found.name("tid").is_some();
            (found, if is_play { Dialect::Play } else { Dialect::Dumpsys })
        } else if line.contains("tid=") {
            (CRASHLYTICS.captures(line)?, Dialect::Crashlytics)
        } else {
            (WATCHDOG.captures(line)?, Dialect::Watchdog)
        };
        let text = |names: &[&str]| {
            names.iter().find_map(|name| found.name(name)).map(|group| group.as_str())
        };
        let state = without_labels(text(&["state", "state2"]).unwrap_or_default());
        let mut thread = Self::new(dialect, text(&["name", "name2"])?, state);
        thread.tid = text(&["tid"]).and_then(|tid| tid.parse().ok());
        thread.system_tid = text(&["sys", "sys2"]).and_then(|tid| tid.parse().ok());
        thread.wait = Wait::parse(line);
        let after_name = line.rsplit('"').next().unwrap_or_default();
        thread
            .frames
            .extend(after_name.find(" at ").and_then(|at| Frame::parse(&after_name[at + 1..])));
        Some(thread)
    }

    /// Takes a line below the header. False if it is nothing that a thread has.
    pub fn read(&mut self, line: &str) -> bool {
        if let Some(frame) = Frame::parse(line) {
            self.frames.push(frame);
        } else if let Some(wait) = Wait::parse(line) {
            self.wait.get_or_insert(wait);
        } else if let Some(lock) = line.strip_prefix("- locked <") {
            self.locked.extend(lock.split('>').next().map(str::to_owned));
        } else if let Some(details) = line.strip_prefix("| sysTid=") {
            self.system_tid = details.split(' ').next().and_then(|tid| tid.parse().ok());
        } else if let Some(wait) = self.is_blocked().then(|| Wait::from_sentence(line)).flatten() {
            self.wait.get_or_insert(wait);
        } else {
            return ["| ", "- ", "kernel:", "native:", "(no managed", "NOTE:", "DumpLatencyMs"]
                .iter()
                .any(|start| line.starts_with(start));
        }
        true
    }

    /// A dump without `at` lines still names compiled Java methods among its native frames.
    pub fn recover_java_frames(&mut self) {
        if self.java_frames().next().is_some() {
            return;
        }
        for frame in &mut self.frames {
            let Frame::Native { symbol: Some(symbol), library } = frame else { continue };
            let is_method =
                !library.ends_with(".so") && symbol.contains('.') && !symbol.contains("::");
            if let Some(java) = JavaFrame::parse(symbol).filter(|_| is_method) {
                *frame = Frame::Java(java);
            }
        }
    }

    pub fn java_frames(&self) -> impl Iterator<Item = &JavaFrame> {
        self.frames.iter().filter_map(Frame::java)
    }

    /// The first Java frame, else the first.
    pub fn top(&self) -> Option<&Frame> {
        self.frames.iter().find(|frame| frame.java().is_some()).or(self.frames.first())
    }

    /// Whether the stack ends in an app's entry point, as only the main thread's does.
    pub fn runs_the_app(&self) -> bool {
        self.java_frames().any(|frame| frame.symbol() == "android.app.ActivityThread.main")
    }

    pub fn is_blocked(&self) -> bool {
        self.state == "blocked"
    }
}

impl Wait {
    fn parse(line: &str) -> Option<Self> {
        let (_, rest) = line.split_once("waiting to lock")?;
        let (monitor, holder) = rest.split_once("held by").unwrap_or((rest, ""));
        let between = |open, close| Some(monitor.split_once(open)?.1.split_once(close)?.0);
        Some(Self {
            address: between('<', '>').filter(|text| text.starts_with("0x")).map(str::to_owned),
            class: between('(', ')').map(|class| class.trim_start_matches("a ").to_owned()),
            holder: holder
                .split('(')
                .next()?
                .split(|c: char| !c.is_ascii_digit())
                .find_map(|digits| digits.parse().ok()),
        })
    }

    /// The Play Console's page says it in the reader's language: address, class, holder.
    fn from_sentence(line: &str) -> Option<Self> {
        static SENTENCE: LazyLock<Regex> =
            crate::pattern!(r"^[^|-].*?(0x[0-9a-f]+) \(([^\s()]+)\)[^0-9]+([0-9]+)[^0-9]*$");
        let (_, [address, class, holder]) = SENTENCE.captures(line)?.extract();
        Some(Self {
            address: Some(address.to_owned()),
            class: Some(class.to_owned()),
            holder: holder.parse().ok(),
        })
    }
}

impl Frame {
    pub fn parse(line: &str) -> Option<Self> {
        static NATIVE: LazyLock<Regex> =
            crate::pattern!(r"^(?:native: *)?#[0-9]+ +pc +[0-9a-fA-Fx]+ *([^ ]*)(.*)");
        static ASIDE: LazyLock<Regex> = crate::pattern!(
            r" *\((?:deleted|offset [0-9a-fx]+|BuildId: ?[0-9a-f]*)\)| ?\+ ?[0-9]+\)"
        );
        static WITHOUT_AT: LazyLock<Regex> = crate::pattern!(
            r"^[0-9A-Za-z_$.<>-]+ ?\((?:[^()]*:-?[0-9]+|Native [Mm]ethod|Unknown Source)\)$"
        );
        if let Some(java) = line.strip_prefix("at ").or(WITHOUT_AT.is_match(line).then_some(line)) {
            return JavaFrame::parse(java).map(Self::Java);
        }
        let (_, [path, rest]) = NATIVE.captures(line)?.extract();
        let rest = ASIDE.replace_all(rest, "").replace("(anonymous namespace)::", "");
        let symbol =
            rest.split('(').nth(1).map(|name| name.trim_end_matches(')').trim().to_owned());
        let library = path.rsplit('/').next().unwrap_or(path).to_owned();
        Some(Self::Native {
            symbol: symbol.filter(|name| !name.is_empty() && name != "???"),
            library,
        })
    }

    pub fn java(&self) -> Option<&JavaFrame> {
        match self {
            Self::Java(frame) => Some(frame),
            Self::Native { .. } => None,
        }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Java(frame) => frame.fmt(f),
            Self::Native { symbol: Some(symbol), library } => write!(f, "{symbol} ({library})"),
            Self::Native { symbol: None, library } => write!(f, "[{library}]"),
        }
    }
}

/// Text copied from a console's page runs on after the state: `Blocked Main thread at …`.
fn without_labels(state: &str) -> &str {
    let state = state.split(" at ").next().unwrap_or(state);
    let whole = ["Blocked", "Native", "Runnable", "Sleeping", "Suspended", "Timed Waiting"];
    let leads = |word: &&str| state.strip_prefix(*word).is_some_and(|rest| rest.starts_with(' '));
    whole.into_iter().find(leads).unwrap_or(state)
}

/// `timed waiting` for `TimedWaiting` and `TIMED_WAITING`. Dalvik's `MONITOR` is ART's `Blocked`.
fn spaced(state: &str) -> String {
    let mut words = String::new();
    let mut previous = ' ';
    for c in state.trim().trim_end_matches(" JIT").chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            words.push(' ');
        }
        words.push(if c == '_' { ' ' } else { c.to_ascii_lowercase() });
        previous = c;
    }
    match words.as_str() {
        "" => "unknown".to_owned(),
        "monitor" => "blocked".to_owned(),
        _ => words,
    }
}
