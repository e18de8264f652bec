//! What a checkout says about its app: the module, its variants and its benchmarks.

mod benchmarks;
mod text;

use indexmap::IndexSet;
use serde::Serialize;

pub use benchmarks::{BenchmarkClass, Benchmarks};

use crate::gradle::{App, BuildType, Flavor, Gradle, Variant};

#[derive(Serialize)]
pub struct Scan<'g> {
    pub root: String,
    pub app: Option<App<'g>>,
    /// Every app module, this one included.
    pub apps: Vec<String>,
    pub flavors: Vec<Flavor>,
    pub build_types: Vec<BuildType>,
    pub variants: Vec<Variant>,
    pub benchmarks: Vec<Benchmarks<'g>>,
    pub allowed: IndexSet<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("{wanted} is not an app module; {}", if .apps.is_empty() { "none was found".to_owned() } else { format!("choose one of {}", .apps.join(", ")) })]
pub struct NoSuchApp {
    pub(crate) wanted: String,
    pub(crate) apps: Vec<String>,
}

impl<'g> Scan<'g> {
    /// Describes the named app module, else the likeliest.
    pub fn new(gradle: &'g Gradle, module: Option<&str>) -> Result<Self, NoSuchApp> {
        let found = gradle.apps();
        let apps: Vec<String> = found.iter().map(|app| app.module.clone()).collect();
        let app = found.into_iter().find(|app| module.is_none_or(|name| app.is_named(name)));
        if let (None, Some(wanted)) = (&app, module) {
            return Err(NoSuchApp { wanted: wanted.to_owned(), apps });
        }
        let variants = app.as_ref().map(|app| gradle.variants(app.gradle)).unwrap_or_default();
        let mut notes = match &app {
            Some(app) => app_notes(app, if module.is_some() { &[] } else { &apps }),
            None => vec!["No app module or launcher activity was found. Run this in the app's checkout, or pass --root.".to_owned()],
        };
        notes.extend(
            variants.unknowns.iter().map(|unknown| format!("Only Gradle can tell: {unknown}.")),
        );
        let root = gradle.checkout.root();
        Ok(Self {
            root: std::path::absolute(root).as_deref().unwrap_or(root).display().to_string(),
            allowed: allowed(gradle, app.as_ref()),
            app,
            apps,
            flavors: variants.flavors,
            build_types: variants.build_types,
            variants: variants.variants,
            benchmarks: benchmarks::find(gradle),
            notes,
        })
    }
}

fn app_notes(app: &App, all: &[String]) -> Vec<String> {
    let mut notes = app.problems.clone();
    let module = &app.module;
    if all.len() > 1 {
        notes.push(format!(
            "There are several apps: {}. This describes {module}; choose another with --module.",
            all.join(", ")
        ));
    }
    match app.launchers.as_slice() {
        [] => notes.push(format!(
            "{module} has no launcher activity in the sources, so set runner.activity."
        )),
        [_] => {}
        several => notes.push(format!(
            "{module} has several launcher activities: {}. Set runner.activity to choose.",
            several.join(", ")
        )),
    }
    if app.application_id.is_none() {
        notes.push(format!("The applicationId of {module} could not be read. Take it from `adb shell pm list packages -3`."));
    }
    if !app.profileable {
        notes.push(format!(
            "{module} is not profileable, so a release build may show no sections or samples of its own. Add <profileable android:shell=\"true\" /> inside <application>."
        ));
    }
    notes
}

/// The production sources of the app's build, with sibling modules folded into `*`.
fn allowed(gradle: &Gradle, app: Option<&App>) -> IndexSet<String> {
    let mut globs = IndexSet::new();
    for module in &gradle.modules {
        if module.builds_plugins
            || module.applies("com.android.test")
            || app.is_some_and(|app| app.gradle.build_root != module.build_root)
        {
            continue;
        }
        let kept = 1 + module.build_root.split_terminator('/').count();
        let segments = module.directory.split_terminator('/').enumerate();
        let folded: Vec<_> = segments
            .map(
                |(depth, name)| {
                    if depth < kept { echolot_text::Glob::escape(name) } else { "*".to_owned() }
                },
            )
            .collect();
        for set in ["src/main", "src/androidMain"] {
            if gradle.checkout.root().join(module.directory).join(set).is_dir() {
                globs.insert(crate::walk::join(&folded.join("/"), set));
            }
        }
    }
    globs
}
