//! Facts about an Android checkout: Gradle, manifests, sections, markers, ANR dumps, R8.
