//! Totals for each distinct text, in the order met: the core of `count` and `compare`.
//!
//! Texts are told apart by all 128 bits of their MD5. The threads look them up and add to their
//! totals side by side, in a [`Tally`]. Only the texts that are new are then kept, in a [`Ledger`].

use std::io;

use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;
use prefetch_index::prefetch_index;

use super::split::{Groups, Growing, PART_COUNT, Split, staggered};
use crate::bytes::flat_table::FlatTable;
use crate::bytes::{HugeVec, Selection, TextStore};
use crate::md5::Digest;

/// Where a text's totals are: its part, and its row there.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Row(u32);

impl Row {
    const MAX_IN_PART: usize = u32::MAX as usize / PART_COUNT;

    fn new(part: usize, number: usize) -> Self {
        Self((number * PART_COUNT + part) as u32)
    }

    fn number(self) -> usize {
        self.0 as usize / PART_COUNT
    }
}

pub struct Tally {
    parts: Split<Part>,
    /// How many totals each text has.
    width: usize,
}

/// The table holds only 32 bits of each digest, which keeps it small enough to stay in cache.
struct Part {
    /// Those bits, and then one more than the number of the first row to have them.
    numbers: FlatTable<8, 4, 75>,
    /// The rows whose bits an earlier row has.
    others: HashMap<Digest, usize>,
    /// Each row is a digest and then its totals.
    cells: HugeVec<u64>,
}

impl Growing for Part {
    fn grow_early(&mut self) -> bool {
        self.numbers.grow_early() || self.cells.reserve(self.cells.len() / 16).unwrap_or(false)
    }
}

const DIGEST_CELLS: usize = 2;

fn cells_of(Digest(bytes): Digest) -> [u64; DIGEST_CELLS] {
    let number = u128::from_le_bytes(bytes);
    [number as u64, (number >> 64) as u64]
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
            parts: Split::new(|part| Part {
                numbers: staggered(part),
                others: HashMap::new(),
                cells: HugeVec::default(),
            }),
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
        let row_len = DIGEST_CELLS + self.width;
        let outcome =
            self.parts.visit(turn, groups, |Part { numbers, others, cells: all_cells }, group| {
                let mut row_count = all_cells.len() / row_len;
                if row_count + group.len() > Row::MAX_IN_PART {
                    return Err(io::ErrorKind::OutOfMemory.into());
                }
                all_cells.extend_zeroed(group.len() * row_len)?;
                let cells = &mut **all_cells;
                numbers.with_each(
                    group,
                    |&index| &digests[index as usize].0,
                    |&index, slots| {
                        let digest = digests[index as usize];
                        let entry = (cells_of(digest)[0] & 0xffff_ffff
                            | (row_count as u64 + 1) << 32)
                            .to_le_bytes();
                        let number = (u64::from_le_bytes(slots.try_insert(entry).unwrap_or(entry))
                            >> 32) as usize
                            - 1;
                        each[index as usize] =
                            (Row::new(Groups::part_of(digest), number), number == row_count);
                        row_count += usize::from(number == row_count);
                        prefetch_index(&*cells, number * row_len);
                        prefetch_index(&*cells, number * row_len + row_len - 1);
                        Ok(())
                    },
                )?;
                // A loop of its own, by when the rows are in cache.
                for &index in group {
                    let (digest, (row, is_new)) =
                        (digests[index as usize], &mut each[index as usize]);
                    let held = cells[row.number() * row_len..]
                        .first_chunk()
                        .expect("each row has a digest");
                    if !*is_new & (*held != cells_of(digest)) {
                        let number = *others.entry(digest).or_insert(row_count);
                        (*row, *is_new) =
                            (Row::new(Groups::part_of(digest), number), number == row_count);
                        row_count += usize::from(*is_new);
                    }
                    let (held, totals) =
                        cells[row.number() * row_len..][..row_len].split_at_mut(DIGEST_CELLS);
                    held.copy_from_slice(&cells_of(digest));
                    add(index as usize, totals)?;
                }
                all_cells.give_back(all_cells.len() - row_count * row_len);
                Ok(())
            });
        new.select(each.iter().enumerate().map(|(index, &(_, is_new))| (is_new, index)));
        outcome
    }

    /// Takes out the totals, and frees the tables.
    pub fn close(&self) -> Totals {
        let take = |part: &mut Part| {
            part.numbers = FlatTable::default();
            std::mem::take(&mut part.cells)
        };
        Totals { parts: self.parts.between_runs(take), width: self.width }
    }
}

pub struct Totals {
    parts: [HugeVec<u64>; PART_COUNT],
    width: usize,
}

impl Totals {
    #[inline(always)]
    pub fn of(&self, row: Row) -> &[u64] {
        let start = row.number() * (DIGEST_CELLS + self.width) + DIGEST_CELLS;
        &self.parts[row.0 as usize % PART_COUNT][start..start + self.width]
    }
}

/// The distinct texts in the order met, and the row of each.
#[derive(Default)]
pub struct Ledger {
    pub texts: TextStore,
    pub rows: HugeVec<Row>,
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
            self.rows.push(entries.each[index].0)?;
        }
        Ok(())
    }
}
