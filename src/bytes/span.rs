//! A borrowed string that may be read past its end.

use fearless_simd::Simd;

use super::{ByteSet, WINDOW_LEN, Window, low_bits};

/// A string in a [`Buffer`](super::Buffer). A load may start at any offset up to the string's
/// length. The bytes that it gets from beyond the string's end are arbitrary.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    with_slack: &'a [u8],
    len: usize,
}

impl<'a> Span<'a> {
    #[inline(always)]
    pub(super) fn new(with_slack: &'a [u8], len: usize) -> Self {
        Self { with_slack, len }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.with_slack[..self.len]
    }

    #[inline(always)]
    pub fn get(self, at: usize) -> Option<u8> {
        (at < self.len).then(|| self.with_slack[at])
    }

    #[inline(always)]
    pub fn slice(self, start: usize, end: usize) -> Self {
        debug_assert!(start <= end && end <= self.len);
        Self::new(&self.with_slack[start..], end - start)
    }

    #[inline(always)]
    pub fn skip(self, len: usize) -> Self {
        self.slice(len, self.len)
    }

    /// The span, extended by `len` bytes. Those must lie in the buffer's contents or its slack.
    #[inline(always)]
    pub fn lengthened(self, len: usize) -> Self {
        Self::new(self.with_slack, self.len + len)
    }

    /// The span of `part`, which must be a slice of [`Self::bytes`].
    #[inline(always)]
    pub fn narrow(self, part: &[u8]) -> Self {
        let start = part.as_ptr().addr() - self.with_slack.as_ptr().addr();
        self.slice(start, start + part.len())
    }

    #[inline(always)]
    pub fn load<const N: usize>(self, at: usize) -> &'a [u8; N] {
        // Written in this way, the bounds check is one comparison for each load and not three.
        let last = self.with_slack.len().checked_sub(N).expect("slack follows every span");
        assert!(at <= last);
        self.with_slack[at..].first_chunk().expect("it starts in time")
    }

    #[inline(always)]
    pub fn window<S: Simd>(self, simd: S, at: usize) -> Window<S> {
        Window::new(simd, self.load(at))
    }

    /// A mask of the bytes in the window at `at` that belong to the string.
    #[inline(always)]
    pub fn inside(self, at: usize) -> u64 {
        low_bits(self.len - at)
    }

    #[inline(always)]
    pub fn equals<S: Simd>(self, simd: S, other: Self) -> bool {
        self.len == other.len && self.has_at(simd, 0, other)
    }

    /// Whether `part` lies at `at`. The answer is arbitrary if it would not fit there.
    #[inline(always)]
    pub fn has_at<S: Simd>(self, simd: S, at: usize, part: Self) -> bool {
        if part.len >= WINDOW_LEN {
            return self.bytes()[at..].starts_with(part.bytes());
        }
        !self.window(simd, at).same_as(part.window(simd, 0)) & part.inside(0) == 0
    }

    /// Where the first of `needles` is, or else the length.
    #[inline(always)]
    pub fn find<S: Simd>(self, simd: S, needles: &[u8]) -> usize {
        let mut at = 0;
        loop {
            let passed = self.window(simd, at).any_of(needles).trailing_zeros() as usize;
            at += passed;
            if passed < WINDOW_LEN || at >= self.len {
                return at.min(self.len);
            }
        }
    }

    /// Whether any byte is one of `needles`.
    #[inline(always)]
    pub fn has_any<S: Simd>(self, simd: S, needles: &[u8]) -> bool {
        let mut found = 0;
        for at in (0..self.len).step_by(WINDOW_LEN) {
            found |= self.window(simd, at).any_of(needles) & self.inside(at);
        }
        found != 0
    }

    /// Whether every byte is ASCII, and neither a space nor a control character.
    #[inline(always)]
    pub fn is_printable<S: Simd>(self, simd: S) -> bool {
        let start = self.window(simd, 0);
        let Some(last_start) = self.len.checked_sub(WINDOW_LEN) else {
            return !start.between(b'!', b'~') & self.inside(0) == 0;
        };
        // Each turn checks several windows, since a branch after each would often be mispredicted.
        const WINDOWS: usize = 3;
        let (mut lowest, mut highest, mut at) = (start, start, WINDOW_LEN);
        loop {
            for _ in 0..WINDOWS {
                let window = self.window(simd, at.min(last_start));
                (lowest, highest) = (lowest.min(window), highest.max(window));
                at += WINDOW_LEN;
            }
            if at >= self.len {
                return lowest.between(b'!', b'~') & highest.between(b'!', b'~') == !0;
            }
        }
    }

    /// Whether every byte is in `set`.
    #[inline(always)]
    pub fn is_all<S: Simd>(self, simd: S, set: &ByteSet) -> bool {
        let mut outside = 0;
        for at in (0..self.len).step_by(WINDOW_LEN) {
            outside |= !self.window(simd, at).among(set) & self.inside(at);
        }
        outside == 0
    }
}
