//! Each distinct text of the input, and the page that it spells under the rules that were given.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::Level;
use hashbrown::HashMap;

use crate::bytes::Texts;
use crate::cli::job::Job;
use crate::cli::output::Report;
use crate::cli::pages::{Addition, Entries, PageFinder, Tally, Totals};
use crate::cli::records::Outcome;
use crate::md5::{Digest, Md5Batch};
use crate::rules::{Canonicalizer, PageRules, Rules, trim_bytes};

/// Enough texts to fill the vector lanes many times over, and few enough to stay in cache.
const BATCH_LEN: usize = 512;

/// A text's number, in the order met.
pub type Spelling = u32;
/// A page is named by its first spelling. A bad line that an option may mend is a page of its own.
pub type Page = Spelling;

/// What the records that have one text say about it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Facts {
    /// The MD5 of its canonical form, or zeros if it is bad.
    digest: [u8; 16],
    /// How many of the records are good whatever the rules do with white space.
    sure_count: u64,
    value: Value,
}

/// The first value of the checked field that is not empty.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Value {
    /// The position of its record in the input, with the bits inverted, or 0 if there is no value.
    /// So the greatest of several values is the one that came first.
    earliness: u64,
    hash: u64,
}

impl Value {
    pub fn hash(self) -> Option<u64> {
        (self.earliness != 0).then_some(self.hash)
    }
}

pub struct Spellings {
    pub level: Level,
    pub rules: PageRules,
    totals: Totals,
    pub page_by_digest: HashMap<Digest, Page>,
    links: Vec<Link>,
}

/// A spelling's place among those of its page.
#[derive(Clone, Copy)]
struct Link {
    page: Page,
    /// Another spelling of that page, or 0 after the last.
    next: Spelling,
    /// In the link of a page, the spelling that has its first value.
    first_valued: Spelling,
}

impl Spellings {
    pub fn read(
        job: Job,
        rules: PageRules,
        checked_field: Option<usize>,
    ) -> Result<(Self, Report)> {
        let level = job.request.level;
        let tally = Arc::new(Tally::new(size_of::<Facts>() / size_of::<u64>()));
        let (shared, mut finder) =
            (Arc::clone(&tally), PageFinder::new(level, &Rules::Page(rules.clone())));
        let (mut md5, mut entries) = (Md5Batch::new(level), Entries::default());
        let (mut digests, mut values, mut value_digests) =
            (Vec::new(), Texts::default(), Vec::new());
        let report = job.run(move |records, _| {
            finder.find(records);
            md5.digest_all(&records.texts, &mut digests);
            if let Some(field) = checked_field {
                values.clear();
                (0..records.count())
                    .for_each(|index| values.push(records.field(field, index).trim_ascii()));
                md5.digest_all(&values, &mut value_digests);
            }
            // An option may drop the white space that makes a line bad, so such lines are kept too.
            let mut mendable = records.with_space.clone();
            mendable.retain(|&index| records.outcomes.all()[index] == Outcome::Bad);
            for &index in &mendable {
                finder.digests[index] = Digest::default();
                records.outcomes.set(index, Outcome::Good);
            }
            let add = |index: usize, cells: &mut [u64]| {
                let facts: &mut Facts = &mut cast_slice_mut(cells)[0];
                facts.digest = facts.digest.max(finder.digests[index].0);
                facts.sure_count += u64::from(records.with_space.binary_search(&index).is_err());
                if checked_field.is_some() && !values[index].is_empty() {
                    let earliness = !(records.turn << 32 | index as u64);
                    let hash = u128::from_le_bytes(value_digests[index].0) as u64;
                    facts.value = facts.value.max(Value { earliness, hash });
                }
                Ok(())
            };
            let outcome = shared.add_all(records, &records.texts, &digests, add, &mut entries);
            mendable.iter().for_each(|&index| records.outcomes.set(index, Outcome::Bad));
            outcome
        })?;
        let (page_by_digest, links) = Default::default();
        let mut spellings = Self { level, rules, totals: tally.close(), page_by_digest, links };
        spellings.link_by_page();
        Ok((spellings, report))
    }

    fn link_by_page(&mut self) {
        self.page_by_digest.reserve(self.totals.count());
        for spelling in 0..self.totals.count() as Spelling {
            let page = match self.digest(spelling) {
                Some(digest) => *self.page_by_digest.entry(digest).or_insert(spelling),
                None => spelling,
            };
            self.links.push(Link { page, next: 0, first_valued: spelling });
            if page != spelling {
                if self.value(spelling) > self.page_value(page) {
                    self.links[page as usize].first_valued = spelling;
                }
                let next = std::mem::replace(&mut self.links[page as usize].next, spelling);
                self.links[spelling as usize].next = next;
            }
        }
    }

    /// In the order met.
    pub fn pages(&self) -> impl Iterator<Item = Page> {
        (0..self.links.len() as Spelling).filter(|&spelling| self.page_of(spelling) == spelling)
    }

    /// Every spelling, page by page.
    pub fn all(&self) -> impl Iterator<Item = Spelling> {
        self.pages().flat_map(|page| self.of(page))
    }

    pub fn page_of(&self, spelling: Spelling) -> Page {
        self.links[spelling as usize].page
    }

    pub fn of(&self, page: Page) -> impl Iterator<Item = Spelling> {
        let next = |&spelling: &Spelling| {
            Some(self.links[spelling as usize].next).filter(|&next| next != 0)
        };
        std::iter::successors(Some(page), next)
    }

    pub fn text(&self, spelling: Spelling) -> &[u8] {
        self.totals.texts.get(spelling as usize)
    }

    /// The digest of a spelling's canonical form under the given rules. A bad line has none.
    pub fn digest(&self, spelling: Spelling) -> Option<Digest> {
        Some(Digest(self.facts(spelling).digest)).filter(|&digest| digest != Digest::default())
    }

    pub fn value(&self, spelling: Spelling) -> Value {
        self.facts(spelling).value
    }

    /// The value of a page, which is the first among all its spellings.
    pub fn page_value(&self, page: Page) -> Value {
        self.value(self.links[page as usize].first_valued)
    }

    /// The text, if it is good only under rules that drop the white space in it.
    pub fn with_space(&self, spelling: Spelling) -> Option<&str> {
        (self.facts(spelling).sure_count == 0).then(|| trim_bytes(self.text(spelling)).ok())?
    }

    fn facts(&self, spelling: Spelling) -> &Facts {
        &cast_slice(self.totals.of(spelling as usize))[0]
    }

    /// For the given rules, and perhaps one more option.
    pub fn canonicalizer(&self, addition: Option<&Addition>) -> Canonicalizer {
        let mut rules = self.rules.clone();
        addition.iter().for_each(|addition| addition.apply(&mut rules));
        Canonicalizer::new(self.level, &Rules::Page(rules))
    }

    /// Shows `visit` the spellings of `chosen` in batches, along with `part` of each one's text.
    pub fn for_each_batch(
        &self,
        mut chosen: impl Iterator<Item = Spelling>,
        part: impl Fn(&[u8]) -> &[u8],
        mut visit: impl FnMut(&[Spelling], &Texts),
    ) {
        let (mut batch, mut texts) = (Vec::new(), Texts::default());
        loop {
            batch.clear();
            batch.extend(chosen.by_ref().take(BATCH_LEN));
            if batch.is_empty() {
                return;
            }
            texts.clear();
            batch.iter().for_each(|&spelling| texts.push(part(self.text(spelling))));
            visit(&batch, &texts);
        }
    }
}
