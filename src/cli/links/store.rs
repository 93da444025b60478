//! Storing and changing links.
//!
//! A URL's CRC-32 leads straight to the code that most links have. Every other code is listed under
//! that number in `other_codes`, which is far cheaper than an index of all URLs.

use hashbrown::HashSet;
use prefetch_index::prefetch_index;
use rusqlite::{CachedStatement, Connection, OptionalExtension, params};

use super::{CODE_TAKEN, DISABLED, LinkWriter, Result, as_text, in_key_order};
use crate::bytes::Buffer;
use crate::cli::records::Problem;
use crate::rules::UrlError;
use crate::short::{Claim, CodeStore, Crc32, ShortCode, long_codes, settle_claims};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Active,
    Disabled,
}

/// A link under a chosen code.
pub struct NewLink<'a> {
    pub index: usize,
    pub code: &'a [u8],
    pub url: &'a [u8],
    /// With none, a link that is there already keeps its own.
    pub status: Option<Status>,
}

/// A record's index, and the code that it gets in place of its CRC-32 code.
pub type Exception = (usize, std::result::Result<Vec<u8>, Problem>);

/// Of a claim that [`settle_claims`] had to give a longer code.
pub fn exception((index, code): (usize, Option<ShortCode>)) -> Exception {
    (index, code.map(|code| code.as_bytes().to_vec()).ok_or(UrlError::CodesTaken.into()))
}

/// What became of a link that was to be stored.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stored {
    New,
    Already(Status),
    /// Its code leads elsewhere.
    Clash,
}

impl LinkWriter {
    /// Stores each claim's URL, unless it has a code already.
    pub fn shorten(&mut self, claims: &[Claim], urls: &Buffer) -> Result<Vec<Exception>> {
        self.on_one_file(|writer| {
            let (mut exceptions, mut refused) = (Vec::new(), Vec::new());
            let mut listed_crcs = None;
            writer.in_slices(
                &in_key_order(claims, |claim| claim.code.as_bytes()),
                |connection, step| {
                    let listed_crcs = match &listed_crcs {
                        Some(crcs) => crcs,
                        None => listed_crcs.insert(few_listed_crcs(connection, 4 * claims.len())?),
                    };
                    let mut statements = Statements::new(connection)?;
                    // In code order, claims and URLs lie all over memory.
                    step.iter().for_each(|claim| prefetch(urls.at(claim.link)));
                    for &claim in step {
                        let url = urls.at(claim.link);
                        if listed_crcs.as_ref().is_none_or(|crcs| crcs.contains(&claim.crc))
                            && let Some(code) = statements.other_code(claim, url)?
                        {
                            exceptions.push((claim.index, code));
                            continue;
                        }
                        match statements.insert(claim.code.as_bytes(), url, None)? {
                            Stored::New | Stored::Already(Status::Active) => {}
                            Stored::Already(Status::Disabled) => {
                                exceptions.push((claim.index, Err(DISABLED)))
                            }
                            Stored::Clash => refused.push(*claim),
                        }
                    }
                    Ok(())
                },
            )?;
            refused.sort_unstable_by_key(|claim| claim.index);
            writer.in_slices(&refused, |connection, step| {
                exceptions.extend(
                    settle_claims(&mut Statements::new(connection)?, step, urls)?
                        .into_iter()
                        .map(exception),
                );
                Ok(())
            })?;
            Ok(exceptions)
        })
    }

    /// Returns the index of each link that was not new, with its problem if it was refused.
    pub fn add(&mut self, links: &[NewLink]) -> Result<Vec<(usize, Option<Problem>)>> {
        self.on_one_file(|writer| {
            let (mut not_new, mut chosen) = (Vec::new(), Vec::new());
            writer.in_slices(&in_key_order(links, |link| link.code), |connection, step| {
                let mut statements = Statements::new(connection)?;
                step.iter().for_each(|link| prefetch(link.url));
                for &&NewLink { index, code, url, status } in step {
                    match (statements.insert(code, url, status)?, status) {
                        (Stored::Clash, _) => {
                            not_new.push((index, Some(CODE_TAKEN)));
                            continue;
                        }
                        (Stored::New, _) => {}
                        (Stored::Already(Status::Disabled), Some(Status::Active)) => {
                            not_new.push((index, Some(DISABLED)))
                        }
                        (Stored::Already(Status::Active), Some(Status::Disabled)) => {
                            set_status(connection, code, Status::Disabled)?;
                            not_new.push((index, None));
                        }
                        (Stored::Already(_), _) => not_new.push((index, None)),
                    }
                    chosen.extend(crc_unless_its_code(code, url).map(|crc| (crc, code)));
                }
                Ok(())
            })?;
            // Apart from the links, so that this table too is written in its own order.
            chosen.sort_unstable();
            writer.in_slices(&chosen, |connection, step| {
                let mut note = connection.prepare_cached(NOTE_CODE)?;
                step.iter()
                    .try_for_each(|&(crc, code)| Ok(_ = note.execute(params![crc, as_text(code)])?))
            })?;
            Ok(not_new)
        })
    }

    /// False if there is no such code.
    pub fn edit(&mut self, code: &[u8], url: &[u8]) -> Result<bool> {
        self.on_one_file(|writer| {
            writer.slice(|connection, _| {
                let old_url =
                    |row: &rusqlite::Row| Ok(Crc32::default().of(row.get_ref(0)?.as_bytes()?));
                let Some(old_crc) =
                    connection.query_row(SELECT_LINK, [as_text(code)], old_url).optional()?
                else {
                    return Ok(false);
                };
                connection.execute(
                    "DELETE FROM other_codes WHERE url_crc = ?1 AND code = ?2",
                    params![old_crc, as_text(code)],
                )?;
                connection.execute(
                    "UPDATE links SET url = ?2 WHERE code = ?1",
                    [as_text(code), as_text(url)],
                )?;
                note_if_other(connection, code, url)?;
                Ok(true)
            })
        })
    }

