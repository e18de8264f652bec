//! A scan as text, and the starter config that follows from it.

use echolot_text::inert;
use echolot_text::inert::yaml_string as quoted;

use super::{BenchmarkClass, Benchmarks, Scan};
use crate::gradle::Variant;

const VARIANTS_SHOWN: usize = 12;

impl Scan<'_> {
    /// The app, its variants and its benchmarks. Foreign text is inert.
    pub fn summary(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(app) = &self.app {
            lines.push(format!("App {}", app.module));
            let facts = [
                ("application id", &app.application_id),
                ("launcher", &app.launcher),
                ("Application", &app.application_class),
                ("process", &app.process),
                ("profileable by", &app.profileable_by),
            ];
            lines.extend(
                facts
                    .iter()
                    .filter_map(|(label, fact)| Some(format!("  {label:<15} {}", fact.as_ref()?))),
            );
            lines.extend([String::new(), "Variants (* is the one to measure)".to_owned()]);
        }
        let width = self
            .variants
            .iter()
            .take(VARIANTS_SHOWN)
            .map(|variant| variant.name.len())
            .max()
            .unwrap_or(0);
        lines.extend(
            self.variants
                .iter()
                .take(VARIANTS_SHOWN)
                .enumerate()
                .map(|(rank, variant)| variant_row(variant, rank == 0, width)),
        );
        if self.variants.len() > VARIANTS_SHOWN {
            lines.push(format!(
                "    and {} more, listed by --json",
                self.variants.len() - VARIANTS_SHOWN
            ));
        }
        for benchmarks in &self.benchmarks {
            lines.extend([String::new(), format!("Benchmarks in {}", benchmarks.module)]);
            lines.extend(
                benchmarks.tasks.iter().take(VARIANTS_SHOWN).map(|task| format!("  task {task}")),
            );
            for class in &benchmarks.classes {
                lines.push(format!(
                    "  {}: {}",
                    crate::syntax::simple_name(&class.name),
                    class.tests.join(", ")
                ));
                lines.extend(class.metrics.iter().map(|metric| format!("    section {metric}")));
            }
        }
        lines.iter().map(|line| inert::line(line).into_owned()).collect()
    }

    /// A whole `echolot.yml` that says where each value came from.
    pub fn starter_config(&self, temp_prefix: &str) -> String {
        let benchmark = self.benchmark();
        let sections = [
            self.project_section(benchmark.map(|(found, _)| &*found.tasks[0])),
            scenario_section(benchmark),
            runner_section(benchmark),
            self.instrumentation_section(temp_prefix),
        ];
        sections.map(|lines| lines.join("\n  ")).join("\n\n") + "\n"
    }

    /// A startup benchmark of this app's build if there is one, else any of its benchmarks.
    fn benchmark(&self) -> Option<(&Benchmarks<'_>, &BenchmarkClass)> {
        let ours = |found: &&Benchmarks| self.app.as_ref().is_none_or(|app| found.targets(app));
        let classes = self
            .benchmarks
            .iter()
            .filter(ours)
            .flat_map(|found| found.classes.iter().map(move |class| (found, class)));
        classes.min_by_key(|(_, class)| {
            (!class.startup, !class.name.contains("Startup"), !class.name.contains("Cold"))
        })
    }

    /// The variant that a benchmark's task installs, else the best to measure.
    fn measured_variant(&self, task: Option<&str>) -> Option<Variant> {
        let installs = |variant: &Variant| {
            let name = format!(":connected{}AndroidTest", crate::capitalized(&variant.name));
            task.is_some_and(|task| task.ends_with(&name))
        };
        let candidates = self.variants.iter().filter(|variant| !variant.debuggable);
        let derived = candidates.clone().map(Variant::for_baseline_profile_plugin);
        candidates.cloned().chain(derived).find(installs).or_else(|| self.variants.first().cloned())
    }

    fn project_section(&self, task: Option<&str>) -> Vec<String> {
        let variant = self.measured_variant(task);
        let variant = variant.as_ref();
        let id = variant.and_then(|variant| variant.application_id.as_deref());
        let package = id.unwrap_or("com.example.app");
        let process = self
            .app
            .as_ref()
            .and_then(|app| app.process.as_deref())
            .filter(|name| !name.starts_with([':', '$']));
        let mut lines = vec!["project:".to_owned(), format!("package: {}", quoted(package))];
        lines.push(format!("process: {}", quoted(&format!("{}*", process.unwrap_or(package)))));
        if let Some((variant, mapping)) =
            variant.and_then(|variant| Some((variant, variant.mapping.as_ref()?)))
        {
            let comment =
                if variant.minified.is_none() { "# if the build is minified: " } else { "" };
            lines.push(format!("{comment}mapping: {}", quoted(mapping)));
        }
        let evidence = id
            .and(variant.zip(self.app.as_ref()))
            .map(|(variant, app)| format!("variant {} of {}", variant.name, app.module));
        lines.extend(provenance(evidence, "a placeholder: no application id could be read"));
        lines
    }

    fn instrumentation_section(&self, temp_prefix: &str) -> Vec<String> {
        let mut lines = vec!["instrumentation:".to_owned()];
        lines.push(if self.allowed.is_empty() { "allowed: []" } else { "allowed:" }.to_owned());
        lines.extend(self.allowed.iter().map(|glob| format!("  - {}", quoted(glob))));
        lines.extend([
            format!("temp_prefix: {}", quoted(temp_prefix)),
            "cleanup: always".to_owned(),
        ]);
        let evidence =
            (!self.allowed.is_empty()).then(|| "the production sources of each module".to_owned());
        lines.extend(provenance(evidence, "no module was found"));
        lines
    }
}

