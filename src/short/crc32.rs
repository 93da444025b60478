//! The checksum that short codes are made of.

/// CRC-32 (IEEE), with the CPU's features looked up once and not for each text.
#[derive(Default)]
pub struct Crc32(crc32fast::Hasher);

impl Crc32 {
    #[inline(always)]
    pub fn of(&self, text: &[u8]) -> u32 {
        let mut hasher = self.0.clone();
        hasher.update(text);
        hasher.finalize()
    }
}
