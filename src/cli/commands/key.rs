//! `pageid key uuid`, `key reverse` and `key time`.

use std::io::Write;

use anyhow::{Context, Result};
use fearless_simd::Level;

use crate::bytes::{Buffer, Texts};
use crate::cli::engine::Output;
use crate::cli::formats::{Content, Request};
use crate::cli::keys::{CounterError, distinct_timestamps, random_uuids, reverse_counter};
use crate::cli::options::{FormatOption, RecordArgs, arguments_named};
use crate::cli::output::Status;
use crate::cli::records::Problem;
use crate::cli::shards::{Algorithm, Hasher};
use crate::rules::{UrlError, trim_bytes};

const KEYS_PER_WRITE: u64 = 4096;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Kind {
    /// Print random version 4 UUIDs
    #[command(before_help = "Example:\n  pageid key uuid -n 1000")]
    Uuid(Count),
    /// Print each counter with its bits reversed; reversing again gives the counter back
    #[command(
        before_help = "Examples:\n  seq 1000 | pageid key reverse\n  pageid key reverse --column id orders.csv"
    )]
    Reverse(ReverseArgs),
    /// Print a key, a tab and the UTC timestamp that it is the hash of
    #[command(before_help = "Example:\n  pageid key time -n 3")]
    Time(Count),
}

#[derive(clap::Args)]
pub struct Count {
    /// How many keys to print
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    count: u64,
}

#[derive(clap::Args)]
#[command(mut_args = arguments_named("COUNTER"), allow_negative_numbers = true)]
pub struct ReverseArgs {
    /// How many low bits to reverse; 63 is Spanner's bit_reversed_positive, and fits INT64
    #[arg(long, default_value_t = 63, value_parser = clap::value_parser!(u8).range(1..=64))]
    bits: u8,
    #[command(flatten)]
    records: RecordArgs,
    #[command(flatten)]
    format: FormatOption,
}

pub fn run(kind: Kind, level: Level) -> Result<Status> {
    match kind {
        Kind::Uuid(count) => count.print(write_uuids),
        Kind::Reverse(args) => reverse(args, level),
        Kind::Time(count) => count.print(time_key_writer(level)),
    }
}

impl Count {
    /// Prints the keys that `write` makes. It is asked for a batch at a time.
    fn print(self, mut write: impl FnMut(usize, &mut Buffer) -> Result<()>) -> Result<Status> {
        let (mut output, mut out) = (Output::open()?, Buffer::default());
        for done in (0..self.count).step_by(KEYS_PER_WRITE as usize) {
            out.clear();
            write((self.count - done).min(KEYS_PER_WRITE) as usize, &mut out)?;
            output.write(&out)?;
        }
        Ok(Status::Success)
    }
}

fn write_uuids(count: usize, out: &mut Buffer) -> Result<()> {
    for uuid in random_uuids(count).context("cannot get random bytes")? {
        writeln!(out, "{uuid}")?;
    }
    Ok(())
}

fn time_key_writer(level: Level) -> impl FnMut(usize, &mut Buffer) -> Result<()> {
    let (mut clock, mut hasher, mut keys) =
        (distinct_timestamps(), Hasher::new(level, Algorithm::Md5), Vec::new());
    move |count, out| {
        let timestamps: Texts =
            clock.by_ref().take(count).map(|time| format!("{time:.9}")).collect();
        hasher.hash_all(&timestamps, &mut keys);
        for (key, timestamp) in keys.iter().zip(timestamps.iter()) {
            write!(out, "{}\t", key.cast_signed())?;
            out.extend(timestamp);
            out.push(b'\n');
        }
        Ok(())
    }
}

fn reverse(ReverseArgs { bits, records, format }: ReverseArgs, level: Level) -> Result<Status> {
    let job = records.job(
        Request::new(level, Content::Keys, None),
        "key",
        format.numbers("key", bits.into()),
    )?;
    let too_wide = Problem::new(format!("a number wider than {bits} bits").leak());
    let report = job.run(move |records, keys| {
        keys.numbers.clear();
        keys.numbers.extend(records.texts.iter().enumerate().map(|(index, text)| {
            let key =
                reverse_counter(text, bits).or_else(|_| reverse_untrimmed(text, bits, too_wide));
            key.inspect_err(|&problem| records.outcomes.reject(index, problem)).unwrap_or(0)
        }));
        Ok(())
    })?;
    Ok(report.conclude())
}

/// Spaces, quotes, blank lines and comments mean what they do in a URL list.
#[cold]
fn reverse_untrimmed(text: &[u8], bits: u8, too_wide: Problem) -> Result<u64, Problem> {
    let counter = match trim_bytes(text) {
        Err(error) if error.is_blank_line() => return Err(error.into()),
        // This is how databases export a missing value.
        Ok("NULL" | "\\N") => return Err(UrlError::Empty.into()),
        trimmed => trimmed.map_or(text, str::as_bytes),
    };
    reverse_counter(counter, bits).map_err(|error| match error {
        CounterError::NotANumber => Problem::new("no whole number"),
        CounterError::Negative => Problem::new("a negative number"),
        CounterError::TooWide => too_wide,
    })
}
