//! Bit masks of a URL's first 64 bytes, and the tests that the fast routes make on them.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use crate::bytes::{ByteSet, Span, WINDOW_LEN, Window};
use crate::rules::page::host::HOST_BYTES;
use crate::rules::spelling::LITERAL_IN_PATH;

/// The path bytes that need only lower-casing. `;` is left out because it may end an HTML entity or
/// start a parameter, and `.` because it may be in a dot segment.
const PLAIN: ByteSet = LITERAL_IN_PATH.without(b';').without(b'.');

/// The length of the `https://` or `http://` that `head` starts with, or else 0.
#[inline(always)]
pub fn scheme_len(head: &[u8; 8]) -> usize {
    const HTTPS: u64 = u64::from_le_bytes(*b"https://");
    const HTTP: u64 = u64::from_le_bytes(*b"\0http://");
    let head = u64::from_le_bytes(*head);
    select_unpredictable(head == HTTPS, 8, select_unpredictable(head << 8 == HTTP, 7, 0))
}

/// A window of a text, as three bit masks, which between them tell six kinds of byte apart.
#[derive(Clone, Copy)]
pub struct Masks {
    pub host: u64,
    pub plain: u64,
    /// Dots, slashes and digits, which are neighbours in ASCII.
    pub dot_to_nine: u64,
}

impl Masks {
    #[inline(always)]
    pub fn of<S: Simd>(window: Window<S>) -> Self {
        Self {
            host: window.among(&HOST_BYTES),
            plain: window.among(&PLAIN),
            dot_to_nine: window.between(b'.', b'9'),
        }
    }

    #[inline(always)]
    fn dots(self) -> u64 {
        self.host & !self.plain
    }

    #[inline(always)]
    pub fn slashes(self) -> u64 {
        self.dot_to_nine & !self.host
    }

    /// The bytes that a label is made of.
    #[inline(always)]
    fn words(self) -> u64 {
        self.host & self.plain
    }

    /// The *doubts*: bytes that may need more than lower-casing. A dot is a doubt if it does not
    /// follow a word, as in a dot segment or an empty label.
    #[inline(always)]
    pub fn doubts(self) -> u64 {
        !(self.plain | (self.dots() & self.words() << 1))
    }

    /// The bit just past the domain name that starts the window, or 0 if it has only one label or
    /// may be an IPv4 address. The name is plain if it also holds no doubts.
    ///
    /// Adding the first bit of a label to the label carries it just past the end.
    #[inline(always)]
    pub fn name_end(self, inside: u64) -> u64 {
        let host = self.host & inside;
        let end = host.wrapping_add(1) & !host;
        let labels = self.words() & end.wrapping_sub(1);
        labels.wrapping_add(self.dots() << 1 & labels & !self.dot_to_nine) & end
    }

    /// A bit just past each label: `name_end`, and each dot before it.
    #[inline(always)]
    pub fn label_ends(self, name_end: u64) -> u64 {
        name_end | (self.dots() & name_end.wrapping_sub(1))
    }
}

/// The length of the path that starts `text`, if that holds no doubts. A host may come first.
#[inline(always)]
pub fn try_plain_len<S: Simd>(simd: S, text: Span) -> Option<usize> {
    let (mut at, mut judged) = (0, 0);
    loop {
        let run = (Masks::of(text.window(simd, at)).doubts() & !judged).trailing_zeros() as usize;
        if run < WINDOW_LEN || at + run >= text.len() {
            return Some(text.len().min(at + run))
                .filter(|&len| matches!(text.get(len), None | Some(b'?' | b'#')));
        }
        // Windows overlap by one byte, so that a dot at the start of the next can see the byte
        // before it.
        (at, judged) = (at + WINDOW_LEN - 1, 1);
    }
}
