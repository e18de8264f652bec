//! The Gradle modules of a checkout, read from their scripts. No script is ever run.

mod android;
mod apps;
mod logic;
mod manifest;
mod script;
mod values;
mod variants;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;

pub use apps::App;
pub use variants::{BuildType, Flavor, Variant, Variants};

use crate::Checkout;
use crate::walk::{File, parent};
use logic::{Applied, Logic};
use script::Statement;
use values::{Definitions, Scope};

const SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

pub struct Gradle<'c> {
    pub checkout: &'c Checkout,
    pub modules: Vec<Module<'c>>,
    logic: Logic<'c>,
}

pub struct Module<'c> {
    pub directory: &'c str,
    pub script: Option<&'c File>,
    /// The directory of the settings file that it belongs to.
    pub build_root: &'c str,
    pub builds_plugins: bool,
    applied: Applied,
    own: Definitions,
    /// From catalogs, `gradle.properties` and the root script.
    shared: Rc<Definitions>,
}

/// `:a:b` for the directory `a/b`.
pub fn module_name(directory: &str) -> String {
    format!(":{}", directory.replace('/', ":"))
}

/// The directory and those above it, ending with the root.
fn upwards(directory: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(directory), |inner| (!inner.is_empty()).then(|| parent(inner)))
}

impl Checkout {
    fn build_file(&self, directory: &str, names: &[&str]) -> Option<&File> {
        names.iter().find_map(|name| {
            let path = crate::walk::join(directory, name);
            let found = self
                .build_files()
                .binary_search_by(|file| file.relative.split('/').cmp(path.split('/')));
            found.ok().map(|index| &self.build_files()[index])
        })
    }

    /// The nearest directory with a build script; else the root.
    pub(crate) fn module_directory<'f>(&self, file: &'f File) -> &'f str {
        upwards(file.directory())
            .find(|directory| self.build_file(directory, &SCRIPTS).is_some())
            .unwrap_or_default()
    }

    pub fn module_of(&self, file: &File) -> String {
        module_name(self.module_directory(file))
    }

    /// The tasks that install a measurable build of the package; none if there are over three.
    pub fn install_tasks(&self, package: &str) -> Vec<String> {
        Gradle::read(self).install_tasks(package)
    }

    fn shared_definitions(&self, build_root: &str) -> Definitions {
        let mut shared = Definitions::default();
        let catalogs = |directory: &str| -> Vec<_> {
            let directory = crate::walk::join(directory, "gradle");
            let beside = self.build_files().iter().filter(|file| file.directory() == directory);
            beside
                .filter_map(|file| Some((file.name().strip_suffix(".versions.toml")?, file)))
                .collect()
        };
        // An included build borrows the catalog of the build around it.
        for (name, file) in
            upwards(build_root).map(catalogs).find(|found| !found.is_empty()).unwrap_or_default()
        {
            shared.add_catalog(name, file.text());
        }
        for (name, file) in self.named_catalogs(build_root) {
            shared.add_catalog(&name, file.text());
        }
        if let Some(file) = self.build_file(build_root, &["gradle.properties"]) {
            shared.add_properties(file.text());
        }
        let beside_root = self.build_files().iter().filter(|file| file.directory() == build_root);
        for file in
            beside_root.filter(|file| file.name().trim_end_matches(".kts").ends_with(".gradle"))
        {
            shared.add_script(&Statement::parse(file.text()));
        }
        shared
    }

    /// The catalogs that a settings script imports under a name of its choosing.
    fn named_catalogs(&self, build_root: &str) -> Vec<(String, &File)> {
        let settings =
            Statement::parse(self.build_file(build_root, &SETTINGS).map_or("", File::text));
        let catalog = |block: &Statement| {
            let name = script::strings(&block.head).next().unwrap_or(&block.head);
            let path = block
                .body
                .iter()
                .find_map(|line| script::strings(line.value_of("from")?).next())?;
            Some((name.to_owned(), self.build_file(build_root, &[path])?))
        };
        let blocks = settings.blocks("versionCatalogs").into_iter().flat_map(|all| &all.body);
        blocks.filter_map(catalog).collect()
    }
}

impl<'c> Gradle<'c> {
    pub fn read(checkout: &'c Checkout) -> Self {
        let is_script = |file: &&File| SCRIPTS.contains(&file.name());
        let mut directories: BTreeSet<&str> =
            checkout.build_files().iter().filter(is_script).map(File::directory).collect();
        // A manifest with no script above it still shows an app, as in a Bazel tree.
        let manifests = checkout
            .build_files()
            .iter()
            .filter_map(|file| file.relative.strip_suffix("src/main/AndroidManifest.xml"));
        let unscripted: Vec<_> =
            manifests.map(|directory| directory.trim_end_matches('/')).collect();
        directories.extend(unscripted);

        let builds_plugins = |directory: &&str| {
            let script = checkout.build_file(directory, &SCRIPTS).map_or("", File::text);
            directory.split('/').any(|segment| matches!(segment, "buildSrc" | "build-logic"))
                || ["`kotlin-dsl`", "java-gradle-plugin", "groovy-gradle-plugin", "gradlePlugin {"]
                    .iter()
                    .any(|sign| script.contains(sign))
        };
        let logic_directories: Vec<&str> =
            directories.iter().copied().filter(builds_plugins).collect();
        let mut by_build = HashMap::new();
        let mut build_of = |directory: &'c str| {
            let root = upwards(directory)
                .find(|above| checkout.build_file(above, &SETTINGS).is_some())
                .unwrap_or_default();
            let shared =
                by_build.entry(root).or_insert_with(|| Rc::new(checkout.shared_definitions(root)));
            (root, Rc::clone(shared))
        };
        let logic = Logic::read(
            checkout,
            &logic_directories,
            &build_of(logic_directories.first().unwrap_or(&"")).1,
        );