fn variant_row(variant: &Variant, best: bool, width: usize) -> String {
    let minified = match variant.minified {
        Some(true) => "  minified",
        Some(false) => "",
        None => "  perhaps minified",
    };
    let (star, debuggable) =
        (if best { '*' } else { ' ' }, if variant.debuggable { "  debuggable" } else { "" });
    format!(
        "  {star} {:<width$}  {}{debuggable}{minified}",
        variant.name,
        variant.application_id.as_deref().unwrap_or("(id unknown)")
    )
}

fn scenario_section(benchmark: Option<(&Benchmarks, &BenchmarkClass)>) -> Vec<String> {
    let class = benchmark.map(|(_, class)| class);
    let name =
        class.map_or("coldStart".to_owned(), |class| crate::mark::words_joined(&class.tests[0]));
    let metric = class.and_then(|class| class.metrics.first());
    let mut lines = vec!["scenario:".to_owned(), format!("name: {}", quoted(&name))];
    let anchors = [
        ("start", "bindApplication", None, "the first slice of a cold start"),
        (
            "end",
            metric.map_or("?", String::as_str),
            metric.and(class).map(|class| format!("a TraceSectionMetric in {}", class.file)),
            "unknown: choose the slice that ends the scenario from `echolot probe TRACE`",
        ),
    ];
    for (key, glob, evidence, otherwise) in anchors {
        lines.extend([format!("{key}:"), format!("  name: {}", quoted(glob))]);
        lines.extend(provenance(evidence, otherwise).map(|line| format!("  {line}")));
    }
    lines
}

fn runner_section(benchmark: Option<(&Benchmarks, &BenchmarkClass)>) -> Vec<String> {
    let mut lines = vec!["runner:".to_owned()];
    match benchmark {
        Some((found, class)) => {
            lines.extend([
                "mode: gradle".to_owned(),
                format!("gradle_task: {}", quoted(&found.tasks[0])),
            ]);
            let argument = format!(
                "-Pandroid.testInstrumentationRunnerArguments.class={}#{}",
                class.name, class.tests[0]
            );
            lines.extend(["gradle_args:".to_owned(), format!("  - {}", quoted(&argument))]);
            if !found.gradle.build_root.is_empty() {
                lines.push(format!("project_root: {}", quoted(found.gradle.build_root)));
            }
        }
        None => {
            lines.extend(["mode: launch", "iterations: 5", "duration_ms: 20000"].map(str::to_owned))
        }
    }
    lines.extend(provenance(
        benchmark.map(|(_, class)| class.file.clone()),
        "no Macrobenchmark was found",
    ));
    lines
}

fn provenance(evidence: Option<String>, otherwise: &str) -> [String; 2] {
    let source = if evidence.is_some() { "derived" } else { "default" };
    [
        format!("_source: {source}"),
        format!("_evidence: {}", quoted(evidence.as_deref().unwrap_or(otherwise))),
    ]
}
