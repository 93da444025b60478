//! Byte strings that vector code can read and write 64 bytes at a time.
//!
//! A [`Buffer`] always has a window's worth of slack after its contents. A load that starts inside
//! a [`Span`] of it is therefore in bounds, and no loop needs a scalar tail.

mod buffer;
mod index_set;
mod levels;
mod offsets;
mod selection;
mod span;
mod texts;
mod window;

pub use buffer::{Buffer, Extent, OUT_OF_MEMORY, release};
pub use index_set::{IndexSet, set_bits};
pub use levels::named_levels;
#[cfg(any(test, fuzzing))]
pub use levels::runnable_levels;
pub use offsets::{Offsets, note_offsets};
pub use selection::Selection;
pub use span::Span;
pub use texts::Texts;
pub use window::{ByteSet, Case, WINDOW_LEN, Window, low_bits};
