//! `hash`.

use crate::support::{pageid, tsv_vectors};

#[test]
fn every_key_gets_its_redis_slot() {
    let (keys, slots): (String, String) = tsv_vectors("redis-slot.tsv")
        .into_iter()
        .map(|[key, slot]| (key + "\n", slot + "\n"))
        .unzip();
    assert_eq!(pageid(&["hash", "--algo", "redis-slot"], keys).ok(), slots);
}

#[test]
fn each_line_is_hashed_as_it_is() {
    let run = pageid(&["hash", "-f", "hex"], b"\n# x\n A \n\xff\n");
    assert_eq!(
        run.ok(),
        "d41d8cd98f00b204\n8fad71bc2e82a2a9\n951196ca354c5c72\n00594fd4f42ba43f\n"
    );
}

#[test]
fn hex_is_padded_to_the_algorithm_s_width() {
    for (algorithm, hex) in [
        ("crc32", "00000000"),
        ("jedis-md5", "d98c1dd4"),
        ("redis-slot", "0000"),
        ("murmur", "742d0865aa627b0b"),
    ] {
        assert_eq!(
            pageid(&["hash", "-f", "hex", "--algo", algorithm, ""], "").ok(),
            format!("{hex}\n")
        );
    }
}
