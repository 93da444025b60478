#![no_main]

libfuzzer_sys::fuzz_target!(|input: ([u8; 2], &[u8])| {
    pageid::checks::reading::check_log(input.1, &input.0.map(usize::from));
});
