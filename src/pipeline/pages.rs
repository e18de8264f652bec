//! A report or a comparison, in the three forms in which it is kept.

use std::path::Path;

use echolot_project::{Project, json_text};
use echolot_report::{Comparison, Report};

use crate::outcome::Failure;
use crate::terminal;

pub struct Pages {
    stem: &'static str,
    pub json: String,
    pub markdown: String,
    html: String,
}

impl Pages {
    pub fn of_report(report: &Report) -> Self {
        let (markdown, html) = (report.markdown(), report.html());
        Self { stem: "report", json: json_text(report), markdown, html }
    }

    pub fn of_comparison(comparison: &Comparison) -> Self {
        let (markdown, html) = (comparison.markdown(), comparison.html());
        Self { stem: "comparison", json: json_text(comparison), markdown, html }
    }

    pub fn write(&self, project: &Project, dir: &Path) -> Result<(), Failure> {
        let [markdown, json, html] = self.file_names();
        let files = [(json, &self.json), (markdown, &self.markdown), (html, &self.html)];
        let files = files.each_ref().map(|(name, text)| (name.as_str(), text.as_bytes()));
        Ok(project.writer().write_together(dir, &files)?)
    }

    pub fn note_written(&self, project: &Project, dir: &Path) {
        let [markdown, json, html] = self.file_names();
        terminal::note(format_args!(
            "wrote {markdown}, {json} and {html} in {}",
            project.relative(dir)
        ));
    }

    fn file_names(&self) -> [String; 3] {
        ["md", "json", "html"].map(|ending| format!("{}.{ending}", self.stem))
    }
}
