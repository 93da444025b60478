//! Properties on generated input. Set `PROPTEST_CASES` for a longer run.

mod counting;
mod page_rules;
mod reading;
mod short_codes;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
