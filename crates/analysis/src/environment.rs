//! The state of the device during the window.

use echolot_report::{
    ComposeNames, Cpu, Device, Environment, Memory, SampledNames, Sampling, Thermal,
};
use echolot_text::Glob;
use echolot_trace::{Counter, CounterTrack, Ns};

use crate::Groups;
use crate::detectors::COMPOSABLE_GLOB;
use crate::figures::{first_max_by, greatest, least, ms, round1};
use crate::scope::Scope;
use crate::scope::names::NameFilter;
use crate::span::Span;

pub fn measure(scope: &Scope) -> Environment {
    with_missing(Environment {
        cpu: cpu(scope),
        thermal: thermal(scope),
        memory: memory(scope),
        sampling: sampling(scope),
        compose_names: compose_names(scope),
        missing: Vec::new(),
        device: scope.trace.device.fingerprint.as_deref().map(device),
        debuggable: debuggable(scope),
    })
}

/// A fingerprint begins `brand/product/device:`. Emulator images have "sdk" in the product;
/// Cuttlefish's and Genymotion's devices have their own prefixes.
fn device(fingerprint: &str) -> Device {
    let mut names = fingerprint.split(['/', ':']).skip(1);
    let (product, device) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    let emulator = product.split('_').any(|word| word == "sdk")
        || ["vsoc_", "vbox"].iter().any(|prefix| device.starts_with(prefix));
    Device { fingerprint: echolot_text::inert::cut(fingerprint, 200).into_owned(), emulator }
}

fn debuggable(scope: &Scope) -> Option<bool> {
    let mut packages = scope.trace.packages.iter();
    Some(packages.find(|package| scope.trace[package.name] == *scope.app.package())?.debuggable)
}

pub fn with_missing(mut environment: Environment) -> Environment {
    let blocks = [
        ("cpu", environment.cpu.is_none()),
        ("memory", environment.memory.is_none()),
        ("thermal", environment.thermal.is_none()),
    ];
    environment.missing = blocks.iter().filter(|b| b.1).map(|b| b.0.to_owned()).collect();
    environment
}

/// Each value for as long as it held within `span`: until the next sample.
fn held(counter: &Counter, span: Span) -> impl Iterator<Item = (Ns, f64)> {
    let first = counter.ts.partition_point(|&ts| ts <= span.start).saturating_sub(1);
    (first..counter.ts.len())
        .take_while(move |&at| counter.ts[at] < span.end)
        .map(move |at| {
            let until = counter.ts.get(at + 1).copied().unwrap_or(Ns::MAX);
            (Span::new(counter.ts[at], until).clip(span).len(), counter.values[at])
        })
        .filter(|(time, _)| *time > Ns::ZERO)
}

fn sampled(counter: &Counter, window: Span) -> impl Iterator<Item = f64> {
    let samples = counter.ts.iter().zip(&counter.values);
    samples.filter(move |(ts, _)| (window.start..=window.end).contains(ts)).map(|(_, &value)| value)
}

fn cpu(scope: &Scope) -> Option<Cpu> {
    let clocks: Groups<u16, &Counter> = (scope.trace.counters.iter())
        .filter_map(|counter| match counter.track {
            CounterTrack::CpuFrequency { cpu } => Some((cpu, counter)),
            _ => None,
        })
        .collect();
    let (mut on_cpu, mut measured, mut weighted) = (Ns::ZERO, Ns::ZERO, 0.0);
    let (mut slowest, mut fastest) = (f64::MAX, 0.0_f64);
    for running in scope.threads().flat_map(|t| scope.stretches(t)).filter(|s| s.is_running()) {
        on_cpu += running.span.len();
        let Some(clock) = running.state.cpu.and_then(|cpu| clocks.get(&cpu)) else { continue };
        for (time, khz) in held(clock, running.span) {
            measured += time;
            weighted += khz * time.as_ms();
            (slowest, fastest) = (slowest.min(khz), fastest.max(khz));
        }
    }
    let mhz = |khz: f64| round1(khz / 1000.0);
    (measured > Ns::ZERO).then(|| Cpu {
        mean_mhz: mhz(weighted / measured.as_ms()),
        min_mhz: mhz(slowest),
        max_mhz: mhz(fastest),
        on_cpu_ms: ms(on_cpu),
        measured_ms: ms(measured),
        ..Cpu::default()
    })
}

