//! echolot.yml and .echolot/: config, investigations, the run log, safe writes.
