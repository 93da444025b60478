//! The options that shorten a path: trailing slashes, index pages and extensions.

use std::sync::Arc;

/// Frozen: stored IDs depend on it.
const INDEX_PAGES: [&[u8]; 7] = [
    b"/index.html",
    b"/index.htm",
    b"/index.php",
    b"/default.html",
    b"/default.htm",
    b"/default.asp",
    b"/default.aspx",
];

/// What to drop from the end of a path.
pub struct Endings {
    pub slashes: bool,
    pub index_pages: bool,
    /// Each with its dot, spelled as in a path. Hosts share the list at the top of a rules file.
    pub extensions: Vec<Arc<[Vec<u8>]>>,
}

impl Endings {
    pub fn are_any(&self) -> bool {
        self.slashes || self.has_names()
    }

    fn has_names(&self) -> bool {
        self.index_pages || !self.extensions.is_empty()
    }

    /// How much of `path` stays. Dropping one ending may uncover another, as in `/a.html/`, and
    /// that goes too, or the canonical form would not be stable.
    #[inline(always)]
    pub fn kept_len(&self, mut path: &[u8]) -> usize {
        loop {
            while self.slashes && path.ends_with(b"/") {
                path = &path[..path.len() - 1];
            }
            match self.has_names().then(|| self.without_name(path)).flatten() {
                Some(shorter) => path = shorter,
                None => return if path == b"/" { 0 } else { path.len() },
            }
        }
    }

    /// `path` without its index page, or else without its longest extension.
    fn without_name<'a>(&self, path: &'a [u8]) -> Option<&'a [u8]> {
        let without = |ending: &[u8]| {
            let (rest, end) = path.split_at(path.len().checked_sub(ending.len())?);
            end.eq_ignore_ascii_case(ending).then_some(rest)
        };
        if self.index_pages
            && let Some(folder) = INDEX_PAGES.into_iter().find_map(without)
        {
            return Some(&path[..folder.len() + "/".len()]);
        }
        // What is left of the segment must still be a name, which `.` and `..` are not.
        let has_name =
            |rest: &&[u8]| !matches!(rest, [.., b'/'] | [.., b'/', b'.'] | [.., b'/', b'.', b'.']);
        let extensions = self.extensions.iter().flat_map(|extensions| &**extensions);
        extensions
            .filter_map(|ending| without(ending))
            .filter(has_name)
            .min_by_key(|rest| rest.len())
    }
}
