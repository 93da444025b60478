//! The streaming engine: open and decode, cut, work on all threads, settle in order, write.
//! It knows no URL and no format.

mod decode;
mod feed;
mod origin;
pub mod os;
pub mod output;
pub mod progress;
pub mod stream;

pub use decode::{Bytes, Decoded};
pub use feed::{Feed, Framer, Pending, ReadError};
pub use origin::{ByteCount, Origin, Readiness};
