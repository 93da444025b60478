//! Trying one option: which pages it joins or parts, and whether their checked values agree.

use super::spellings::{Page, Spelling, Spellings, Value};
use crate::bytes::Texts;
use crate::cli::formats::with_spaces_replaced;
use crate::cli::pages::Addition;
use crate::md5::{Digest, Md5Batch};

/// What an option does.
#[derive(Default)]
pub struct Finding {
    pub option: String,
    /// How much the number of pages changes.
    pub change: isize,
    pub agree: usize,
    pub differ: usize,
    /// The first two spellings that it joins or parts.
    pair: Option<[Spelling; 2]>,
    /// The first spelling that it changes. This is the example if it only makes lines good or bad.
    first_changed: Spelling,
}

impl Finding {
    pub fn example(&self) -> [Spelling; 2] {
        self.pair.unwrap_or([self.first_changed; 2])
    }

    /// Counts pages that are one with the option and not without it, or the other way round.
    fn add_group(&mut self, members: impl Iterator<Item = (Spelling, Value)>) {
        let (mut firsts, values): (Vec<_>, Vec<_>) = members.unzip();
        let mut hashes: Vec<_> = values.into_iter().filter_map(Value::hash).collect();
        let value_count = hashes.len();
        hashes.sort_unstable();
        hashes.dedup();
        self.agree += value_count - hashes.len();
        self.differ += hashes.len().saturating_sub(1);
        firsts.sort_unstable();
        self.pair = self.pair.into_iter().chain([[firsts[0], firsts[1]]]).min();
    }
}

/// A spelling, and the digest of its page under the option. The digest is 0 if the line is then
/// bad.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Move {
    to: [u64; 2],
    spelling: Spelling,
}

/// `pages` must be in order, and hold every page that the option joins to another or parts.
pub fn try_on(spellings: &Spellings, addition: &Addition, pages: &[Page]) -> Option<Finding> {
    let mut moves = moves(spellings, addition, pages);
    let mut finding = Finding { first_changed: moves.first()?.spelling, ..Finding::default() };
    let member = |same: &[Move]| {
        let value = same.iter().map(|moved| spellings.value(moved.spelling)).max();
        (same[0].spelling, value.expect("a group is not empty"))
    };
    let page_of = |moved: &Move| spellings.page_of(moved.spelling);

    // First remove each page that has changed. Its spellings may now belong to several pages.
    let mut taken_away = Vec::new();
    for of_page in moves.chunk_by_mut(|a, b| page_of(a) == page_of(b)) {
        let page = page_of(&of_page[0]);
        taken_away.push(page);
        finding.change -= isize::from(spellings.digest(page).is_some());
        of_page.sort_unstable();
        let parts = of_page.chunk_by(|a, b| a.to == b.to).filter(|part| part[0].to != [0; 2]);
        if parts.clone().count() > 1 {
            finding.add_group(parts.map(member));
        }
    }

    // Then add the pages that the spellings now have, unless an unchanged page is there already.
    moves.retain(|moved| moved.to != [0; 2]);
    moves.sort_unstable_by_key(|moved| moved.to);
    for arrivals in moves.chunk_by_mut(|a, b| a.to == b.to) {
        let stayed = spellings.page_by_digest.get(&Digest(bytemuck::cast(arrivals[0].to)));
        let stayed = stayed.copied().filter(|page| taken_away.binary_search(page).is_err());
        finding.change += isize::from(stayed.is_none());
        if stayed.is_some() || arrivals.iter().any(|moved| page_of(moved) != page_of(&arrivals[0]))
        {
            arrivals.sort_unstable_by_key(|moved| (page_of(moved), moved.spelling));
            let arrived = arrivals.chunk_by(|a, b| page_of(a) == page_of(b)).map(member);
            finding.add_group(arrived.chain(stayed.map(|page| (page, spellings.page_value(page)))));
        }
    }
    (finding.change != 0).then(|| Finding { option: addition.typed(), ..finding })
}

/// A move for every spelling of each page that may have changed, page by page.
fn moves(spellings: &Spellings, addition: &Addition, pages: &[Page]) -> Vec<Move> {
    let (mut canonicalizer, mut forms) =
        (spellings.canonicalizer(Some(addition)), Texts::default());
    let (mut moves, mut digests, mut md5) =
        (Vec::new(), Vec::new(), Md5Batch::new(spellings.level));
    // Where the moves of the current page start, and whether any of them is a change.
    let (mut page_start, mut has_changed) = (0, false);
    let chosen = pages.iter().flat_map(|&page| spellings.of(page));
    spellings.for_each_batch(
        chosen,
        |text| text,
        |batch, texts| {
            canonicalizer.write_all(texts, &mut forms, &mut |_, _| ());
            md5.digest_all(&forms, &mut digests);
            for ((&spelling, form), &digest) in batch.iter().zip(forms.iter()).zip(&digests) {
                if spellings.page_of(spelling) == spelling {
                    moves.truncate(if has_changed { moves.len() } else { page_start });
                    (page_start, has_changed) = (moves.len(), false);
                }
                let is_good = spellings.with_space(spelling).is_none_or(|url| {
                    canonicalizer.canonical(with_spaces_replaced(url).as_bytes()) == Ok(form)
                });
                let digest = is_good.then_some(digest);
                has_changed |= digest != spellings.digest(spelling);
                moves.push(Move { to: bytemuck::cast(digest.unwrap_or_default().0), spelling });
            }
        },
    );
    moves.truncate(if has_changed { moves.len() } else { page_start });
    moves
}
