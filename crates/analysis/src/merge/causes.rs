//! Merges causes, the other threads' work, the runtime block and frames.

use std::hash::Hash;

use echolot_report::{
    BackgroundWork, Behind, Cause, Causes, Compilation, Frames, Number, Runtime, Spread,
    ThreadFamily, Work,
};

use super::Runs;
use crate::Groups;
use crate::causes::RunCauses;
use crate::figures::{
    first_max_by, mean, median, median_count, median_ms, percent, round1, round2,
};
use crate::frames::WORST_FRAMES;

const MOST_CAUSES: usize = 60;
const MOST_BEHIND: usize = 3;
const MOST_FAMILIES: usize = 8;
const MOST_BACKGROUND: usize = 10;
/// Less than this, on a thread or behind a cause, explains nothing.
const SMALLEST_MS: f64 = 1.0;

/// The same item in each of several runs.
struct Averaged<'a, T> {
    items: Vec<&'a T>,
    /// One for each run, 0 where it has no such item.
    values: Vec<f64>,
    mean: f64,
    /// From the run in which it was largest.
    largest: &'a T,
}

/// Largest mean first.
fn average<'a, T, K: Hash + Ord>(
    per_run: &[&'a [T]],
    key: impl Fn(&'a T) -> K,
    ms: impl Fn(&T) -> f64,
) -> Vec<Averaged<'a, T>> {
    let mut groups = Groups::<K, Averaged<T>>::default();
    for (run, items) in per_run.iter().enumerate() {
        for item in *items {
            let values = || vec![0.0; per_run.len()];
            let fresh =
                || Averaged { items: Vec::new(), values: values(), mean: 0.0, largest: item };
            let group = groups.entry(key(item)).or_insert_with(fresh);
            group.items.push(item);
            group.values[run] = ms(item);
            group.mean = mean(&group.values);
            if ms(item) > ms(group.largest) {
                group.largest = item;
            }
        }
    }
    groups.sort_by(|a_key, a, b_key, b| b.mean.total_cmp(&a.mean).then(a_key.cmp(b_key)));
    groups.into_values().collect()
}

pub fn merge(runs: Runs) -> Causes {
    let mean_of =
        |field: fn(&crate::run::Run) -> f64| mean(&runs.iter().map(field).collect::<Vec<_>>());
    let window_ms = mean_of(|run| (run.window.ts_end as f64 - run.window.ts_start as f64) / 1e6);
    let averaged = |part: fn(&RunCauses) -> &[Cause]| {
        let per_run: Vec<&[Cause]> = runs.iter().map(|run| part(&run.causes)).collect();
        average(&per_run, |cause| (&cause.location, cause.kind), |cause| cause.ms)
    };
    let all = averaged(|causes| &causes.rows);
    let listed = all.iter().take(MOST_CAUSES).take_while(|row| round2(row.mean) > 0.0).count();

    let row = |(rank, row): (usize, &Averaged<Cause>)| {
        let mut spread = runs.spreads([("ms", row.values.iter().copied().map(round2).collect())]);
        let (location, kind, ms) =
            (row.largest.location.clone(), row.largest.kind, round2(row.mean));
        if rank >= Causes::WHOLE_ROWS {
            let bare = |s: &mut Spread| (s.resolves_ms, s.resolves_pct) = (None, None);
            spread.values_mut().for_each(bare);
            return Cause { location, kind, ms, spread, ..Cause::default() };
        }
        Cause {
            ms,
            pct: Some(round1(percent(row.mean, window_ms))),
            count: median(row.items.iter().filter_map(|cause| cause.count).map(|n| n.0))
                .map(Number),
            behind: Some(behind(row, runs)),
            spread,
            ..row.largest.clone()
        }
    };
    Causes {
        window_ms: round2(window_ms),
        rows: all[..listed].iter().enumerate().map(row).collect(),
        other_ms: round2(all[listed..].iter().map(|row| row.mean).sum()),
        idle_ms: round2(mean_of(|run| run.causes.idle_ms)),
        idle_in: averaged(|causes| &causes.idle_in).first().map(|largest| row((0, largest))),
        unknown_ms: round2(mean_of(|run| run.causes.unknown_ms)),
    }
}

