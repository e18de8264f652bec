//! Leaves out repeats that measured something else than the others.

use echolot_report::{Anchor, Bounds, LeftOut};

use crate::Groups;
use crate::figures::first_max_by;
use crate::run::Run;

/// Each rule applies to the runs that the earlier ones kept, unless it would leave none.
pub fn split(all: &[Run]) -> (Vec<&Run>, Vec<LeftOut>) {
    let mut kept: Vec<&Run> = all.iter().collect();
    let mut left_out = Vec::new();
    let mut apply = |kept: &mut Vec<&Run>, objection: &dyn Fn(&Run) -> Option<String>| {
        if kept.iter().any(|run| objection(run).is_none()) {
            kept.retain(|run| {
                let reason = objection(run).map(|reason| match &run.damage {
                    Some(damage) => format!("{damage}, and {reason}"),
                    None => reason,
                });
                left_out.extend(
                    reason.clone().map(|reason| LeftOut { trace: run.path.clone(), reason }),
                );
                reason.is_none()
            });
        }
    };
    apply(&mut kept, &|run| missed("start", &run.window.start_anchor));
    apply(&mut kept, &|run| missed("end", &run.window.end_anchor));

    let launch_kind = |run: &Run| run.window.measured_launch()?.kind.clone();
    if let Some(usual) =
        commonest(kept.iter().filter_map(|run| launch_kind(run)), "cold".to_owned())
    {
        apply(&mut kept, &|run| {
            let kind = launch_kind(run).filter(|kind| *kind != usual)?;
            Some(format!("it is a {kind} start among {usual} ones"))
        });
    }

    let bounds = kept.iter().filter_map(|run| run.window.bounds);
    if let Some(usual) = commonest(bounds, Bounds::LaunchToFullDisplay) {
        apply(&mut kept, &|run| {
            let bounds = run.window.bounds.filter(|&bounds| bounds != usual)?;
            Some(format!("its window runs {}, the others' {}", bounds.describe(), usual.describe()))
        });
    }
    (kept, left_out)
}

pub fn missed_anchor(run: &Run) -> Option<String> {
    missed("start", &run.window.start_anchor).or_else(|| missed("end", &run.window.end_anchor))
}

fn missed(which: &str, anchor: &Option<Anchor>) -> Option<String> {
    let anchor = anchor.as_ref().filter(|anchor| anchor.matches == 0)?;
    Some(format!("the {which} anchor {} matched nothing", anchor.glob))
}

fn commonest<T: Eq + std::hash::Hash>(values: impl Iterator<Item = T>, on_a_tie: T) -> Option<T> {
    let mut counts = Groups::<T, usize>::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    first_max_by(counts, |(value, count)| (*count, *value == on_a_tie)).map(|(value, _)| value)
}
