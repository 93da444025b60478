//! Timing the binary on files in a scratch folder, and printing tables.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pageid");

/// The best time of each job, in seconds. Other load only ever adds time, and it comes in spells,
/// so the jobs take turns and the best of each is far steadier than its mean.
pub fn best_seconds(
    rounds: usize,
    job_count: usize,
    mut time: impl FnMut(usize) -> f64,
) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; job_count];
    for job in (0..job_count).cycle().take(rounds * job_count) {
        best[job] = best[job].min(time(job));
    }
    best
}

pub fn seconds<T>(job: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(job());
    start.elapsed().as_secs_f64()
}

pub fn print_header(labels: &str) {
    println!("| {labels} |\n|---{}|", "|--:".repeat(labels.matches('|').count()));
}

pub fn print_row(label: &str, figures: impl IntoIterator<Item = f64>) {
    let cell = |figure: f64| match figure {
        _ if figure.is_nan() => " - |".to_owned(),
        ..10.0 => format!(" {figure:.2} |"),
        ..100.0 => format!(" {figure:.1} |"),
        _ => format!(" {figure:.0} |"),
    };
    println!("| {label} |{}", figures.into_iter().map(cell).collect::<String>());
}

pub struct Folder(pub TempDir);

impl Folder {
    /// With `input` in the file `in`.
    pub fn with(input: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("in", input);
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        let mut file = File::create(self.0.path().join(name)).unwrap();
        // Left to itself, the kernel would write it out in the middle of some job.
        file.write_all(text.as_bytes()).and_then(|()| file.sync_all()).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Runs a shell command whose output goes to the file `out`, and returns its time.
    pub fn run(&self, script: &str) -> f64 {
        for name in ["out", "new.db", "new.db-wal", "new.db-shm"] {
            fs::remove_file(self.0.path().join(name)).ok();
        }
        let mut shell = Command::new("sh");
        let script = script.replace("pageid", &format!("'{BINARY}'")) + " > out";
        shell.args(["-c", &script]).current_dir(&self.0).stderr(Stdio::null());
        seconds(|| assert!(matches!(shell.status().unwrap().code(), Some(0 | 1)), "{script}"))
    }

    /// The best time of each command. An empty one has none.
    pub fn race(&self, rounds: usize, scripts: &[impl AsRef<str>]) -> Vec<f64> {
        let time = |job: usize| {
            Some(scripts[job].as_ref())
                .filter(|script| !script.is_empty())
                .map_or(f64::NAN, |script| self.run(script))
        };
        let best = best_seconds(rounds, scripts.len(), time);
        best.into_iter().map(|time| if time.is_finite() { time } else { f64::NAN }).collect()
    }

    /// Peak memory in MB, as GNU time reports it, if that is installed.
    pub fn peak_memory(&self, script: &str) -> f64 {
        self.write("peak", "");
        self.run(&format!("(/usr/bin/time -q -f %M -o peak {script} || true)"));
        self.read("peak").trim().parse().unwrap_or(f64::NAN) * 1024.0 / 1e6
    }
}