fn behind(row: &Averaged<Cause>, runs: Runs) -> Vec<Behind> {
    let mut per_run: Vec<&[Behind]> = row.items.iter().map(|cause| cause.behind()).collect();
    per_run.resize(runs.len(), &[]);
    let all = average(&per_run, |b| (&b.process, &b.thread, &b.location, b.kind), |b| b.ms);
    let worth_naming = all.iter().take(MOST_BEHIND).filter(|b| percent(b.mean, row.mean) >= 2.0);
    worth_naming.map(|b| Behind { ms: round2(b.mean), ..b.largest.clone() }).collect()
}

pub fn threads(runs: Runs) -> Vec<ThreadFamily> {
    let per_run: Vec<&[ThreadFamily]> = runs.iter().map(|run| &run.threads[..]).collect();
    let all = average(&per_run, |family| &family.location, |family| family.cpu_ms);
    let listed = all.iter().take(MOST_FAMILIES).filter(|family| family.mean >= SMALLEST_MS);
    let family = |family: &Averaged<ThreadFamily>| ThreadFamily {
        threads: median_count(family.items.iter().map(|family| family.threads)),
        cpu_ms: round2(family.mean),
        ..family.largest.clone()
    };
    listed.map(family).collect()
}

pub fn background(runs: Runs) -> Vec<BackgroundWork> {
    let per_run: Vec<&[BackgroundWork]> = runs.iter().map(|run| &run.background[..]).collect();
    let all = average(&per_run, |work| &work.location, |work| work.ms);
    let listed = all.iter().take(MOST_BACKGROUND).filter(|work| work.mean >= SMALLEST_MS);
    listed.map(|work| BackgroundWork { ms: round2(work.mean), ..work.largest.clone() }).collect()
}

pub fn runtime(runs: Runs) -> Runtime {
    let all = || runs.iter().map(|run| &run.runtime);
    let work = |field: fn(&Runtime) -> Work| Work {
        count: median_count(all().map(|runtime| field(runtime).count)),
        ms: median_ms(all().map(|runtime| field(runtime).ms)).unwrap_or_default(),
    };
    let count = |verdict| all().filter(|runtime| runtime.verdict == verdict).count();
    let known =
        first_max_by(all(), |r| (r.compile_filter.is_some(), r.verdict != Compilation::Unknown));
    let mut merged = Runtime {
        jit: work(|runtime| runtime.jit),
        class_loading: work(|runtime| runtime.class_loading),
        verification: work(|runtime| runtime.verification),
        shaders: work(|runtime| runtime.shaders),
        ..known.cloned().unwrap_or_default()
    };
    let (compiled, not_compiled) = (count(Compilation::Compiled), count(Compilation::NotCompiled));
    if compiled > 0 && not_compiled > 0 {
        merged.verdict = Compilation::Mixed;
        merged.evidence = format!("{compiled} runs were compiled and {not_compiled} were not");
    }
    merged
}

pub fn frames(runs: Runs) -> Option<Frames> {
    let all = runs.having(|run| run.frames.as_ref().map(|(frames, _)| frames))?;
    let middle = |field: fn(&Frames) -> f64| median_ms(all.iter().map(|frames| field(frames)));
    let mut worst: Vec<_> = all.iter().flat_map(|frames| frames.worst.clone()).collect();
    worst.sort_by(|a, b| b.ms.total_cmp(&a.ms));
    worst.truncate(WORST_FRAMES);
    Some(Frames {
        source: all[0].source,
        period_ms: median_ms(all.iter().filter_map(|frames| frames.period_ms)),
        count: median_count(all.iter().map(|frames| frames.count)),
        late: median_count(all.iter().map(|frames| frames.late)),
        p50_ms: middle(|frames| frames.p50_ms)?,
        p90_ms: middle(|frames| frames.p90_ms)?,
        p95_ms: middle(|frames| frames.p95_ms)?,
        p99_ms: middle(|frames| frames.p99_ms)?,
        spread: runs.spreads([("p90_ms", all.iter().map(|frames| frames.p90_ms).collect())]),
        worst,
        runs: runs.fraction(all.len()),
    })
}
