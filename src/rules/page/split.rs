//! Steps 2 to 5 of the page rules, for any text: find the host and port, or say what is wrong.

use super::head::Head;
use super::host::write_host;
use super::writer::Address;
use crate::bytes::{Buffer, Span};
use crate::rules::UrlError;

const MAX_AUTHORITY_LEN: usize = 1024;

/// Rejects the forms that can be judged before the host is parsed.
fn check(head: &Head) -> Result<(), UrlError> {
    let is_number = |port: &[u8]| !port.is_empty() && port.iter().all(u8::is_ascii_digit);
    let is_odd = |credentials: &[u8]| credentials.iter().any(|byte| b" ,;|\"".contains(byte));
    if head.is_bare && (head.credentials.is_some() || !head.port.is_none_or(is_number)) {
        Err(UrlError::NoHost)
    } else if head.host.iter().all(|&byte| byte == b'.') {
        Err(if head.is_bare { UrlError::Relative } else { UrlError::NoHost })
    } else if head.authority.len() > MAX_AUTHORITY_LEN {
        Err(UrlError::LongAuthority)
    } else if head.credentials.is_some_and(is_odd) {
        Err(UrlError::Credentials)
    } else {
        Ok(())
    }
}

/// Splits a trimmed URL, using `scratch` for its host.
#[inline(never)]
pub fn split<'a>(url: Span<'a>, scratch: &'a mut Buffer) -> Result<Address<'a>, UrlError> {
    let (head, tail) = Head::cut(url.bytes());
    check(&head)?;
    write_host(&head, scratch)?;
    let is_ftp = head.scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case(b"ftp"));
    Ok(Address {
        host: scratch.span_from(0),
        label_ends: 0,
        port: head.port.map_or(Ok(None), |digits| kept_port(digits, is_ftp))?,
        tail: url.narrow(tail),
    })
}

/// The port that the canonical form shows, if any.
pub fn kept_port(digits: &[u8], is_ftp: bool) -> Result<Option<u16>, UrlError> {
    let append = |port: u16, &byte: &u8| {
        port.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)? as u16)
    };
    let port = digits.iter().try_fold(0, append).ok_or(UrlError::Port)?;
    let is_usual = digits.is_empty() || port == 80 || port == 443 || (port == 21 && is_ftp);
    Ok((!is_usual).then_some(port))
}
