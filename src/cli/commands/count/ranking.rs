//! Putting counted pages in order, and printing them.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use hashbrown::HashMap;
use prefetch_index::prefetch_index;

use crate::bytes::{Buffer, TextStore, try_grow};
use crate::cli::formats::Column;
use crate::cli::json;
use crate::cli::options::parse_column;
use crate::cli::pages::{Ledger, Row, Totals};
use crate::cli::run::print_all;
use crate::number::NumberFormat;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Listing {
    /// Only pages that are met more than once
    #[arg(long)]
    repeated: bool,
    /// Under each page, a line for each distinct text of it
    #[arg(long)]
    pub spellings: bool,
    /// Add up this column or key, in place of counting records
    #[arg(long, value_name = "NAME", value_parser = parse_column, requires = "column")]
    pub sum: Option<Column>,
    /// Print a JSON object for each page, with every value as a string
    #[arg(long)]
    pub json: bool,
}

/// In their natural order, a page's spellings are together, most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Spelling {
    page: Row,
    total: Reverse<u64>,
    /// Its place in the order met.
    index: u32,
}

pub struct Ranking {
    listing: Listing,
    pages: Ledger,
    /// The indices of the pages to print, in order.
    order: Vec<u32>,
    /// Each distinct total, after the rank of the first page that has it.
    steps: Vec<(usize, u64)>,
    texts: TextStore,
    spellings: Vec<Spelling>,
}

/// The sum if there is one, or else the count.
fn shown(totals: &[u64]) -> u64 {
    totals[totals.len() - 1]
}

impl Ranking {
    /// A counting sort, since few totals are distinct. Ties stay in the order met.
    pub fn new(listing: Listing, pages: Ledger, totals: &Totals) -> Result<Self> {
        let all = (0_u32..).zip(pages.rows.iter().map(|&row| totals.of(row)));
        let listed = all.filter(|(_, totals)| totals[0] > u64::from(listing.repeated));
        let mut places: HashMap<u64, usize> = HashMap::new();
        listed.clone().for_each(|(_, totals)| *places.entry(shown(totals)).or_default() += 1);
        let mut classes: Vec<_> = places.iter_mut().collect();
        classes.sort_unstable_by_key(|(total, _)| Reverse(**total));
        let (mut steps, mut count) = (Vec::new(), 0);
        for (&total, size) in classes {
            steps.push((count, total));
            count += std::mem::replace(size, count);
        }

        let mut order = Vec::new();
        try_grow(&mut order, count)?;
        order.resize(count, 0);
        for (index, totals) in listed {
            let place = places.get_mut(&shown(totals)).expect("each was counted");
            order[*place] = index;
            *place += 1;
        }
        Ok(Self {
            listing,
            pages,
            order,
            steps,
            texts: TextStore::default(),
            spellings: Vec::new(),
        })
    }

    pub fn add_spellings(&mut self, ledger: Ledger, pages: &[Row], totals: &Totals) -> Result<()> {
        try_grow(&mut self.spellings, pages.len())?;
        for (index, (&row, &page)) in (0..).zip(ledger.rows.iter().zip(pages)) {
            self.spellings.push(Spelling { page, total: Reverse(shown(totals.of(row))), index });
        }
        self.spellings.sort_unstable();
        self.texts = ledger.texts;
        Ok(())
    }

    pub fn print(self, threads: usize) -> Result<()> {
        let ranking = Arc::new(self);
        let (count, measured) = (ranking.order.len(), Arc::clone(&ranking));
        let len_of = move |rank: usize| {
            let page = measured.order[rank] as usize;
            let texts = measured.spellings_of(page).map(|(_, text)| 8 + text.len());
            8 + measured.pages.texts.get(page).len() + texts.sum::<usize>()
        };
        print_all(threads, count, len_of, move |rank, out| {
            // Pages with a rare total lie far apart.
            if let Some(&later) = ranking.order.get(rank + 8) {
                prefetch_index(ranking.pages.texts.get(later as usize), 0);
            }
            match ranking.listing.json {
                true => ranking.write_object(rank, out),
                false => ranking.write_lines(rank, out),
            }
        })
    }

    fn total(&self, rank: usize) -> u64 {
        self.steps[self.steps.partition_point(|&(first, _)| first <= rank) - 1].1
    }

    fn spellings_of(&self, page: usize) -> impl Iterator<Item = (u64, &[u8])> {
        let row = move || self.pages.rows[page];
        let from = &self.spellings[self.spellings.partition_point(|other| other.page < row())..];
        let ours = from.iter().take_while(move |other| other.page == row());
        ours.map(|spelling| (spelling.total.0, self.texts.get(spelling.index as usize)))
    }

    fn write_lines(&self, rank: usize, out: &mut Buffer) {
        let page = self.order[rank] as usize;
        NumberFormat::DECIMAL.push(self.total(rank), out);
        out.push(b'\t');
        out.extend(self.pages.texts.get(page));
        out.push(b'\n');
        for (total, text) in self.spellings_of(page) {
            out.push(b'\t');
            NumberFormat::DECIMAL.push(total, out);
            out.push(b'\t');
            out.extend_on_one_line(text);
            out.push(b'\n');
        }
    }

    fn write_object(&self, rank: usize, out: &mut Buffer) {
        let page = self.order[rank] as usize;
        let total_start: &[u8] =
            if self.listing.sum.is_some() { b",\"sum\":" } else { b",\"count\":" };
        let write_members = |start: &[u8], text: &[u8], total: u64, out: &mut Buffer| {
            out.extend(start);
            json::write_bytes(text, out);
            out.extend(total_start);
            json::write_number(total, out);
        };
        write_members(b"{\"page\":", self.pages.texts.get(page), self.total(rank), out);
        for (place, (total, text)) in self.spellings_of(page).enumerate() {
            out.extend(if place == 0 { b",\"spellings\":[" } else { b"}," });
            write_members(b"{\"text\":", text, total, out);
        }
        out.extend(if self.listing.spellings { b"}]}\n" } else { b"}\n" });
    }
}
