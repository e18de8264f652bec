//! Merges the window, the main thread's split and the launch.

use std::collections::BTreeSet;

use echolot_report::{Anchor, Fraction, MainThread, OpenedInside, Startup, Window};
use indexmap::{IndexMap, IndexSet};

use super::Runs;
use crate::figures::{first_max_by, greatest, least, median, median_ms, round1, round2};
use crate::run::Run;

/// `all` also has the runs that were left out, since a missed anchor is why they were.
pub fn merge(runs: Runs, all: &[Run]) -> Window {
    let first = &runs.0[0].window;
    let windows = || runs.iter().map(|run| &run.window);
    let lengths = || windows().map(|window| window.duration_ms);
    let names: BTreeSet<&String> = windows().map(|window| &window.process).collect();
    let ambiguous = windows().find(|w| !w.process_alternatives.is_empty()).unwrap_or(first);
    Window {
        duration_ms: median_ms(lengths()).unwrap_or_default(),
        duration_ms_min: runs.if_several(|| least(lengths())).flatten(),
        duration_ms_max: runs.if_several(|| greatest(lengths())).flatten(),
        spread: runs.spreads([("duration_ms", lengths().collect())]),
        processes: (names.len() > 1).then(|| names.into_iter().cloned().collect()),
        process_alternatives: ambiguous.process_alternatives.clone(),
        process_alternatives_total: ambiguous.process_alternatives_total,
        start_anchor: anchor(runs, all, |window| window.start_anchor.as_ref()),
        end_anchor: anchor(runs, all, |window| window.end_anchor.as_ref()),
        main_thread: main_thread(runs),
        opened_inside: opened_inside(runs),
        startup: startup(runs),
        ..first.clone()
    }
}

fn anchor(runs: Runs, all: &[Run], which: fn(&Window) -> Option<&Anchor>) -> Option<Anchor> {
    let anchors = runs.having(|run| which(&run.window))?;
    let missed = all.iter().filter_map(|run| which(&run.window)).filter(|a| a.matches == 0).count();
    Some(Anchor {
        missed: (missed > 0 && all.len() > 1).then_some(Fraction { some: missed, of: all.len() }),
        unfinished: anchors.iter().any(|anchor| anchor.unfinished),
        ..(*anchors.iter().min_by_key(|anchor| anchor.matches)?).clone()
    })
}

fn main_thread(runs: Runs) -> Option<MainThread> {
    let splits = runs.having(|run| run.window.main_thread.as_ref())?;
    let middle =
        |field: fn(&MainThread) -> f64| median(splits.iter().map(|s| field(s))).unwrap_or_default();
    let buckets = [
        middle(|s| s.on_cpu),
        middle(|s| s.waiting_for_cpu),
        middle(|s| s.in_kernel),
        middle(|s| s.sleeping),
        middle(|s| s.other),
    ]
    .map(round2);
    let [on_cpu, waiting_for_cpu, in_kernel, sleeping, other] = buckets;
    Some(MainThread {
        on_cpu,
        waiting_for_cpu,
        in_kernel,
        sleeping,
        other,
        accounted_ms: round2(buckets.iter().sum()),
        window_ms: round2(middle(|s| s.window_ms)),
        accounted_pct: round1(middle(|s| s.accounted_pct)),
        in_rows_ms: round2(middle(|s| s.in_rows_ms)),
        in_rows_pct: round1(middle(|s| s.in_rows_pct)),
        in_rows_uncounted: Vec::new(),
        runs: runs.fraction(splits.len()),
    })
}

fn opened_inside(runs: Runs) -> Option<OpenedInside> {
    let material = runs.having(|run| run.window.opened_inside.as_ref().filter(|o| o.material));
    match material {
        Some(all) => first_max_by(&all, |opened| opened.before_ms)
            .map(|&worst| OpenedInside { runs: runs.fraction(all.len()), ..worst.clone() }),
        None => runs.0[0].window.opened_inside.clone(),
    }
}

fn startup(runs: Runs) -> Option<Startup> {
    let all = runs.having(|run| run.window.startup.as_ref())?;
    if runs.len() == 1 {
        return Some(all[0].clone());
    }
    let values = |field: fn(&Startup) -> Option<f64>| -> Vec<f64> {
        all.iter().filter_map(|startup| field(startup)).collect()
    };
    let middle = |field| median_ms(values(field)).unwrap_or_default();
    let kinds: BTreeSet<&str> =
        all.iter().map(|s| s.kind.as_deref().unwrap_or("unknown")).collect();
    let labels: IndexSet<&String> = all.iter().flat_map(|startup| startup.reasons.keys()).collect();
    let reason = |label: &String| {
        let times = all.iter().map(|startup| startup.reasons.get(label).copied().unwrap_or(0.0));
        (label.clone(), median_ms(times).unwrap_or_default())
    };
    let mut reasons: IndexMap<String, f64> = labels.into_iter().map(reason).collect();
    reasons.sort_by(|_, a, _, b| b.total_cmp(a));
    let (ttid, ttfd) = (values(|s| s.ttid_ms), values(|s| s.ttfd_ms));
    Some(Startup {
        kind: Some(Vec::from_iter(kinds).join(" and ")),
        dur_ms: middle(|s| Some(s.dur_ms)),
        ttid_ms: median_ms(ttid.clone()),
        ttfd_ms: median_ms(ttfd.clone()),
        spread: runs.spreads([("ttid_ms", ttid), ("ttfd_ms", ttfd)]),
        reasons,
        from_window_start_ms: middle(|s| Some(s.from_window_start_ms)),
        from_window_end_ms: middle(|s| Some(s.from_window_end_ms)),
        in_window_ms: middle(|s| Some(s.in_window_ms)),
        startups: all.iter().filter_map(|startup| startup.startups).max(),
        runs: runs.fraction(all.len()),
    })
}