        let modules = directories.into_iter().map(|directory| {
            let (build_root, shared) = build_of(directory);
            let script = checkout.build_file(directory, &SCRIPTS);
            let parsed = Statement::parse(script.map_or("", File::text));
            let mut own = Definitions::default();
            own.add_script(&parsed);
            let applied = logic.applied(
                parsed,
                &[directory, build_root],
                &Scope(vec![&own, &shared, &logic.definitions]),
            );
            applied.scripts.iter().rev().skip(1).for_each(|script| own.add_script(script));
            let builds_plugins = logic_directories.contains(&directory);
            Module { directory, script, build_root, builds_plugins, applied, own, shared }
        });
        Self { checkout, modules: modules.collect(), logic }
    }

    pub fn module_of(&self, file: &File) -> Option<&Module<'c>> {
        upwards(file.directory())
            .find_map(|directory| self.modules.iter().find(|module| module.directory == directory))
    }

    fn scope<'a>(&'a self, module: &'a Module) -> Scope<'a> {
        Scope(vec![&module.own, &module.shared, &self.logic.definitions])
    }

    /// The value that the module last gives a key, anywhere.
    pub fn setting(&self, module: &Module, key: &str) -> Option<String> {
        self.scope(module).value(module.statements().filter_map(|line| line.value_of(key)).last()?)
    }

    /// The module, then the modules that it depends on, nearest first.
    fn with_dependencies<'a>(&'a self, module: &'a Module<'c>) -> Vec<&'a Module<'c>> {
        static PROJECT: LazyLock<Regex> = crate::pattern!(
            r#"project ?\( ?(?:path ?[:=] ?)?["']([^"']+)|projects\.([0-9A-Za-z.]+)"#
        );
        let key = |path: &str| {
            path.trim_start_matches(':').replace(':', ".").replace(['-', '_'], "").to_lowercase()
        };
        let keys: Vec<String> = self.modules.iter().map(|each| key(&each.gradle_path())).collect();
        let mut found = vec![module];
        let mut next = 0;
        while let Some(&user) = found.get(next) {
            let shipped = |line: &&Statement| {
                let configuration =
                    line.head.split(['(', ' ']).next().unwrap_or_default().to_lowercase();
                ["implementation", "api", "compile"]
                    .iter()
                    .any(|kind| configuration.ends_with(kind))
                    && !configuration.contains("test")
                    && !configuration.contains("debug")
            };
            for named in
                user.statements().filter(shipped).flat_map(|line| PROJECT.captures_iter(&line.head))
            {
                let wanted = key(named.extract::<1>().1[0]);
                let mut modules = self.modules.iter().zip(&keys);
                let dependency = modules
                    .find(|(each, key)| **key == wanted && each.build_root == module.build_root);
                if let Some((dependency, _)) = dependency.filter(|(each, _)| {
                    !found.iter().any(|known| known.directory == each.directory)
                }) {
                    found.push(dependency);
                }
            }
            next += 1;
        }
        found
    }

    pub fn install_tasks(&self, package: &str) -> Vec<String> {
        let tasks = |app: App| -> Vec<String> {
            let variants = self.variants(app.gradle).variants.into_iter();
            let fitting = variants.filter(|variant| {
                !variant.debuggable && variant.application_id.as_deref() == Some(package)
            });
            fitting
                .map(|variant| {
                    app.gradle.task(&format!("install{}", crate::capitalized(&variant.name)))
                })
                .collect()
        };
        let found: Vec<String> = self.apps().into_iter().flat_map(tasks).collect();
        if found.len() <= 3 { found } else { Vec::new() }
    }
}

impl Module<'_> {
    pub fn name(&self) -> String {
        module_name(self.directory)
    }

    /// Its name inside its own build.
    pub fn gradle_path(&self) -> String {
        module_name(self.directory[self.build_root.len()..].trim_start_matches('/'))
    }

    pub fn task(&self, name: &str) -> String {
        format!("{}:{name}", self.gradle_path().trim_end_matches(':'))
    }

    pub fn applies(&self, plugin: &str) -> bool {
        self.applied.plugins.contains(plugin)
    }

    /// Whether it is known to be built without the Android SDK.
    pub fn is_plain_jvm(&self) -> bool {
        let jvm = ["java", "java-library", "kotlin", "org.jetbrains.kotlin.jvm"]
            .iter()
            .any(|id| self.applies(id));
        self.builds_plugins
            || (jvm
                && self.blocks("android").is_empty()
                && !self
                    .applied
                    .plugins
                    .iter()
                    .any(|id| id.starts_with("com.android.") && id != "com.android.lint"))
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.statements().any(|line| line.head.contains(text))
    }

    /// Each `testInstrumentationRunnerArguments["key"] = "value"`.
    pub fn runner_arguments(&self) -> indexmap::IndexMap<String, String> {
        let lines = self
            .statements()
            .filter(|line| line.head.contains("testInstrumentationRunnerArgument"));
        let pairs = lines.flat_map(|line| {
            let texts: Vec<_> = script::strings(&line.head).map(str::to_owned).collect();
            texts.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect::<Vec<_>>()
        });
        pairs.collect()
    }

    fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.applied.scripts.iter().flat_map(|script| script.descendants())
    }

    fn blocks(&self, name: &str) -> Vec<&Statement> {
        self.applied.scripts.iter().flat_map(|script| script.blocks(name)).collect()
    }
}
