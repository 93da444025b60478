//! The command's own arguments, as records.

use super::outcomes::Blanks;
use super::{InputFormat, Records};

pub struct Arguments;

impl InputFormat for Arguments {
    fn split(&self, records: &mut Records) {
        records.outcomes.restart(Blanks::None, records.texts.len());
    }
}
