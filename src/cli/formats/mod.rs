//! Input formats. A format says where records end, where each one's text is, and how an answer
//! goes beside it. Each call covers a whole chunk, so the interface costs no speed.

mod answer;
mod arguments;
mod entities;
mod failure;
mod hints;
mod jsonl;
mod line_ends;
mod lines;
mod list;
mod log;
mod open;
mod options;
mod outcomes;
mod problem;
mod reader;
mod records;
mod site;
mod sitemap;
mod table;
mod text;

use std::ops::Range;
use std::sync::Arc;

use super::engine::Feed;
use crate::bytes::Buffer;
pub use answer::{Answer, Shown};
pub use failure::Failure;
pub use hints::Hints;
pub use options::{Column, Content, ExtraColumn, FormatName, ReadOptions};
pub use outcomes::Outcome;
pub use problem::Problem;
pub use reader::{Inputs, Reader};
pub use records::Records;
pub use site::Site;
pub use table::{is_delimiter, write_cell};

/// The half of a format that goes through an input in order, on one thread at a time.
trait Cutter: Send {
    /// Puts the next chunk in `records`. Whole records before a failure stay there.
    fn cut(&mut self, feed: &mut Feed, records: &mut Records) -> Result<(), Failure>;
}

/// The half of a format that works on any chunk, on any thread.
pub trait InputFormat: Send + Sync {
    /// Finds each record in the chunk and its text, and rejects those that have none.
    fn split(&self, records: &mut Records);

    /// Rejects records that only seem good, once the command has seen them. Those outside `runs`
    /// are known not to be [unusual](crate::rules::Canonicalizer::unusual).
    fn check(&self, _records: &mut Records, _runs: &mut dyn Iterator<Item = Range<usize>>) {}

    /// Whether each text is a whole line, in which nothing was picked out.
    fn is_whole_lines(&self) -> bool {
        false
    }

    /// Writes the answers to `shown`. Unless the format has a place for them, each gets a line.
    fn write_answers(&self, shown: Shown, answer: &mut Answer, out: &mut Buffer) {
        answer.write_lines(shown, out);
    }
}

/// An input whose format is known.
struct Opened {
    cutter: Box<dyn Cutter>,
    format: Arc<dyn InputFormat>,
    layout: Layout,
}

impl Opened {
    fn new(cutter: impl Cutter + 'static, format: impl InputFormat + 'static) -> Self {
        Self { cutter: Box::new(cutter), format: Arc::new(format), layout: Layout::Lines }
    }
}

/// What an input's output looks like. Inputs that differ in this cannot share one output.
#[derive(Clone, PartialEq)]
enum Layout {
    Lines,
    Objects,
    /// The names are in lower case, and empty if there is no header.
    Rows {
        delimiter: u8,
        names: Vec<String>,
    },
}
