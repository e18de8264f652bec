//! An ANR's findings for people and agents.

use echolot_text::markdown::{LONGEST_NAME, code, text};
use echolot_text::{counted, inert};

use super::report::{Chain, Report};
use super::thread::Dialect;

const CHAINS_SHOWN: usize = 6;
const NAMES_SHOWN: usize = 6;
const THREADS_SHOWN: usize = 12;
const PLACES_SHOWN: usize = 20;
const LOAD_ROWS_SHOWN: usize = 6;

impl Report {
    pub fn markdown(&self) -> String {
        let nearest =
            self.nearest.iter().map(|row| format!("{}: {}", code(&row.thread), code(&row.frame)));
        let working = self.working.iter().map(|thread| {
            let at = thread.nearest.as_ref().map(|frame| format!(" at {}", code(frame)));
            let top = thread
                .top
                .as_ref()
                .filter(|_| thread.top != thread.nearest)
                .map(|frame| format!(", in {}", code(frame)));
            format!(
                "{} ({}){}{}",
                code(&thread.name),
                thread.state,
                at.unwrap_or_default(),
                top.unwrap_or_default()
            )
        });
        let placed = self.code.as_ref().map_or(&[][..], |code| &code.placed);
        let places = placed.iter().map(|place| {
            let line = place.line.map(|line| format!(":{line}")).unwrap_or_default();
            let doubt = if place.exact {
                String::new()
            } else {
                format!(" (or {})", counted(place.others.len(), "other file"))
            };
            format!("{}{doubt}: {}", code(&format!("{}{line}", place.file)), code(&place.symbol))
        });
        let load = self
            .load
            .iter()
            .take(LOAD_ROWS_SHOWN)
            .map(|row| format!("{}% {}", row.share, code(&row.process)));
        let mut chains: Vec<String> = self.chains.iter().take(CHAINS_SHOWN).map(chain).collect();
        if self.chains.len() > CHAINS_SHOWN {
            chains.push(format!("--json lists all {} chains.", self.chains.len()));
        }
        let sections = [
            ("Lock chains", chains.join("\n\n")),
            ("Main thread", self.main_thread()),
            ("Nearest library frames (none is the app's)", list(nearest, THREADS_SHOWN)),
            ("Other working threads", list(working, THREADS_SHOWN)),
            ("In the sources", list(places, PLACES_SHOWN)),
            ("CPU load", list(load, LOAD_ROWS_SHOWN)),
            ("What this file cannot say", list(self.limits().into_iter(), usize::MAX)),
        ];
        let sections = sections
            .iter()
            .filter(|(_, body)| !body.is_empty())
            .map(|(title, body)| format!("\n## {title}\n\n{body}\n"));
        self.header() + &sections.collect::<String>()
    }

    fn header(&self) -> String {
        let source = match self.source {
            Dialect::Crashlytics => "Crashlytics export",
            Dialect::Dumpsys => "System thread dump",
            Dialect::Play => "Play Console stacks",
            Dialect::Watchdog => "Watchdog exception",
        };
        let app = self
            .application
            .as_deref()
            .map(|name| format!(" in {}", code(name)))
            .unwrap_or_default();
        let counts = &self.threads;
        let mut facts = vec![format!(
            "{source}: {}, {} working and {} idle",
            counted(counts.total, "thread"),
            counts.working,
            counts.idle
        )];
        let stated = [
            ("Reason", self.reason.as_ref()),
            ("Version", self.head.get("Version")),
            ("Date", self.head.get("Date")),
        ];
        facts.extend(stated.iter().filter_map(|(label, value)| {
            Some(format!("{label}: {}", text(&inert::cut((*value)?, LONGEST_NAME))))
        }));
        format!("# ANR{app}\n\n{}\n", list(facts.into_iter(), usize::MAX))
    }

    fn main_thread(&self) -> String {
        let Some(main) = &self.main else {
            return "The main thread is not in this report.".to_owned();
        };
        let verdict = match (&main.idle, &main.denied) {
            (Some(_), _) => "Idle in its looper, so this stack does not show the cause: the work had ended before the dump, or the app was starved from outside.".to_owned(),
            (None, Some(monitor)) => format!("State: {}, waiting to lock {}.", main.state, code(monitor)),
            (None, None) => format!("State: {}.", main.state),
        };
        verdict + &stack(&main.stack)
    }

