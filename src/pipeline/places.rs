//! Gives a merged report's rows their file and line, and checks that the recorded build is the
//! one in the sources.

use std::collections::{BTreeMap, BTreeSet};

use echolot_analysis::shapes::{self, Composable, Contention};
use echolot_report::{Cause, MapIds, Markers, Place, Report, Retrace, Role, Row, StaleBuild};
use echolot_source::{JavaFrame, SectionPlace};

use super::code::Code;

/// The platform's sections around an activity's callbacks name its class.
const CALLBACKS: [(&str, &str); 3] =
    [("performCreate:", "onCreate"), ("performStart:", "onStart"), ("performResume:", "onResume")];

struct Placer<'a> {
    code: &'a Code,
    sections: BTreeMap<String, SectionPlace>,
    retrace: Option<Retrace>,
}

/// Returns how many rows got a file.
pub fn add(report: &mut Report, code: &Code) -> usize {
    let sections = code.checkout.place_sections(&Vec::from_iter(section_names(report)));
    let mut placer = Placer { code, sections, retrace: None };
    let mut placed = 0;
    let detector_rows = report.detectors.iter_mut().flat_map(|detector| &mut detector.rows);
    for row in detector_rows.chain(&mut report.markers.rows) {
        row.places = placer.of_row(row);
        let found: Vec<String> = row.places.iter().filter_map(Place::short).collect();
        row.code = (!found.is_empty()).then(|| found.join(" · "));
        placed += usize::from(row.code.is_some());
    }
    for cause in
        report.causes.iter_mut().flat_map(|all| all.rows.iter_mut().chain(&mut all.idle_in))
    {
        cause.places = placer.of_cause(cause);
        placed += usize::from(cause.places.iter().any(|place| place.file.is_some()));
    }
    for family in &mut report.threads {
        family.places.extend(placer.nearest(&family.sections));
    }
    for cause in
        report.frames.iter_mut().flat_map(|f| &mut f.worst).flat_map(|frame| &mut frame.cause)
    {
        cause.places.extend(placer.nearest(&cause.sections));
    }
    report.retrace = placer.retrace;
    placed
}

/// All at once, so that the sources are searched a single time.
fn section_names(report: &Report) -> BTreeSet<&str> {
    let rows =
        report.detectors.iter().flat_map(|detector| &detector.rows).chain(&report.markers.rows);
    let causes = report.causes.iter().flat_map(|all| all.rows.iter().chain(&all.idle_in));
    let frames =
        report.frames.iter().flat_map(|frames| &frames.worst).flat_map(|frame| &frame.cause);
    (rows.flat_map(|row| row.sections.iter().chain([&row.location])))
        .chain(causes.flat_map(|c| c.behind().iter().flat_map(|b| &b.sections).chain(&c.sections)))
        .chain(report.threads.iter().flat_map(|family| &family.sections))
        .chain(frames.flat_map(|cause| &cause.sections))
        .map(String::as_str)
        .collect()
}

fn place(role: Role, symbol: &str, found: echolot_source::Place) -> Place {
    let echolot_source::Place { file, line, exact } = found;
    Place { role, symbol: symbol.to_owned(), file: Some(file), line, exact, retraced: false }
}

