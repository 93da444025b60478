//! Printing counted pages, and their spellings, with the most first.

use std::cmp::Reverse;
use std::io;
use std::ops::Range;

use anyhow::Result;

use super::order::Order;
use crate::bytes::{Buffer, TextStore};
use crate::cli::engine::output::Output;
use crate::cli::formats::Column;
use crate::cli::json;
use crate::cli::options::parse_column;
use crate::cli::pages::{Ledger, Row, Totals};
use crate::cli::run::print_all;
use crate::number::write_decimal;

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
    order: Order,
    texts: TextStore,
    spellings: Vec<Spelling>,
}

/// The sum if there is one, or else the count.
fn shown(totals: &[u64]) -> u64 {
    totals[totals.len() - 1]
}

impl Ranking {
    pub fn new(listing: Listing, pages: Ledger, totals: &Totals, threads: usize) -> Result<Self> {
        let total_of = |&row: &Row| {
            Some(totals.of(row)).filter(|totals| totals[0] > u64::from(listing.repeated)).map(shown)
        };
        let order = Order::new(&pages.rows, total_of, threads)?;
        Ok(Self { listing, pages, order, texts: TextStore::default(), spellings: Vec::new() })
    }

    pub fn add_spellings(&mut self, ledger: Ledger, pages: &[Row], totals: &Totals) -> Result<()> {
        self.spellings.try_reserve_exact(pages.len()).map_err(io::Error::from)?;
        for (index, (&row, &page)) in (0..).zip(ledger.rows.iter().zip(pages)) {
            self.spellings.push(Spelling { page, total: Reverse(shown(totals.of(row))), index });
        }
        self.spellings.sort_unstable();
        self.texts = ledger.texts;
        Ok(())
    }

    pub fn print(self, threads: usize, output: Output) -> Result<()> {
        let (count, byte_len) =
            (self.order.len(), self.pages.texts.byte_len() + self.texts.byte_len());
        let usual_len = 8 + byte_len / self.pages.rows.len().max(1);
        print_all(threads, output, count, usual_len, move |ranks, out| self.write(ranks, out))
    }

    fn write(&self, ranks: Range<usize>, out: &mut Buffer) {
        for (total, pages) in self.order.at(ranks) {
            for (place, &page) in pages.iter().enumerate() {
                // Pages with a rare total lie far apart.
                if let Some(&[soon, .., later]) = pages[place..].get(12..24) {
                    self.pages.texts.prefetch_text(soon as usize);
                    self.pages.texts.prefetch_place(later as usize);
                }
                match self.listing.json {
                    true => self.write_object(page as usize, total, out),
                    false => self.write_lines(page as usize, total, out),
                }
            }
        }
    }

    fn spellings_of(&self, page: usize) -> impl Iterator<Item = (u64, &[u8])> {
        let row = move || self.pages.rows[page];
        let from = &self.spellings[self.spellings.partition_point(|other| other.page < row())..];
        let ours = from.iter().take_while(move |other| other.page == row());
        ours.map(|spelling| (spelling.total.0, self.texts.get(spelling.index as usize)))
    }

    fn write_lines(&self, page: usize, total: u64, out: &mut Buffer) {
        write_decimal(total, out);
        out.push(b'\t');
        out.extend(self.pages.texts.get(page));
        out.push(b'\n');
        for (total, text) in self.spellings_of(page) {
            out.push(b'\t');
            write_decimal(total, out);
            out.push(b'\t');
            out.extend_on_one_line(text);
            out.push(b'\n');
        }
    }

    fn write_object(&self, page: usize, total: u64, out: &mut Buffer) {
        let total_start: &[u8] =
            if self.listing.sum.is_some() { b",\"sum\":" } else { b",\"count\":" };
        let write_members = |start: &[u8], text: &[u8], total: u64, out: &mut Buffer| {
            out.extend(start);
            json::write_bytes(text, out);
            out.extend(total_start);
            json::write_number(total, out);
        };
        write_members(b"{\"page\":", self.pages.texts.get(page), total, out);
        for (place, (total, text)) in self.spellings_of(page).enumerate() {
            out.extend(if place == 0 { b",\"spellings\":[" } else { b"}," });
            write_members(b"{\"text\":", text, total, out);
        }
        out.extend(if self.listing.spellings { b"}]}\n" } else { b"}\n" });
    }
}
