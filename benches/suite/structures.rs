//! Each hand-written structure beside the usual library, in nanoseconds an item.

use std::io::Write;

use fearless_simd::{Level, dispatch};

use crate::bytes::{Buffer, Selection, Texts};
use crate::number::{Format, NumberFormat};
use crate::runner::{best_seconds, print_header, print_row, seconds};
use crate::stores::flat_table::FlatTable;
use crate::stores::{NameMap, TextStore};

const COUNT: usize = 3_000_000;
const BATCH_LEN: usize = 2048;

fn race(label: &str, mut ours: impl FnMut() -> usize, mut usual: impl FnMut() -> usize) {
    assert_eq!(ours(), usual(), "{label}");
    let best =
        best_seconds(5, 2, |job| if job == 0 { seconds(&mut ours) } else { seconds(&mut usual) });
    print_row(
        label,
        [best[0] * 1e9 / COUNT as f64, best[1] * 1e9 / COUNT as f64, best[1] / best[0]],
    );
}

pub fn structures() {
    print_header("Structure and the usual | ns an item | The usual's | Gain");
    let mut rng = fastrand::Rng::with_seed(1);
    let numbers: Vec<_> = (0..COUNT).map(|_| rng.u64(..)).collect();
    let digest = |number: &u64| u128::from(numbers[*number as usize % (COUNT / 2)]).to_le_bytes();
    let digests: Vec<_> = numbers.iter().map(digest).collect();

    let in_flat_table = || {
        let (mut table, mut count) = (FlatTable::<16, 8, 75>::default(), 0);
        for batch in digests.chunks(BATCH_LEN) {
            table
                .with_each(
                    batch,
                    |digest| *digest,
                    |&digest, slots| {
                        count += usize::from(slots.try_insert(digest).is_none());
                        Ok(())
                    },
                )
                .unwrap();
        }
        count
    };
    let in_hash_set = || {
        let mut set = hashbrown::HashSet::new();
        digests.iter().filter(|&&digest| set.insert(digest)).count()
    };
    race("`FlatTable`, `HashSet`", in_flat_table, in_hash_set);

    let texts = || numbers.iter().map(|number| &[b'x'; 64][..20 + *number as usize % 44]);
    let in_store = || {
        let mut store = TextStore::default();
        texts().for_each(|text| store.push(text).unwrap());
        store.len()
    };
    race("`TextStore`, `Vec<Box<[u8]>>`", in_store, || {
        texts().map(Box::from).collect::<Vec<Box<[u8]>>>().len()
    });

    name_map(&numbers);

    let (mut selection, mut list) = (Selection::default(), Vec::new());
    let selected = |batch: &[u64]| {
        selection.select(batch.iter().enumerate().map(|(index, number)| (number % 4 == 0, index)));
        selection.len()
    };
    let filtered = |batch: &[u64]| {
        list.clear();
        list.extend((0..batch.len()).filter(|&index| batch[index].is_multiple_of(4)));
        list.len()
    };
    race("`Selection`, `filter`", by_batch(&numbers, selected), by_batch(&numbers, filtered));

    for (label, format) in
        [("Hex digits, `write!`", Format::Hex), ("Decimal digits, `write!`", Format::Dec)]
    {
        let (mut buffer, mut text) = (Buffer::default(), Vec::new());
        let ours = |batch: &[u64]| {
            buffer.clear();
            NumberFormat { format, bits: 64 }.write_lines(Level::new(), batch, &mut buffer);
            buffer.len()
        };
        let usual = |batch: &[u64]| {
            text.clear();
            for number in batch {
                if format == Format::Hex {
                    writeln!(text, "{number:016x}")
                } else {
                    writeln!(text, "{number}")
                }
                .unwrap();
            }
            text.len()
        };
        race(label, by_batch(&numbers, ours), by_batch(&numbers, usual));
    }
}

/// Looking up 40,000 hosts of mixed lengths, in random order.
fn name_map(numbers: &[u64]) {
    const HOST_COUNT: usize = 40_000;
    let host = |n: usize| format!("{}{n}.example", &"abcdefghijklmnop"[..n % 17]);
    let hosts: Texts = (0..HOST_COUNT).map(host).collect();
    let asked: Texts = numbers.iter().map(|&number| &hosts[number as usize % HOST_COUNT]).collect();
    let usual: hashbrown::HashMap<_, _> = hosts.iter().map(<[u8]>::to_vec).zip(0_u32..).collect();
    let mut ours = NameMap::default();
    dispatch!(Level::new(), simd => for n in 0..HOST_COUNT {
        let key = ours.texts.extend(&hosts[n]);
        ours.insert(ours.hash(simd, hosts.span(n)), key, n as u32);
    });

    let in_name_map = || {
        dispatch!(Level::new(), simd => {
            let (mut sum, mut hashes, mut guesses) = (0, [Default::default(); 64], [0; 64]);
            for group in asked.extents.chunks(64) {
                for (hash, &name) in hashes.iter_mut().zip(group) {
                    *hash = ours.hash(simd, asked.buffer.span(name));
                }
                for (guess, hash) in guesses.iter_mut().zip(hashes) {
                    *guess = ours.guess(hash);
                }
                for (&name, guess) in group.iter().zip(guesses) {
                    sum += ours.confirm(simd, asked.buffer.span(name), guess).unwrap().value as usize;
                }
            }
            sum
        })
    };
    race("`NameMap`, `HashMap`", in_name_map, || {
        asked.iter().map(|name| usual[name] as usize).sum()
    });
}

fn by_batch(numbers: &[u64], mut job: impl FnMut(&[u64]) -> usize) -> impl FnMut() -> usize {
    move || numbers.chunks(BATCH_LEN).map(&mut job).sum()
}