impl Placer<'_> {
    fn of_row(&mut self, row: &Row) -> Vec<Place> {
        let lock = row.sections.first().filter(|name| name.starts_with("monitor contention"));
        let mut places = self.of_lock(lock.or(row.detail.as_ref()).map(String::as_str));
        // An async marker has no section around it, only its name.
        let own = || self.named(&row.location).filter(|_| row.self_ms.is_some());
        let nearest =
            if places.is_empty() { self.nearest(&row.sections).or_else(own) } else { None };
        let sampled =
            row.stacks.iter().flat_map(|stacks| &stacks.ours).find_map(|e| e.frame.as_deref());
        places.extend(nearest.into_iter().chain(sampled.and_then(|method| self.sampled(method))));
        places
    }

    fn of_cause(&mut self, cause: &Cause) -> Vec<Place> {
        let mut places = self.of_lock(cause.detail.as_deref());
        if places.iter().all(|place| place.file.is_none()) {
            places.extend(self.nearest(&cause.sections));
            let behind = cause.behind().first().and_then(|behind| self.nearest(&behind.sections));
            places.extend(behind.map(|place| Place { role: Role::Behind, ..place }));
        }
        places.extend(cause.own_method.as_deref().and_then(|method| self.sampled(method)));
        places
    }

    /// The place of the first section, or else of the nearest one around it that is the app's.
    fn nearest(&self, sections: &[String]) -> Option<Place> {
        sections.iter().enumerate().find_map(|(depth, name)| {
            let role = if depth == 0 { Role::Location } else { Role::Within };
            Some(Place { role, ..self.named(name)? })
        })
    }

    fn named(&self, name: &str) -> Option<Place> {
        let checkout = &self.code.checkout;
        if let Some(SectionPlace { file, line, symbol, exact }) = self.sections.get(name).cloned() {
            return Some(place(
                Role::Location,
                &symbol,
                echolot_source::Place { file, line: Some(line), exact },
            ));
        }
        if let Some(Composable { symbol, file, line }) = Composable::parse(name) {
            return Some(place(
                Role::Location,
                symbol,
                checkout.place_composable(symbol, file, line)?,
            ));
        }
        let callback =
            CALLBACKS.iter().find_map(|(lead, method)| Some((name.strip_prefix(lead)?, *method)));
        let class = shapes::class_name(callback.map_or(name, |(class, _)| class))?;
        // A library's class may share its file's name with one of the app's.
        let class = Some(class).filter(|class| checkout.declares(class))?;
        let found = match callback {
            Some((_, method)) => checkout.place_frame(&class, method, None, None),
            None => checkout.place_class(&class),
        };
        Some(place(Role::Location, &class, found?))
    }

    fn sampled(&self, method: &str) -> Option<Place> {
        let first_candidate = method.split(" | ").next()?;
        let (class, name) = first_candidate.rsplit_once('.')?;
        Some(place(Role::Sampled, method, self.code.checkout.place_frame(class, name, None, None)?))
    }

    /// Kept even without a file, since the method's name is worth having.
    fn of_lock(&mut self, detail: Option<&str>) -> Vec<Place> {
        let Some(lock) = detail.and_then(Contention::parse) else { return Vec::new() };
        let sides = [(Role::Owner, lock.owner_frame), (Role::Blocked, lock.blocked_frame)];
        let frames =
            sides.into_iter().filter_map(|(role, frame)| Some((role, JavaFrame::parse(frame?)?)));
        frames.map(|(role, frame)| self.of_frame(role, &frame)).collect()
    }

    fn of_frame(&mut self, role: Role, written: &JavaFrame) -> Place {
        let retraced = self.retraced(written).filter(|frame| frame != written);
        let frame = retraced.as_ref().unwrap_or(written);
        let found = self.code.checkout.place_frame(
            &frame.class,
            &frame.method,
            frame.file.as_deref(),
            frame.line,
        );
        let unfound = Place { role, symbol: frame.symbol(), line: frame.line, ..Place::default() };
        Place {
            retraced: retraced.is_some(),
            ..found.map_or(unfound, |found| place(role, &frame.symbol(), found))
        }
    }

    fn retraced(&mut self, frame: &JavaFrame) -> Option<JavaFrame> {
        let (mapping, stack) = (self.code.mapping()?, std::slice::from_ref(frame));
        let tally = self.retrace.get_or_insert_default();
        if let Some(ids) = mapping.foreign_id(stack) {
            tally.map_id = Some(MapIds { frames: ids.frames, mapping: ids.mapping });
            return None;
        }
        let result = mapping.retrace(stack);
        tally.frames += result.retraced;
        tally.outside += result.outside;
        result.frames.into_iter().next()
    }
}

/// `mode` is the runner's: with `gradle` the benchmark installs the build itself.
pub fn check_build(markers: &mut Markers, code: &Code, package: &str, mode: &str) {
    let checkout = &code.checkout;
    let stale = |names: Vec<String>, files| StaleBuild {
        names,
        files,
        mode: mode.to_owned(),
        install: if mode == "gradle" { Vec::new() } else { checkout.install_tasks(package) },
    };
    let recorded: Vec<&str> = markers.in_trace.iter().map(String::as_str).collect();
    let planted = checkout.planted_markers(&markers.prefix);
    let any_recorded =
        planted.iter().any(|marker| recorded.iter().any(|name| marker.name.matches(name)));
    if !planted.is_empty() && !any_recorded {
        let names = BTreeSet::from_iter(planted.iter().map(|marker| marker.name.glob()));
        let files = BTreeSet::from_iter(planted.iter().map(|marker| marker.file.clone()));
        markers.unbuilt = Some(stale(Vec::from_iter(names), Some(Vec::from_iter(files))));
    }
    if !recorded.is_empty() && checkout.has_sources() {
        let removed = checkout.unproduced_markers(&markers.prefix, &recorded);
        markers.removed = (!removed.is_empty()).then(|| stale(removed, None));
    }
}
