//! What IDs take from the `url` crate. If an upgrade fails here, it would change stored IDs.
//!
//! Newer Unicode data mostly turns bad hosts into good ones, but has also turned good ones bad.
//! Before changing a digest, list the hosts whose form changed since the last release.

use pageid::{Identifier, canonical};
use sha2::{Digest, Sha256};

/// How many hosts are good when `_` in `pattern` is each code point, and a digest of their forms.
fn pin(pattern: &str) -> String {
    let (mut identifier, mut digest, mut good_count) = (Identifier::default(), Sha256::new(), 0);
    let (before, after) = pattern.split_once('_').unwrap();
    // Planes 4 to 13 are empty, and 15 and 16 are for private use.
    for c in (char::MIN..='\u{3ffff}').chain('\u{e0000}'..='\u{effff}') {
        let url = format!("http://{before}{c}{after}.com/");
        if let Ok(form) = identifier.canonical(&url) {
            digest.update([url.as_bytes(), b"\t", form, b"\n"].concat());
            good_count += 1;
        }
    }
    let digest: String = digest.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{good_count} {digest}")
}

#[test]
fn every_code_point_keeps_its_form_in_every_context_that_idna_tells_apart() {
    let (pins, expected): (Vec<_>, Vec<_>) = [
        ("_", "169603 fbb7efd82a95d21d"),
        ("a_b", "169169 634c0e0ecdd6b2ab"),
        // The direction of text: at the end of a right-to-left label, inside one, and beside one.
        ("\u{5d0}_", "5468 9e1fb2f1bb077333"),
        ("\u{5d0}_\u{5d0}", "11998 9972181c05b0af8b"),
        ("\u{5d0}1_", "5405 2083458b1b32e150"),
        ("\u{5d0}.a_", "162627 eb33765fccd95908"),
        // Joiners: after a virama, and between letters that join.
        ("\u{915}_\u{200d}", "73 c4bbdd1c25e6a913"),
        ("\u{628}_\u{200c}\u{628}", "3321 86082f3d8904f978"),
        ("\u{628}\u{200c}_", "1439 f20c93c3262ba175"),
        // The order of combining marks.
        ("a\u{301}_\u{316}", "169164 913947a7f79d59a3"),
    ]
    .into_iter()
    .map(|(pattern, expected)| (pin(pattern), expected))
    .unzip();
    assert_eq!(pins, expected);
}

#[test]
fn addresses_and_labels_keep_their_forms() {
    for (host, form) in [
        ("0300.0250.0.1", "192.168.0.1"),
        ("3232235521", "192.168.0.1"),
        ("192.168.257", "192.168.1.1"),
        ("0x.0x.0", "0.0.0.0"),
        ("１９２．１６８．０．１", "192.168.0.1"),
        ("[0:0:1:0:0:0:2:0]", "[0:0:1::2:0]"),
        ("[1:0:0:2:0:0:3:4]", "[1::2:0:0:3:4]"),
        ("[::FFFF:1.2.3.4]", "[::ffff:102:304]"),
        ("e\u{301}.com", "xn--9ca.com"),
        ("σς.gr", "xn--3xab.gr"),
        ("a\u{ad}b.com", "ab.com"),
        ("-a--b-.com", "-a--b-.com"),
        ("XN--8i7caa.%78n--a.com", "xn--8i7caa.xn--a.com"),
        ("%E2%98%83.net", "xn--n3h.net"),
    ] {
        assert_eq!(canonical(format!("http://{host}")).as_deref(), Ok(form));
    }
}
