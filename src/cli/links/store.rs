//! Storing and changing links.
//!
//! A URL's CRC-32 leads straight to the code that most links have. Every other code is listed under
//! that number in `other_codes`, which is far cheaper than an index of all URLs.

use hashbrown::HashSet;
use prefetch_index::prefetch_index;
use rusqlite::{CachedStatement, Connection, OptionalExtension, params};

use super::{CODE_TAKEN, DISABLED, LinkWriter, Result, as_text, in_key_order};
use crate::bytes::{Buffer, Texts};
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
    /// If this is `None`, a link that is stored already keeps its status.
    pub status: Option<Status>,
}

/// A record's index, and the code that it gets in place of its CRC-32 code.
pub type Exception = (usize, std::result::Result<Vec<u8>, Problem>);

/// The exception for a claim that [`settle_claims`] had to give a longer code.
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
            let in_order = in_key_order(claims, |claim| claim.code.as_bytes());
            writer.in_slices(&in_order, |connection, steps| {
                let listed_crcs = match &listed_crcs {
                    Some(crcs) => crcs,
                    None => listed_crcs.insert(few_listed_crcs(connection, 4 * claims.len())?),
                };
                let mut statements = Statements::new(connection)?;
                // In code order, claims and URLs lie all over memory, so they are fetched ahead of
                // time.
                for &claim in steps
                    .inspect(|step| step.iter().for_each(|claim| prefetch(urls.at(claim.link))))
                    .flatten()
                {
                    let url = urls.at(claim.link);
                    if listed_crcs.as_ref().is_none_or(|crcs| crcs.contains(&claim.crc))
                        && let Some(code) = statements.held_code(claim, url)?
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
            })?;
            refused.sort_unstable_by_key(|claim| claim.index);
            writer.in_slices(&refused, |connection, steps| {
                for step in steps {
                    let settled = settle_claims(&mut Statements::new(connection)?, step, urls)?;
                    exceptions.extend(settled.into_iter().map(exception));
                }
                Ok(())
            })?;
            Ok(exceptions)
        })
    }

    /// Returns the index of each link that was not new, with its problem if it was refused.
    pub fn add(&mut self, links: &[NewLink]) -> Result<Vec<(usize, Option<Problem>)>> {
        self.on_one_file(|writer| {
            let mut not_new = Vec::new();
            writer.in_slices(&in_key_order(links, |link| link.code), |connection, steps| {
                let (mut statements, mut listed) = (Statements::new(connection)?, Vec::new());
                let links =
                    steps.inspect(|step| step.iter().for_each(|link| prefetch(link.url))).flatten();
                for &&NewLink { index, code, url, status } in links {
                    let problem = match (statements.insert(code, url, status)?, status) {
                        (Stored::New, _) => {
                            listed.extend(crc_unless_its_code(code, url).map(|crc| (crc, code)));
                            continue;
                        }
                        (Stored::Clash, _) => Some(CODE_TAKEN),
                        (Stored::Already(Status::Disabled), Some(Status::Active)) => Some(DISABLED),
                        (Stored::Already(Status::Active), Some(Status::Disabled)) => {
                            set_status(connection, code, Status::Disabled).map(|()| None)?
                        }
                        (Stored::Already(_), _) => None,
                    };
                    not_new.push((index, problem));
                }
                // In the same transaction, so that a link is stored whole or not at all.
                Ok(list_codes(connection, listed)?)
            })?;
            Ok(not_new)
        })
    }

    /// Points a code at `url`, and returns the URL that it had. There is none for an unknown code.
    pub fn edit(&mut self, code: &[u8], url: &[u8]) -> Result<Option<Vec<u8>>> {
        self.in_one_slice(|connection| {
            let Some((old_url, _)) = Statements::new(connection)?.link(code)? else {
                return Ok(None);
            };
            let unlist = "DELETE FROM other_codes WHERE url_crc = ?1 AND code = ?2";
            connection.execute(unlist, params![Crc32::default().of(&old_url), as_text(code)])?;
            connection.execute(
                "UPDATE links SET url = ?2 WHERE code = ?1",
                [as_text(code), as_text(url)],
            )?;
            list_if_other(connection, code, url)?;
            Ok(Some(old_url))
        })
    }

    /// Returns each code's link as it was before.
    pub fn set_statuses(&mut self, codes: &[&[u8]], status: Status) -> Result<Vec<Option<Target>>> {
        self.in_one_slice(|connection| {
            let mut statements = Statements::new(connection)?;
            let set = |&code| {
                statements
                    .link(code)
                    .and_then(|link| set_status(connection, code, status).map(|()| link))
            };
            codes.iter().map(set).collect()
        })
    }

    /// Every code that leads to exactly this text.
    pub fn codes_of(&mut self, url: &[u8]) -> Result<Vec<Vec<u8>>> {
        let crc = Crc32::default().of(url);
        let codes =
            self.in_one_slice(|connection| Statements::new(connection)?.codes_of(crc, url))?;
        Ok(codes.into_iter().map(|(code, _)| code).collect())
    }

    fn in_one_slice<T>(&mut self, write: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.on_one_file(|writer| writer.slice(|connection| Ok(write(connection)?)))
    }
}

