//! Time in nanoseconds.

use std::ops::{Add, AddAssign, Neg, Sub, SubAssign};

/// A point in trace time, or a length of it. Arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ns(pub i64);

impl Ns {
    pub const ZERO: Ns = Ns(0);
    pub const MIN: Ns = Ns(i64::MIN);
    pub const MAX: Ns = Ns(i64::MAX);

    pub fn from_ms(ms: f64) -> Ns {
        Ns((ms * 1e6).round() as i64)
    }

    #[inline]
    pub fn as_ms(self) -> f64 {
        self.0 as f64 / 1e6
    }
}

impl Add for Ns {
    type Output = Ns;

    #[inline]
    fn add(self, other: Ns) -> Ns {
        Ns(self.0.saturating_add(other.0))
    }
}

impl Sub for Ns {
    type Output = Ns;

    #[inline]
    fn sub(self, other: Ns) -> Ns {
        Ns(self.0.saturating_sub(other.0))
    }
}

impl Neg for Ns {
    type Output = Ns;

    #[inline]
    fn neg(self) -> Ns {
        Ns(self.0.saturating_neg())
    }
}

impl AddAssign for Ns {
    #[inline]
    fn add_assign(&mut self, other: Ns) {
        *self = *self + other;
    }
}

impl SubAssign for Ns {
    #[inline]
    fn sub_assign(&mut self, other: Ns) {
        *self = *self - other;
    }
}

impl std::iter::Sum for Ns {
    fn sum<I: Iterator<Item = Ns>>(lengths: I) -> Ns {
        lengths.fold(Ns::ZERO, Add::add)
    }
}
