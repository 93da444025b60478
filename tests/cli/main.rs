//! The binary, as people and scripts run it.
#![cfg(unix)]

mod apache;
mod audit;
mod cases;
mod compare;
mod count;
mod encodings;
mod explain;
mod hash;
mod help;
mod id;
mod jsonl;
mod key;
mod layout;
mod limits;
mod lines;
mod link;
mod link_files;
mod links;
mod lists;
mod logs;
mod manual;
mod pipelines;
mod rules_file;
mod shard;
mod short;
mod signals;
mod sitemaps;
mod suggest;
mod support;
mod table_tops;
mod tables;
mod terminal;
mod text;
mod unique;
