//! The order of PHP's `natsort`, for texts without white space.

use std::cmp::Ordering;

pub fn natural_order(a: &[u8], b: &[u8]) -> Ordering {
    let (mut a, mut b) = (without_leading_zeros(a), without_leading_zeros(b));
    while let ([first_a, ..], [first_b, ..]) = (a, b) {
        let (run_a, run_b) = (leading_digits(a), leading_digits(b));
        let (order, len) = if run_a.is_empty() || run_b.is_empty() {
            (first_a.cmp(first_b), 1)
        } else if *first_a == b'0' || *first_b == b'0' {
            // After a zero, digits compare as a fraction's do.
            (run_a.cmp(run_b), run_a.len())
        } else {
            ((run_a.len(), run_a).cmp(&(run_b.len(), run_b)), run_a.len())
        };
        if order.is_ne() {
            return order;
        }
        (a, b) = (&a[len..], &b[len..]);
    }
    a.len().cmp(&b.len())
}

/// Only zeros at the very start are skipped.
fn without_leading_zeros(mut text: &[u8]) -> &[u8] {
    while let [b'0', b'0'..=b'9', ..] = text {
        text = &text[1..];
    }
    text
}

fn leading_digits(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|byte| byte.is_ascii_digit()).count()]
}
