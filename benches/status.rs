//! `echolot status --next` in a project of 10,000 source files, against the same project without
//! sources and against starting the binary at all.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io};

use tempfile::TempDir;

const SOURCE_FILES: usize = 10_000;
const RUNS: usize = 101;

fn run(dir: &Path, args: &[&str]) -> Duration {
    let mut echolot = Command::new(env!("CARGO_BIN_EXE_echolot"));
    echolot.current_dir(dir).args(args).env_clear().env("HOME", dir);
    let started = Instant::now();
    assert!(echolot.stdin(Stdio::null()).stdout(Stdio::null()).status().unwrap().success());
    started.elapsed()
}

fn project(source_files: usize) -> io::Result<TempDir> {
    let project = TempDir::new()?;
    fs::write(project.path().join("echolot.yml"), "project: {package: com.example.app}\n")?;
    run(project.path(), &["init", "--no-doctor"]);
    for index in 0..source_files {
        let module = project.path().join(format!("feature{}/src/main/kotlin", index / 100));
        fs::create_dir_all(&module)?;
        fs::write(module.join(format!("Screen{index}.kt")), format!("class Screen{index}\n"))?;
    }
    Ok(project)
}

fn main() -> io::Result<()> {
    let (large, empty) = (project(SOURCE_FILES)?, project(0)?);
    let next = &["status", "--next"][..];
    let cases = [(&large, next), (&empty, next), (&empty, &["--version"])];
    // The cases take turns, so that a busy moment slows them alike.
    let mut rounds: Vec<_> =
        (0..RUNS).map(|_| cases.map(|(dir, args)| run(dir.path(), args))).collect();
    let [large, empty, start] = [0, 1, 2].map(|case| {
        rounds.sort_by_key(|round| round[case]);
        rounds[RUNS / 2][case].as_secs_f64() * 1000.0
    });
    println!("status --next with {SOURCE_FILES} source files: {large:.1} ms (median of {RUNS})");
    println!("  {:.2} times the same without sources", large / empty);
    println!("  {:.2} times `echolot --version`", large / start);
    Ok(())
}
