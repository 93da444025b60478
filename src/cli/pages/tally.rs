//! Totals for each distinct text, in the order met: the core of `count` and `compare`.
//!
//! Texts are told apart by all 128 bits of their MD5. The threads look them up and add to their
//! totals side by side, in a [`Tally`]. Only the texts that are new are then kept, in a [`Ledger`].

use std::io;

use prefetch_index::prefetch_index;

use super::split::{Groups, PART_COUNT, Split, staggered};
use crate::bytes::flat_table::FlatTable;
use crate::bytes::{Selection, TextStore, try_grow, try_push};
use crate::md5::Digest;

/// Where a text's totals are: its part, and its row there.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row(u32);

impl Row {
    const MAX_IN_PART: usize = u32::MAX as usize / PART_COUNT;

    fn new(part: usize, number: usize) -> Self {
        Self((number * PART_COUNT + part) as u32)
    }
}

pub struct Tally {
    parts: Split<Part>,
    /// How many totals each text has.
    width: usize,
}

struct Part {
    /// A digest, and then its row's number.
    numbers: FlatTable<20, 16, 75>,
    totals: Vec<u64>,
}

/// What adding one batch found.
#[derive(Default)]
pub struct Entries {
    /// Each record's row, and whether it was the first to have it.
    pub each: Vec<(Row, bool)>,
    /// The indices of those that were.
    pub new: Selection,
    groups: Groups,
}

impl Tally {
    pub fn new(width: usize) -> Self {
        Self {
            parts: Split::new(|part| Part { numbers: staggered(part), totals: Vec::new() }),
            width,
        }
    }

    /// Has `add` add each counted record to its totals, or fail if one overflows. Every batch must
    /// come here once, with its turn.
    pub fn add_all(
        &self,
        turn: u64,
        digests: &[Digest],
        is_counted: impl Fn(usize) -> bool,
        add: impl Fn(usize, &mut [u64]) -> io::Result<()>,
        entries: &mut Entries,
    ) -> io::Result<()> {
        let Entries { each, new, groups } = entries;
        each.clear();
        each.resize(digests.len(), Default::default());
        groups.regroup(digests, is_counted);
        let outcome = self.parts.visit(turn, groups, |Part { numbers, totals }, group| {
            let most = numbers.count() + group.len();
            if most > Row::MAX_IN_PART {
                return Err(io::ErrorKind::OutOfMemory.into());
            } else if most * self.width > totals.capacity() {
                try_grow(totals, most * self.width)?;
            }
            totals.resize(most * self.width, 0);
            numbers.with_each(
                group,
                |&index| &digests[index as usize].0,
                |&index, slots| {
                    let (digest, next) = (digests[index as usize], slots.count());
                    let mut entry = [0; 20];
                    entry[..16].copy_from_slice(&digest.0);
                    entry[16..].copy_from_slice(&(next as u32).to_le_bytes());
                    let [.., a, b, c, d] = slots.try_insert(entry).unwrap_or(entry);
                    let number = u32::from_le_bytes([a, b, c, d]) as usize;
                    each[index as usize] =
                        (Row::new(Groups::part_of(digest), number), number == next);
                    prefetch_index(&**totals, number * self.width);
                    Ok(())
                },
            )?;
            // A loop of its own, by when the totals are in cache.
            group.iter().try_for_each(|&index| {
                let start = each[index as usize].0.0 as usize / PART_COUNT * self.width;
                add(index as usize, &mut totals[start..start + self.width])
            })
        });
        new.select(each.iter().enumerate().map(|(index, &(_, is_new))| (is_new, index)));
        outcome
    }

    /// Takes out the totals, and frees the tables.
    pub fn close(&self) -> Totals {
        let take = |part: &mut Part| {
            part.numbers = FlatTable::default();
            std::mem::take(&mut part.totals)
        };
        Totals { parts: self.parts.between_runs(take), width: self.width }
    }
}

pub struct Totals {
    parts: [Vec<u64>; PART_COUNT],
    width: usize,
}

impl Totals {
    #[inline(always)]
    pub fn of(&self, Row(row): Row) -> &[u64] {
        &self.parts[row as usize % PART_COUNT][row as usize / PART_COUNT * self.width..]
            [..self.width]
    }
}

/// The distinct texts in the order met, and the row of each.
#[derive(Default)]
pub struct Ledger {
    pub texts: TextStore,
    pub rows: Vec<Row>,
}

impl Ledger {
    /// Keeps the text of each record that was the first to have its row.
    pub fn keep_new<'a>(
        &mut self,
        entries: &Entries,
        text: impl Fn(usize) -> &'a [u8],
    ) -> io::Result<()> {
        for &index in entries.new.iter() {
            self.texts.push(text(index))?;
            try_push(&mut self.rows, entries.each[index].0)?;
        }
        Ok(())
    }
}
