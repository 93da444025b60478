//! Turning a path into a URL, with the record's own host or with that of `--site`.

use fearless_simd::{Level, dispatch};

use super::Request;
use crate::bytes::{Extent, Texts};
use crate::cli::records::{Place, Problem, Records};
use crate::rules::{Base, Rules, trim_bytes};

const NO_SITE: Problem = Problem::new("a path with no host")
    .showing(Place::Record)
    .with_way_out("name its site with --site URL");
const NO_HOST: Problem =
    Problem::new("a host that is more than a name and a port").showing(Place::Record);

/// A scheme, a host and perhaps a port.
#[derive(Clone)]
pub struct Site(Vec<u8>);

impl From<&Base> for Site {
    fn from(url: &Base) -> Self {
        Self(url.origin().to_vec())
    }
}

impl Site {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `text`, with the site before it if it is a path.
    pub fn locate(&self, text: &[u8]) -> Vec<u8> {
        let with_site = |start| [&text[..start], &self.0, &text[start..]].concat();
        path_start(text).map_or_else(|| text.to_vec(), with_site)
    }

    /// Puts the site before each record's text that is a path.
    pub(super) fn locate_all(&self, level: Level, records: &mut Records) {
        records.keep_given_texts();
        let (Texts { buffer, extents }, site) = (&mut records.texts, Texts::from_iter([&self.0]));
        let site = site.span(0);
        dispatch!(level, simd => for text in extents {
            let Some(offset) = path_start(buffer.at(*text)) else { continue };
            let start = buffer.len();
            if offset > 0 {
                buffer.push_again(simd, Extent::new(text.start, text.start + offset));
            }
            buffer.push_span(simd, site);
            buffer.push_again(simd, Extent::new(text.start + offset, text.end));
            *text = Extent::new(start, buffer.len());
        });
    }
}

/// Makes a URL of each text that is the path of a request. A record with no host is left to `--site`.
pub(super) fn put_on_hosts(request: &Request, records: &mut Records, hosts: &[Extent]) {
    // With any of these, a client could make its request count for a page of its choice.
    const UNSAFE_IN_HOST: &[u8] = b"/\\?#@";
    let takes_paths =
        request.site.is_some() || request.reads_keys() || request.rules() == Some(&Rules::Php);
    // `--base` itself would read the path `//xmlrpc.php` as a host.
    let base = request.base().map(Site::from);
    let Records { texts: Texts { buffer, extents }, outcomes, .. } = records;
    dispatch!(request.level, simd => for (index, (text, &host)) in extents.iter_mut().zip(hosts).enumerate() {
        let Some(offset) = path_start(buffer.at(*text)) else { continue };
        let (path, host) = (Extent::new(text.start + offset, text.end), buffer.extent_of(buffer.at(host).trim_ascii()));
        let start = buffer.len();
        match &base {
            _ if buffer.span(host).has_any(simd, UNSAFE_IN_HOST) => outcomes.reject(index, NO_HOST),
            _ if !host.is_empty() => {
                buffer.push_first(*b"http://", 7);
                buffer.push_again(simd, host);
            }
            _ if takes_paths => {}
            Some(site) => _ = buffer.extend(&site.0),
            None => outcomes.reject(index, NO_SITE),
        }
        if buffer.span(path).has_any(simd, b"\\") {
            // A browser turns a backslash into a slash, so one that reached the server is part of a
            // name.
            let pieces: Vec<_> = buffer.at(path).split(|&byte| byte == b'\\').collect();
            buffer.extend(&pieces.join(&b"%5C"[..]));
        } else {
            buffer.push_again(simd, path);
        }
        *text = Extent::new(start, buffer.len());
    });
}

/// Where the `/` is, if `text` is a path. Spaces and quotes may come before it.
#[inline(always)]
fn path_start(text: &[u8]) -> Option<usize> {
    match text.first()? {
        b'/' => Some(0),
        first if first.is_ascii_alphanumeric() => None,
        _ => {
            let path = trim_bytes(text).ok().filter(|path| path.starts_with('/'))?;
            Some(path.as_ptr().addr() - text.as_ptr().addr())
        }
    }
}
