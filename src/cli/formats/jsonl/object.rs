//! Finding one member of a JSON object, while checking all of it and building none of it.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer as _;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

/// What a look through one object found.
#[derive(Clone, Copy)]
pub struct Found<V> {
    /// The JSON text of the member that was asked for, or where that is.
    pub value: Option<V>,
    pub is_empty: bool,
    /// Whether some key starts with the stem that was asked about.
    pub has_stem: bool,
}

impl<V> Found<V> {
    #[inline(always)]
    pub fn map<W>(self, new: impl FnOnce(V) -> W) -> Found<W> {
        Found { value: self.value.map(new), is_empty: self.is_empty, has_stem: self.has_stem }
    }
}

/// `None` unless `object` is one. In `path`, `a.b` is nested unless a key has that very name. Case
/// counts only between keys that differ in nothing else.
pub fn find<'a>(object: &'a [u8], path: &str, stem: &str) -> Option<Found<&'a [u8]>> {
    let mut found = Found { value: None, is_empty: true, has_stem: false };
    let mut best_rank = 0;
    each_member(object, |key, members| {
        found.is_empty = false;
        found.has_stem |= starts_alike(key, stem.as_bytes());
        let (rank, value) = match path.as_bytes().get(key.len()) {
            _ if !starts_alike(path.as_bytes(), key) => return members.skip(),
            None => (if key == path.as_bytes() { 3 } else { 2 }, Some(members.value()?)),
            Some(b'.') => {
                let inner = find(members.value()?, &path[key.len() + 1..], stem);
                (1, inner.and_then(|inner| inner.value))
            }
            Some(_) => return members.skip(),
        };
        if value.is_some() && rank >= best_rank {
            (best_rank, found.value) = (rank, value);
        }
        Some(())
    })?;
    Some(found)
}

fn starts_alike(text: &[u8], start: &[u8]) -> bool {
    text.get(..start.len())
        .is_some_and(|ours| ours.iter().zip(start).all(|(a, b)| a.eq_ignore_ascii_case(b)))
}

/// The keys of `object`. With `depth` above 1, those of an object in it stand for that object's.
pub fn keys(object: &[u8], depth: usize) -> Vec<String> {
    let mut all = Vec::new();
    each_member(String::from_utf8_lossy(object).as_bytes(), |key, members| {
        let (key, value) = (String::from_utf8_lossy(key), members.value()?);
        let inner = if depth > 1 { keys(value, depth - 1) } else { Vec::new() };
        all.extend(inner.is_empty().then(|| key.to_string()));
        all.extend(inner.iter().map(|inner| format!("{key}.{inner}")));
        Some(())
    });
    all
}

/// The value after a key, which must be taken in one of these two ways.
trait Value<'a> {
    fn value(&mut self) -> Option<&'a [u8]>;
    fn skip(&mut self) -> Option<()>;
}

impl<'a, M: MapAccess<'a>> Value<'a> for M {
    fn value(&mut self) -> Option<&'a [u8]> {
        self.next_value().ok().map(|json: &RawValue| json.get().as_bytes())
    }

    fn skip(&mut self) -> Option<()> {
        self.next_value().ok().map(|IgnoredAny| ())
    }
}

fn each_member<'a>(
    object: &'a [u8],
    visit: impl FnMut(&[u8], &mut dyn Value<'a>) -> Option<()>,
) -> Option<()> {
    let mut parser = serde_json::Deserializer::from_slice(object);
    parser.deserialize_map(Members(visit)).ok()?;
    parser.end().ok()
}

struct Members<F>(F);

impl<'a, F: FnMut(&[u8], &mut dyn Value<'a>) -> Option<()>> Visitor<'a> for Members<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut members: M) -> Result<(), M::Error> {
        while let Some(Key(key)) = members.next_key()? {
            self.0(key.as_bytes(), &mut members)
                .ok_or_else(|| serde::de::Error::custom("a bad value"))?;
        }
        Ok(())
    }
}

/// Borrowed, unless it has escapes.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);
