//! What commands compute and remember about pages.

mod addition;
mod exclude;
mod seen;
mod split;
mod tally;

use fearless_simd::Level;

use super::records::Records;
use crate::bytes::Texts;
use crate::id::Digester;
use crate::md5::Digest;
use crate::rules::Rules;
pub use addition::{Addition, name_of, path_pairs, query_pairs};
pub use exclude::read_excluded;
pub use seen::{SeenPages, Sightings, collision_chance};
pub use tally::{Entries, Tally, Totals};

/// The first step of a command that remembers pages.
#[derive(Clone)]
pub struct PageFinder {
    digester: Digester,
    /// The canonical form of each record in the last chunk, and its MD5.
    pub forms: Texts,
    pub digests: Vec<Digest>,
}

impl PageFinder {
    pub fn new(level: Level, rules: &Rules) -> Self {
        Self { digester: Digester::new(level, rules), forms: Texts::default(), digests: Vec::new() }
    }

    /// Afterwards, each record that is still good is a page.
    pub fn find(&mut self, Records { texts, outcomes, .. }: &mut Records) {
        self.digester.digest_all(
            texts,
            &mut self.forms,
            &mut self.digests,
            &mut outcomes.rejecter(),
        );
    }
}
