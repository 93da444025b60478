//! What commands compute and remember about pages.

mod exclude;
mod seen;
mod split;
mod tally;

use fearless_simd::Level;

use super::formats::Records;
use crate::bytes::Texts;
use crate::id::Digester;
use crate::md5::Digest;
use crate::rules::Rules;
pub use exclude::read_excluded;
pub use seen::{SeenPages, Sighting, Sightings, collision_chance};
pub use tally::{Entries, Ledger, Row, Tally, Totals};

/// The page of each record in a batch.
#[derive(Clone, Default)]
pub struct Pages {
    pub forms: Texts,
    pub digests: Vec<Digest>,
}

/// The first step of a command that remembers pages.
#[derive(Clone)]
pub struct PageFinder {
    digester: Digester,
    /// Whether forms will be printed as JSON.
    pub needs_utf8: bool,
}

impl PageFinder {
    pub fn new(level: Level, rules: &Rules) -> Self {
        Self { digester: Digester::new(level, rules), needs_utf8: false }
    }

    /// Afterwards, each record that is still good is a page.
    pub fn find(&mut self, records: &mut Records, Pages { forms, digests }: &mut Pages) {
        self.digester.digest_all(&records.texts, forms, digests, &mut records.outcomes.rejecter());
        records.check_format(Some(&self.digester.canonicalizer));
        records.check_encoding(self.needs_utf8);
    }
}
