//! Opening an input as a stream of UTF-8: gunzipped and decoded, and never waiting for more bytes
//! than it must.

use std::io::{self, Cursor, ErrorKind, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::gunzip::Gunzip;
use crate::bytes::Buffer;

pub type Bytes = Box<dyn Read + Send>;

/// The size of the first read. It is a whole page, so that later reads of a file stay aligned.
pub const HEAD_LEN: usize = 4096;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
pub const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";
const BOMS: [&[u8]; 3] = [UTF8_BOM, b"\xff\xfe", b"\xfe\xff"];

/// Files that people mistake for lists: the first bytes of each kind, and what to do with it.
const UNREADABLE: [(&[u8], &str); 11] = [
    (GZIP_MAGIC, "this is gzip data inside gzip data; pipe it through `gzip -dc`"),
    (b"PAR1^", "this is a Parquet file; DuckDB can copy it to CSV"),
    (
        b"PK\x03\x04",
        "this is a zip archive or an xlsx workbook; unzip it, or save the sheet as CSV",
    ),
    (b"PK\x05\x06", "this is an empty zip archive"),
    (b"\xd0\xcf\x11\xe0", "this is an xls workbook; save the sheet as CSV"),
    (b"\x28\xb5\x2f\xfd", "this is zstd data; pipe it through `zstd -dc`"),
    (b"?*M\x18", "this is zstd data; pipe it through `zstd -dc`"),
    (b"\xfd7zXZ\0", "this is xz data; pipe it through `xz -dc`"),
    (b"BZh?1AY&SY", "this is bzip2 data; pipe it through `bzip2 -dc`"),
    (b"\xff\xfe\0\0", "this is UTF-32; save it as UTF-8"),
    (b"\0\0\xfe\xff", "this is UTF-32; save it as UTF-8"),
];

/// An open input.
pub struct Decoded {
    /// The text as UTF-8. If it had a byte-order mark, that is still at its start.
    pub text: Bytes,
    /// Whether it was in another encoding. If so, U+FFFD stands for bytes that could not be
    /// decoded.
    pub is_decoded: bool,
}

impl Decoded {
    /// If the input starts with a byte-order mark, `encoding` is ignored.
    pub fn new(raw: Bytes, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        let (head, bytes) = peek(raw)?;
        if head.starts_with(GZIP_MAGIC) {
            let (head, bytes) = peek(Box::new(Gunzip::new(bytes)))?;
            return Self::decode(&head, bytes, encoding);
        }
        Self::decode(&head, bytes, encoding)
    }

    fn decode(head: &[u8], bytes: Bytes, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        if let Some((_, advice)) =
            UNREADABLE.iter().find(|(magic, _)| magic.len() <= head.len() && agrees(head, magic))
        {
            return Err(io::Error::new(ErrorKind::InvalidData, *advice));
        }
        let encoding = Encoding::for_bom(head).map(|(marked, _)| marked).or(encoding);
        let Some(encoding) = encoding.filter(|&encoding| encoding != UTF_8) else {
            return Ok(Self { text: bytes, is_decoded: false });
        };
        Ok(Self { text: decoder(bytes, encoding)?, is_decoded: true })
    }
}

fn decoder(bytes: Bytes, encoding: &'static Encoding) -> io::Result<Bytes> {
    // The decoder waits for three bytes before it gives any, which would hang a coprocess whose
    // first line is shorter. So it is first fed these bytes, and their output is thrown away.
    const PRIMER: &[u8] = &[0; 4];
    let mut text = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .build_with_buffer(PRIMER.chain(bytes), vec![0; 128 << 10])?;
    text.read_exact(&mut vec![0; encoding.decode(PRIMER).0.len()])?;
    Ok(Box::new(text))
}

/// Whether `head` and `magic` agree as far as both go. A `?` stands for any byte but a line end, and
/// a `^` for a control character that is not white space.
fn agrees(head: &[u8], magic: &[u8]) -> bool {
    head.iter().zip(magic).all(|(byte, wanted)| match wanted {
        b'?' => !b"\r\n".contains(byte),
        b'^' => byte.is_ascii_control() && !byte.is_ascii_whitespace(),
        _ => byte == wanted,
    })
}

/// The first bytes, and a reader that gives them again. It waits for more only while they could
/// still become a magic number, and none of those holds a line end.
fn peek(mut bytes: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let magics = || UNREADABLE.iter().map(|(magic, _)| *magic).chain(BOMS);
    let mut head = Buffer::default();
    while magics().any(|magic| magic.len() > head.len() && agrees(&head, magic)) {
        if head.read_once(&mut bytes, HEAD_LEN)? == 0 {
            // A terminal can give more after an end of file, so it must not be read again.
            bytes = Box::new(io::empty());
            break;
        }
    }
    Ok((head.to_vec(), Box::new(Cursor::new(head.to_vec()).chain(bytes))))
}
