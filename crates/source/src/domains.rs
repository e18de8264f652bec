//! The app's own sections as a `domains:` list for `echolot.yml`.

use std::collections::BTreeMap;

use echolot_text::inert::yaml_string;
use echolot_text::{counted, inert};

use crate::{Checkout, Site};

const FURTHER_SITES_SHOWN: usize = 3;

pub struct Domains<'c> {
    checkout: &'c Checkout,
    /// By glob.
    named: BTreeMap<String, Vec<Site<'c>>>,
    run_time: usize,
}

impl<'c> Domains<'c> {
    pub fn new(checkout: &'c Checkout) -> Self {
        let mut domains = Self { checkout, named: BTreeMap::new(), run_time: 0 };
        for site in checkout.sections() {
            match &site.name {
                Some(name) => domains.named.entry(name.glob()).or_default().push(site),
                None => domains.run_time += 1,
            }
        }
        domains
    }

    pub fn sites(&self) -> usize {
        self.named.values().map(Vec::len).sum()
    }

    /// Without a section it lists the `top` largest modules instead.
    pub fn yaml(&self, top: usize) -> String {
        let modules = self.module_sizes();
        let via_constants =
            self.named.values().flatten().filter(|site| site.via_constant.is_some()).count();
        let mut lines = vec![format!(
            "# {} in {} of source; {via_constants} named through a constant.",
            counted(self.sites(), "section site"),
            counted(modules.iter().map(|(_, lines)| lines).sum(), "line"),
        )];
        if self.run_time > 0 {
            lines.push(format!(
                "# Not listed: {} whose name is made at run time.",
                counted(self.run_time, "more site")
            ));
        }
        if self.named.is_empty() {
            if !modules.is_empty() && top > 0 {
                lines.push("# The largest modules:".to_owned());
            }
            lines.extend(
                modules
                    .iter()
                    .take(top)
                    .map(|(module, size)| format!("#   {module}  {}", counted(*size, "line"))),
            );
            lines.push("# `echolot mark` proposes where temporary markers could go.".to_owned());
        }
        lines.push(if self.named.is_empty() { "domains: []" } else { "domains:" }.to_owned());
        lines.extend(self.named.iter().flat_map(|(glob, sites)| self.entry(glob, sites)));
        lines.iter().map(|line| inert::line(line) + "\n").collect()
    }

    fn entry(&self, glob: &str, sites: &[Site]) -> Vec<String> {
        let Some((first, others)) = sites.split_first() else { return Vec::new() };
        let symbol = if first.symbol.is_empty() { "top level" } else { &first.symbol };
        let via = first.via_constant.map(|name| format!(", via {name}")).unwrap_or_default();
        let mut lines = vec![
            format!("  - slice: {}", yaml_string(glob)),
            format!("    module: {}", yaml_string(&self.checkout.module_of(first.file))),
            format!(
                "    hint: {}",
                yaml_string(&format!("{}:{} — {symbol}{via}", first.file.name(), first.line))
            ),
        ];
        let mut shown: Vec<_> = others
            .iter()
            .take(FURTHER_SITES_SHOWN)
            .map(|site| format!("{}:{}", site.file.name(), site.line))
            .collect();
        if others.len() > shown.len() {
            shown.push(format!("{} more", others.len() - shown.len()));
        }
        if !shown.is_empty() {
            lines.push(format!("    # also at {}", shown.join(", ")));
        }
        lines
    }

    /// Lines of production code, largest first.
    fn module_sizes(&self) -> Vec<(String, usize)> {
        let mut sizes = BTreeMap::new();
        let files: Vec<_> = self.checkout.sources().iter().filter(|file| !file.is_test()).collect();
        for siblings in files.chunk_by(|a, b| a.directory() == b.directory()) {
            let lines: usize = siblings.iter().map(|file| file.text().lines().count()).sum();
            *sizes.entry(self.checkout.module_of(siblings[0])).or_default() += lines;
        }
        let mut sizes = Vec::from_iter(sizes);
        sizes.sort_by_key(|&(_, lines)| std::cmp::Reverse(lines));
        sizes
    }
}
