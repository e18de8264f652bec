//! Merges the device's state: the typical clock, and the worst heat and memory.

use echolot_report::{
    ComposeNames, Cpu, Environment, Fraction, Memory, SampledNames, Sampling, Thermal,
};

use super::Runs;
use crate::environment::with_missing;
use crate::figures::{
    first_max_by, greatest, least, median, median_count, median_ms, percent, round1,
};

pub fn merge(runs: Runs) -> Environment {
    with_missing(Environment {
        cpu: cpu(runs),
        thermal: thermal(runs),
        memory: memory(runs),
        sampling: sampling(runs),
        compose_names: compose_names(runs),
        missing: Vec::new(),
        device: runs.having(|run| run.environment.device.as_ref()).map(|all| all[0].clone()),
        debuggable: runs
            .having(|run| run.environment.debuggable.as_ref())
            .map(|all| all.contains(&&true)),
    })
}

fn cpu(runs: Runs) -> Option<Cpu> {
    let all = runs.having(|run| run.environment.cpu.as_ref())?;
    let each = |field: fn(&Cpu) -> f64| all.iter().map(move |cpu| field(cpu));
    let means = || each(|cpu| cpu.mean_mhz);
    Some(Cpu {
        mean_mhz: round1(median(means())?),
        min_mhz: least(each(|cpu| cpu.min_mhz))?,
        max_mhz: greatest(each(|cpu| cpu.max_mhz))?,
        on_cpu_ms: median_ms(each(|cpu| cpu.on_cpu_ms))?,
        measured_ms: median_ms(each(|cpu| cpu.measured_ms))?,
        mean_mhz_min: runs.if_several(|| least(means())).flatten(),
        mean_mhz_max: runs.if_several(|| greatest(means())).flatten(),
        runs: runs.fraction(all.len()),
    })
}

fn thermal(runs: Runs) -> Option<Thermal> {
    let all = runs.having(|run| run.environment.thermal.as_ref())?;
    let throttled: Vec<_> = all.iter().filter(|thermal| thermal.throttled).collect();
    Some(Thermal {
        throttled: !throttled.is_empty(),
        throttle_device: throttled.first().and_then(|thermal| thermal.throttle_device.clone()),
        throttled_runs: runs.if_several(|| Fraction { some: throttled.len(), of: all.len() }),
        runs: runs.fraction(all.len()),
        ..(*first_max_by(&all, |thermal| thermal.max_celsius)?).clone()
    })
}

fn memory(runs: Runs) -> Option<Memory> {
    let all = runs.having(|run| run.environment.memory.as_ref())?;
    let faults = median(all.iter().filter_map(|memory| memory.major_faults).map(|n| n as f64));
    Some(Memory {
        available_mb_min: least(all.iter().filter_map(|memory| memory.available_mb_min)),
        major_faults: faults.map(|faults| faults.round_ties_even() as u64),
    })
}

fn sampling(runs: Runs) -> Option<Sampling> {
    let all = runs.having(|run| run.environment.sampling.as_ref())?;
    let started: Vec<_> = all.iter().filter(|sampling| sampling.started).collect();
    let with_stack = started.iter().filter(|sampling| sampling.with_stack > 0).count();
    let minified = |names: &&SampledNames| percent(names.minified as f64, names.methods as f64);
    Some(Sampling {
        hz: all[0].hz.filter(|&hz| all.iter().all(|sampling| sampling.hz == Some(hz))),
        started: !started.is_empty(),
        samples: median_count(started.iter().map(|sampling| sampling.samples)),
        with_stack: median_count(started.iter().map(|sampling| sampling.with_stack)),
        names: first_max_by(all.iter().filter_map(|s| s.names.as_ref()), minified).cloned(),
        runs: runs.fraction(started.len()),
        runs_with_stack: runs.if_several(|| Fraction { some: with_stack, of: started.len() }),
    })
}

fn compose_names(runs: Runs) -> Option<ComposeNames> {
    let all = runs.having(|run| run.environment.compose_names.as_ref())?;
    let calls = || all.iter().map(|names| names.calls).filter(|&calls| calls > 0);
    Some(ComposeNames {
        asked: all.iter().any(|names| names.asked),
        calls: median_count(calls()),
        runs: runs.fraction(calls().count()),
    })
}
