//! All that a run prints: answers as lines, rows and JSON, messages, and the closing report.

mod hints;
mod long_report;
mod render;
mod report;

pub use hints::{Hints, message};
pub use long_report::print_all;
pub use render::render;
pub use report::{Report, Status};
