//! Thins a walk out to as many bands as a page can draw.

use echolot_report::{Band, Kind, Timeline};
use echolot_trace::{Ns, ThreadId};

use super::activity::Piece;
use super::behind::who;
use super::location_text;
use crate::figures::first_max_by;
use crate::scope::Scope;
use crate::span::Span;

/// No band is drawn for less than this share of the window, unless it stands alone.
const STEPS: i64 = 400;
const KINDS: usize = Kind::Unknown as usize + 1;

pub struct Lanes {
    pub main: Lane,
    pub behind: Lane,
}

pub struct Lane {
    step: Ns,
    bands: Vec<Piece>,
    /// The short pieces that have not filled a step yet.
    pending: Option<Span>,
    /// Of those, by kind: their time, and the longest.
    by_kind: [(Ns, Option<Piece>); KINDS],
}

impl Lanes {
    pub fn new(window: Span) -> Self {
        let step = Ns(window.len().0 / STEPS);
        let lane = || Lane { step, bands: Vec::new(), pending: None, by_kind: Default::default() };
        Self { main: lane(), behind: lane() }
    }

    pub fn finish(self, scope: &Scope, main: ThreadId) -> Timeline {
        let band = |span: Span, location: &str, kind| Band {
            from_ms: (span.start - scope.window.start).as_ms(),
            to_ms: (span.end - scope.window.start).as_ms(),
            location: location.to_owned(),
            kind,
            who: None,
        };
        let of_piece = |p: Piece| band(p.span, location_text(scope, p.location, p.kind), p.kind);
        let step = self.main.step;
        let outermost = scope.sections(main).filter(|section| {
            let is_top = scope.parent(section).is_none_or(|parent| scope.is_spanning(&parent));
            section.span.clip(scope.window).len() > step
                && is_top
                && !scope.is_spanning(&section.slice)
        });
        let sections = outermost.map(|section| {
            let name = location_text(scope, Some(section.slice), Kind::Unknown);
            band(section.span.clip(scope.window), name, Kind::Unknown)
        });
        Timeline {
            trace: scope.file.to_owned(),
            window_ms: scope.window.len().as_ms(),
            sections: sections.collect(),
            main: joined(self.main.finish().map(of_piece)),
            behind: joined(
                self.behind
                    .finish()
                    .map(|piece| Band { who: Some(who(scope, piece.thread)), ..of_piece(piece) }),
            ),
            milestones: Vec::new(),
        }
    }
}

/// Neighbours that read the same become one band.
fn joined(bands: impl Iterator<Item = Band>) -> Vec<Band> {
    let mut bands: Vec<Band> = bands.collect();
    bands.dedup_by(|next, kept| {
        let reads_the_same =
            (&next.location, next.kind, &next.who) == (&kept.location, kept.kind, &kept.who);
        let joins = reads_the_same && next.from_ms <= kept.to_ms;
        if joins {
            kept.to_ms = next.to_ms;
        }
        joins
    });
    bands
}

impl Lane {
    pub fn push(&mut self, piece: Piece) {
        if self.pending.is_some_and(|pending| piece.span.end - pending.start > self.step) {
            self.flush();
        }
        self.pending.get_or_insert(piece.span).end = piece.span.end;
        let (time, longest) = &mut self.by_kind[piece.kind as usize];
        *time += piece.span.len();
        super::keep_longer(longest, piece);
    }

    fn flush(&mut self) {
        let by_kind = std::mem::take(&mut self.by_kind);
        let busy: Ns = by_kind.iter().map(|kind| kind.0).sum();
        let (Some(span), Some((_, Some(top)))) =
            (self.pending.take(), first_max_by(by_kind, |k| k.0))
        else {
            return;
        };
        // As wide as the time that was spent, so that a mostly idle step looks idle.
        self.bands.push(Piece { span: Span::new(span.start, span.start + busy), ..top });
    }

    fn finish(mut self) -> impl Iterator<Item = Piece> {
        self.flush();
        self.bands.into_iter()
    }
}
