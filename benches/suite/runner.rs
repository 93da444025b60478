//! Timing the binary on files in a scratch folder.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempDir;

use crate::inputs;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pageid");
const RUNS: usize = 3;

/// The median time of a job, in seconds. `prepare` is not timed.
pub fn median_seconds(runs: usize, mut prepare: impl FnMut(), mut job: impl FnMut()) -> f64 {
    let mut times: Vec<_> = (0..runs)
        .map(|_| {
            prepare();
            let start = Instant::now();
            job();
            start.elapsed().as_secs_f64()
        })
        .collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

/// One list, saved as lines, as a table and as gzip.
pub struct Files {
    pub folder: TempDir,
    pub line_count: usize,
}

impl Files {
    pub fn new(list: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("lines"), list).unwrap();
        fs::write(folder.path().join("table"), inputs::table(list)).unwrap();
        let mut encoder = GzEncoder::new(
            File::create(folder.path().join("gzip")).unwrap(),
            Compression::default(),
        );
        encoder.write_all(list.as_bytes()).unwrap();
        encoder.finish().unwrap().sync_all().unwrap();
        Self { folder, line_count: list.lines().count() }
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// Millions of lines a second of a shell command, whose output goes to the file `out`.
    pub fn rate(&self, script: &str) -> f64 {
        let prepare = || {
            ["out", "new.db"]
                .iter()
                .for_each(|name| drop(fs::remove_file(self.folder.path().join(name))))
        };
        self.line_count as f64
            / 1e6
            / median_seconds(RUNS, prepare, || self.run(&format!("{script} > out")))
    }

    pub fn run(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell
            .arg("-c")
            .arg(script.replace("pageid", &format!("'{BINARY}'")))
            .current_dir(&self.folder)
            .stderr(Stdio::null());
        assert!(matches!(shell.status().unwrap().code(), Some(0 | 1)), "{script}");
    }

    /// The rates of a command on a file, a pipe, gzip, a table and with `--json`.
    /// The first three must agree; what they gave is returned too.
    pub fn rates(&self, command: &str) -> (Vec<f64>, String) {
        let mut rates = vec![self.rate(&format!("pageid {command} -i lines"))];
        let output = self.read("out");
        for script in [format!("cat lines | pageid {command}"), format!("pageid {command} -i gzip")]
        {
            rates.push(self.rate(&script));
            assert!(self.read("out") == output, "{script}");
        }
        rates.push(self.rate(&format!("pageid {command} -c url table")));
        let json = if command.starts_with("unique") {
            f64::NAN
        } else {
            self.rate(&format!("pageid {command} --json -i lines"))
        };
        rates.push(json);
        (rates, output)
    }

    /// Peak memory in MB, as GNU time reports it, if that is installed.
    pub fn peak_memory(&self, command: &str) -> f64 {
        self.run(&format!(
            "/usr/bin/time -q -f %M -o peak pageid {command} -i lines > out || true"
        ));
        let kibibytes = fs::read_to_string(self.folder.path().join("peak"))
            .ok()
            .and_then(|text| text.trim().parse().ok());
        kibibytes.unwrap_or(f64::NAN) * 1024.0 / 1e6
    }
}
