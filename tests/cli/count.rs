//! `count`.

use std::collections::HashMap;

use crate::support::{Folder, collision, pageid, skip};

#[test]
fn the_commonest_page_comes_first_and_ties_stay_in_order() {
    let run = pageid(&["count"], "a.com/z\na.com/y\nhttps://a.com/X\na.com/x\n\n/bad\na.com/x\n");
    assert_eq!(run.says(1, "stdin:6: "), "3\ta.com/x\n1\ta.com/z\n1\ta.com/y\n");
}

#[test]
fn duplicates_show_their_spellings() {
    let list = "a.com/z\nhttps://a.com/X\na.com/x\na.com/x\n";
    let args = ["count", "--repeated", "--spellings", "--json"];
    assert_eq!(pageid(&args[..3], list).ok(), "3\ta.com/x\n\t2\ta.com/x\n\t1\thttps://a.com/X\n");
    let object = r#"{"page":"a.com/x","count":"3","spellings":[{"text":"a.com/x","count":"2"},{"text":"https://a.com/X","count":"1"}]}"#;
    assert_eq!(pageid(&args, list).ok().trim_end(), object);
}

const SUM: [&str; 8] =
    ["count", "-c", "page", "--sum", "views", "--site", "https://a.com", "--strip-tracking"];

#[test]
fn a_column_or_a_key_is_summed() {
    for input in [
        "Page,Views\n/y,900\n/x?utm_source=m,\"1,200\"\n/x,5\n/y,\n/y\n",
        "Page,Views\n/y,900.0\n/x,\"1,200.00\"\n/x,5.0\n/y,\n",
        "Page;Views\n/y;900,0\n/x;1200,00\n/x;5.0\n",
        "{\"page\":\"/y\",\"views\":900.0}\n{\"page\":\"/x\",\"views\":1205}\n",
        "{\"page\":\"/y\",\"views\":900}\n{\"page\":\"/x\",\"views\":\"1,205\"}\n{\"page\":\"/y\"}\n",
    ] {
        assert_eq!(pageid(&SUM, input).ok(), "1205\ta.com/x\n900\ta.com/y\n");
    }
    let run = pageid(&[&SUM[..], &["--repeated"]].concat(), "Page,Views\n/y,9\n/x,0\n/x,1\n");
    assert_eq!(run.ok(), "1\ta.com/x\n");
}

#[test]
fn what_is_not_plainly_a_whole_number_is_not_summed() {
    for (delimiter, cell) in [
        (',', "1.200"),
        (',', "\"1,20\""),
        (',', "\"0,500\""),
        (',', "1.000"),
        (',', "1.50"),
        (',', "\"1,00\""),
        (',', "-1"),
        (',', "1e3"),
        (';', "1,200"),
        (';', "1,000"),
        (';', "1.200,00"),
    ] {
        let table = format!("Page{delimiter}Views\n/x{delimiter}{cell}\n/y{delimiter}1\n");
        assert_eq!(pageid(&SUM, table).says(1, "stdin:2: no whole number"), "1\ta.com/y\n");
    }
    pageid(&SUM, format!("Page,Views\n/x,{}\n/x,1\n", u64::MAX)).refuses("over 64 bits");
    pageid(&SUM, "Page,Hits\n/x,1\n").refuses("no column \"views\"");
    pageid(&SUM, "{\"page\":\"/x\"}").refuses("no key \"views\"");
    pageid(&SUM, "<urlset/>").refuses("no field \"views\"");
}

#[test]
fn pages_that_share_an_id_are_two() {
    let [first, second, ..] = collision("id");
    assert_eq!(pageid(&["count"], format!("{first}\n{second}\n")).ok().matches("1\t").count(), 2);
}

#[test]
fn counts_equal_those_of_the_canonical_forms_on_any_number_of_threads() {
    let mut random = fastrand::Rng::with_seed(1);
    let url = |_| {
        format!(
            "{}/{}\n",
            ["a.com", "HTTP://A.com"][random.usize(..2)],
            random.u32(..90_000) >> random.u32(..8)
        )
    };
    let list: String = (0..200_000).map(url).collect();
    let (forms, mut counts) = (pageid(&["canon"], &list), HashMap::new());
    for (index, form) in forms.ok().lines().enumerate() {
        counts.entry(form).or_insert((0, index)).0 -= 1;
    }
    let mut pages: Vec<_> = counts.into_iter().collect();
    pages.sort_by_key(|&(_, rank)| rank);
    let expected: String =
        pages.iter().map(|(form, (count, _))| format!("{}\t{form}\n", -count)).collect();
    for threads in ["1", "2", "9"] {
        assert!(pageid(&["count", "-j", threads], &list).ok() == expected);
    }
}

#[test]
fn running_out_of_memory_is_a_failure_with_a_message() {
    if !cfg!(target_os = "linux") {
        return skip("only Linux keeps to `ulimit -v`");
    }
    let long = "x".repeat(2000);
    let script = format!(
        "seq -f 'a.com/{long}%.0f' 1000000 2> /dev/null | (ulimit -v 250000; pageid count)"
    );
    Folder::new().bash(&script).refuses("out of memory");
}
