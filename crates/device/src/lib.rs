//! Records traces from a device through adb or Gradle.

mod devices;

pub use devices::{AdbError, Device, devices};
