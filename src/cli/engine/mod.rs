//! The streaming engine: open and decode, cut, work on all threads, settle in order, write.
//! It knows no URL and no format.

mod ahead;
mod aligned;
mod decode;
mod feed;
mod gunzip;
mod in_turn;
mod late;
mod opener;
mod origin;
pub mod os;
pub mod output;
pub mod progress;
mod signals;
pub mod stream;

pub use decode::{Bytes, Decoded, UTF8_BOM};
pub use feed::{Feed, Framer, Pace, Pending, ReadError};
pub use in_turn::InTurn;
pub use opener::Opener;
pub use origin::{ByteCount, Origin, Readiness};