fn thermal(scope: &Scope) -> Option<Thermal> {
    let (mut zones, mut devices) = (Vec::new(), Vec::new());
    for counter in &scope.trace.counters {
        match counter.track {
            CounterTrack::Temperature { zone } => {
                zones.extend(greatest(sampled(counter, scope.window)).map(|most| (zone, most)));
            }
            CounterTrack::CoolingDevice { device } => {
                let levels = held(counter, scope.window).map(|(_, level)| level);
                devices.extend(greatest(levels).map(|most| (device, most)));
            }
            _ => {}
        }
    }
    let hottest = first_max_by(zones, |zone| zone.1);
    let highest = first_max_by(devices, |device| device.1);
    let throttling = highest.filter(|device| device.1 > 0.0);
    (hottest.is_some() || highest.is_some()).then(|| Thermal {
        max_celsius: hottest.map(|zone| round1(zone.1 / 1000.0)),
        hottest_zone: hottest.map(|zone| scope.trace[zone.0].to_owned()),
        throttled: throttling.is_some(),
        throttle_device: throttling.map(|device| scope.trace[device.0].to_owned()),
        ..Thermal::default()
    })
}

fn memory(scope: &Scope) -> Option<Memory> {
    let values = |track: CounterTrack| -> Vec<f64> {
        let counters = scope.trace.counters.iter().filter(|counter| counter.track == track);
        counters.flat_map(|counter| sampled(counter, scope.window)).collect()
    };
    let available_mb_min = least(values(CounterTrack::MemAvailable)).map(|b| round1(b / 1e6));
    let faults = Some(values(CounterTrack::MajorFaults)).filter(|faults| faults.len() >= 2);
    let major_faults = faults.and_then(|f| Some((greatest(f.clone())? - least(f)?) as u64));
    (available_mb_min.is_some() || major_faults.is_some())
        .then_some(Memory { available_mb_min, major_faults })
}

fn asked_for(scope: &Scope, data_source: &str) -> bool {
    let config = scope.trace.recording.config.as_ref();
    config.is_some_and(|config| config.data_sources.iter().any(|name| name == data_source))
}

fn sampling(scope: &Scope) -> Option<Sampling> {
    let (trace, window) = (scope.trace, scope.window);
    if !trace.recording.sampler_started && !asked_for(scope, "linux.perf") {
        return None;
    }
    let own: Vec<_> = (trace.samples.iter())
        .filter(|s| window.contains(s.ts) && trace[s.thread].process == Some(scope.app.id))
        .collect();
    let stacks = || own.iter().filter_map(|sample| sample.stack);
    let names: SampledNames = scope.symbols.names_on(stacks());
    Some(Sampling {
        hz: trace.recording.config.as_ref().and_then(|config| config.sampling_hz),
        started: trace.recording.sampler_started,
        samples: own.len(),
        with_stack: stacks().count(),
        names: (names.methods > 0).then_some(names),
        ..Sampling::default()
    })
}

fn compose_names(scope: &Scope) -> Option<ComposeNames> {
    let composable = NameFilter::any_of(scope.trace, [Glob::new(COMPOSABLE_GLOB)]);
    let calls = scope.main_sections().filter(|s| composable.matches(s.slice.name)).count();
    let asked = asked_for(scope, "track_event");
    (asked || calls > 0).then_some(ComposeNames { asked, calls, runs: None })
}

#[cfg(test)]
mod tests {
    use crate::testing::Scene;

    #[test]
    fn the_clock_is_weighted_by_the_time_that_the_app_ran() {
        let mut scene = Scene::new();
        scene.on_main(&[("work", 10.0, 40.0)]);
        scene.t.timeline(scene.main, 10.0).run_on(1, 40.0);
        scene.t.cpu_frequency(1, 2.0, 1_000_000);
        scene.t.cpu_frequency(1, 40.0, 2_000_000);
        scene.t.cpu_frequency(0, 2.0, 300_000);
        let environment = scene.report().environment;
        let cpu = environment.cpu.unwrap();
        assert_eq!((cpu.mean_mhz, cpu.min_mhz, cpu.max_mhz), (1250.0, 1000.0, 2000.0));
        assert_eq!(environment.missing, ["memory", "thermal"]);
    }

    #[test]
    fn cooling_holds_from_before_the_window_but_temperatures_do_not() {
        let mut scene = Scene::new();
        scene.on_main(&[("work", 10.0, 40.0)]);
        scene.t.cooling("cpufreq-big", 2.0, 3);
        scene.t.temperature("soc", 2.0, 90.0);
        scene.t.temperature("soc", 20.0, 61.5);
        scene.t.memory(15.0, 500_000, 10);
        scene.t.memory(45.0, 400_000, 17);
        let environment = scene.report().environment;
        let (thermal, memory) = (environment.thermal.unwrap(), environment.memory.unwrap());
        assert_eq!(thermal.max_celsius, Some(61.5));
        assert_eq!(thermal.throttle_device.as_deref(), Some("cpufreq-big"));
        assert_eq!((memory.available_mb_min, memory.major_faults), (Some(409.6), Some(7)));
    }
}
