//! Whether a trace holds what an analysis needs, so that a bad set stops at its first repeat.

use std::path::Path;

use echolot_analysis::survey::probe;
use echolot_device::Error;
use echolot_trace::{LossKind, ReadError, Trace};

/// Returns a warning about a trace that will do. Without `process`, the app is not looked for.
pub fn check(path: &Path, process: Option<&str>) -> Result<Option<&'static str>, Error> {
    let trace = match echolot_trace::read_file(path, &|_, _| {}) {
        Ok(trace) if trace.recording.seen.sched_switch => trace,
        Ok(_) | Err(ReadError::NoEvents) => {
            return Err(Error::failed(
                "the trace has no scheduler data, so `traced_probes` crashed or another tracer holds the kernel's buffer",
                "stop Android Studio's profiler and System Tracing, or restart the device",
            ));
        }
        Err(error) => return Err(Error::Failed(format!("the trace cannot be read: {error}"))),
    };
    process.map_or(Ok(()), |process| require_app(&trace, process))?;
    let is_full = trace.losses.iter().any(|loss| loss.kind == LossKind::BufferFull);
    Ok(is_full.then_some(
        "the buffer filled up, so the trace lacks its end; raise `runner.buffer_kb`, or lower `runner.duration_ms`",
    ))
}

fn require_app(trace: &Trace, process: &str) -> Result<(), Error> {
    let Ok(inside) = probe::inside(trace, process) else {
        return Err(Error::failed(
            format_args!(
                "the trace has no process {process}, so the app did not run or has another name"
            ),
            "check `project.process`, that the scenario starts the app, and `adb logcat -b crash`",
        ));
    };
    // The kernel writes the binder slices, also for an app that may not be traced.
    if inside.slices.iter().any(|row| !row.slice.starts_with("binder ")) {
        return Ok(());
    }
    let (cause, remedy) = match trace.recording.seen.atrace {
        true => (
            "the app is not profileable or did nothing",
            "install a build whose manifest has `<profileable android:shell=\"true\"/>`, and check that the scenario uses the app",
        ),
        false => (
            "with none of any other process either, atrace did not start or nothing happened",
            "check `runner.atrace_categories`, that the scenario uses the app, and `adb logcat -s perfetto atrace`",
        ),
    };
    Err(Error::failed(format_args!("the trace has no slices of {process}: {cause}"), remedy))
}
