//! The codes given in one run. Whole URLs are kept, since any digest of them could be forged.

use std::io;

use hashbrown::HashMap;

use super::{Claim, CodeStore, ShortCode};
use crate::bytes::Buffer;
use crate::stores::TextStore;
use crate::stores::flat_table::FlatTable;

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
        let Self { links, crc_holders, long_holders } = self;
        let mut refused = Vec::new();
        crc_holders.with_each(
            claims,
            |claim| entry(claim.crc, 0),
            |claim, crc_holders| {
                let link = urls.at(claim.link);
                let next = LinkNumber::try_from(links.len() + 1)
                    .map_err(|_| io::ErrorKind::OutOfMemory)?;
                let holder = match claim.code.is_long() {
                    false => crc_holders
                        .try_insert(entry(claim.crc, next))
                        .map_or(next, |held| u64::from_be_bytes(held) as LinkNumber),
                    true => *long_holders.entry(claim.code).or_insert(next),
                };
                if holder == next {
                    links.push(link)?;
                } else if links.get(holder as usize - 1) != link {
                    refused.push(*claim);
                }
                Ok(())
            },
        )?;
        Ok(refused)
    }
}

/// A CRC and then its holder.
fn entry(crc: u32, holder: LinkNumber) -> [u8; 8] {
    (u64::from(crc) << 32 | u64::from(holder)).to_be_bytes()
}
