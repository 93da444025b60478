//! Telling the user about bad lines, and where an input failed.

use anyhow::{Result, anyhow};

use crate::cli::formats::{Outcome, Problem, Records};
use crate::cli::terminal::counted;
use crate::cli::{Status, warn};

const MAX_MESSAGES: usize = 10;

/// Follows the chunks of a run, in order.
#[derive(Default)]
pub struct Report {
    /// Under `--skip-invalid`, bad lines are only counted, and are no error.
    skips_invalid: bool,
    /// The lines of the current input that earlier chunks covered.
    lines_before: usize,
    pub record_count: usize,
    pub bad_count: usize,
    blank_row_count: usize,
    amp_count: usize,
    /// Such a row stands for many, so the first gets a message even when others are only counted.
    untold_stray_quote: Option<String>,
}

impl Report {
    pub fn new(skips_invalid: bool) -> Self {
        Self { skips_invalid, ..Self::default() }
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
        let message_count = self.message_count(records);
        let message = |(offset, problem, value)| {
            let message = records.input.hints.message(problem, value);
            match &records.input.name {
                Some(name) => format!("{name}:{}: {message}", self.lines_before + offset + 1),
                None => message,
            }
        };
        records.bad().take(message_count).for_each(|bad| warn(message(records.problem(bad))));
        if self.untold_stray_quote.is_none() && records.outcomes.bad_count() > message_count {
            let stray = records
                .bad()
                .skip(message_count)
                .find(|&(_, problem)| problem == Problem::StrayQuote);
            self.untold_stray_quote = stray.map(|bad| message(records.problem(bad)));
        }
        let has_id = |index: usize| {
            matches!(records.outcomes.all()[index], Outcome::Good | Outcome::Dropped)
        };
        self.amp_count += records.with_amp.iter().filter(|&&index| has_id(index)).count();
        if self.skips_invalid {
            self.blank_row_count += records.outcomes.blank_row_count();
        }
        self.lines_before += records.line_count;
        self.record_count += records.texts.len() - records.outcomes.erased_count;
        self.bad_count += records.outcomes.bad_count();

        let Some(failure) = records.failure.take() else { return Ok(()) };
        let line =
            if failure.has_line() { format!(":{}", self.lines_before + 1) } else { String::new() };
        Err(anyhow!("{}{line}: {failure}", records.input.name.as_deref().unwrap_or_default()))
    }

    pub fn tell_of_stray_quote(&self) {
        self.untold_stray_quote.iter().for_each(warn);
    }

    /// Prints the count of bad lines, unless each has had its message.
    pub fn conclude(&self) -> Status {
        let bad_lines = counted(self.bad_count, "bad line");
        let skipped = [(self.bad_count, "bad line"), (self.blank_row_count, "blank row")];
        let skipped: Vec<_> = skipped
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|&(count, noun)| counted(count, noun))
            .collect();
        if self.skips_invalid && !skipped.is_empty() {
            warn(format_args!("skipped {}", skipped.join(" and ")));
        } else if self.bad_count > MAX_MESSAGES {
            warn(format_args!("{bad_lines} in all"));
        }
        self.tell_of_stray_quote();
        if self.amp_count > 0 {
            let lines = counted(self.amp_count, "line");
            warn(format_args!("&amp; was left as it is in {lines} (--from text reads it as &)"));
        }
        Status::flagged_if(self.bad_count > 0 && !self.skips_invalid)
    }
}
