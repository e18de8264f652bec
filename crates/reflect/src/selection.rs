//! Which sessions to report on, and what to call their files.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::facts::Work;
use crate::moment::Moment;
use crate::readers::Transcript;
use crate::{Report, Session, Setting};

const SHORTEST_NAME: usize = 8;
const LONGEST_NAME: usize = 100;

#[derive(Clone, Debug)]
pub enum Choice {
    Last,
    /// Every id with this prefix, whether or not the session used echolot.
    Id(String),
    Since(Moment),
    All,
}

/// A session that can be chosen.
pub enum Source {
    Transcript(Transcript),
    Sitting(Box<Session>),
}

impl Source {
    fn id(&self) -> &str {
        match self {
            Self::Transcript(transcript) => &transcript.id,
            Self::Sitting(sitting) => &sitting.id,
        }
    }

    fn modified(&self) -> Option<Moment> {
        match self {
            Self::Transcript(transcript) => transcript.modified,
            Self::Sitting(sitting) => sitting.ended,
        }
    }
}

/// The chosen sessions' names and reports, newest first. A session is read only when its turn comes.
pub fn reports<'a>(
    mut sources: Vec<Source>,
    choice: &'a Choice,
    setting: &'a Setting,
) -> impl Iterator<Item = (String, Report)> + 'a {
    sources.sort_by_key(|source| Reverse(source.modified()));
    let names = names(&sources.iter().map(Source::id).collect::<Vec<_>>());
    let wanted = move |(name, source): &(String, Source)| match choice {
        Choice::Id(prefix) => source.id().starts_with(prefix) || name == prefix,
        Choice::Since(moment) => source.modified() >= Some(*moment),
        Choice::Last | Choice::All => true,
    };
    let reports =
        names.into_iter().zip(sources).filter(wanted).filter_map(move |(name, source)| {
            let session = match source {
                Source::Transcript(transcript) => transcript.read(),
                Source::Sitting(sitting) => *sitting,
            };
            let work = Work::of(&session, setting);
            (matches!(choice, Choice::Id(_)) || work.is_candidate())
                .then(|| (name, Report::from_work(work)))
        });
    reports.take(if matches!(choice, Choice::Last) { 1 } else { usize::MAX })
}

/// Each id's shortest unique prefix, as a file name. An id comes from a file, and may hold anything.
fn names(ids: &[&str]) -> Vec<String> {
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let ids: Vec<String> =
        ids.iter().map(|id| id.chars().take(LONGEST_NAME).map(safe).collect()).collect();
    let mut taken = HashSet::from([String::new(), "summary".to_owned()]);
    let name = |id: &String| {
        let shared =
            |other: &String| id.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let longest_shared = ids.iter().filter(|other| *other != id).map(shared).max().unwrap_or(0);
        let mut name = id[..(longest_shared + 1).max(SHORTEST_NAME).min(id.len())].to_owned();
        while !taken.insert(name.to_ascii_lowercase()) {
            name.push('_');
        }
        name
    };
    ids.iter().map(name).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_short_distinct_and_harmless() {
        let ids =
            ["0123456789ab", "0123456789cd", "fedcba9876", "fedcba9876", "../../x", "summary"];
        let expected =
            ["0123456789a", "0123456789c", "fedcba98", "fedcba98_", "______x", "summary_"];
        assert_eq!(super::names(&ids), expected);
    }
}
