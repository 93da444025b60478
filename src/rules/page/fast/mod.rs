//! The fast routes. Neither rejects: what they are unsure of goes to [`split`](super::split).

mod masks;
mod plain_host;
mod plain_url;

pub use plain_host::try_split;
pub use plain_url::try_write_plain;
