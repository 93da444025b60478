//! Putting counted pages in order, and printing them.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;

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

/// A page or a spelling. In their natural order, a page's spellings are together, most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    page: Row,
    total: Reverse<u64>,
    /// Its place in the order met.
    index: u32,
}

pub struct Ranking {
    listing: Listing,
    forms: TextStore,
    pages: Vec<Ranked>,
    texts: TextStore,
    spellings: Vec<Ranked>,
}

impl Ranking {
    pub fn new(
        listing: Listing,
        Ledger { texts: forms, rows }: Ledger,
        totals: &Totals,
    ) -> Result<Self> {
        let mut pages = ranked(&rows, &rows, totals, 1 + u64::from(listing.repeated))?;
        // Stable, so that ties stay in the order met. With few distinct totals, it takes few passes.
        pages.sort_by_key(|page| page.total);
        Ok(Self { listing, forms, pages, texts: TextStore::default(), spellings: Vec::new() })
    }

    pub fn add_spellings(&mut self, ledger: Ledger, pages: &[Row], totals: &Totals) -> Result<()> {
        (self.texts, self.spellings) = (ledger.texts, ranked(&ledger.rows, pages, totals, 1)?);
        self.spellings.sort_unstable();
        Ok(())
    }

    pub fn print(self, threads: usize) -> Result<()> {
        let ranking = Arc::new(self);
        let (count, measured) = (ranking.pages.len(), Arc::clone(&ranking));
        let len_of = move |rank: usize| {
            let page = measured.pages[rank];
            let texts = measured.spellings_of(page).map(|(_, text)| 8 + text.len());
            8 + measured.forms.get(page.index as usize).len() + texts.sum::<usize>()
        };
        print_all(threads, count, len_of, move |rank, out| match ranking.listing.json {
            true => ranking.write_object(ranking.pages[rank], out),
            false => ranking.write_lines(ranking.pages[rank], out),
        })
    }

    fn spellings_of(&self, page: Ranked) -> impl Iterator<Item = (u64, &[u8])> {
        let from =
            &self.spellings[self.spellings.partition_point(|other| other.page < page.page)..];
        let ours = from.iter().take_while(move |other| other.page == page.page);
        ours.map(|spelling| (spelling.total.0, self.texts.get(spelling.index as usize)))
    }

    fn write_lines(&self, page: Ranked, out: &mut Buffer) {
        NumberFormat::DECIMAL.push(page.total.0, out);
        out.push(b'\t');
        out.extend(self.forms.get(page.index as usize));
        out.push(b'\n');
        for (total, text) in self.spellings_of(page) {
            out.push(b'\t');
            NumberFormat::DECIMAL.push(total, out);
            out.push(b'\t');
            out.extend_on_one_line(text);
            out.push(b'\n');
        }
    }

    fn write_object(&self, page: Ranked, out: &mut Buffer) {
        let total_start: &[u8] =
            if self.listing.sum.is_some() { b",\"sum\":" } else { b",\"count\":" };
        let write_members = |start: &[u8], text: &[u8], total: u64, out: &mut Buffer| {
            out.extend(start);
            json::write_bytes(text, out);
            out.extend(total_start);
            json::write_number(total, out);
        };
        write_members(b"{\"page\":", self.forms.get(page.index as usize), page.total.0, out);
        for (place, (total, text)) in self.spellings_of(page).enumerate() {
            out.extend(if place == 0 { b",\"spellings\":[" } else { b"}," });
            write_members(b"{\"text\":", text, total, out);
        }
        out.extend(if self.listing.spellings { b"}]}\n" } else { b"}\n" });
    }
}

/// Those of `rows` that were met at least `min_count` times, each with its page.
fn ranked(rows: &[Row], pages: &[Row], totals: &Totals, min_count: u64) -> Result<Vec<Ranked>> {
    let mut ranked = Vec::new();
    // A stable sort needs half as much again, and would abort if that were not there.
    try_grow(&mut ranked, rows.len() + rows.len() / 2)?;
    ranked.shrink_to(rows.len());
    for (index, (&row, &page)) in (0..).zip(rows.iter().zip(pages)) {
        if let totals @ [count, ..] = totals.of(row)
            && *count >= min_count
        {
            ranked.push(Ranked { page, total: Reverse(totals[totals.len() - 1]), index });
        }
    }
    Ok(ranked)
}
