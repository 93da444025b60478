//! Putting answers inside records, as tables and JSON Lines do.

use std::collections::HashSet;

use fearless_simd::Simd;

use crate::bytes::{Buffer, Extent};
use crate::cli::records::{Outcome, Shown};

/// Writes each record that is shown, and has `fill` write the answer into the record's slot. A slot
/// is the part of a record that the answer replaces, and it is usually empty.
#[inline(always)]
pub fn write_around<S: Simd, T: Copy>(
    simd: S,
    shown: &Shown,
    slots: &[(Extent, T)],
    out: &mut Buffer,
    mut fill: impl FnMut(usize, Outcome, T, &mut Buffer),
) {
    // The text from one slot to the next is copied in one piece, unless records between are left
    // out.
    let (records, mut unwritten) = (shown.records, Extent::default());
    let (buffer, wholes) = (&records.texts.buffer, &records.wholes);
    for (index, outcome) in shown.iter() {
        let (start, (slot, detail)) = (wholes[index].start, slots[index]);
        if start != unwritten.end {
            out.push_span(simd, buffer.span(unwritten));
            unwritten.start = start;
        }
        out.push_span(simd, buffer.span(Extent::new(unwritten.start, slot.start)));
        fill(index, outcome, detail, out);
        let end = wholes.get(index + 1).map_or(records.bytes.end, |next| next.start);
        unwritten = Extent::new(slot.end, end);
    }
    out.push_span(simd, buffer.span(unwritten));
}

/// The names that an answer can get: number 1 is the stem itself, number 2 is `stem_2`, and so on.
#[derive(Clone, Copy)]
pub struct AddedName<'a>(pub &'a str);

impl AddedName<'_> {
    pub fn numbered(self, number: u32) -> String {
        if number == 1 { self.0.to_owned() } else { format!("{}_{number}", self.0) }
    }

    /// Which of these names `name` is, ignoring case.
    pub fn number_of(self, name: &[u8]) -> Option<u32> {
        let (stem, rest) = name.split_at_checked(self.0.len())?;
        match rest {
            _ if !stem.eq_ignore_ascii_case(self.0.as_bytes()) => None,
            [] => Some(1),
            [b'_', digits @ ..] => {
                str::from_utf8(digits).ok()?.parse().ok().filter(|&number| number > 1)
            }
            _ => None,
        }
    }
}

pub fn first_free(from: u32, taken: impl IntoIterator<Item = u32>) -> u32 {
    let taken: HashSet<_> = taken.into_iter().collect();
    (from..).find(|number| !taken.contains(number)).expect("a record has fewer names")
}
