//! Hashes of text as it is, with no URL rules.

use fearless_simd::Level;
use memchr::memchr;

use crate::bytes::Texts;
use crate::id::PageId;
use crate::md5::{Digest, Md5Batch};
use crate::short::Crc32;

const JEDIS_SEED: u64 = 0x1234_abcd;
const REDIS_SLOTS: u16 = 16_384;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    Md5,
    Crc32,
    Murmur,
    JedisMd5,
    Md5Product,
    RedisSlot,
}

impl Algorithm {
    /// The width of its values.
    pub fn bits(self) -> u32 {
        match self {
            Self::Md5 | Self::Murmur | Self::Md5Product => 64,
            Self::Crc32 | Self::JedisMd5 => 32,
            Self::RedisSlot => REDIS_SLOTS.ilog2(),
        }
    }
}

/// Hashes lists of texts, reusing its memory from one list to the next.
#[derive(Clone)]
pub struct Hasher {
    algorithm: Algorithm,
    md5: Md5Batch,
    digests: Vec<Digest>,
}

impl Hasher {
    pub fn new(level: Level, algorithm: Algorithm) -> Self {
        Self { algorithm, md5: Md5Batch::new(level), digests: Vec::new() }
    }

    /// Replaces `hashes` with the hash of each text.
    pub fn hash_all(&mut self, texts: &Texts, hashes: &mut Vec<u64>) {
        hashes.clear();
        match self.algorithm {
            Algorithm::Md5 => hashes.extend(self.digests(texts).map(|digest| PageId::of(digest).0)),
            Algorithm::JedisMd5 => hashes.extend(self.digests(texts).map(first_word)),
            Algorithm::Md5Product => hashes.extend(self.digests(texts).map(product_of_hex_digits)),
            Algorithm::Crc32 => {
                let crc32 = Crc32::default();
                hashes.extend(texts.iter().map(|text| u64::from(crc32.of(text))));
            }
            Algorithm::Murmur => {
                hashes.extend(texts.iter().map(|text| murmur2::murmur64a(text, JEDIS_SEED)))
            }
            Algorithm::RedisSlot => hashes.extend(texts.iter().map(redis_slot)),
        }
    }

    fn digests(&mut self, texts: &Texts) -> impl Iterator<Item = Digest> {
        self.md5.digest_all(texts, &mut self.digests);
        self.digests.iter().copied()
    }
}

fn first_word(Digest([a, b, c, d, ..]): Digest) -> u64 {
    u32::from_le_bytes([a, b, c, d]).into()
}

fn product_of_hex_digits(Digest(bytes): Digest) -> u64 {
    static PRODUCT_OF_TWO: [u16; 256] = {
        const HEX: &[u8; 16] = b"0123456789abcdef";
        let mut products = [0; 256];
        let mut byte = 0;
        while byte < 256 {
            products[byte] = HEX[byte / 16] as u16 * HEX[byte % 16] as u16;
            byte += 1;
        }
        products
    };
    bytes
        .iter()
        .fold(1, |product, &byte| product.wrapping_mul(PRODUCT_OF_TWO[usize::from(byte)].into()))
}

fn redis_slot(key: &[u8]) -> u64 {
    static XMODEM: crc::Crc<u16, crc::Table<16>> =
        crc::Crc::<u16, crc::Table<16>>::new(&crc::CRC_16_XMODEM);
    let tag = memchr(b'{', key).and_then(|open| {
        let rest = &key[open + 1..];
        memchr(b'}', rest).filter(|&len| len > 0).map(|len| &rest[..len])
    });
    (XMODEM.checksum(tag.unwrap_or(key)) % REDIS_SLOTS).into()
}
