//! Build logic: what a module's script pulls in from convention plugins and other scripts.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;

use super::script::{Statement, strings};
use super::values::{Definitions, Scope};
use crate::Checkout;
use crate::syntax::{is_word, simple_name};
use crate::walk::{File, join};

pub struct Logic<'c> {
    checkout: &'c Checkout,
    pub definitions: Definitions,
    /// By plugin id.
    plugins: HashMap<String, Rc<Statement>>,
    /// Top-level helper functions by name.
    functions: HashMap<String, Vec<Rc<Statement>>>,
}

/// A module's script and all that it applies.
#[derive(Default)]
pub struct Applied {
    pub plugins: BTreeSet<String>,
    /// Conventions come before the script that applies them, which so has the last word.
    pub scripts: Vec<Rc<Statement>>,
}

impl<'c> Logic<'c> {
    /// `directories` are the modules that build Gradle plugins.
    pub fn read(checkout: &'c Checkout, directories: &[&str], catalogs: &Definitions) -> Self {
        let mut logic = Self {
            checkout,
            definitions: Definitions::default(),
            plugins: HashMap::new(),
            functions: HashMap::new(),
        };
        let inside = |file: &&File| {
            let below = |directory: &&str| {
                file.relative.strip_prefix(*directory).is_some_and(|rest| rest.starts_with('/'))
            };
            directories.iter().any(below) && !file.is_test()
        };
        let files = checkout.sources().iter().chain(checkout.build_files()).filter(inside);
        let scripts: Vec<_> =
            files.map(|file| (file, Rc::new(Statement::parse(file.text())))).collect();
        for (file, script) in &scripts {
            logic.definitions.add_script(script);
            let id = file.name().trim_end_matches(".kts").strip_suffix(".gradle");
            if let Some(id) = id.filter(|_| file.source_set().is_some()) {
                let package = crate::checkout::declared_package(file);
                let id = package.map_or_else(|| id.to_owned(), |package| format!("{package}.{id}"));
                logic.plugins.insert(id, Rc::clone(script));
            }
            for function in &script.body {
                if let Some(name) = function_name(&function.head) {
                    logic
                        .functions
                        .entry(name.to_owned())
                        .or_default()
                        .push(Rc::new(function.clone()));
                }
            }
        }
        let scope = Scope(vec![catalogs, &logic.definitions]);
        let registered = |block: &Statement| {
            let set = |key| scope.value(block.body.iter().find_map(|line| line.value_of(key))?);
            let class = format!("class {}", simple_name(&set("implementationClass")?));
            let declares = |line: &Statement| {
                line.head.split_once(&class).is_some_and(|(_, rest)| !rest.starts_with(is_word))
            };
            let (_, script) =
                scripts.iter().find(|(_, script)| script.body.iter().any(declares))?;
            Some((set("id")?, Rc::clone(script)))
        };
        let blocks = scripts.iter().flat_map(|(_, script)| script.blocks("gradlePlugin"));
        let classes: Vec<_> =
            blocks.flat_map(Statement::descendants).filter_map(registered).collect();
        logic.plugins.extend(classes);
        logic
    }

    /// `bases` are the directories that an `apply from` path may be relative to.
    pub fn applied(&self, script: Statement, bases: &[&str], scope: &Scope) -> Applied {
        let mut follower = Follower {
            logic: self,
            bases,
            scope,
            seen: BTreeSet::new(),
            applied: Applied::default(),
        };
        follower.follow(Rc::new(script));
        follower.applied
    }
}

struct Follower<'a> {
    logic: &'a Logic<'a>,
    bases: &'a [&'a str],
    scope: &'a Scope<'a>,
    /// Files and functions already followed.
    seen: BTreeSet<String>,
    applied: Applied,
}

impl Follower<'_> {
    fn follow(&mut self, script: Rc<Statement>) {
        for statement in script.descendants() {
            let head = &statement.head;
            if let Some(id) = self.plugin_id(head) {
                let convention = self.logic.plugins.get(&id).cloned();
                if let (true, Some(convention)) = (self.applied.plugins.insert(id), convention) {
                    self.follow(convention);
                }
            } else if let Some(file) = self.applied_file(head) {
                self.follow(Rc::new(file));
            } else {
                let called = simple_name(head.split('(').next().unwrap_or_default());
                if let Some(overloads) =
                    self.logic.functions.get(called).filter(|_| self.seen.insert(called.to_owned()))
                {
                    overloads.iter().for_each(|function| self.follow(Rc::clone(function)));
                }
            }
        }
        self.applied.scripts.push(script);
    }

    fn plugin_id(&self, head: &str) -> Option<String> {
        static APPLY: LazyLock<Regex> = crate::pattern!(
            r"^(?:[a-zA-Z.]*(?:plugins|pluginManager)\.)?(id|alias|kotlin|apply)[ (] ?(?:plugin ?[:=])?(.+?)(?: version\b.*)?$"
        );
        if head.ends_with("apply false") || head.ends_with("apply(false)") {
            return None;
        }
        if matches!(head.trim_matches('`'), "java" | "java-library") {
            return Some("java".to_owned());
        }
        let (_, [verb, argument]) = APPLY.captures(head)?.extract();
        let unbalanced = argument.matches(')').count() > argument.matches('(').count();
        let id =
            self.scope.value(if unbalanced { argument.strip_suffix(')')? } else { argument })?;
        Some(if verb == "kotlin" { format!("org.jetbrains.kotlin.{id}") } else { id })
    }

    fn applied_file(&mut self, head: &str) -> Option<Statement> {
        let rest =
            head.strip_prefix("apply")?.trim_start_matches([' ', '(']).strip_prefix("from")?;
        let path = strings(rest).next()?;
        // Whichever directory a leading `$rootDir` stands for is among the bases.
        let path = if path.starts_with('$') { path.split_once('/')?.1 } else { path };
        let files = self.logic.checkout.build_files();
        let file = self
            .bases
            .iter()
            .map(|base| join(base, path))
            .find_map(|path| files.iter().find(|file| file.relative == path))?;
        self.seen.insert(file.relative.clone()).then(|| Statement::parse(file.text()))
    }
}

fn function_name(head: &str) -> Option<&str> {
    let signature = head.strip_prefix("fun ").or_else(|| Some(head.split_once(" fun ")?.1))?;
    signature.split('(').next()?.rsplit(|c| !is_word(c)).next()
}
