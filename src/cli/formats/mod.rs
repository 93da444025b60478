//! Input formats. A format says where records end, where each one's text is, and how an answer
//! goes beside it. Each call covers a whole chunk, so the interface costs no speed.

mod answer;
mod arguments;
mod failure;
mod line_ends;
mod lines;
mod open;
mod outcomes;
mod problem;
mod reader;
mod records;
mod table;

use std::sync::Arc;

use super::engine::Feed;
use crate::bytes::Buffer;
pub use answer::{Answer, Shown};
pub use failure::Failure;
pub use open::ReadOptions;
pub use outcomes::Outcome;
pub use problem::Problem;
pub use reader::{Inputs, Reader};
pub use records::Records;
pub use table::{Column, TableRequest};

/// The half of a format that goes through an input in order, on one thread at a time.
trait Cutter: Send {
    /// Puts the next chunk in `records`. Whole records before a failure stay there.
    fn cut(&mut self, feed: &mut Feed, records: &mut Records) -> Result<(), Failure>;
}

/// The half of a format that works on any chunk, on any thread.
pub trait InputFormat: Send + Sync {
    /// Finds each record in the chunk and its text, and rejects those that have none.
    fn split(&self, records: &mut Records);

    /// Writes the answers to `shown`. Unless the format has a place for them, each gets a line.
    fn write_answers(&self, shown: Shown, answer: &mut Answer, out: &mut Buffer) {
        answer.write_lines(shown, out);
    }
}

/// An input whose format is known.
struct Opened {
    cutter: Box<dyn Cutter>,
    format: Arc<dyn InputFormat>,
}
