//! What ART and the GPU driver did for the app, and whether its code ran compiled.

use echolot_report::{Compilation, Runtime, Work};
use echolot_trace::Ns;

use crate::figures::ms;
use crate::fold;
use crate::recorded::Data;
use crate::scope::Scope;
use crate::scope::names::{ByName, NameFilter};
use crate::scope::threads::lineage;

/// Without a compile filter, this many JIT compilations a second of window mean that the code
/// started out interpreted.
const BUSY_JIT_PER_SECOND: f64 = 50.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Job {
    Jit,
    ClassLoading,
    Verification,
    Shaders,
}

fn job_of(name: &str) -> Option<Job> {
    match name {
        "shader_compile" => Some(Job::Shaders),
        _ if name.starts_with("JIT compiling ") => Some(Job::Jit),
        _ if name.starts_with("VerifyClass ") => Some(Job::Verification),
        _ => fold::is_class_descriptor(name).then_some(Job::ClassLoading),
    }
}

pub fn measure(scope: &Scope) -> Runtime {
    let jobs = ByName::new(scope.trace, job_of);
    let mut done = [(0, Ns::ZERO); 4];
    for section in scope.all_sections() {
        let Some(job) = jobs.get(section.slice.name) else { continue };
        let is_nested = || scope.ancestors(&section).any(|outer| jobs.get(outer.name) == Some(job));
        if job != Job::ClassLoading || !is_nested() {
            done[job as usize].0 += 1;
            done[job as usize].1 += section.len();
        }
    }
    let [jit, class_loading, verification, shaders] =
        done.map(|(count, time)| Work { count, ms: ms(time) });
    let compile_filter = compile_filter(scope);
    let (verdict, evidence) = verdict(scope, compile_filter.as_deref(), jit);
    Runtime { jit, class_loading, verification, shaders, compile_filter, verdict, evidence }
}

/// From ART's `location=… status=… filter=… reason=…`, written when it opens the app's code.
fn compile_filter(scope: &Scope) -> Option<String> {
    let (trace, main) = (scope.trace, scope.app.main?);
    let is_location = NameFilter::prefix(trace, "location=");
    let install_dir = format!("/{}-", scope.symbols.package);
    let slices = scope.slices(main);
    let own = slices.iter().filter(|slice| is_location.matches(slice.name)).find(|&slice| {
        // With no compiled file the location reads `error`, and only the parent names the APK.
        lineage(slices, slice).take(3).any(|slice| trace[slice.name].contains(&install_dir))
    })?;
    trace[own.name].split(' ').find_map(|word| word.strip_prefix("filter=")).map(str::to_owned)
}

fn verdict(scope: &Scope, filter: Option<&str>, jit: Work) -> (Compilation, String) {
    let jit_rate = jit.count as f64 / (scope.window.len().as_ms() / 1000.0).max(1.0);
    let (verdict, evidence) = match filter {
        Some(filter @ ("speed-profile" | "space-profile" | "everything-profile")) => {
            (Compilation::Compiled, format!("compiled with a profile ({filter})"))
        }
        Some(filter @ ("speed" | "space" | "everything")) => (
            Compilation::Compiled,
            format!("compiled whole ({filter}), which a Baseline Profile is not"),
        ),
        Some(filter) if filter != "unknown" => (
            Compilation::NotCompiled,
            format!("the compile filter is {filter}, so no Baseline Profile was in effect"),
        ),
        _ if !Data::Runtime.is_in(scope.trace, None) => {
            (Compilation::Unknown, format!("no ART slices: {}", Data::Runtime.fix()))
        }
        _ if jit_rate >= BUSY_JIT_PER_SECOND => (
            Compilation::NotCompiled,
            "the trace names no compile filter, but the JIT was busy throughout".to_owned(),
        ),
        _ => (Compilation::Unknown, "the trace names no compile filter".to_owned()),
    };
    (verdict, evidence)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Scene;

    fn opening(location: &str) -> Runtime {
        let mut scene = Scene::new();
        scene.on_main(&[
            (
                "location=/system/framework/oat/x.odex status=up-to-date filter=speed reason=boot",
                10.0,
                1.0,
            ),
            ("OpenDexFilesFromOat(/data/app/~~a/com.example.app-b/base.apk)", 20.0, 5.0),
            (location, 21.0, 1.0),
            ("Lcom/example/Outer;", 30.0, 4.0),
            ("Lcom/example/Inner;", 31.0, 2.0),
        ]);
        scene.report().runtime.unwrap()
    }

    #[test]
    fn the_apps_own_filter_decides() {
        let profiled =
            opening("location=/data/app/~~a/com.example.app-b/oat/base.odex filter=speed-profile");
        assert_eq!(profiled.verdict, Compilation::Compiled);
        let bare =
            opening("location=error status=io-error-no-oat filter=run-from-apk reason=unknown");
        assert_eq!(
            (bare.verdict, bare.compile_filter.as_deref()),
            (Compilation::NotCompiled, Some("run-from-apk"))
        );
        assert_eq!(opening("something else").verdict, Compilation::Unknown);
    }

    #[test]
    fn only_outermost_class_loads_count() {
        assert_eq!(opening("x").class_loading, Work { count: 1, ms: 4.0 });
    }
}
