//! The links database: which URL holds which code, in SQLite. `docs/links-database.md` has the
//! format, and the reasons for this design.

mod code;
mod copy;
mod files;
mod lock;
mod reader;
mod schema;
mod store;
mod writer;

use std::io;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::ErrorCode;
use rusqlite::types::ValueRef;

use super::records::Problem;
pub use code::{code_in, exact_code, is_code, parse_prefix};
pub use copy::{back_up, staged_copy};
pub use reader::{Link, LinkReader};
pub use store::{Exception, NewLink, Status as LinkStatus, exception};
pub use writer::LinkWriter;

pub const NO_CODE: Problem = Problem::new("no code of 1 to 64 letters, digits, _ and -");
pub const UNKNOWN_CODE: Problem = Problem::new("an unknown code");
pub const DISABLED: Problem = Problem::new("a link that is disabled");
const CODE_TAKEN: Problem = Problem::new("a code that leads elsewhere");

/// Codes are spread at random, so a batch rewrites much of the table. Few large ones are cheapest.
pub const WRITE_BUDGET: usize = 280 << 20;
/// How long to wait for another program's lock.
const LOCK_WAIT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_micros(250);

#[derive(Debug, thiserror::Error)]
pub enum LinksError {
    #[error("no such database (`pageid short --db` creates one)")]
    Missing,
    #[error("not a pageid links database, so it was left untouched")]
    Foreign,
    #[error(
        "not a pageid links database, so it was left untouched; if it was one, use `pageid link restore`"
    )]
    NoDatabase,
    #[error("the database is damaged; `pageid link restore` replaces it with a backup")]
    Damaged,
    /// The error lies in another file than the database's own.
    #[error("{1}")]
    Beside(PathBuf, io::Error),
    #[error("its format is version {0}, and this pageid knows version {known}; upgrade pageid", known = schema::VERSION)]
    Newer(i32),
    #[error("another program has held it locked for a minute")]
    Locked,
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Sqlite(rusqlite::Error),
}

impl From<rusqlite::Error> for LinksError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => Self::Damaged,
            Some(ErrorCode::DatabaseBusy) => Self::Locked,
            _ => Self::Sqlite(error),
        }
    }
}

type Result<T> = std::result::Result<T, LinksError>;

/// Tries again for as long as another program has the database locked, up to a limit.
fn patiently<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(LinksError::Locked) if start.elapsed() < LOCK_WAIT => thread::sleep(POLL_INTERVAL),
            outcome => return outcome,
        }
    }
}

fn as_text(bytes: &[u8]) -> ValueRef<'_> {
    ValueRef::Text(bytes)
}

/// Sorts by key, so that each page of a table is visited once. Equal keys keep their order.
fn in_key_order<'a, T>(items: &'a [T], key_of: impl Fn(&'a T) -> &'a [u8]) -> Vec<&'a T> {
    let rank = |key: &[u8]| {
        u64::from_be_bytes(std::array::from_fn(|at| key.get(at).copied().unwrap_or(0)))
    };
    let mut order: Vec<(u64, usize)> =
        items.iter().map(|item| rank(key_of(item))).zip(0..).collect();
    order.sort_unstable();
    for tied in order.chunk_by_mut(|a, b| a.0 == b.0) {
        tied.sort_by_key(|&(_, index)| key_of(&items[index]));
    }
    order.into_iter().map(|(_, index)| &items[index]).collect()
}
