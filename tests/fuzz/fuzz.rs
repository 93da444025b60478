//! Drives the check that `PAGEID_CHECK` names. The first four bytes choose options or read sizes.
#![no_main]

use std::sync::LazyLock;

use pageid::checks::{page_rules, reading};

static NAME: LazyLock<String> = LazyLock::new(|| std::env::var("PAGEID_CHECK").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, bytes)) = input.split_first_chunk::<4>() else { return };
    let check = match NAME.as_str() {
        "lines" => reading::check_lines,
        "list" => reading::check_list,
        "table" => reading::check_table,
        "text" => reading::check_text,
        "log" => reading::check_log,
        "jsonl" => reading::check_jsonl,
        "sitemap" => reading::check_sitemap,
        "rules" => {
            let urls: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
            page_rules::check_page_rules(&urls, u32::from_le_bytes(*choice));
            return page_rules::check_php_rules(&urls);
        }
        other => panic!("there is no check named {other:?}"),
    };
    check(bytes, &choice.map(usize::from));
});