    fn limits(&self) -> Vec<String> {
        let mut limits = Vec::new();
        let mut say = |applies: bool, text: String| limits.extend(applies.then_some(text));
        let blamed = self.missing_process.as_deref();
        say(
            blamed.is_some(),
            format!(
                "It blames {}, but has no stacks of that process.",
                code(blamed.unwrap_or_default())
            ),
        );
        let lost = self
            .cut
            .filter(|&lost| lost > 0)
            .map_or("threads".to_owned(), |lost| counted(lost, "thread"));
        say(self.cut.is_some(), format!("It is cut short and lacks {lost}."));
        say(self.entries > 1, format!("It holds {} ANRs; only the first was read.", self.entries));
        let others = self.threads.other_processes;
        say(
            others > 0,
            format!("Only one process was read; the others have {}.", counted(others, "thread")),
        );
        say(self.reason.is_none(), "Which timeout fired: it states no reason.".to_owned());
        let unheld = self.chains.iter().any(|chain| chain.inferred)
            || matches!(self.source, Dialect::Play | Dialect::Watchdog);
        say(unheld && !self.lock_notes, "Who holds a lock: it has no lock lines.".to_owned());
        say(true, "How long anything took: a dump is one instant. `echolot mark --from-anr FILE` prepares a trace that measures it.".to_owned());
        say(
            self.unread.inside > 0,
            format!("{} inside stacks could not be read.", counted(self.unread.inside, "line")),
        );
        say(
            self.unread.stray_frames > 0,
            format!(
                "Whose stack holds {}: no thread's header is above.",
                counted(self.unread.stray_frames, "further frame")
            ),
        );
        let retrace = self.retrace.clone().unwrap_or_default();
        if let Some(ids) = &retrace.map_id {
            say(
                true,
                format!(
                    "Nothing was renamed: the frames are from build {}, the mapping from {}.",
                    code(&ids.frames),
                    code(&ids.mapping)
                ),
            );
        }
        say(
            retrace.outside > 0 && retrace.outside * 10 >= retrace.frames,
            format!(
                "The mapping has no place for {} of {}, so it is probably another build's.",
                retrace.outside,
                counted(retrace.frames, "frame")
            ),
        );
        let remedy = if self.retrace.is_none() {
            " Pass the build's mapping.txt with --mapping."
        } else {
            ""
        };
        say(
            self.minified > 0,
            format!("The real names of {}.{remedy}", counted(self.minified, "minified frame")),
        );
        let unplaced = self.code.as_ref().map_or(0, |code| code.unplaced.len());
        say(
            unplaced > 0,
            format!("Where to find {}: no source file matches.", counted(unplaced, "own frame")),
        );
        say(self.own_frames && self.code.is_none(), "Where the app's frames are: no sources were found, so run this in the checkout or pass --root.".to_owned());
        limits
    }
}

fn chain(chain: &Chain) -> String {
    let names = |threads: &[String], separator| {
        let more = threads.len().saturating_sub(NAMES_SHOWN);
        let shown = threads.iter().take(NAMES_SHOWN).map(|name| code(name));
        shown.chain((more > 0).then(|| format!("{more} more"))).collect::<Vec<_>>().join(separator)
    };
    let waiters = names(&chain.waiters, ", ");
    let deadlock = !chain.deadlock.is_empty();
    let one = chain.waiters.len() == 1;
    if chain.inferred {
        let verb = if one { "is" } else { "are" };
        return format!(
            "{waiters} {verb} blocked in {}. This is inferred from the top frames; the holder is not named.",
            code(&chain.monitor)
        );
    }
    let mut said = format!(
        "{}{waiters} {} for {}",
        if deadlock { "**Deadlock.** " } else { "" },
        if one { "waits" } else { "wait" },
        code(&chain.monitor)
    );
    if chain.named != chain.monitor {
        said += &format!(" (probably {})", code(&chain.named));
    }
    if !chain.holders.is_empty() {
        said += &format!(", held by {}", names(&chain.holders, ", which waits for "));
    }
    said += &match (chain.missing_holder, deadlock, chain.cycle) {
        (Some(tid), ..) => format!(". Holder {tid} is not in this report."),
        (_, true, true) => {
            ", which in turn waits for a lock held at the start of this chain.".to_owned()
        }
        (_, true, false) => ". The holders wait for each other.".to_owned(),
        _ if chain.holders.is_empty() => ". The holder is not named.".to_owned(),
        _ => ".".to_owned(),
    };
    said.extend(chain.root.as_ref().map(|root| {
        format!(" State of {}: {}.{}", code(&root.name), root.state, stack(&root.stack))
    }));
    said
}

/// An indented code block, which no frame's text can close.
fn stack(frames: &[String]) -> String {
    let lines = frames
        .iter()
        .map(|frame| format!("\n    {}", inert::line(&inert::cut(frame, LONGEST_NAME))));
    if frames.is_empty() { String::new() } else { format!("\n{}", lines.collect::<String>()) }
}

fn list(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let shown =
        items.take(most).chain((more > 0).then(|| format!("and {more} more, listed by --json")));
    shown.map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}
