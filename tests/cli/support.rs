//! Running pageid in a scratch folder, and checking what it did.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, thread};

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pageid");
/// The IDs of `a.com` and `b.com`.
pub const A: &str = "12926839287279084819";
pub const B: &str = "8764726596909770929";

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A command that runs here, with pageid first on its `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let binaries = Path::new(BINARY).parent().unwrap().display();
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env_remove("PAGEID_DB")
            .env("PATH", format!("{binaries}:{}", env::var("PATH").unwrap()));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn pageid(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
        Run::of(self.command(BINARY).args(args), stdin.as_ref())
    }

    pub fn bash(&self, script: &str) -> Run {
        Run::of(self.command("bash").args(["-c", script]), b"")
    }
}

pub fn pageid(args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    Folder::new().pageid(args, stdin)
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            // The command may rightly exit without reading it all.
            scope.spawn(move || pipe.write_all(stdin).ok());
            child.wait_with_output().unwrap()
        });
        Self {
            status: output.status.code().unwrap(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }

    /// The output of a run that went well and had nothing to say.
    #[track_caller]
    pub fn ok(&self) -> &str {
        self.silent(0)
    }

    /// The output of a run that ended with `status` and had nothing to say.
    #[track_caller]
    pub fn silent(&self, status: i32) -> &str {
        assert_eq!((self.status, self.stderr.as_str()), (status, ""));
        self.text()
    }

    /// The output of a run that ended with `status` and said `words`.
    #[track_caller]
    pub fn says(&self, status: i32, words: &str) -> &str {
        assert!(!words.is_empty(), "every message holds the empty text");
        assert!(
            self.status == status && self.stderr.contains(words),
            "{}: {}",
            self.status,
            self.stderr
        );
        self.text()
    }

    #[track_caller]
    pub fn refuses(&self, words: &str) {
        assert_eq!(self.says(2, words), "");
    }
}

pub fn vectors(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/vectors").join(name))
        .unwrap()
}

pub fn json_vectors(name: &str) -> Vec<serde_json::Value> {
    vectors(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn tsv_vectors<const N: usize>(name: &str) -> Vec<[String; N]> {
    let cells =
        |line: &str| line.split('\t').map(String::from).collect::<Vec<_>>().try_into().unwrap();
    vectors(name).lines().skip(1).map(cells).collect()
}

/// Two URLs with the same `id` or `short` code, and what each gets.
pub fn collision(kind: &str) -> [String; 4] {
    let [_, rest @ ..] =
        tsv_vectors::<5>("collisions.tsv").into_iter().find(|row| row[0] == kind).unwrap();
    rest
}

pub fn numbered_urls(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|n| format!("https://example.com/Page/{n}?b={}&a=1\n", n % 97)).collect()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn utf16le(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Says that a test cannot run on this machine. Under `.ci/run`, every test must.
pub fn skip(reason: &str) {
    assert!(env::var_os("PAGEID_TEST_ALL").is_none(), "cannot skip: {reason}");
    // Not `eprintln!`, whose output the test runner hides.
    std::io::stderr().write_all(format!("SKIPPED: {reason}\n").as_bytes()).unwrap();
}

/// A command prefix that makes file permissions count, which for root means being someone else.
pub fn as_ordinary_user() -> &'static str {
    if is_root() { "setpriv --reuid 65534 --regid 65534 --clear-groups" } else { "" }
}

pub fn is_root() -> bool {
    Folder::new().bash("id -u").ok() == "0\n"
}
