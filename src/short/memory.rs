//! The codes given in one run. Whole URLs are kept, since any digest of them could be forged.
//!
//! With millions of URLs, most of the time would go to page faults and page-table walks, so the
//! two large structures ask for huge pages.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::io;

use hashbrown::HashMap;
use memmap2::MmapMut;

use super::{Claim, CodeStore, ShortCode};
use crate::text::Buffer;

#[derive(Default)]
pub struct MemoryStore {
    links: LinkList,
    crc_holders: CrcTable,
    long_holders: HashMap<ShortCode, LinkNumber>,
}

/// Counts from 1.
type LinkNumber = u32;

impl CodeStore for MemoryStore {
    type Error = io::Error;

    fn grant(&mut self, claims: &[Claim], urls: &Buffer) -> io::Result<Vec<Claim>> {
        self.crc_holders.reserve(claims.len())?;
        let mut refused = Vec::new();
        for claims in claims.chunks(256) {
            self.crc_holders.prefetch(claims);
            for claim in claims {
                let (link, next) = (urls.at(claim.link), self.links.next_number()?);
                let holder = match claim.code.is_long() {
                    false => self.crc_holders.get_or_insert(claim.crc, next),
                    true => *self.long_holders.entry(claim.code).or_insert(next),
                };
                if holder == next {
                    self.links.push(link)?;
                } else if self.links.get(holder) != link {
                    refused.push(*claim);
                }
            }
        }
        Ok(refused)
    }
}

fn zeroed_pages(len: usize) -> io::Result<MmapMut> {
    let pages = MmapMut::map_anon(len)?;
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok();
    Ok(pages)
}

/// Links end to end, in blocks that never move.
#[derive(Default)]
struct LinkList {
    blocks: Vec<MmapMut>,
    /// The block of each link, and where in it the link ends.
    ends: Vec<(u32, u32)>,
}

impl LinkList {
    fn next_number(&self) -> io::Result<LinkNumber> {
        (self.ends.len() + 1).try_into().map_err(|_| io::ErrorKind::OutOfMemory.into())
    }

    fn push(&mut self, link: &[u8]) -> io::Result<()> {
        let mut start = self.ends.last().map_or(0, |&(_, end)| end as usize);
        if self.blocks.last().is_none_or(|block| block.len() < start + link.len()) {
            // From 64 KiB, which holds any link, up to 16 MiB.
            self.blocks.push(zeroed_pages(1 << (16 + self.blocks.len().min(8)))?);
            start = 0;
        }
        let (block, end) = (self.blocks.len() - 1, start + link.len());
        self.blocks[block][start..end].copy_from_slice(link);
        self.ends.push((block as u32, end as u32));
        Ok(())
    }

    fn get(&self, number: LinkNumber) -> &[u8] {
        let (&(block, end), earlier) =
            self.ends[..number as usize].split_last().expect("numbers count from 1");
        let start = earlier.last().filter(|before| before.0 == block).map_or(0, |before| before.1);
        &self.blocks[block as usize][start as usize..end as usize]
    }
}

/// A hash table with linear probing. A slot is a CRC and then its holder, or else all zeros.
struct CrcTable {
    pages: Option<MmapMut>,
    len: usize,
    /// Random, because anyone can choose their URLs' CRCs.
    multiplier: u64,
}

impl Default for CrcTable {
    fn default() -> Self {
        Self { pages: None, len: 0, multiplier: RandomState::new().hash_one(0) | 1 }
    }
}

impl CrcTable {
    fn slots(&mut self) -> &mut [[u8; 8]] {
        self.pages.as_deref_mut().unwrap_or_default().as_chunks_mut().0
    }

    /// Keeps the table at most half full.
    fn reserve(&mut self, more: usize) -> io::Result<()> {
        let slot_count = (2 * (self.len + more)).next_power_of_two().max(512);
        if slot_count > self.slots().len() {
            let old = self.pages.replace(zeroed_pages(8 * slot_count)?);
            self.len = 0;
            let old_slots = old.as_deref().unwrap_or_default().as_chunks().0;
            for slot in
                old_slots.iter().map(|&slot| u64::from_ne_bytes(slot)).filter(|&slot| slot != 0)
            {
                self.get_or_insert((slot >> 32) as u32, slot as u32);
            }
        }
        Ok(())
    }

    /// The first slot to try. The top bits choose it, so growing goes through both tables in order.
    #[inline(always)]
    fn home(&mut self, crc: u32) -> usize {
        let mixed = u64::from(crc).wrapping_mul(self.multiplier);
        ((mixed ^ mixed >> 32).wrapping_mul(self.multiplier) >> (64 - self.slots().len().ilog2()))
            as usize
    }

    /// Reads each claim's slot. In a loop this short, the cache misses overlap.
    fn prefetch(&mut self, claims: &[Claim]) {
        for claim in claims {
            let home = self.home(claim.crc);
            black_box(self.slots()[home][0]);
        }
    }

    #[inline(always)]
    fn get_or_insert(&mut self, crc: u32, holder: LinkNumber) -> LinkNumber {
        let mut at = self.home(crc);
        let slots = self.slots();
        loop {
            match u64::from_ne_bytes(slots[at]) {
                0 => break,
                slot if (slot >> 32) as u32 == crc => return slot as u32,
                _ => at = (at + 1) & (slots.len() - 1),
            }
        }
        slots[at] = (u64::from(crc) << 32 | u64::from(holder)).to_ne_bytes();
        self.len += 1;
        holder
    }
}
