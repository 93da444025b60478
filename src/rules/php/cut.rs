//! Where PHP's `parse_url` cuts a text.

use memchr::{memchr, memchr2, memchr3, memrchr};

use crate::rules::parts::{Parts, cut_credentials, is_scheme_byte};

const MAX_PORT_LEN: usize = 5;

/// `None` where `parse_url` fails.
pub fn cut(text: &[u8]) -> Option<Parts<'_>> {
    let without_scheme = || match text.strip_prefix(b"//") {
        Some(rest) => from_authority(rest, false),
        None => Some(Parts::of_tail(text)),
    };
    let scheme_len = text.iter().take_while(|&&byte| is_scheme_byte(byte)).count();
    let has_scheme = scheme_len > 0 && text.get(scheme_len) == Some(&b':');
    let Some(colon) = has_scheme.then_some(scheme_len).or_else(|| memchr(b':', text)) else {
        return without_scheme();
    };
    let (before, after) = (&text[..colon], &text[colon + 1..]);

    // The first colon is taken for a port's if a few digits and then `/` or the end follow it.
    let (digits, rest) =
        after.split_at(after.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_port = (1..=MAX_PORT_LEN).contains(&digits.len()) && matches!(rest, [] | [b'/', ..]);
    if is_port && memchr2(b'?', b'#', before).is_none() {
        is_port_number(digits).then_some(())?;
        return from_authority(text.strip_prefix(b"//").unwrap_or(text), true);
    }
    if !has_scheme {
        return if text == b":" { None } else { without_scheme() };
    }
    let parts = match after {
        // `file:///c:/x` loses the slash before its drive letter.
        [b'/', b'/', b'/', ..] if before.eq_ignore_ascii_case(b"file") => {
            Parts::of_tail(&after[if after.get(4) == Some(&b':') { 3 } else { 2 }..])
        }
        [b'/', b'/', rest @ ..] => from_authority(rest, false)?,
        _ => Parts::of_tail(after),
    };
    Some(Parts { scheme: Some(before), ..parts })
}

/// If `has_port`, PHP has already found a port, and does not check this one.
fn from_authority(text: &[u8], has_port: bool) -> Option<Parts<'_>> {
    let (authority, tail) = text.split_at(memchr3(b'/', b'?', b'#', text).unwrap_or(text.len()));
    let (credentials, address) = cut_credentials(authority);
    let (host, port) = match memrchr(b':', address) {
        Some(colon) if !matches!(address, [b'[', .., b']']) => {
            (&address[..colon], Some(&address[colon + 1..]))
        }
        _ => (address, None),
    };
    let is_port_good = has_port || port.is_none_or(|port| port.is_empty() || is_port_number(port));
    (is_port_good && !host.is_empty()).then(|| Parts {
        credentials,
        host,
        port,
        ..Parts::of_tail(tail)
    })
}

/// Reads as C's `strtol` does: white space, a sign, digits, and then anything.
fn is_port_number(text: &[u8]) -> bool {
    let signed =
        &text[text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count()..];
    let sign_len = usize::from(matches!(signed, [b'+' | b'-', ..]));
    let len = sign_len + signed[sign_len..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let number = str::from_utf8(&signed[..len]).ok().and_then(|number| number.parse::<i32>().ok());
    text.len() <= MAX_PORT_LEN && number.is_some_and(|number| u16::try_from(number).is_ok())
}
