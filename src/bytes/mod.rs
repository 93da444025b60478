//! Byte strings that vector code can read and write 64 bytes at a time.
//!
//! A [`Buffer`] always has a window's worth of slack after its contents. A load that starts inside
//! a [`Span`] of it is therefore in bounds, and no loop needs a scalar tail.

mod buffer;
pub mod flat_table;
mod offsets;
mod selection;
mod span;
mod text_store;
mod texts;
mod window;

pub use buffer::{Buffer, Extent, release};
pub use offsets::{Offsets, note_offsets};
pub use selection::Selection;
pub use span::Span;
pub use text_store::{TextStore, try_grow, try_push};
pub use texts::Texts;
pub use window::{ByteSet, Case, WINDOW_LEN, Window, low_bits};

/// Every vector back end that this machine can run.
#[cfg(any(test, fuzzing))]
pub fn runnable_levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;

    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
        best.as_avx512().map(Level::Avx512),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [Some(best)];
    levels.into_iter().flatten().collect()
}
