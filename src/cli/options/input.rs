//! The flags that say what to read, and how.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use anyhow::{Result, ensure};
use encoding_rs::Encoding;

use crate::cli::engine::{Origin, os};
use crate::cli::formats::{Column, FormatName, Inputs, Purpose, Request, Test, is_delimiter};
use crate::cli::job::Job;
use crate::cli::records::Answers;

/// There are no files, and standard input is a terminal.
#[derive(Debug, thiserror::Error)]
#[error("there is nothing to read")]
pub struct NothingToRead;

/// Reading and writing take turns, so more threads than this only cost memory.
const MAX_THREADS: usize = 64;

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputOptions {
    /// Read this file, plain or gzip; - is standard input (repeatable)
    #[arg(short, long, value_name = "FILE")]
    pub input: Vec<PathBuf>,
    /// The input's format; arguments are then files [default: judged by content; lines for keys]
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<FormatName>,
    /// Read this field: a table's column, a key of JSON Lines, or a log's field; a number counts
    /// from 1 in a table with no header (repeatable: each input takes the first that it has)
    #[arg(short, long, value_name = "NAME", value_parser = parse_column)]
    pub column: Vec<Column>,
    /// Keep only records where NAME=TEXT, NAME!=TEXT, NAME~REGEX or NAME!~REGEX holds, ignoring
    /// case (repeatable: all must hold)
    #[arg(long = "where", value_name = "CONDITION", value_parser = parse_condition)]
    conditions: Vec<(Column, Test, bool)>,
    /// Read a text that starts with / as a path on the host in this field
    #[arg(long, value_name = "NAME", value_parser = parse_column)]
    host_column: Option<Column>,
    /// The table's delimiter: a punctuation mark, a space or `tab` [default: detected]
    #[arg(short, long, value_name = "CHAR", value_parser = parse_delimiter, requires = "column")]
    delimiter: Option<u8>,
    /// Read a table's quotes as text
    #[arg(long, requires = "column")]
    no_quotes: bool,
    /// The input's encoding, such as windows-1252 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "LABEL", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// Leave out bad, blank and comment lines, and exit with 0
    #[arg(long)]
    skip_invalid: bool,
    /// The number of threads; output never depends on it [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl InputOptions {
    /// The files of `-i` and then `more`, or else standard input.
    pub fn files(&self, more: &[PathBuf]) -> Result<Inputs> {
        let mut origins: Vec<_> =
            self.input.iter().chain(more).map(|path| Origin::from(path.as_path())).collect();
        let has_columns =
            matches!(self.from, None | Some(FormatName::Csv | FormatName::Jsonl | FormatName::Log));
        ensure!(
            self.column.is_empty() || has_columns,
            "--column goes only with --from csv, jsonl or log"
        );
        if origins.is_empty() {
            ensure!(!io::stdin().is_terminal(), NothingToRead);
            origins.push(Origin::Stdin);
        }
        Ok(Inputs::Files(origins))
    }

    /// Whether arguments name files.
    pub fn reads_files(&self) -> bool {
        self.from.is_some()
            || !self.column.is_empty()
            || !self.conditions.is_empty()
            || self.host_column.is_some()
    }

    pub fn job(&self, mut request: Request, purpose: Purpose, inputs: Inputs) -> Job {
        (request.from, request.columns) = (self.from, self.column.clone());
        (request.delimiter, request.quotes_are_text) = (self.delimiter, self.no_quotes);
        (request.encoding, request.skips_invalid) = (self.encoding, self.skip_invalid);
        request.set_purpose(purpose);
        self.host_column.iter().for_each(|column| request.add_host_field(column.clone()));
        // Every page in a file of `--exclude` counts as seen, so conditions do not apply to it.
        if request.purpose != Purpose::Exclude {
            for (column, test, is_negated) in self.conditions.iter().cloned() {
                request.add_condition(column, test, is_negated);
            }
        }
        let threads = match inputs {
            // Asking for the number of cores would slow the look-up of one URL.
            Inputs::Arguments(_) => None,
            Inputs::Files(_) => self.threads.or_else(|| thread::available_parallelism().ok()),
        };
        let threads =
            threads.map_or(1, |threads| threads.get().min(MAX_THREADS).min(os::most_threads()));
        Job { inputs, request, answers: Answers::default(), threads }
    }
}

// The input of a command whose arguments are files.
#[derive(clap::Args)]
pub struct FileArgs {
    /// Files to read [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    pub options: InputOptions,
}

impl FileArgs {
    pub fn job(&self, request: Request, purpose: Purpose) -> Result<Job> {
        Ok(self.options.job(request, purpose, self.options.files(&self.files)?))
    }
}

pub fn parse_column(text: &str) -> Result<Column, &'static str> {
    match text.parse() {
        Ok(number) => NonZeroUsize::new(number).map(Column::Numbered).ok_or("columns count from 1"),
        Err(_) if text.trim().is_empty() => Err("give a column's name or number"),
        Err(_) => {
            // In quotes, a number is a name.
            let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            Ok(Column::Named(
                inside.filter(|name| name.parse::<usize>().is_ok()).unwrap_or(text).to_owned(),
            ))
        }
    }
}

/// A field, a test, and whether the test is to fail. The name ends at the first `=` or `~`.
fn parse_condition(text: &str) -> Result<(Column, Test, bool), String> {
    let at =
        text.find(['=', '~']).ok_or("write NAME=TEXT, NAME!=TEXT, NAME~REGEX or NAME!~REGEX")?;
    let (name, operand) = (&text[..at], &text[at + 1..]);
    let test = match &text[at..=at] {
        "=" => Test::equals(operand),
        _ => Test::matches(operand).map_err(|error| error.to_string())?,
    };
    Ok((parse_column(name.strip_suffix('!').unwrap_or(name).trim())?, test, name.ends_with('!')))
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if is_delimiter(byte) => Ok(byte),
        _ => Err("give `tab` or one ASCII character, but not a letter, digit, quote, _ or -"),
    }
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("not a WHATWG encoding label, such as windows-1252, shift_jis or utf-16le")
}
