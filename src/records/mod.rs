//! Records: the arguments, lines or table rows that a command answers one by one.
//!
//! The [`Reader`] cuts input into chunks of whole records. [`Batch::split`] finds each record's
//! text, a command fills in the answers, and the [`Renderer`] puts them beside the records.

mod batch;
mod cutter;
mod heading;
mod lines;
mod outcomes;
mod problem;
mod reader;
mod render;
mod scanner;
mod table;

pub use batch::Batch;
pub use heading::{Column, TableRequest};
pub use outcomes::{Outcome, Outcomes};
pub use problem::{Failure, Problem};
pub use reader::{Inputs, ReadOptions, Reader};
pub use render::{Answer, Renderer, Style};