/// A link's URL and status.
pub type Target = (Vec<u8>, Status);

const SELECT_LINK: &str = "SELECT url, disabled FROM links WHERE code = ?1";

fn prefetch(url: &[u8]) {
    prefetch_index(url, 0);
    prefetch_index(url, url.len());
}

fn set_status(connection: &Connection, code: &[u8], status: Status) -> rusqlite::Result<()> {
    let mut update = connection.prepare_cached("UPDATE links SET disabled = ?2 WHERE code = ?1")?;
    update.execute(params![as_text(code), status == Status::Disabled]).map(drop)
}

fn crc_unless_its_code(code: &[u8], url: &[u8]) -> Option<u32> {
    Some(Crc32::default().of(url)).filter(|&crc| ShortCode::of_crc(crc).as_bytes() != code)
}

/// Adds rows to `other_codes`, in the table's own order.
fn list_codes(connection: &Connection, mut rows: Vec<(u32, &[u8])>) -> rusqlite::Result<()> {
    let mut insert =
        connection.prepare_cached("INSERT OR IGNORE INTO other_codes VALUES (?1, ?2)")?;
    rows.sort_unstable();
    rows.into_iter()
        .try_for_each(|(crc, code)| insert.execute(params![crc, as_text(code)]).map(drop))
}

fn list_if_other(connection: &Connection, code: &[u8], url: &[u8]) -> rusqlite::Result<()> {
    list_codes(connection, Vec::from_iter(crc_unless_its_code(code, url).zip(Some(code))))
}

/// Adds every row that `other_codes` should have, and lacks.
pub(super) fn list_other_codes(connection: &Connection) -> rusqlite::Result<()> {
    let mut select =
        connection.prepare("SELECT CAST(code AS TEXT), CAST(url AS TEXT) FROM links")?;
    let (mut rows, mut crcs, mut codes) = (select.query([])?, Vec::new(), Texts::default());
    while let Some(row) = rows.next()? {
        let code = row.get_ref(0)?.as_bytes()?;
        if let Some(crc) = crc_unless_its_code(code, row.get_ref(1)?.as_bytes()?) {
            crcs.push(crc);
            codes.push(code);
        }
    }
    list_codes(connection, crcs.into_iter().zip(codes.iter()).collect())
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

    fn link(&mut self, code: &[u8]) -> rusqlite::Result<Option<Target>> {
        let link = self.select.query_row([as_text(code)], |row| {
            let status = if row.get(1)? { Status::Disabled } else { Status::Active };
            Ok((row.get_ref(0)?.as_bytes()?.to_vec(), status))
        });
        link.optional()
    }

    fn status_if_leads_to(&mut self, code: &[u8], url: &[u8]) -> rusqlite::Result<Option<Status>> {
        Ok(self.link(code)?.filter(|(stored, _)| stored == url).map(|(_, status)| status))
    }

    /// The codes that lead to `url`, whose CRC-32 is `crc`. The code of that number comes first.
    fn codes_of(&mut self, crc: u32, url: &[u8]) -> rusqlite::Result<Vec<(Vec<u8>, Status)>> {
        let mut select =
            self.connection.prepare_cached("SELECT code FROM other_codes WHERE url_crc = ?1")?;
        let listed = select.query_map([crc], |row| Ok(row.get_ref(0)?.as_bytes()?.to_vec()))?;
        let mut codes = Vec::new();
        for code in [Ok(ShortCode::of_crc(crc).as_bytes().to_vec())].into_iter().chain(listed) {
            let code = code?;
            codes.extend(self.status_if_leads_to(&code, url)?.map(|status| (code, status)));
        }
        Ok(codes)
    }

    /// The code that a URL has already. Of several, an active one is chosen before a disabled one,
    /// and then a derived one before one that a user chose.
    fn held_code(
        &mut self,
        claim: &Claim,
        url: &[u8],
    ) -> rusqlite::Result<Option<std::result::Result<Vec<u8>, Problem>>> {
        let mut is_listed =
            self.connection.prepare_cached("SELECT 1 FROM other_codes WHERE url_crc = ?1")?;
        if !is_listed.exists([claim.crc])? {
            return Ok(None);
        }
        let is_chosen = |code: &[u8]| {
            code != claim.code.as_bytes() && long_codes(url).all(|long| long.as_bytes() != code)
        };
        let codes = self.codes_of(claim.crc, url)?.into_iter();
        let best =
            codes.min_by_key(|(code, status)| (*status == Status::Disabled, is_chosen(code)));
        Ok(best
            .map(|(code, status)| if status == Status::Active { Ok(code) } else { Err(DISABLED) }))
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
                    list_if_other(self.connection, code, url)?
                }
                Stored::Already(Status::Disabled) | Stored::Clash => refused.push(*claim),
            }
        }
        Ok(refused)
    }
}
