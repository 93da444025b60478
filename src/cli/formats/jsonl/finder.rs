//! Finding the values of some keys in a JSON object, in one pass over it.

use fearless_simd::{Level, Simd, dispatch};

use super::scanner::Scanner;
use super::string::push_unescaped;
use crate::bytes::{Buffer, Extent, Span};
use crate::cli::formats::slots::AddedName;
use crate::cli::terminal::MAX_LISTED_NAMES;

/// When keys are listed in a message, an object with a longer path than this is not opened.
const MAX_LISTED_PATH_LEN: usize = 40;

#[derive(Clone)]
pub struct Finder {
    /// The keys to find. `a.b` means `b` inside `a`, unless a key is named `a.b`. Case is ignored,
    /// except to choose between keys that differ only in case.
    paths: Vec<Vec<u8>>,
    added_name: Option<String>,
    /// A quick test that rules out most keys: for each first byte, a bit for each wanted length.
    sieve: [u64; 32],

    /// The JSON of each path's value in the last object, and how well its key matched.
    pub values: Vec<Option<(Extent, usize)>>,
    /// If the last object has a key such as `page_id` or `page_id_2` already, the numbers of those
    /// names.
    pub taken_names: Vec<u32>,
    /// If this is set, it gathers the first few keys, for a message. Nested ones are given as paths.
    pub listed: Option<Vec<String>>,
    /// If this is set, it gathers each value that the search did not go into, and whether the search
    /// would go into an object in its place.
    pub passed: Option<Vec<(Extent, bool)>>,
    /// The path of the current key, and where in it each open object's own keys start.
    path: Vec<u8>,
    starts: Vec<usize>,
    closers: Vec<u8>,
}

impl Finder {
    pub fn new(paths: Vec<Vec<u8>>, added_name: Option<&str>) -> Self {
        let mut sieve = [0; 32];
        for path in &paths {
            let dots = || memchr::memchr_iter(b'.', path);
            for start in dots().map(|dot| dot + 1).chain([0]) {
                for end in dots().chain([path.len()]).filter(|&end| end >= start) {
                    let first = if end > start { path[start] } else { b'"' };
                    sieve[usize::from(first % 32)] |= 1 << ((end - start) % 64);
                }
            }
        }
        added_name.into_iter().for_each(|name| sieve[usize::from(name.as_bytes()[0] % 32)] = !0);
        let (values, added_name) = (vec![None; paths.len()], added_name.map(str::to_owned));
        let (taken_names, listed, passed, path, starts, closers) = Default::default();
        Self {
            paths,
            added_name,
            sieve,
            values,
            taken_names,
            listed,
            passed,
            path,
            starts,
            closers,
        }
    }

    /// Finds the values in `line`. If the line is no JSON object, the error is the offset of its
    /// fault.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, buffer: Span, line: Extent) -> Result<(), usize> {
        self.forget_values();
        self.taken_names.clear();
        self.starts.clear();
        let mut scanner = Scanner::new(simd, buffer, line);
        match self.pass_object(&mut scanner, buffer.bytes()) {
            Some(()) if scanner.at == line.end => Ok(()),
            _ => Err(scanner.at),
        }
    }

    /// Not inlined, because on AVX-512 the loop would become a slow scatter.
    #[inline(never)]
    pub fn forget_values(&mut self) {
        self.values.fill(None);
    }

    #[inline(always)]
    fn pass_object<S: Simd>(&mut self, scanner: &mut Scanner<S>, buffer: &[u8]) -> Option<()> {
        scanner.take(b'{').then_some(())?;
        let mut has_member = !scanner.take(b'}');
        while has_member {
            let key = scanner.key()?;
            let key = &buffer[key.start..key.end];
            let fits_sieve =
                self.sieve[usize::from(key[1] % 32)] >> ((key.len() - 2) % 64) & 1 != 0;
            let matters = fits_sieve | scanner.has_escape | self.listed.is_some();
            let (is_object, start) = (scanner.peek() == b'{', scanner.at);
            let leads_inside = matters && self.meet(key, scanner.has_escape, is_object);
            let enters = leads_inside & is_object;
            let is_wanted =
                matters && self.paths.iter().any(|path| path.eq_ignore_ascii_case(&self.path));
            if is_wanted || !enters {
                let value = scanner.value(&mut self.closers)?;
                if is_wanted {
                    self.keep(value);
                }
                if let Some(passed) = &mut self.passed {
                    passed.push((value, leads_inside));
                }
            }
            if enters {
                scanner.at = start + 1;
                if !scanner.take(b'}') {
                    self.path.push(b'.');
                    self.starts.push(self.path.len());
                    continue;
                }
            }
            while has_member && !scanner.take(b',') {
                scanner.take(b'}').then_some(())?;
                has_member = self.starts.pop().is_some();
            }
        }
        Some(())
    }

    /// Makes `key` the end of the current path, and says whether to look inside an object under it.
    fn meet(&mut self, key: &[u8], has_escape: bool, is_object: bool) -> bool {
        self.path.truncate(self.starts.last().copied().unwrap_or(0));
        if has_escape {
            let mut buffer = Buffer::default();
            let json = buffer.extend(key);
            let text =
                dispatch!(Level::baseline(), simd => push_unescaped(simd, &mut buffer, json));
            self.path.extend(buffer.at(text.unwrap_or(json)));
        } else {
            self.path.extend(&key[1..key.len() - 1]);
        }
        if let Some(added_name) = self.added_name.as_deref().filter(|_| self.starts.is_empty()) {
            self.taken_names.extend(AddedName(added_name).number_of(&self.path));
        }
        if let Some(listed) = self.listed.as_mut().filter(|listed| listed.len() <= MAX_LISTED_NAMES)
        {
            if is_object && self.path.len() < MAX_LISTED_PATH_LEN {
                return true;
            }
            listed.push(String::from_utf8_lossy(&self.path).into_owned());
        }
        let len = self.path.len();
        self.paths.iter().any(|path| {
            path.get(len) == Some(&b'.') && path[..len].eq_ignore_ascii_case(&self.path)
        })
    }

    /// Keeps `value` if its key is the best match so far. The less nested key wins, then the one in
    /// the same case, and then the later one.
    #[inline(always)]
    fn keep(&mut self, value: Extent) {
        for (path, best) in self.paths.iter().zip(&mut self.values) {
            let distance = 2 * self.starts.len() + usize::from(path.iter().ne(&self.path));
            if path.eq_ignore_ascii_case(&self.path)
                && best.is_none_or(|(_, least)| distance <= least)
            {
                *best = Some((value, distance));
            }
        }
    }
}
