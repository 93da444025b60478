//! `pageid link list`.

use std::ffi::OsString;

use anyhow::Result;
use memchr::memmem::Finder;

use crate::bytes::Buffer;
use crate::cli::engine::Output;
use crate::cli::formats::write_cell;
use crate::cli::json;
use crate::cli::links::{Link, LinkReader};
use crate::cli::options::Database;
use crate::cli::output::Status;

/// Each piece of output is a separate read of the database, so a slow pager holds no read open.
const PIECE_LEN: usize = 128 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// Only links whose code or URL holds this
    text: Option<OsString>,
    #[command(flatten)]
    db: Database,
    /// Print a JSON object for each link
    #[arg(long)]
    json: bool,
}

pub fn run(Args { text, db, json }: Args) -> Result<Status> {
    let (mut links, mut output) = (LinkReader::new(&db.path), Output::open()?);
    db.named(links.check())?;
    let text = text.unwrap_or_default();
    let wanted = Finder::new(text.as_encoded_bytes());
    let add = |link: Link, out: &mut Buffer| {
        if wanted.find(link.code).or_else(|| wanted.find(link.url)).is_some() {
            if json { write_object(link, out) } else { write_row(link, out) }
        }
        out.len() < PIECE_LEN
    };
    output.write(if json { b"" } else { b"code,url,status\n" })?;
    let mut last = None;
    loop {
        output.write(&db.named(links.list(&mut last, add))?)?;
        if last.is_none() {
            return Ok(Status::Success);
        }
    }
}

fn status(link: Link) -> &'static [u8] {
    if link.is_disabled { b"disabled" } else { b"active" }
}

fn write_row(link: Link, out: &mut Buffer) {
    for (cell, after) in [(link.code, b','), (link.url, b','), (status(link), b'\n')] {
        write_cell(cell, b',', out);
        out.push(after);
    }
}

fn write_object(link: Link, out: &mut Buffer) {
    for (start, value) in
        [("{\"code\":", link.code), (",\"url\":", link.url), (",\"status\":", status(link))]
    {
        out.extend(start.as_bytes());
        json::write_bytes(value, out);
    }
    out.extend(b"}\n");
}