    /// Returns whether each code exists.
    pub fn set_statuses(&mut self, codes: &[&[u8]], status: Status) -> Result<Vec<bool>> {
        self.on_one_file(|writer| {
            writer.slice(|connection, _| {
                codes.iter().map(|code| Ok(set_status(connection, code, status)?)).collect()
            })
        })
    }
}

const SELECT_LINK: &str = "SELECT url, disabled FROM links WHERE code = ?1";
const NOTE_CODE: &str = "INSERT OR IGNORE INTO other_codes VALUES (?1, ?2)";

fn prefetch(url: &[u8]) {
    prefetch_index(url, 0);
    prefetch_index(url, url.len());
}

fn set_status(connection: &Connection, code: &[u8], status: Status) -> rusqlite::Result<bool> {
    let mut update = connection.prepare_cached("UPDATE links SET disabled = ?2 WHERE code = ?1")?;
    Ok(update.execute(params![as_text(code), status == Status::Disabled])? == 1)
}

fn crc_unless_its_code(code: &[u8], url: &[u8]) -> Option<u32> {
    Some(Crc32::default().of(url)).filter(|&crc| ShortCode::of_crc(crc).as_bytes() != code)
}

pub(super) fn note_if_other(
    connection: &Connection,
    code: &[u8],
    url: &[u8],
) -> rusqlite::Result<()> {
    let Some(crc) = crc_unless_its_code(code, url) else { return Ok(()) };
    connection.prepare_cached(NOTE_CODE)?.execute(params![crc, as_text(code)]).map(drop)
}

/// All the numbers in `other_codes`, unless they are too many to be worth reading.
fn few_listed_crcs(connection: &Connection, most: usize) -> rusqlite::Result<Option<HashSet<u32>>> {
    let mut select = connection.prepare("SELECT url_crc FROM other_codes")?;
    let crcs: Vec<u32> =
        select.query_map([], |row| row.get(0))?.take(most + 1).collect::<rusqlite::Result<_>>()?;
    Ok((crcs.len() <= most).then(|| crcs.into_iter().collect()))
}

struct Statements<'a> {
    connection: &'a Connection,
    insert: CachedStatement<'a>,
    select: CachedStatement<'a>,
}

impl<'a> Statements<'a> {
    fn new(connection: &'a Connection) -> rusqlite::Result<Self> {
        let insert = connection.prepare_cached(
            "INSERT OR IGNORE INTO links (code, url, disabled) VALUES (?1, ?2, ?3)",
        )?;
        Ok(Self { connection, insert, select: connection.prepare_cached(SELECT_LINK)? })
    }

    fn insert(
        &mut self,
        code: &[u8],
        url: &[u8],
        status: Option<Status>,
    ) -> rusqlite::Result<Stored> {
        if self.insert.execute(params![
            as_text(code),
            as_text(url),
            status == Some(Status::Disabled)
        ])? == 1
        {
            return Ok(Stored::New);
        }
        Ok(self.status_if_leads_to(code, url)?.map_or(Stored::Clash, Stored::Already))
    }

    fn status_if_leads_to(&mut self, code: &[u8], url: &[u8]) -> rusqlite::Result<Option<Status>> {
        let status = self.select.query_row([as_text(code)], |row| {
            let status = if row.get(1)? { Status::Disabled } else { Status::Active };
            Ok((row.get_ref(0)?.as_bytes()? == url).then_some(status))
        });
        status.optional().map(Option::flatten)
    }

    /// The code that a URL has already, unless that is its CRC-32 code. A derived one comes before
    /// a chosen one. If any of its codes is disabled, it gets none.
    fn other_code(
        &mut self,
        claim: &Claim,
        url: &[u8],
    ) -> rusqlite::Result<Option<std::result::Result<Vec<u8>, Problem>>> {
        let mut select =
            self.connection.prepare_cached("SELECT code FROM other_codes WHERE url_crc = ?1")?;
        let listed =
            select.query_map([claim.crc], |row| Ok(row.get_ref(0)?.as_bytes()?.to_vec()))?;
        let mut codes = Vec::new();
        for code in listed {
            let code = code?;
            match self.status_if_leads_to(&code, url)? {
                Some(Status::Disabled) => return Ok(Some(Err(DISABLED))),
                Some(Status::Active) => codes.push(code),
                None => {}
            }
        }
        if codes.is_empty() || self.status_if_leads_to(claim.code.as_bytes(), url)?.is_some() {
            return Ok(None);
        }
        let is_chosen = |code: &Vec<u8>| long_codes(url).all(|long| long.as_bytes() != code);
        Ok(codes.into_iter().min_by_key(is_chosen).map(Ok))
    }
}

impl CodeStore for Statements<'_> {
    type Error = rusqlite::Error;

    fn grant(&mut self, claims: &[Claim], urls: &Buffer) -> rusqlite::Result<Vec<Claim>> {
        let mut refused = Vec::new();
        for claim in claims {
            let (code, url) = (claim.code.as_bytes(), urls.at(claim.link));
            match self.insert(code, url, None)? {
                Stored::New | Stored::Already(Status::Active) => {
                    note_if_other(self.connection, code, url)?
                }
                Stored::Already(Status::Disabled) | Stored::Clash => refused.push(*claim),
            }
        }
        Ok(refused)
    }
}
