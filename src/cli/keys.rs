//! Primary keys that spread evenly over a database's key range.

use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

pub enum CounterError {
    NotANumber,
    Negative,
    TooWide,
}

/// The counter in `text` with its low `bits` bits, from 1 to 64, reversed.
#[inline(always)]
pub fn reverse_counter(text: &[u8], bits: u8) -> Result<u64, CounterError> {
    let digits = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Err(CounterError::NotANumber);
    }
    if text[0] == b'-' {
        return Err(CounterError::Negative);
    }
    let spare_bits = u64::BITS - u32::from(bits);
    digits
        .iter()
        .try_fold(0_u64, |number, digit| number.checked_mul(10)?.checked_add((digit - b'0').into()))
        .filter(|counter| counter.leading_zeros() >= spare_bits)
        .map(|counter| counter.reverse_bits() >> spare_bits)
        .ok_or(CounterError::TooWide)
}

/// Version 4 UUIDs, from one request to the system's random source.
pub fn random_uuids(count: usize) -> Result<impl Iterator<Item = Uuid>, getrandom::Error> {
    let mut random = vec![[0; 16]; count];
    getrandom::fill(random.as_flattened_mut())?;
    Ok(random.into_iter().map(|bytes| uuid::Builder::from_random_bytes(bytes).into_uuid()))
}

/// The time now, again and again. Each is later than the last, even if the clock stalls or is set back.
pub fn distinct_timestamps() -> impl Iterator<Item = Timestamp> {
    let mut last = Timestamp::MIN;
    std::iter::repeat_with(move || {
        last = Timestamp::now().max(last + SignedDuration::from_nanos(1));
        last
    })
}
