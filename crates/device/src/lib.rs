//! Records traces from a device through adb or Gradle.
