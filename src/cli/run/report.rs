//! Telling the user about bad lines, and where an input failed.

use crate::cli::formats::Records;
use crate::cli::terminal::counted;
use anyhow::{Result, anyhow};

use crate::cli::{Status, warn};

const MAX_MESSAGES: usize = 10;

/// Follows the chunks of a run, in order.
pub struct Report {
    /// Under `--skip-invalid`, bad lines are only counted, and are no error.
    skips_invalid: bool,
    /// The lines of the current input that earlier chunks covered.
    lines_before: usize,
    pub record_count: usize,
    pub bad_count: usize,
}

impl Report {
    pub fn new(skips_invalid: bool) -> Self {
        Self { skips_invalid, lines_before: 0, record_count: 0, bad_count: 0 }
    }

    /// How many of the bad lines of `records` are to get a message.
    pub fn message_count(&self, records: &Records) -> usize {
        let room = if self.skips_invalid { 0 } else { MAX_MESSAGES.saturating_sub(self.bad_count) };
        room.min(records.outcomes.bad_count())
    }

    /// Reports the bad lines of `records`, and returns its failure, if it has one.
    pub fn add(&mut self, records: &mut Records) -> Result<()> {
        if records.starts_input {
            self.lines_before = 0;
        }
        for (offset, problem, value) in records.problems().take(self.message_count(records)) {
            let message = problem.message(value);
            match &records.input.name {
                Some(name) => {
                    warn(format_args!("{name}:{}: {message}", self.lines_before + offset + 1))
                }
                None => warn(message),
            }
        }
        self.lines_before += records.line_count;
        self.record_count += records.texts.len();
        self.bad_count += records.outcomes.bad_count();

        let Some(failure) = records.failure.take() else { return Ok(()) };
        let line =
            if failure.has_line() { format!(":{}", self.lines_before + 1) } else { String::new() };
        Err(anyhow!("{}{line}: {failure}", records.input.name.as_deref().unwrap_or_default()))
    }

    /// Prints the count of bad lines, unless each has had its message.
    pub fn conclude(&self) -> Status {
        let bad_lines = counted(self.bad_count, "bad line");
        if self.skips_invalid && self.bad_count > 0 {
            warn(format_args!("skipped {bad_lines}"));
        } else if self.bad_count > MAX_MESSAGES {
            warn(format_args!("{bad_lines} in all"));
        }
        Status::flagged_if(self.bad_count > 0 && !self.skips_invalid)
    }
}
