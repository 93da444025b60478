//! The codes given in one run. Whole URLs are kept, since any digest of them could be forged.

use std::io;

use hashbrown::HashMap;

use super::{Claim, CodeStore, ShortCode};
use crate::bytes::Buffer;
use crate::bytes::flat_table::{FlatTable, PREFETCH_LEN, Pages, zeroed_pages};

#[derive(Default)]
pub struct MemoryStore {
    links: LinkList,
    crc_holders: FlatTable<8, 50>,
    long_holders: HashMap<ShortCode, LinkNumber>,
}

/// Counts from 1, so that no entry is all zeros.
type LinkNumber = u32;

impl CodeStore for MemoryStore {
    type Error = io::Error;

    fn grant(&mut self, claims: &[Claim], urls: &Buffer) -> io::Result<Vec<Claim>> {
        self.crc_holders.reserve(claims.len())?;
        let mut refused = Vec::new();
        for claims in claims.chunks(PREFETCH_LEN) {
            self.crc_holders.prefetch(claims.iter().map(|claim| entry(claim.crc, 0)));
            for claim in claims {
                let (link, next) = (urls.at(claim.link), self.links.next_number()?);
                let holder = match claim.code.is_long() {
                    false => self
                        .crc_holders
                        .try_insert(entry(claim.crc, next))
                        .map_or(next, |held| u64::from_be_bytes(held) as LinkNumber),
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

/// A CRC and then its holder.
fn entry(crc: u32, holder: LinkNumber) -> [u8; 8] {
    (u64::from(crc) << 32 | u64::from(holder)).to_be_bytes()
}

/// Links end to end, in blocks that never move.
#[derive(Default)]
struct LinkList {
    blocks: Vec<Pages>,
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
