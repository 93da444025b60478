#![no_main]

use pageid::checks::page_rules::{check_page_rules, check_php_rules};

libfuzzer_sys::fuzz_target!(|input: (u32, &[u8])| {
    let urls: Vec<_> = input.1.split(|&byte| byte == b'\n').collect();
    check_page_rules(&urls, input.0);
    check_php_rules(&urls);
});
