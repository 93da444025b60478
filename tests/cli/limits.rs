//! Inputs of awkward shapes, which must not need much memory or quadratic time.

use crate::support::{Folder, Run, skip};

/// Runs pageid on the file `in`, under a cap on its memory.
fn capped(megabytes: usize, input: String, arguments: &str) -> Option<Run> {
    if !cfg!(target_os = "linux") {
        skip("only Linux keeps to `ulimit -v`");
        return None;
    }
    Some(
        Folder::new()
            .with("in", input)
            .bash(&format!("ulimit -v {megabytes}000; pageid {arguments}")),
    )
}

#[test]
fn json_with_long_keys_or_countless_ones_fits_in_200_mb() {
    let members = |count: usize| (0..count).map(|n| format!("\"{n:x}\":1,")).collect::<String>();
    let nested = format!("{{\"{}\":{{{}\"a\":1}}}}", "k".repeat(100_000), members(20_000));
    let wide = format!("{{{}\"canonical\":1,\"url\":\"a.com\"}}", members(1_250_000));
    let input = format!("{nested}\n{wide}\n{wide}\n");
    let Some(run) = capped(200, input, "canon -c url in") else { return };
    assert_eq!(run.ok().matches("\"canonical_2\":\"a.com\"").count(), 2);
}

#[test]
fn distinct_sums_are_printed_or_run_out_of_memory_with_a_message() {
    let rows: String = (0..2_000_000).map(|n| format!("a.com/{n},{n}\n")).collect();
    for megabytes in [150, 350] {
        let Some(run) = capped(megabytes, format!("url,n\n{rows}"), "count -c url --sum n in")
        else {
            return;
        };
        match run.status {
            0 => assert!(run.ok().starts_with("1999999\ta.com/1999999\n1999998\t")),
            _ => run.refuses("out of memory"),
        }
    }
}

#[test]
fn hosts_share_the_keys_at_the_top_of_a_rules_file() {
    let keys: Vec<_> = (0..200).map(|n| format!("key{n}")).collect();
    let tables: String = (0..100_000)
        .map(|n| format!("[host.\"h{n}.com\"]\nstrip-param = [\"own{n}\"]\n"))
        .collect();
    let arguments = "canon --rules-file in < <(seq -f 'h%.0f.com?key7=1&own7=2' 0 99999)";
    let Some(run) = capped(700, format!("strip-param = {keys:?}\n{tables}"), arguments) else {
        return;
    };
    assert!(run.ok().contains("\nh6.com?own7=2\nh7.com\n"));
}

#[test]
fn a_sitemap_may_hold_a_long_comment_of_closing_brackets() {
    let xml =
        format!("<urlset><!--{}--><url><loc>a.com</loc></url></urlset>", "x>".repeat(8_000_000));
    let Some(run) = capped(200, xml, "canon < <(cat in)") else { return };
    assert_eq!(run.ok(), "a.com\n");
}

#[test]
fn a_line_may_hold_250_000_urls() {
    let Some(run) = capped(250, "(http://a.com),".repeat(1_000_000), "count --from urls in") else {
        return;
    };
    assert_eq!(run.says(1, "limit of 250,000 URLs"), "250000\ta.com\n");
}
