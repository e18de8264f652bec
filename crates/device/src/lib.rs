//! Records traces from a device through adb or Gradle, and leaves the device as it was.
//!
//! [`record`] runs a [`Plan`]. It cannot read a trace, so it hands each one to its [`Observer`].

mod adb;
mod app;
mod compose;
mod devices;
mod diagnosis;
mod error;
mod gradle;
mod markers;
mod perfetto;
mod plan;
mod process;
mod repeats;
mod screen;
mod session;
mod stabilise;
mod thermal;
mod trace_config;
mod undo;

pub use devices::{AdbError, Device, devices};
pub use error::Error;
pub use markers::{Marker, Markers};
pub use plan::{GRACE, Observer, Package, Plan};
pub use session::record;
