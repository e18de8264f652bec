//! Makes one report of one or more runs.

mod causes;
mod environment;
mod rows;
pub(crate) mod selection;
#[cfg(test)]
mod tests;
mod window;

use echolot_report::{
    Charts, DetectorResult, DetectorState, Fraction, Problem, REPORT_SCHEMA, Report, Spread,
    Spreads, Summary, Trust,
};

use crate::figures::{greatest, least, median, percent, round1};
use crate::run::Run;
use crate::settings::Settings;
use crate::{Groups, stats};

/// The caller fills in what analysis cannot know: the time, the config's origin, source places.
///
/// # Panics
/// If there is no run.
pub fn merge(all: &[Run], settings: &Settings) -> Report {
    let (kept, left_out) = selection::split(all);
    let runs = Runs(&kept);
    let tuned = settings.tuning.enabled().enumerate();
    let detectors: Vec<_> =
        tuned.map(|(index, tuned)| rows::detector(runs, index, tuned)).collect();
    Report {
        schema: REPORT_SCHEMA,
        trace: kept[0].path.clone(),
        traces: runs.if_several(|| runs.iter().map(|run| run.path.clone()).collect()),
        runs: runs.if_several(|| runs.len()),
        left_out,
        trust: Some(trust(runs)),
        summary: summary(&detectors, settings),
        window: window::merge(runs, all),
        causes: Some(causes::merge(runs)),
        threads: causes::threads(runs),
        background: causes::background(runs),
        runtime: Some(causes::runtime(runs)),
        frames: causes::frames(runs),
        environment: environment::merge(runs),
        markers: rows::markers(runs, settings),
        detectors,
        charts: charts(runs),
        ..Report::default()
    }
}

/// The runs that enter the figures; never empty. Keys that only repeats have are `None` for one.
#[derive(Clone, Copy)]
struct Runs<'a>(&'a [&'a Run]);

impl<'a> Runs<'a> {
    fn len(self) -> usize {
        self.0.len()
    }

    fn iter(self) -> impl Iterator<Item = &'a Run> + Clone {
        self.0.iter().copied()
    }

    /// One block from each run that has it; `None` if none does.
    fn having<T>(self, block: impl Fn(&'a Run) -> Option<&'a T>) -> Option<Vec<&'a T>> {
        Some(self.iter().filter_map(block).collect::<Vec<_>>()).filter(|all| !all.is_empty())
    }

    fn if_several<T>(self, value: impl FnOnce() -> T) -> Option<T> {
        (self.len() > 1).then(value)
    }

    fn fraction(self, some: usize) -> Option<Fraction> {
        self.if_several(|| Fraction { some, of: self.len() })
    }

    fn spreads<const N: usize>(self, figures: [(&str, Vec<f64>); N]) -> Spreads {
        let wanted = figures.into_iter().filter(|(_, values)| self.len() > 1 && !values.is_empty());
        wanted.map(|(key, values)| (key.to_owned(), spread(values))).collect()
    }
}

fn spread(values: Vec<f64>) -> Spread {
    let resolves_ms = stats::shift(&values, &values, 0.0).map(|shift| shift.resolves_ms);
    let middle = median(values.iter().copied()).filter(|&middle| middle > 0.0);
    Spread {
        min: least(values.iter().copied()).unwrap_or_default(),
        max: greatest(values.iter().copied()).unwrap_or_default(),
        resolves_pct: resolves_ms.zip(middle).map(|(ms, middle)| round1(percent(ms, middle))),
        resolves_ms,
        values,
    }
}

fn trust(runs: Runs) -> Trust {
    let mut problems = Groups::<&str, (Problem, usize)>::default();
    for run in runs.iter() {
        for problem in &run.trust.problems {
            let first =
                || (Problem { trace: runs.if_several(|| run.path.clone()), ..problem.clone() }, 0);
            problems.entry(&problem.id).or_insert_with(first).1 += 1;
        }
    }
    let problems =
        problems.into_values().map(|(p, count)| Problem { runs: runs.fraction(count), ..p });
    Trust {
        verdict: runs.iter().map(|run| run.trust.verdict).max().unwrap_or_default(),
        problems: problems.collect(),
    }
}

fn summary(detectors: &[DetectorResult], settings: &Settings) -> Summary {
    let ids = |wanted: fn(DetectorState) -> bool| -> Vec<String> {
        detectors.iter().filter(|d| wanted(d.state())).map(|d| d.id.clone()).collect()
    };
    let fired_ids = ids(|state| matches!(state, DetectorState::Fired(_)));
    let disabled = settings.tuning.0.iter().filter(|tuned| !tuned.enabled);
    Summary {
        detectors_run: detectors.len(),
        detectors_fired: fired_ids.len(),
        fired_ids,
        absent_ids: disabled.map(|tuned| tuned.detector.id.to_owned()).collect(),
        not_checked_ids: ids(|state| state == DetectorState::NotChecked),
    }
}

fn charts(runs: Runs) -> Charts {
    let mut by_length: Vec<&Run> = runs.iter().collect();
    by_length.sort_by(|a, b| a.window.duration_ms.total_cmp(&b.window.duration_ms));
    Charts {
        timeline: by_length[(runs.len() - 1) / 2].causes.timeline.clone(),
        frames: runs.iter().flat_map(|run| &run.frames).flat_map(|f| f.1.clone()).collect(),
    }
}
