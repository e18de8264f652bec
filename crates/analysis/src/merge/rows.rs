//! Merges detector and marker rows. Every row is measured in every run, and only then held
//! against the threshold and the cap, so a row just under them never reads as 0.

use echolot_report::{DetectorResult, Fraction, Markers, Number, Row, RowBelow};
use echolot_trace::Ns;

use super::Runs;
use crate::Groups;
use crate::detectors::{Identity, MOST_ROWS};
use crate::figures::{first_max_by, greatest, median, median_ms, ms};
use crate::finding::Finding;
use crate::settings::Settings;
use crate::tuning::Tuned;

/// How many unreported rows a detector keeps for `compare`, and from which size.
const MOST_BELOW: usize = 8;
const SMALLEST_BELOW_MS: f64 = 2.5;

/// One row in each run that was checked.
struct Repeated<'a>(Vec<Option<&'a Finding>>);

impl<'a> Repeated<'a> {
    fn gather(per_run: &[&'a [Finding]]) -> Vec<Self> {
        let mut rows = Groups::<_, Self>::default();
        for (run, findings) in per_run.iter().enumerate() {
            for finding in *findings {
                let row = rows.entry((&finding.location, &finding.qualifier));
                row.or_insert_with(|| Self(vec![None; per_run.len()])).0[run] = Some(finding);
            }
        }
        let mut rows: Vec<Self> = rows.into_values().collect();
        if per_run.len() > 1 {
            let rank = |row: &Self| {
                let values = row.values(|finding| Some(finding.metric()));
                let middle = median(values.clone()).unwrap_or_default();
                std::cmp::Reverse([middle, greatest(values).unwrap_or_default()].map(Ns::from_ms))
            };
            rows.sort_by_cached_key(rank);
        }
        rows
    }

    fn found(&self) -> impl Iterator<Item = &'a Finding> {
        self.0.iter().flatten().copied()
    }

    fn fired(&self) -> usize {
        self.found().filter(|finding| finding.fires).count()
    }

    /// One value per run, 0 where the work did not occur; empty if the row has no such column.
    fn values(&self, column: fn(&Finding) -> Option<Ns>) -> Vec<f64> {
        if self.found().all(|finding| column(finding).is_none()) {
            return Vec::new();
        }
        self.0.iter().map(|finding| finding.and_then(column).map_or(0.0, ms)).collect()
    }

    /// The run whose detail and stacks stand for all.
    fn example(&self) -> &'a Finding {
        let has_stack = |f: &Finding| f.stacks.as_ref().is_some_and(|stacks| stacks.with_stack > 0);
        first_max_by(self.found(), |f| (f.fires, has_stack(f), f.metric()))
            .expect("a row is gathered from a finding")
    }

    fn row(&self, runs: Runs) -> Row {
        let middle =
            |column: fn(&Finding) -> Option<Ns>| median_ms(self.found().filter_map(column).map(ms));
        Row {
            runs: runs.if_several(|| Fraction { some: self.fired(), of: self.0.len() }),
            count: Number(median(self.found().map(|f| f.count as f64)).unwrap_or_default()),
            self_ms: middle(|f| f.self_time),
            total_ms: middle(|f| Some(f.total)).unwrap_or_default(),
            max_ms: middle(|f| f.max),
            covered_ms: middle(|f| f.covered),
            unfinished: self.found().any(|f| f.unfinished),
            spread: runs.spreads([
                ("self_ms", self.values(|f| f.self_time)),
                ("total_ms", self.values(|f| Some(f.total))),
                ("max_ms", self.values(|f| f.max)),
            ]),
            ..self.example().row()
        }
    }

    fn below(&self, identity: Identity) -> RowBelow {
        let Row { location, thread, detail, .. } = self.example().row();
        let detail = detail.filter(|_| identity == Identity::WithDetail);
        RowBelow { location, thread, detail, values: self.values(|f| Some(f.metric())) }
    }
}

/// `index` counts the enabled detectors.
pub fn detector(runs: Runs, index: usize, tuned: &Tuned) -> DetectorResult {
    let detector = tuned.detector;
    let results = || runs.iter().map(|run| &run.detectors[index]);
    let checked: Vec<&[Finding]> = results().filter_map(|result| result.as_deref().ok()).collect();

    let (mut rows, mut rest) = (Vec::new(), Vec::new());
    for row in Repeated::gather(&checked) {
        if row.fired() > 0 && rows.len() < MOST_ROWS {
            rows.push(row.row(runs));
        } else {
            let values = row.values(|finding| Some(finding.metric()));
            rest.push((median_ms(values).unwrap_or_default(), row));
        }
    }
    rest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let kept = rest.iter().take(MOST_BELOW).take_while(|row| row.0 >= SMALLEST_BELOW_MS).count();

    DetectorResult {
        id: detector.id.to_owned(),
        title: detector.title.to_owned(),
        why: detector.why.to_owned(),
        params: tuned.params.clone(),
        params_source: if tuned.sources.is_empty() {
            "default".into()
        } else {
            tuned.sources.join("+")
        },
        defaults: Some(tuned.overridden.clone()).filter(|params| !params.is_empty()),
        identity: detector.identity.columns().iter().map(|&column| column.to_owned()).collect(),
        rows,
        below: rest[..kept].iter().map(|(_, row)| row.below(detector.identity)).collect(),
        unlisted_max_ms: rest.get(kept).map(|row| row.0).filter(|&ms| ms > 0.0),
        not_checked: results()
            .find_map(|r| r.as_ref().err().cloned())
            .filter(|_| checked.is_empty()),
        error: None,
        failed_runs: None,
    }
}

pub fn markers(runs: Runs, settings: &Settings) -> Markers {
    let per_run: Vec<&[Finding]> = runs.iter().map(|run| &run.markers.findings[..]).collect();
    let globs = crate::markers::globs(settings);
    let never_seen = |glob: &&String| runs.iter().all(|run| run.markers.absent.contains(glob));
    let in_trace: std::collections::BTreeSet<&String> =
        runs.iter().flat_map(|run| &run.markers.in_trace).collect();
    Markers {
        prefix: settings.temp_prefix.clone(),
        rows: Repeated::gather(&per_run).iter().map(|row| row.row(runs)).collect(),
        absent: globs.iter().filter(never_seen).cloned().collect(),
        in_trace: in_trace.into_iter().cloned().collect(),
        globs,
        unbuilt: None,
        removed: None,
    }
}
