//! Passing over the JSON of one line, checking all of it and building none of it.
//!
//! Each step returns `None` if the JSON is bad, and the scanner then stands at the fault.

use fearless_simd::Simd;

use crate::bytes::{Extent, Span, WINDOW_LEN};
use crate::cli::json::needs_escape;

pub struct Scanner<'a, S> {
    simd: S,
    buffer: Span<'a>,
    pub at: usize,
    /// Where the line ends in the buffer.
    end: usize,
    /// Whether the last string had an escape.
    pub has_escape: bool,
}

impl<'a, S: Simd> Scanner<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, buffer: Span<'a>, line: Extent) -> Self {
        Self { simd, buffer, at: line.start, end: line.end, has_escape: false }
    }

    /// The next byte, or 0 at the end.
    #[inline(always)]
    fn byte(&self) -> u8 {
        if self.at < self.end { self.buffer.load::<1>(self.at)[0] } else { 0 }
    }

    /// Passes over white space, and returns the byte after it.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        while self.byte() <= b' ' && b" \t\r".contains(&self.byte()) {
            self.at += 1;
        }
        self.byte()
    }

    /// Passes over `byte` if that comes next.
    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> bool {
        if self.byte() != byte && self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    /// Passes over a key and its colon, and returns the key with its quotes.
    #[inline(always)]
    pub fn key(&mut self) -> Option<Extent> {
        self.take(b'"').then_some(())?;
        let start = self.at - 1;
        self.rest_of_string()?;
        let key = Extent::new(start, self.at);
        self.take(b':').then_some(key)
    }

    /// `closers` is scratch memory for the brackets that are open.
    #[inline(always)]
    pub fn value(&mut self, closers: &mut Vec<u8>) -> Option<Extent> {
        let (mut first, start) = (self.peek(), self.at);
        closers.clear();
        loop {
            let mut needs_value = false;
            if let b'{' | b'[' = first {
                let closer = first + (b'}' - b'{');
                self.at += 1;
                needs_value = !self.take(closer);
                closers.extend(needs_value.then_some(closer));
            } else {
                self.scalar()?;
            }
            while !needs_value {
                let Some(&closer) = closers.last() else {
                    return Some(Extent::new(start, self.at));
                };
                needs_value = self.take(b',');
                if !needs_value {
                    self.take(closer).then(|| closers.pop())?;
                }
            }
            if closers.last() == Some(&b'}') {
                self.key()?;
            }
            first = self.peek();
        }
    }

    /// Passes over the string, number or literal that starts here.
    #[inline(always)]
    pub fn scalar(&mut self) -> Option<Extent> {
        let start = self.at;
        match self.buffer.load::<5>(start) {
            [b'"', ..] => {
                self.at += 1;
                self.rest_of_string()?;
            }
            [b'n', b'u', b'l', b'l', _] | [b't', b'r', b'u', b'e', _] => self.at += 4,
            b"false" => self.at += 5,
            _ => self.number()?,
        }
        (self.at <= self.end).then_some(Extent::new(start, self.at))
    }

    #[inline(always)]
    fn rest_of_string(&mut self) -> Option<()> {
        self.has_escape = false;
        loop {
            let run =
                needs_escape(self.buffer.window(self.simd, self.at)).trailing_zeros() as usize;
            self.at += run;
            match self.byte() {
                b'"' => {
                    self.at += 1;
                    return Some(());
                }
                byte if run == WINDOW_LEN && byte != 0 => continue,
                _ => self.has_escape = true,
            }
            self.at += match self.buffer.bytes().get(self.at..self.end)? {
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => 6,
                _ => return None,
            };
        }
    }

    #[inline(always)]
    fn number(&mut self) -> Option<()> {
        self.at += usize::from(self.byte() == b'-');
        if self.byte() == b'0' {
            self.at += 1
        } else {
            self.digits()?
        }
        if self.byte() == b'.' {
            self.at += 1;
            self.digits()?;
        }
        if self.byte() | 0x20 == b'e' {
            self.at += 1;
            self.at += usize::from(matches!(self.byte(), b'+' | b'-'));
            self.digits()?;
        }
        Some(())
    }

    /// Passes over one digit or more.
    #[inline(always)]
    fn digits(&mut self) -> Option<()> {
        let start = self.at;
        loop {
            let len =
                self.buffer.window(self.simd, self.at).between(b'0', b'9').trailing_ones() as usize;
            self.at = self.end.min(self.at + len);
            if len < WINDOW_LEN || self.at == self.end {
                return (self.at > start).then_some(());
            }
        }
    }
}
