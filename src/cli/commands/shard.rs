//! `pageid shard`.

use std::sync::Arc;

use anyhow::{Context, Result};
use pageid::hash::{Algorithm, Hasher};
use pageid::records::Answer;
use pageid::ring::{Naming, Ring, key_tag, parse_nodes};
use pageid::text::Texts;

use super::hash::RING_ALGORITHMS;
use crate::cli::Status;
use crate::cli::options::{Choice, RecordArgs, arguments_named, one_of};

const NAMINGS: &[Choice<Naming>] = &[
    (
        "index",
        Naming::Index,
        "SHARD-{i}-NODE-{n}: shards without names, where the order of nodes matters",
    ),
    ("name", Naming::Name, "{name}*{n}: named shards in Jedis 2.10 to 3.x"),
    ("name-weight", Naming::NameWeight, "{name}*{weight}{n}: named shards up to Jedis 2.9"),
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

pub fn run(Args { nodes, algo, naming, key_tags, records }: Args) -> Result<Status> {
    let nodes = parse_nodes(&nodes).context("--nodes")?;
    let ring = Arc::new(Ring::new(&nodes, naming, algo));
    let names: Texts = nodes.iter().map(|node| &node.name).collect();
    let (mut hasher, mut tags) = (Hasher::new(algo), Texts::default());
    records.list("node", Answer::Text)?.answer(move |batch| {
        if key_tags {
            tags.clear();
            batch.texts.iter().for_each(|key| tags.push(key_tag(key)));
        }
        hasher.hash_all(if key_tags { &tags } else { &batch.texts }, &mut batch.numbers);
        // Every answer points into one copy of the names.
        batch.answers.clear();
        batch.answers.buffer.extend(&names.buffer);
        batch
            .answers
            .extents
            .extend(batch.numbers.iter().map(|&hash| names.extents[ring.owner(hash)]));
    })
}
