//! `key`.

use std::collections::HashSet;

use crate::support::{pageid, tsv_vectors};

const COUNT: usize = 160_000;

/// `keys` must be distinct, and fall evenly into the 16 ranges that their top four bits mark.
fn assert_spread(keys: impl Iterator<Item = u128>, bits: u32) {
    let keys: HashSet<_> = keys.collect();
    assert_eq!(keys.len(), COUNT);
    let mut counts = [0_usize; 16];
    keys.iter().for_each(|key| counts[(key >> (bits - 4)) as usize] += 1);
    // Seven standard deviations.
    assert!(counts.iter().all(|count| count.abs_diff(COUNT / 16) < 700), "{counts:?}");
}

#[test]
fn every_vector_gets_its_key() {
    for [command, input, output] in tsv_vectors("keys.tsv") {
        assert_eq!(
            pageid(&command.split(' ').collect::<Vec<_>>(), input).ok(),
            format!("{output}\n")
        );
    }
}

#[test]
fn reversed_counters_spread_and_reverse_back() {
    let counters: String = (0..COUNT).map(|n| format!("{n}\n")).collect();
    let keys = pageid(&["key", "reverse"], &counters);
    assert_spread(keys.ok().lines().map(|key| key.parse().unwrap()), 63);
    assert!(pageid(&["key", "reverse"], keys.ok()).ok() == counters);
}

#[test]
fn a_counter_that_would_collide_is_bad() {
    for (counter, words) in [
        ("-1", "negative"),
        ("256", "wider than 8 bits"),
        ("99999999999999999999", "wider"),
        ("1.0", "no whole number"),
    ] {
        assert_eq!(pageid(&["key", "reverse", "--bits", "8", counter], "").says(1, words), "\n");
    }
    pageid(&["key", "reverse", "--bits", "65", "1"], "").refuses("1..=64");
}

#[test]
fn a_table_s_key_column_is_converted() {
    let run =
        pageid(&["key", "reverse", "--bits", "8", "-c", "id"], "id,key\n\"1\",a\n 2 ,b\n,c\n");
    assert_eq!(run.ok(), "id,key,key_2\n\"1\",a,128\n 2 ,b,64\n,c,\n");
}

#[test]
fn uuids_are_version_4_and_spread() {
    let run = pageid(&["key", "uuid", "-n", &COUNT.to_string()], "");
    assert!(
        run.ok().lines().all(|uuid| uuid.len() == 36
            && &uuid[13..15] == "-4"
            && "89ab".contains(&uuid[19..20]))
    );
    assert_spread(
        run.ok().lines().map(|uuid| u128::from_str_radix(&uuid.replace('-', ""), 16).unwrap()),
        128,
    );
}

#[test]
fn time_keys_are_the_hashes_of_rising_timestamps() {
    let run = pageid(&["key", "time", "-n", &COUNT.to_string()], "");
    let (keys, times): (Vec<_>, Vec<_>) =
        run.ok().lines().map(|line| line.split_once('\t').unwrap()).unzip();
    assert!(
        times.is_sorted_by(|a, b| a < b)
            && times.iter().all(|time| time.len() == "2000-01-01T00:00:00.000000000Z".len())
    );
    assert!(
        pageid(&["hash", "-f", "signed"], times.join("\n")).ok().lines().eq(keys.iter().copied())
    );
    assert_spread(keys.iter().map(|key| key.parse::<i64>().unwrap().cast_unsigned().into()), 64);
}
