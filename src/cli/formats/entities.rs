//! The entities of XML and HTML.

use quick_xml::escape::unescape_with;

/// Undoes each entity that ends in `;`, and returns false if one was unknown and so stayed. A bare
/// `&`, as between the pairs of a query, is text.
pub fn push_unescaped(
    mut text: &str,
    resolve: fn(&str) -> Option<&'static str>,
    out: &mut String,
) -> bool {
    let mut are_known = true;
    while let Some(start) = text.find('&') {
        let after = &text[start + 1..];
        let name_len =
            after.find(|c: char| !c.is_alphanumeric() && !"#_-.".contains(c)).unwrap_or(0);
        out.push_str(&text[..start]);
        if name_len > 0 && after[name_len..].starts_with(';') {
            let entity = &text[start..start + name_len + "&;".len()];
            let unescaped = unescape_with(entity, resolve);
            are_known &= unescaped.is_ok();
            out.push_str(unescaped.as_deref().unwrap_or(entity));
            text = &after[name_len + 1..];
        } else {
            out.push('&');
            text = after;
        }
    }
    out.push_str(text);
    are_known
}
