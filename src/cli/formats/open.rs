//! Choosing an input's format. This is the one place that lists the formats.

use super::{Content, Failure, FormatName, Opened, ReadOptions, Records};
use super::{jsonl, lines, list, log, sitemap, table, text};
use crate::cli::engine::{Feed, Origin, Pending};

/// This much of the first line shows the format.
const SAMPLE_LEN: usize = 1024;
const MAX_LEADING_BLANKS_LEN: usize = 64 << 10;

/// Reads as far as it must to know the format. A heading goes to `records`.
pub(super) fn open(
    origin: &Origin,
    feed: &mut Feed,
    options: &ReadOptions,
    records: &mut Records,
) -> Result<Opened, Failure> {
    let bom = feed.skip_bom()?;
    let has_column = !options.columns.is_empty();
    let reads_keys = matches!(options.content, Content::Keys) && !has_column;
    let named = options.from.or(reads_keys.then_some(FormatName::Lines));
    let sample = sample(feed, named != Some(FormatName::Lines))?;
    let is_encoding_known = options.encoding.is_some() || !bom.is_empty();
    if !is_encoding_known && is_utf16(&sample) {
        return Err(Failure::Utf16);
    }

    let extension = origin.extension().filter(|extension| extension == "csv" || extension == "tsv");
    let format = match named {
        Some(_) => named,
        None if sitemap::is_xml(&sample) => Some(FormatName::Sitemap),
        None if log::is_entry(&sample) => Some(FormatName::Log),
        None if jsonl::is_json(&sample) => Some(FormatName::Jsonl),
        None => has_column.then_some(FormatName::Csv),
    };
    match format {
        Some(FormatName::Lines) => return Ok(lines::open(options)),
        Some(FormatName::Text) => return Ok(text::open(options)),
        Some(FormatName::Log) => return Ok(log::open(options)),
        Some(FormatName::Sitemap) => return sitemap::open(feed, &sample, is_encoding_known),
        Some(FormatName::Jsonl) => return jsonl::open(feed, &sample, options),
        Some(FormatName::Csv) => {
            match table::open(feed, extension.as_deref() == Some("tsv"), bom, options, records) {
                Err(Failure::NoColumn { .. } | Failure::UnclosedQuoteAtTop)
                    if options.may_lack_column => {}
                outcome => return outcome,
            }
        }
        None => {}
    }
    if extension.is_some() {
        table::refuse(feed, options)?;
    }
    Ok(list::open(options))
}

/// The start of the first line that is not blank. It is empty if a blank line is waiting for its
/// answer, and then only `is_patient` allows a moment for more to come.
fn sample(feed: &mut Feed, is_patient: bool) -> Result<Vec<u8>, Failure> {
    loop {
        let Pending { text, is_whole } = feed.pending();
        let blank_len = text
            .bytes()
            .iter()
            .take_while(|&&byte| byte.is_ascii_whitespace() || byte == 0)
            .count();
        let (blanks, rest) = text.bytes().split_at(blank_len);
        let rest = &rest[..rest.len().min(SAMPLE_LEN)];
        // XML need have no line ends.
        let tag_len = memchr::memchr(b'>', rest).filter(|_| rest[0] == b'<').map(|at| at + 1);
        let rest = &rest[..tag_len.unwrap_or(rest.len())];
        let line_len = memchr::memchr2(b'\n', b'\r', rest).or(tag_len);
        if blank_len > MAX_LEADING_BLANKS_LEN {
            return Ok(Vec::new());
        } else if is_whole || line_len.is_some() || rest.len() == SAMPLE_LEN {
            return Ok(rest[..line_len.unwrap_or(rest.len())].to_vec());
        } else if !rest.is_empty() || memchr::memchr2(b'\n', b'\r', blanks).is_none() {
            feed.read_more(0)?;
        } else if !(is_patient && feed.look_further(0)) {
            return Ok(Vec::new());
        }
    }
}

/// In UTF-16, every ASCII character has a zero byte, always on the same side.
fn is_utf16(line: &[u8]) -> bool {
    let zeros_from =
        |start: usize| line.iter().skip(start).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros_from(0), zeros_from(1));
    even.min(odd) == 0 && (even + odd >= 2 || line.len() == 2) && 5 * (even + odd) >= line.len()
}
