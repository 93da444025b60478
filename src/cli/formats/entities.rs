//! The entities of XML and HTML.

use std::borrow::Cow;

use htmlize::{Context, unescape_bytes_in};

/// An attribute's value, as a browser reads it.
pub fn decode_attribute(value: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'&', value).is_none() {
        value.into()
    } else {
        unescape_bytes_in(value, Context::Attribute)
    }
}

/// Decodes each entity that ends in `;` and that `is_allowed` accepts. Any other `&` stays, like
/// those between the pairs of a query.
pub fn decode(text: &[u8], mut is_allowed: impl FnMut(&[u8]) -> bool) -> Cow<'_, [u8]> {
    let (mut decoded, mut copied_len) = (Vec::new(), 0);
    for start in memchr::memchr_iter(b'&', text) {
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'#';
        let name = &text[start + 1..][..text[start + 1..].iter().take_while(is_in_name).count()];
        let end = start + name.len() + "&;".len();
        if !name.is_empty() && text.get(end - 1) == Some(&b';') && is_allowed(name) {
            decoded.extend(&text[copied_len..start]);
            decoded.extend(&*decode_attribute(&text[start..end]));
            copied_len = end;
        }
    }
    if copied_len == 0 {
        return text.into();
    }
    decoded.extend(&text[copied_len..]);
    decoded.into()
}
