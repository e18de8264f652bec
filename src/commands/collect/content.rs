//! Whether a trace holds what an analysis needs, so that a bad set stops at its first repeat.

use std::path::Path;

use echolot_analysis::survey::probe;
use echolot_device::Error;
use echolot_trace::Trace;

/// Without `process`, only the scheduler data is checked.
pub fn check(path: &Path, process: Option<&str>) -> Result<(), Error> {
    let trace = echolot_trace::read_file(path, &|_, _| {})
        .map_err(|error| Error::Failed(format!("the recorded trace cannot be read: {error}")))?;
    check_content(&trace, process)
}

fn check_content(trace: &Trace, process: Option<&str>) -> Result<(), Error> {
    if !trace.recording.seen.sched_switch {
        return Err(Error::failed(
            "the trace has no scheduler data, so `traced_probes` crashed or another tracer holds the kernel's buffer",
            "stop Android Studio's profiler and System Tracing, or restart the device",
        ));
    }
    let Some(process) = process else { return Ok(()) };
    let Ok(inside) = probe::inside(trace, process) else {
        return Err(Error::failed(
            format_args!(
                "the trace has no process {process}, so the app did not run or has another name"
            ),
            "check `project.process`, that the scenario starts the app, and `adb logcat -b crash`",
        ));
    };
    // The kernel writes the binder slices, also for an app that may not be traced.
    let is_the_apps = |row: &probe::SliceRow| !row.slice.starts_with("binder ");
    if !inside.slices.iter().any(is_the_apps) {
        return Err(Error::failed(
            format_args!(
                "the trace has no slices of {process}, so the app is not profileable or did nothing"
            ),
            "install a build whose manifest has `<profileable android:shell=\"true\"/>`, and check that the scenario uses the app",
        ));
    }
    Ok(())
}
