//! `pageid hash`.

use anyhow::Result;
use fearless_simd::Level;

use crate::cli::formats::{Content, Request};
use crate::cli::options::{Choice, FormatOption, RecordArgs, arguments_named, one_of};
use crate::cli::output::Status;
use crate::cli::shards::{Algorithm, Hasher};

/// Those that a Jedis ring can use come first.
const ALGORITHMS: &[Choice<Algorithm>] = &[
    ("murmur", Algorithm::Murmur, "MurmurHash64A with the seed of Jedis, and its default"),
    ("jedis-md5", Algorithm::JedisMd5, "The first 4 bytes of MD5, little-endian"),
    (
        "md5-product",
        Algorithm::Md5Product,
        "The product of MD5's hex characters; only for rings that use it already",
    ),
    ("md5", Algorithm::Md5, "The first 16 hex digits of MD5, as in a page ID"),
    ("crc32", Algorithm::Crc32, "CRC-32 (IEEE)"),
    ("redis-slot", Algorithm::RedisSlot, "The key's slot in Redis Cluster, honouring {hash tags}"),
];
pub const RING_ALGORITHMS: &[Choice<Algorithm>] = ALGORITHMS.split_at(3).0;

#[derive(clap::Args)]
#[command(mut_args = arguments_named("TEXT"))]
pub struct Args {
    /// The hash function
    #[arg(long, default_value = "md5", value_parser = one_of(ALGORITHMS))]
    algo: Algorithm,
    #[command(flatten)]
    records: RecordArgs,
    #[command(flatten)]
    format: FormatOption,
}

pub fn run(Args { algo, records, format }: Args, level: Level) -> Result<Status> {
    let mut hasher = Hasher::new(level, algo);
    let job = records.job(
        Request::new(level, Content::Keys, None),
        "hash",
        format.numbers("hash", algo.bits()),
    )?;
    let report = job.run(move |records, hashes| {
        hasher.hash_all(&records.texts, &mut hashes.numbers);
        Ok(())
    })?;
    Ok(report.conclude())
}
