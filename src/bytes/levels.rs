//! The vector back ends.

use fearless_simd::Level;

/// Every back end that this machine can run, with its name, from the narrowest to the widest.
pub fn named_levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        ("sse2", best.as_sse2().map(Level::Sse2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("avx512", best.as_avx512().map(Level::Avx512)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [("native", Some(best))];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

#[cfg(any(test, fuzzing))]
pub fn runnable_levels() -> Vec<Level> {
    named_levels().into_iter().map(|(_, level)| level).collect()
}
