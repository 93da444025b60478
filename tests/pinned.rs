//! What IDs take from the `url` crate. If an upgrade fails here, it would change stored IDs.
//!
//! A newer Unicode version may only turn bad hosts into good ones. Check that against the last
//! release before changing a digest.

use pageid::{Identifier, canonical};
use sha2::{Digest, Sha256};

#[test]
fn every_code_point_in_a_host_keeps_its_form() {
    let (mut identifier, mut digest, mut good_count) = (Identifier::default(), Sha256::new(), 0);
    for c in char::MIN..=char::MAX {
        // Alone, right-to-left letters are good; after a letter, combining marks are.
        for url in [format!("http://{c}.com/"), format!("http://a{c}b.com/")] {
            if let Ok(form) = identifier.canonical(&url) {
                digest.update([url.as_bytes(), b"\t", form, b"\n"].concat());
                good_count += 1;
            }
        }
    }
    let digest: String = digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(
        (good_count, digest.as_str()),
        (338_772, "d4d79a5e62c529426632d5a4162b12a52d5e0c6a4324ed346a6d3bccd2d310bb")
    );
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
        ("%E2%98%83.net", "xn--n3h.net"),
    ] {
        assert_eq!(canonical(format!("http://{host}")).as_deref(), Ok(form));
    }
}
