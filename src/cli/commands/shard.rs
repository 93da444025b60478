//! `pageid shard`.

use std::sync::Arc;

use anyhow::{Context, Result};
use fearless_simd::Level;

use super::hash::RING_ALGORITHMS;
use crate::bytes::Texts;
use crate::cli::formats::{Content, Request};
use crate::cli::options::{Choice, RecordArgs, arguments_named, one_of};
use crate::cli::output::Status;
use crate::cli::records::Answers;
use crate::cli::shards::{Algorithm, Hasher, Naming, Ring, key_tag, parse_nodes};

/// clap would turn `{n}` into a line break, so a style code, which shows as nothing, stands inside it.
const NAMINGS: &[Choice<Naming>] = &[
    (
        "index",
        Naming::Index,
        "SHARD-{i}-NODE-{\x1b[0mn}: shards without names, where the order of nodes matters",
    ),
    ("name", Naming::Name, "{name}*{\x1b[0mn}: named shards in Jedis 2.10 to 3.x"),
    ("name-weight", Naming::NameWeight, "{name}*{weight}{\x1b[0mn}: named shards up to Jedis 2.9"),
];

#[derive(clap::Args)]
#[command(mut_args = arguments_named("KEY"))]
pub struct Args {
    /// The nodes, in the Java service's order; *2 gives one a weight, up to 10,000 in all
    #[arg(long, value_name = "A,B*2,C", help_heading = "Ring")]
    nodes: String,
    /// The ring's hash function
    #[arg(long, default_value = "murmur", value_parser = one_of(RING_ALGORITHMS), help_heading = "Ring")]
    algo: Algorithm,
    /// How the ring's points are named
    #[arg(long, default_value = "index", value_parser = one_of(NAMINGS), help_heading = "Ring")]
    naming: Naming,
    /// Hash only the first {tag} of a key that has one
    #[arg(long, help_heading = "Ring")]
    key_tags: bool,
    #[command(flatten)]
    records: RecordArgs,
}

pub fn run(Args { nodes, algo, naming, key_tags, records }: Args, level: Level) -> Result<Status> {
    let nodes = parse_nodes(&nodes).context("--nodes")?;
    let ring = Arc::new(Ring::new(&nodes, naming, &mut Hasher::new(level, algo)));
    let names: Texts = nodes.iter().map(|node| &node.name).collect();
    let (mut hasher, mut tags, mut hashes) =
        (Hasher::new(level, algo), Texts::default(), Vec::new());
    let mut job =
        records.job(Request::new(level, Content::Keys, None), "node", Answers::texts("node"))?;
    job.request.allow_for(names.iter().map(<[u8]>::len).max().unwrap_or(0));
    let report = job.run(move |records, Answers { texts: owners, .. }| {
        if key_tags {
            tags.clear();
            records.texts.iter().for_each(|key| tags.push(key_tag(key)));
        }
        hasher.hash_all(if key_tags { &tags } else { &records.texts }, &mut hashes);
        // Every answer points into one copy of the names.
        owners.clear();
        owners.buffer.extend(&names.buffer);
        owners.extents.extend(hashes.iter().map(|&hash| names.extents[ring.owner(hash)]));
        Ok(())
    })?;
    Ok(report.conclude())
}
