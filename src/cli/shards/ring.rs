//! The consistent-hashing ring of Jedis's `ShardedJedis`.

use std::collections::{BTreeMap, HashSet};

use memchr::memchr;

use super::Hasher;
use crate::bytes::Texts;

const POINTS_PER_WEIGHT: usize = 160;
const MAX_TOTAL_WEIGHT: usize = 10_000;

/// How Jedis names a node's points, which decides where they fall.
#[derive(Clone, Copy, Debug)]
pub enum Naming {
    Index,
    Name,
    NameWeight,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    weight: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum NodesError {
    #[error("a node has no name; write them as a,b*2,c")]
    Unnamed,
    #[error("the node {0:?} is named twice; to give it more keys, write {0}*2")]
    Repeated(String),
    #[error("the weight in {0:?} is not a whole number from 0 up")]
    Weight(String),
    #[error("the weights must add up to between 1 and {MAX_TOTAL_WEIGHT}")]
    TotalWeight,
}

/// Reads a list such as `a,b*2,c`. A node of weight 0 gets no keys, but keeps its index.
pub fn parse_nodes(list: &str) -> Result<Vec<Node>, NodesError> {
    let (mut nodes, mut names, mut total_weight) = (Vec::new(), HashSet::new(), 0_usize);
    for item in list.split(',') {
        let (name, weight) = item.split_once('*').unwrap_or((item, "1"));
        let name = name.trim();
        let weight = weight.trim().parse().map_err(|_| NodesError::Weight(item.to_owned()))?;
        total_weight = total_weight.saturating_add(weight);
        if name.is_empty() || name.contains(char::is_control) {
            return Err(NodesError::Unnamed);
        } else if !names.insert(name) {
            return Err(NodesError::Repeated(name.to_owned()));
        }
        nodes.push(Node { name: name.to_owned(), weight });
    }
    if (1..=MAX_TOTAL_WEIGHT).contains(&total_weight) {
        Ok(nodes)
    } else {
        Err(NodesError::TotalWeight)
    }
}

pub struct Ring {
    /// In Java's order, which is signed.
    points: Vec<i64>,
    /// The node of each point. The first point's node is repeated at the end, for hashes past the
    /// last.
    owners: Vec<usize>,
}

impl Ring {
    /// `nodes` must come from [`parse_nodes`].
    pub fn new(nodes: &[Node], naming: Naming, hasher: &mut Hasher) -> Self {
        let (mut ring, mut hashes) = (BTreeMap::new(), Vec::new());
        for (index, Node { name, weight }) in nodes.iter().enumerate() {
            let labels = (0..POINTS_PER_WEIGHT * weight).map(|n| match naming {
                Naming::Index => format!("SHARD-{index}-NODE-{n}"),
                Naming::Name => format!("{name}*{n}"),
                Naming::NameWeight => format!("{name}*{weight}{n}"),
            });
            hasher.hash_all(&labels.collect::<Texts>(), &mut hashes);
            // Of two equal points, the later node's stands.
            ring.extend(hashes.iter().map(|hash| (hash.cast_signed(), index)));
        }
        let (points, mut owners): (_, Vec<_>) = ring.into_iter().unzip();
        owners.push(owners[0]);
        Self { points, owners }
    }

    /// The index of the node that has the first point at or above `hash`.
    #[inline(always)]
    pub fn owner(&self, hash: u64) -> usize {
        self.owners[self.points.partition_point(|&point| point < hash.cast_signed())]
    }
}

/// The first match of Java's `\{(.+?)\}`, or else the whole key.
pub fn key_tag(key: &[u8]) -> &[u8] {
    let mut rest = key;
    while let Some(open) = memchr(b'{', rest) {
        rest = &rest[open + 1..];
        let closes = |at: usize| at > 0 && rest[at] == b'}';
        match (0..rest.len()).find(|&at| closes(at) || starts_with_line_break(&rest[at..])) {
            Some(at) if closes(at) => return &rest[..at],
            // The line ends before any `}`, so no later `{` on it can match either.
            Some(at) => rest = &rest[at..],
            None => break,
        }
    }
    key
}

/// What Java's `.` does not match: LF, CR, U+0085, U+2028 and U+2029.
fn starts_with_line_break(text: &[u8]) -> bool {
    matches!(text, [b'\n' | b'\r', ..] | [0xc2, 0x85, ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_key_tag_does_not_cross_a_line_break() {
        for (key, tag) in
            [("a{}{b}", "}{b"), ("{a\u{2028}b}{c}", "c"), ("{\r}", "{\r}"), ("{}", "{}")]
        {
            assert_eq!(super::key_tag(key.as_bytes()), tag.as_bytes());
        }
    }
}
