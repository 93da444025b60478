//! What commands compute and remember about pages.

mod exclude;
mod seen;

use fearless_simd::Level;

use super::run::Batch;
use crate::bytes::Texts;
use crate::id::Digester;
use crate::md5::Digest;
use crate::rules::Rules;
pub use exclude::read_excluded;
pub use seen::{SeenPages, Sighting, collision_chance};

/// The page of each record in a batch.
#[derive(Default)]
pub struct Pages {
    pub forms: Texts,
    pub digests: Vec<Digest>,
}

/// The compute step of a command that remembers pages.
pub fn find_pages(
    level: Level,
    rules: &Rules,
) -> impl FnMut(&mut Batch<0, Pages>) + Clone + Send + use<> {
    let mut digester = Digester::new(level, rules);
    move |Batch { records, findings: Pages { forms, digests }, .. }| {
        digester.digest_all(&records.texts, forms, digests, &mut records.outcomes.rejecter());
    }
}
