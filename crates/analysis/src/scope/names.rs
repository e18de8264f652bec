//! Work on names is done once per distinct name, not once per slice.

use std::borrow::Cow;
use std::cell::Cell;

use echolot_text::Glob;
use echolot_trace::{NameId, Trace};

use crate::{Groups, fold};

/// A folded slice name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(u32);

pub struct Labels<'t> {
    of_name: Vec<Label>,
    texts: Groups<Cow<'t, str>, ()>,
}

impl<'t> Labels<'t> {
    pub fn new(trace: &'t Trace, temp_prefix: &str) -> Self {
        let mut texts = Groups::default();
        let of_name = trace
            .names
            .iter()
            .map(|(_, name)| texts.insert_full(fold::slice_name(name, temp_prefix), ()).0)
            .map(|index| Label(index as u32))
            .collect();
        Self { of_name, texts }
    }

    pub fn of(&self, name: NameId) -> Label {
        self.of_name[name.index()]
    }

    pub fn text(&self, label: Label) -> &str {
        self.texts.get_index(label.0 as usize).map_or("", |(text, ())| text)
    }
}

/// A function of a name, remembered.
pub struct ByName<'t, T> {
    trace: &'t Trace,
    compute: Box<dyn Fn(&'t str) -> T + 't>,
    known: Vec<Cell<Option<T>>>,
}

impl<'t, T: Copy> ByName<'t, T> {
    pub fn new(trace: &'t Trace, compute: impl Fn(&'t str) -> T + 't) -> Self {
        Self { trace, compute: Box::new(compute), known: vec![Cell::new(None); trace.names.len()] }
    }

    pub fn get(&self, name: NameId) -> T {
        let slot = &self.known[name.index()];
        slot.get().unwrap_or_else(|| {
            let value = (self.compute)(&self.trace[name]);
            slot.set(Some(value));
            value
        })
    }
}

pub type NameFilter<'t> = ByName<'t, bool>;

impl<'t> NameFilter<'t> {
    pub fn any_of(trace: &'t Trace, globs: impl IntoIterator<Item = Glob>) -> Self {
        let globs: Vec<Glob> = globs.into_iter().collect();
        Self::new(trace, move |name| globs.iter().any(|glob| glob.matches(name)))
    }

    pub fn prefix(trace: &'t Trace, prefix: &'t str) -> Self {
        Self::new(trace, move |name| name.starts_with(prefix))
    }

    pub fn matches(&self, name: NameId) -> bool {
        self.get(name)
    }
}
