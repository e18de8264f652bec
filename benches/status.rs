//! `echolot status --next` in a project of 10,000 source files, against the same project without
//! sources and against starting the binary at all.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const SOURCE_FILES: usize = 10_000;
const RUNS: usize = 101;

fn run(dir: &Path, args: &[&str]) -> Duration {
    let mut echolot = Command::new(env!("CARGO_BIN_EXE_echolot"));
    echolot.current_dir(dir).args(args).env_clear().env("HOME", dir);
    let started = Instant::now();
    assert!(echolot.stdin(Stdio::null()).stdout(Stdio::null()).status().unwrap().success());
    started.elapsed()
}

fn median_ms(dir: &Path, args: &[&str]) -> f64 {
    let mut times: Vec<Duration> = (0..RUNS).map(|_| run(dir, args)).collect();
    times.sort();
    times[RUNS / 2].as_secs_f64() * 1000.0
}

fn main() -> std::io::Result<()> {
    let project = tempfile::tempdir()?;
    let dir = project.path();
    fs::write(dir.join("echolot.yml"), "project: {package: com.example.app}\n")?;
    run(dir, &["init", "--no-doctor"]);
    let start = median_ms(dir, &["--version"]);
    let empty = median_ms(dir, &["status", "--next"]);
    for index in 0..SOURCE_FILES {
        let module = dir.join(format!("feature{}/src/main/kotlin", index / 100));
        fs::create_dir_all(&module)?;
        fs::write(module.join(format!("Screen{index}.kt")), format!("class Screen{index}\n"))?;
    }
    let large = median_ms(dir, &["status", "--next"]);
    println!("status --next with {SOURCE_FILES} source files: {large:.1} ms (median of {RUNS})");
    println!("  {:.2} times the same without sources", large / empty);
    println!("  {:.2} times `echolot --version`", large / start);
    Ok(())
}
