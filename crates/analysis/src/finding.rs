//! A row as one run measured it, whether or not it is large enough to be reported.

use echolot_report::{Number, Row, Stacks};
use echolot_trace::Ns;

use crate::figures::ms;
use crate::scope::{Scope, Section};
use crate::span::Span;

#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub location: String,
    /// With `location`, tells this row from others, in this run and across runs.
    pub qualifier: String,
    pub detail: Option<String>,
    pub thread: Option<&'static str>,
    pub count: usize,
    pub total: Ns,
    pub max: Option<Ns>,
    pub self_time: Option<Ns>,
    pub covered: Option<Ns>,
    pub unfinished: bool,
    pub stacks: Option<Stacks>,
    /// The longest occurrence's section, then those around it.
    pub sections: Vec<String>,
    /// Over the detector's threshold.
    pub fires: bool,
    /// The main thread's time that the row accounts for.
    pub covers: Vec<Span>,
}

impl Finding {
    /// Gives the row a detail that is part of its identity.
    pub fn qualified(self, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { qualifier: detail.clone(), detail: Some(detail), ..self }
    }

    pub fn detailed(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    pub fn metric(&self) -> Ns {
        self.self_time.unwrap_or(self.total)
    }

    pub fn row(&self) -> Row {
        Row {
            location: self.location.clone(),
            thread: self.thread.map(str::to_owned),
            count: Number(self.count as f64),
            self_ms: self.self_time.map(ms),
            total_ms: ms(self.total),
            max_ms: self.max.map(ms),
            covered_ms: self.covered.map(ms),
            detail: self.detail.clone(),
            unfinished: self.unfinished,
            stacks: self.stacks.clone(),
            sections: self.sections.clone(),
            ..Row::default()
        }
    }
}

/// Count, sum and maximum of a group's durations.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub count: usize,
    pub total: Ns,
    pub max: Ns,
    pub longest: Option<Section>,
    pub covers: Vec<Span>,
}

impl Tally {
    pub fn add(&mut self, time: Ns) {
        self.count += 1;
        self.total += time;
        self.max = self.max.max(time);
    }

    pub fn add_span(&mut self, span: Span, on_main: bool) {
        self.add(span.len());
        if on_main {
            self.covers.push(span);
        }
    }

    pub fn add_section(&mut self, section: Section, on_main: bool) {
        if self.longest.is_none() || section.len() > self.max {
            self.longest = Some(section);
        }
        self.add_span(section.span, on_main);
    }

    pub fn finding(self, scope: &Scope, location: impl Into<String>, fires: bool) -> Finding {
        Finding {
            location: location.into(),
            count: self.count,
            total: self.total,
            max: Some(self.max),
            sections: self
                .longest
                .map(|s| scope.section_names(s.thread, s.slice))
                .unwrap_or_default(),
            covers: self.covers,
            fires,
            ..Finding::default()
        }
    }
}
