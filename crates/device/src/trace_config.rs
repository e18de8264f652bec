//! The trace config, in Perfetto's text format.
//!
//! A device ignores a data source or ftrace event that it lacks, but refuses a config with a field
//! that its Perfetto does not know. So fields depend on the Android version.

use echolot_project::config::Runner;

pub const ANDROID_10: u32 = 29;
pub const ANDROID_11: u32 = 30;
pub const ANDROID_12: u32 = 31;
pub const ANDROID_13: u32 = 33;

const EVENTS: [&str; 8] = [
    "sched/sched_switch",
    "sched/sched_waking",
    "sched/sched_process_exit",
    "sched/sched_process_free",
    "task/task_newtask",
    "task/task_rename",
    "binder/binder_transaction",
    "binder/binder_transaction_received",
];
const ENVIRONMENT_EVENTS: [&str; 4] = [
    "power/cpu_frequency",
    "sched/sched_blocked_reason",
    "thermal/thermal_temperature",
    "thermal/cdev_update",
];
/// Names of processes and packages have their own buffer, where events cannot crowd them out.
const NAMES_BUFFER_KB: u64 = 4096;

/// Every name in it has passed [`crate::plan::is_plain_name`] or the config's like check.
pub struct TraceConfig<'a> {
    pub runner: &'a Runner,
    pub sdk: u32,
    pub duration_ms: u64,
    pub categories: Vec<&'a str>,
    pub apps: Vec<&'a str>,
}

impl TraceConfig<'_> {
    pub fn text(&self) -> String {
        let runner = self.runner;
        let mut buffers = vec![runner.buffer_kb];
        buffers.extend(runner.sampling_hz.map(|_| runner.buffer_kb));
        let names = buffers.len();
        buffers.push(NAMES_BUFFER_KB);

        let mut text = format!("duration_ms: {}\n", self.duration_ms);
        for size in buffers {
            text += &format!("buffers {{ size_kb: {size} fill_policy: DISCARD }}\n");
        }
        let mut source = |name: &str, buffer: usize, options: &str| {
            text += &format!(
                "data_sources {{ config {{ name: \"{name}\" target_buffer: {buffer} {options} }} }}\n"
            );
        };
        source("linux.ftrace", 0, &self.ftrace());
        let scan = "process_stats_config { scan_all_processes_on_start: true }";
        source("linux.process_stats", names, scan);
        source("android.packages_list", names, "");
        source("android.surfaceflinger.frametimeline", 0, "");
        if runner.environment {
            let periods = "sys_stats_config { meminfo_period_ms: 1000 vmstat_period_ms: 1000 }";
            source("linux.sys_stats", 0, periods);
        }
        if let Some(hz) = runner.sampling_hz {
            let stacks = "callstack_sampling { kernel_frames: false }";
            let sampling =
                format!("perf_event_config {{ timebase {{ frequency: {hz} }} {stacks} }}");
            source("linux.perf", 1, &sampling);
        }
        if runner.compose_names {
            let only = r#"track_event_config { disabled_categories: "*" enabled_categories: "rendering" }"#;
            source("track_event", 0, only);
        }
        text
    }

    fn ftrace(&self) -> String {
        let environment = if self.runner.environment { &ENVIRONMENT_EVENTS[..] } else { &[] };
        let mut text = "ftrace_config {\n".to_owned();
        for (field, values) in [
            ("ftrace_events", &EVENTS[..]),
            ("ftrace_events", environment),
            ("atrace_categories", &self.categories),
            ("atrace_apps", &self.apps),
        ] {
            text.extend(values.iter().map(|value| format!("  {field}: \"{value}\"\n")));
        }
        if self.sdk >= ANDROID_11 {
            text += "  compact_sched { enabled: true }\n";
        }
        // Names the kernel function behind an I/O wait, where the build lets Perfetto read them.
        if self.sdk >= ANDROID_13 && self.runner.environment {
            text += "  symbolize_ksyms: true\n";
        }
        text + "}"
    }
}
