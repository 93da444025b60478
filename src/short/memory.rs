//! The codes given in one run. Whole URLs are kept, since any digest of them could be forged.

use std::io;

use hashbrown::HashMap;

use super::{Claim, CodeStore, ShortCode};
use crate::bytes::flat_table::{FlatTable, PREFETCH_LEN};
use crate::bytes::{Buffer, TextStore};

#[derive(Default)]
pub struct MemoryStore {
    links: TextStore,
    crc_holders: FlatTable<8, 4, 50>,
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
            let mut crc_holders = self.crc_holders.slots();
            claims.iter().for_each(|claim| crc_holders.prefetch(&entry(claim.crc, 0)));
            for claim in claims {
                let link = urls.at(claim.link);
                let next = LinkNumber::try_from(self.links.len() + 1)
                    .map_err(|_| io::ErrorKind::OutOfMemory)?;
                let holder = match claim.code.is_long() {
                    false => crc_holders
                        .try_insert(entry(claim.crc, next))
                        .map_or(next, |held| u64::from_be_bytes(held) as LinkNumber),
                    true => *self.long_holders.entry(claim.code).or_insert(next),
                };
                if holder == next {
                    self.links.push(link)?;
                } else if self.links.get(holder as usize - 1) != link {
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
