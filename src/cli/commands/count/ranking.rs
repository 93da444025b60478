//! Printing counted pages, and their spellings, with the most first.

use std::ops::Range;
use std::{io, thread};

use anyhow::Result;
use fearless_simd::{Level, dispatch};
use prefetch_index::prefetch_index;

use crate::bytes::{Buffer, WINDOW_LEN, Window, set_bits};
use crate::cli::formats::Column;
use crate::cli::json;
use crate::cli::options::parse_column;
use crate::cli::output::print_all;
use crate::cli::pages::Totals;
use crate::number::write_decimal;
use crate::stores::HugeVec;

/// Pages are sorted by class. A small total, as nearly all are, has the class `total + 1`, and any
/// larger total has this one. A page that is not printed has class 0.
const LARGE: u8 = u8::MAX;
/// With fewer pages than this, one thread is done before another could start.
const MIN_SHARE_LEN: usize = 1 << 16;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Listing {
    /// Only pages that are met more than once
    #[arg(long)]
    repeated: bool,
    /// Under each page, a line for each distinct text of it
    #[arg(long)]
    pub spellings: bool,
    /// Add up this field, in place of counting records
    #[arg(long, value_name = "NAME", value_parser = parse_column)]
    pub sum: Option<Column>,
    /// Print a JSON object for each page, with every value as a string
    #[arg(long)]
    pub json: bool,
}

pub struct Ranking {
    listing: Listing,
    pages: Totals,
    classes: HugeVec<u8>,
    /// The indices of the pages to print, in order.
    order: HugeVec<u32>,
    spellings: Option<Totals>,
    /// For each spelling: its page's row, its total with the bits inverted, and its index. Sorting
    /// these puts each page's most common spelling first.
    spelling_order: HugeVec<[u64; 3]>,
}

/// The sum if there is one, or else the count.
fn shown(totals: &[u64]) -> u64 {
    totals[totals.len() - 1]
}

impl Ranking {
    pub fn new(
        level: Level,
        threads: usize,
        listing: Listing,
        pages: Totals,
        spellings: Option<Totals>,
    ) -> io::Result<Self> {
        let mut spelling_order = HugeVec::default();
        if let Some(spellings) = &spellings {
            for (index, slot) in
                spelling_order.extend_zeroed(spellings.count())?.iter_mut().enumerate()
            {
                *slot = [spellings.of(index)[0], !shown(spellings.of(index)), index as u64];
            }
            spelling_order.sort_unstable();
        }
        let (classes, order) = Default::default();
        let mut ranking = Self { listing, pages, classes, order, spellings, spelling_order };
        ranking.classify(threads)?;
        ranking.sort(level).map(|()| ranking)
    }

    /// Gives each page its class, on all threads.
    fn classify(&mut self, threads: usize) -> io::Result<()> {
        let (pages, least_count) = (&self.pages, 1 + u64::from(self.listing.repeated));
        let classes = self.classes.extend_zeroed(pages.count().next_multiple_of(WINDOW_LEN))?;
        let share_len = pages.count().div_ceil(threads).max(MIN_SHARE_LEN);
        let classify = move |(share, classes): (usize, &mut [u8])| {
            for (class, totals) in classes.iter_mut().zip(pages.each_from(share * share_len)) {
                *class = u8::from(totals[0] >= least_count)
                    * (1 + shown(totals).min(u64::from(LARGE - 1)) as u8);
            }
        };
        thread::scope(|scope| {
            let mut shares = classes[..pages.count()].chunks_mut(share_len).enumerate();
            let ours = shares.next();
            shares.try_for_each(|share| {
                thread::Builder::new().spawn_scoped(scope, move || classify(share)).map(drop)
            })?;
            ours.into_iter().for_each(classify);
            Ok(())
        })
    }

    /// Puts the highest totals first, and ties in input order. Only the few large totals need a
    /// real sort.
    fn sort(&mut self, level: Level) -> io::Result<()> {
        let mut is_used = [false; 256];
        self.classes.iter().for_each(|&class| is_used[usize::from(class)] = true);
        let (order, mut count, mut large_count) =
            (self.order.extend_zeroed(self.pages.count())?, 0, 0);
        dispatch!(level, simd => for class in (1..=LARGE).rev().filter(|&class| is_used[usize::from(class)]) {
            for (first, block) in (0..).step_by(WINDOW_LEN).zip(self.classes.as_chunks().0) {
                for at in set_bits(Window::new(simd, block).equal_to(class)) {
                    (order[count], count) = (first + at as u32, count + 1);
                }
            }
            large_count = if class == LARGE { count } else { large_count };
        });
        let mut large = HugeVec::default();
        for (pair, &page) in large.extend_zeroed(large_count)?.iter_mut().zip(&*order) {
            *pair = [!shown(self.pages.of(page as usize)), page.into()];
        }
        large.sort_unstable();
        order.iter_mut().zip(&*large).for_each(|(slot, &[_, page])| *slot = page as u32);
        self.order.give_back(self.pages.count() - count);
        Ok(())
    }

    pub fn print(self, threads: usize) -> Result<()> {
        let byte_len: usize =
            self.spellings.iter().chain([&self.pages]).map(|totals| totals.texts.byte_len()).sum();
        let usual_len = 8 + byte_len / self.pages.count().max(1);
        print_all(threads, self.order.len(), usual_len, move |ranks, out| self.write(ranks, out))
    }

    fn write(&self, ranks: Range<usize>, out: &mut Buffer) {
        let (pages, classes) = (&self.order[ranks], &*self.classes);
        for (place, &page) in pages.iter().enumerate() {
            // Pages with a rare total lie far apart in memory, so they are fetched ahead of time.
            if let Some(&[soon, .., later]) = pages[place..].get(12..24) {
                self.pages.texts.prefetch_text(soon as usize);
                self.pages.texts.prefetch_place(later as usize);
                prefetch_index(classes, later as usize);
            }
            let total = match classes[page as usize] {
                LARGE => shown(self.pages.of(page as usize)),
                small => u64::from(small - 1),
            };
            match self.listing.json {
                true => self.write_object(page as usize, total, out),
                false => self.write_lines(page as usize, total, out),
            }
        }
    }

    fn spellings_of<'a>(
        &'a self,
        page: usize,
        spellings: &'a Totals,
    ) -> impl Iterator<Item = (u64, &'a [u8])> {
        let (row, order) = (u64::from(self.pages.rows[page].0), &self.spelling_order);
        let ours = order[order.partition_point(|other| other[0] < row)..].iter();
        let ours = ours.take_while(move |other| other[0] == row);
        ours.map(|&[_, inverted, index]| (!inverted, spellings.texts.get(index as usize)))
    }

    fn write_lines(&self, page: usize, total: u64, out: &mut Buffer) {
        write_decimal(total, out);
        out.push(b'\t');
        out.extend(self.pages.texts.get(page));
        out.push(b'\n');
        let Some(spellings) = &self.spellings else { return };
        for (total, text) in self.spellings_of(page, spellings) {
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
        let Some(spellings) = &self.spellings else { return out.push_first(*b"}\n", 2) };
        for (place, (total, text)) in self.spellings_of(page, spellings).enumerate() {
            out.extend(if place == 0 { b",\"spellings\":[" } else { b"}," });
            write_members(b"{\"text\":", text, total, out);
        }
        out.extend(b"}]}\n");
    }
}
