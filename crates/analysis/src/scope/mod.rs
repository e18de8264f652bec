//! One app in one window of one trace: what every measurement starts from.

pub mod names;
pub mod threads;

use std::borrow::Cow;

use echolot_report::Moment;
use echolot_trace::{Ns, Slice, Slices, ThreadId, Trace};

use crate::app::{App, Apps};
use crate::codebase::Codebase;
use crate::settings::Settings;
use crate::span::Span;
use crate::symbols::Symbols;
use names::{Label, Labels, NameFilter};
use threads::{Nesting, Stretch};

/// How many enclosing sections are offered when a row looks for its place in the sources.
const MOST_SECTIONS: usize = 24;

pub struct Scope<'t> {
    pub trace: &'t Trace,
    /// The trace's file name.
    pub file: &'t str,
    pub settings: &'t Settings,
    pub apps: &'t Apps,
    pub app: &'t App,
    pub window: Span,
    pub labels: Labels<'t>,
    pub symbols: Symbols<'t>,
}

/// A thread slice that touches the window. Its span is not clipped; an open one ends with the window.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    pub thread: ThreadId,
    pub slice: Slice,
    pub span: Span,
}

impl Section {
    pub fn len(&self) -> Ns {
        self.span.len()
    }
}

impl<'t> Scope<'t> {
    pub fn new(
        trace: &'t Trace,
        file: &'t str,
        settings: &'t Settings,
        code: &'t dyn Codebase,
        apps: &'t Apps,
        app: &'t App,
        window: Span,
    ) -> Self {
        let labels = Labels::new(trace, &settings.temp_prefix);
        let package = settings.package.as_deref().unwrap_or(app.package());
        let symbols = Symbols::new(trace, package, code);
        Self { trace, file, settings, apps, app, window, labels, symbols }
    }

    pub fn threads(&self) -> impl Iterator<Item = ThreadId> + use<'t> {
        self.trace[self.app.id].threads.iter().copied()
    }

    pub fn is_main(&self, thread: ThreadId) -> bool {
        self.app.main == Some(thread)
    }

    pub fn thread_name(&self, thread: ThreadId) -> Cow<'t, str> {
        threads::name_of(self.trace, thread)
    }

    pub fn slices(&self, thread: ThreadId) -> &'t Slices {
        &self.trace[thread].slices
    }

    pub fn span_of(&self, slice: &Slice) -> Span {
        Span::new(slice.ts, threads::end_of(slice, self.window.end))
    }

    /// A slice around the whole window says nothing about what happened in it.
    pub fn is_spanning(&self, slice: &Slice) -> bool {
        self.span_of(slice).covers(self.window)
    }

    pub fn sections(&self, thread: ThreadId) -> impl Iterator<Item = Section> {
        let slices = self.slices(thread);
        slices
            .iter()
            .take(slices.count_before(self.window.end))
            .map(move |slice| Section { thread, slice, span: self.span_of(&slice) })
            .filter(|section| section.span.end > self.window.start)
    }

    pub fn main_sections(&self) -> impl Iterator<Item = Section> {
        self.app.main.into_iter().flat_map(|main| self.sections(main))
    }

    pub fn all_sections(&self) -> impl Iterator<Item = Section> {
        self.threads().flat_map(|thread| self.sections(thread))
    }

    pub fn stretches(&self, thread: ThreadId) -> impl Iterator<Item = Stretch> + use<'t> {
        threads::stretches(&self.trace[thread].states, self.window)
    }

    pub fn main_stretches(&self) -> impl Iterator<Item = Stretch> {
        self.app.main.into_iter().flat_map(|main| self.stretches(main))
    }

    pub fn nesting(&self, thread: ThreadId) -> Nesting<'t> {
        Nesting::starting_at(self.slices(thread), self.window.start)
    }

    pub fn parent(&self, section: &Section) -> Option<Slice> {
        section.slice.parent.map(|parent| self.slices(section.thread).get(parent))
    }

    /// Direct children that touch the window.
    pub fn children(&self, parent: &Section) -> impl Iterator<Item = Section> {
        let Section { thread, slice: Slice { id, ts, .. }, span } = *parent;
        threads::starting_from(self.slices(thread), ts)
            .take_while(move |slice| slice.ts <= span.end)
            .filter(move |slice| slice.parent == Some(id))
            .map(move |slice| Section { thread, slice, span: self.span_of(&slice) })
            .filter(|section| section.span.touches(self.window))
    }

    pub fn ancestors(&self, section: &Section) -> impl Iterator<Item = Slice> + use<'t> {
        threads::ancestors(self.slices(section.thread), section.slice)
    }

    /// By slice index: the time that each slice's direct children take, in the window or not.
    pub fn child_time(&self, thread: ThreadId) -> Vec<Ns> {
        let slices = self.slices(thread);
        let mut time = vec![Ns::ZERO; slices.len()];
        for child in slices.iter() {
            let Some(parent) = child.parent else { continue };
            let mut span = self.span_of(&child);
            if span.end > self.window.end && slices.get(parent).dur.is_none() {
                span.end = self.window.end;
            }
            time[parent.index()] += span.len();
        }
        time
    }

    pub fn label(&self, slice: &Slice) -> Label {
        self.labels.of(slice.name)
    }

    /// The slice's name and those around it, innermost first.
    pub fn section_names(&self, thread: ThreadId, slice: Slice) -> Vec<String> {
        let lineage = threads::lineage(self.slices(thread), slice).take(MOST_SECTIONS);
        lineage.map(|slice| self.trace[slice.name].to_owned()).collect()
    }

    pub fn claimed_names(&self) -> NameFilter<'t> {
        NameFilter::any_of(self.trace, self.settings.tuning.claimed_globs())
    }

    pub fn moment(&self, ts: Ns) -> Moment {
        Moment { trace: self.file.to_owned(), ts: ts.0 }
    }
}
