//! Totals for each distinct text, in the order met: the core of `count` and `compare`.
//!
//! Texts are told apart by all 128 bits of their MD5. The threads look them up and add to their
//! totals side by side, in a [`Tally`]. Only the texts that are new are then kept, in input order.

use std::io;

use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;
use prefetch_index::prefetch_index;

use super::split::{Groups, PART_COUNT, Split, staggered};
use crate::bytes::{Selection, Texts};
use crate::cli::engine::InTurn;
use crate::cli::records::Records;
use crate::md5::Digest;
use crate::stores::flat_table::FlatTable;
use crate::stores::{HugeVec, TextStore};

/// Where a text's totals are: its part, and its row there.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Row(pub u32);

impl Row {
    const MAX_IN_PART: usize = u32::MAX as usize / PART_COUNT;

    fn new(part: usize, number: usize) -> Self {
        Self((number * PART_COUNT + part) as u32)
    }

    fn part(self) -> usize {
        self.0 as usize % PART_COUNT
    }

    fn number(self) -> usize {
        self.0 as usize / PART_COUNT
    }
}

pub struct Tally {
    parts: Split<Part>,
    /// The distinct texts in the order met, and the row of each.
    ledger: InTurn<(TextStore, HugeVec<Row>)>,
    /// How many totals each text has.
    width: usize,
}

/// The table holds only 32 bits of each digest, which keeps it small enough to stay in cache.
struct Part {
    /// Each entry is those 32 bits, and then 1 plus the number of the first row that has them.
    numbers: FlatTable<8, 4, 75>,
    /// The rows whose 32 bits are the same as an earlier row's.
    others: HashMap<Digest, usize>,
    /// Each row is a digest and then its totals.
    cells: HugeVec<u64>,
}

const DIGEST_CELLS: usize = 2;

fn cells_of(Digest(bytes): Digest) -> [u64; DIGEST_CELLS] {
    let number = u128::from_le_bytes(bytes);
    [number as u64, (number >> 64) as u64]
}

/// What adding one chunk found.
#[derive(Clone, Default)]
pub struct Entries {
    /// Each record's row, and whether it was the first to have it.
    each: Vec<(Row, bool)>,
    /// The indices of the records that made a new row.
    new: Selection,
    groups: Groups,
}

impl Entries {
    pub fn row(&self, index: usize) -> Row {
        self.each[index].0
    }
}

impl Tally {
    pub fn new(width: usize) -> Self {
        Self {
            parts: Split::new(|part| Part {
                numbers: staggered(part),
                others: HashMap::new(),
                cells: HugeVec::default(),
            }),
            ledger: InTurn::new(Default::default()),
            width,
        }
    }

    /// Calls `add` with each good record and the totals of its text. `add` fails if a total
    /// overflows. This must be called once for every chunk.
    #[inline(never)]
    pub fn add_all(
        &self,
        records: &Records,
        texts: &Texts,
        digests: &[Digest],
        add: impl Fn(usize, &mut [u64]) -> io::Result<()>,
        entries: &mut Entries,
    ) -> io::Result<()> {
        let Entries { each, new, groups } = entries;
        each.clear();
        each.resize(digests.len(), Default::default());
        groups.regroup(digests, |index| records.outcomes.is_good(index));
        let row_len = DIGEST_CELLS + self.width;
        self.parts.visit(
            records.turn,
            groups,
            |Part { numbers, others, cells: all_cells }, group| {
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
                // This is a second loop, so that the rows have reached the cache by now.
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
            },
        )?;
        new.select(each.iter().enumerate().map(|(index, &(_, is_new))| (is_new, index)));
        self.ledger.take_turn(records.turn, |(kept, rows)| {
            new.iter().try_for_each(|&index| {
                kept.push(&texts[index]).and_then(|()| rows.push(each[index].0))
            })
        })
    }

    /// Takes out the totals, and frees the tables.
    pub fn close(&self) -> Totals {
        let take = |part: &mut Part| {
            part.numbers = FlatTable::default();
            std::mem::take(&mut part.cells)
        };
        let (texts, rows) = self.ledger.between_runs(std::mem::take);
        Totals { texts, rows, parts: self.parts.between_runs(take), width: self.width }
    }
}

/// The distinct texts in the order met, and their totals.
pub struct Totals {
    pub texts: TextStore,
    pub rows: HugeVec<Row>,
    parts: [HugeVec<u64>; PART_COUNT],
    width: usize,
}

impl Totals {
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn of(&self, index: usize) -> &[u64] {
        let row = self.rows[index];
        self.in_part(&self.parts[row.part()], row)
    }

    /// The totals of every text from `start` on, in order.
    pub fn each_from(&self, start: usize) -> impl Iterator<Item = &[u64]> {
        let parts = self.parts.each_ref().map(|cells| &**cells);
        self.rows[start..].iter().map(move |&row| self.in_part(parts[row.part()], row))
    }

    #[inline(always)]
    fn in_part<'a>(&self, cells: &'a [u64], row: Row) -> &'a [u64] {
        &cells[row.number() * (DIGEST_CELLS + self.width) + DIGEST_CELLS..][..self.width]
    }
}
