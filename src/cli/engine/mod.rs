//! The streaming engine. It opens and decodes an input, cuts it into chunks, works on those with
//! all threads, and writes the results in order. It knows nothing of URLs or formats.

mod decode;
mod failure;
mod feed;
mod gunzip;
mod in_turn;
mod origin;
pub mod os;
pub mod progress;
pub mod signals;
pub mod stream;
mod write;

pub use decode::{Bytes, Decoded, UTF8_BOM};
pub use failure::Failure;
pub use feed::{Feed, Framer, MAX_RECORD_LEN, Pace, Pending};
pub use in_turn::InTurn;
pub use origin::{ByteCount, Origin, Readiness};
pub use write::{Output, is_closed_pipe, print, warn};
