//! The fast routes. None rejects by itself: what they are unsure of goes to [`split`](super::split).

mod known_host;
mod masks;
mod plain_host;
mod plain_url;
mod restyle;

pub use known_host::Hosts;
pub use plain_host::try_split;
pub use plain_url::try_write_plain;
pub use restyle::restyle;
