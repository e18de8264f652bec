//! Maps the stages of reading onto one count of the file's bytes.

#[derive(Clone, Copy)]
pub struct Progress<'a> {
    report: &'a (dyn Fn(u64, u64) + Sync),
    total: u64,
    /// The share of the whole that this stage covers.
    from: f64,
    to: f64,
}

impl<'a> Progress<'a> {
    pub fn new(report: &'a (dyn Fn(u64, u64) + Sync), total: u64) -> Self {
        Self { report, total, from: 0.0, to: 1.0 }
    }

    /// The first `share` of this stage, and the rest.
    pub fn split(self, share: f64) -> (Self, Self) {
        let middle = self.from + (self.to - self.from) * share;
        (Self { to: middle, ..self }, Self { from: middle, ..self })
    }

    pub fn at(self, done: u64, of: u64) {
        let share = if done >= of { 1.0 } else { done as f64 / of as f64 };
        let share = self.to - (self.to - self.from) * (1.0 - share);
        (self.report)((self.total as f64 * share) as u64, self.total);
    }
}
