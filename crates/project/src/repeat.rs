//! The names that Macrobenchmark and `collect` give the repeats of a set.

use std::path::{Path, PathBuf};

/// `<set>_iter003[_<time>].perfetto-trace`.
#[derive(Debug, PartialEq, Eq)]
pub struct Repeat {
    pub set: String,
    pub iteration: u32,
    /// Empty if the name has no time.
    pub recorded_at: String,
}

impl Repeat {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        name.rmatch_indices("iter").find_map(|(at, word)| {
            let set = name[..at].strip_suffix(['_', '-'])?.to_owned();
            let (digits, rest) = split_leading(&name[at + word.len()..], |c| c.is_ascii_digit());
            let rest = rest.strip_prefix('_').unwrap_or_default();
            let (time, _) = split_leading(rest, |c| c.is_ascii_digit() || c == '-');
            Some(Self { set, iteration: digits.parse().ok()?, recorded_at: time.to_owned() })
        })
    }
}

fn split_leading(text: &str, belongs: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}

/// The traces of a benchmark's last run, oldest first. Each run numbers its repeats from 0 again.
pub fn last_run(mut traces: Vec<PathBuf>) -> Vec<PathBuf> {
    traces.sort_by_cached_key(|path| Repeat::of(path).map(|r| (r.recorded_at, r.iteration)));
    let starts_over = |pair: &[PathBuf]| {
        let repeats = Repeat::of(&pair[0]).zip(Repeat::of(&pair[1]));
        repeats.is_some_and(|(earlier, later)| later.iteration <= earlier.iteration)
    };
    traces.split_off(traces.windows(2).rposition(starts_over).map_or(0, |last| last + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_set_number_and_time() {
        let parts = |name| Repeat::of(Path::new(name)).map(|r| (r.set, r.iteration, r.recorded_at));
        let expected = |set: &str, n, time: &str| Some((set.to_owned(), n, time.to_owned()));
        assert_eq!(
            parts("a/A_iterate[x=1]_iter012_2026-01-02.pftrace"),
            expected("A_iterate[x=1]", 12, "2026-01-02")
        );
        assert_eq!(parts("cold-iter3_filtered_iterations.pftrace.gz"), expected("cold", 3, ""));
        assert_eq!([parts("writer1.pftrace"), parts("a_iter.pftrace")], [None, None]);
    }

    #[test]
    fn only_the_run_that_started_last_is_kept() {
        let paths = |names: &[&str]| Vec::from_iter(names.iter().map(PathBuf::from));
        let all = paths(&["a_iter0_1", "a_iter0_4", "a_iter1_2", "a_iter1_5", "a_iter2_3"]);
        assert_eq!(last_run(all), paths(&["a_iter0_4", "a_iter1_5"]));
    }
}
