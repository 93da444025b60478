//! The command's own arguments, as records.

use super::outcomes::Blanks;
use super::{InputFormat, Records};

/// The format of records that were added one by one, with [`Records::push`].
pub struct Arguments;

impl InputFormat for Arguments {
    fn split(&self, records: &mut Records) {
        records.outcomes.restart(Blanks::None, records.texts.len());
    }
}
