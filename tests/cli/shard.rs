//! `shard`, against the answers of real Jedis.

use sha2::{Digest, Sha256};

use crate::support::{Folder, json_vectors, pageid};

#[test]
fn every_vector_goes_to_its_node() {
    let folder = Folder::new();
    for case in json_vectors("ring.jsonl") {
        let field = |name: &str| case[name].as_str().unwrap();
        let mut args = vec![
            "shard",
            "--algo",
            field("algo"),
            "--naming",
            field("naming"),
            "--nodes",
            field("nodes"),
        ];
        if case["key_tags"] == true {
            args.push("--key-tags");
        } else {
            let hash = folder
                .pageid(&["hash", "--algo", field("algo"), "-f", "signed", "--", field("key")], "");
            assert_eq!(hash.ok().trim_end(), field("key_hash"), "{case}");
        }
        args.extend(["--", field("key")]);
        assert_eq!(folder.pageid(&args, "").ok().trim_end(), field("node"), "{case}");
    }
}

#[test]
fn a_hundred_thousand_keys_go_where_jedis_sends_them() {
    let keys: String = (0..100_000).map(|n| format!("key:{n}\n")).collect();
    for (algorithm, expected) in [
        ("murmur", "3bfec431c35d4aa0f5e02e6584370ede0e67a3bb876b50d168d7fc0c86206479"),
        ("jedis-md5", "509ce1d0323734b588c66198826f95e99c60b7999b5ea748672b237fc6128404"),
        ("md5-product", "824ea98929fdc5288d7992142f74c0551315947ccd2f8294a49f96e38d6129c6"),
    ] {
        let digest = Sha256::digest(
            pageid(&["shard", "--nodes", "a,b,c,d,e", "--algo", algorithm], &keys).ok(),
        );
        assert_eq!(digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), expected);
    }
}

#[test]
fn a_bad_ring_is_a_usage_error() {
    pageid(&["shard", "k"], "").refuses("--nodes");
    for (nodes, words) in [
        ("", "no name"),
        ("a,,b", "no name"),
        ("a,b,a", "twice"),
        ("a*0", "weight"),
        ("a*1.5", "weight"),
        ("a*9999,b*2", "10000"),
    ] {
        pageid(&["shard", "--nodes", nodes, "k"], "").refuses(words);
    }
}
