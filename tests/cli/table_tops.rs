//! Where a table starts and ends, and several tables in one run.

use crate::support::{Folder, pageid};

#[test]
fn a_title_is_not_the_header() {
    for title in
        ["Report by,URL\n", "URL\n\nDate,2026\n", "URL,https://a.com/\n", "By,URL\nSite,\n\n"]
    {
        let run = pageid(
            &["canon", "-c", "url"],
            format!("{title}URL,Referrer\na.com/x,r.com\na.com/y,r.com\n"),
        );
        let table = "URL,Referrer,canonical\na.com/x,r.com,a.com/x\na.com/y,r.com,a.com/y\n";
        assert_eq!(run.ok(), format!("{title}{table}"));
    }
}

#[test]
fn a_cell_that_holds_the_name_is_no_header() {
    let run = pageid(&["canon", "-c", "url"], "url,type\n,url\na.com,url\n");
    assert_eq!(run.ok(), "url,type,canonical\n,url,\na.com,url,a.com\n");
}

#[test]
fn a_name_that_is_a_number_goes_in_quotes() {
    assert_eq!(
        pageid(&["canon", "-c", "\"2024\""], "n,2024\n1,a.com\n").ok(),
        "n,2024,canonical\n1,a.com,a.com\n"
    );
    pageid(&["-c", "2024"], "n,2024\n").refuses("--column '\"2024\"'");
}

#[test]
fn a_numbered_column_finds_its_delimiter() {
    for (row, answer) in
        [("a.com/x;1", ";a.com/x"), ("a.com/x|1", "|a.com/x"), ("a.com/x;sid=1", ",a.com/x;sid=1")]
    {
        assert_eq!(
            pageid(&["canon", "-c", "1"], format!("{row}\n")).ok(),
            format!("{row}{answer}\n")
        );
    }
    for (row, answer) in [("a.com/x;1,50", ";a.com/x"), ("a.com/x,One | Two", ",a.com/x")] {
        let run = pageid(&["canon", "-c", "1"], format!("{row}\n"));
        assert_eq!(run.says(0, "name the right one with -d"), format!("{row}{answer}\n"));
    }
    let run = pageid(&["canon", "-c", "1"], "a.com/x;y\nb.com\n");
    assert_eq!(run.ok(), "a.com/x;y,a.com/x;y\nb.com,b.com\n");
}

#[test]
fn a_first_line_may_declare_the_delimiter() {
    assert_eq!(
        pageid(&["canon", "-c", "2"], "sep=;\n1,5;a.com\n").ok(),
        "sep=;\n1,5;a.com;a.com\n"
    );
    assert_eq!(pageid(&["canon", "-c", "url"], "sep=^\nn^url\n").ok(), "sep=^\nn^url^canonical\n");
}

const ANALYTICS: &str =
    "# Pages\n\nPage,Views\n,9,Grand total\n/a,5\n/A,4\n\n# Places\nCountry,Users\n\"FR,3\nFR,9\n";

#[test]
fn an_analytics_export_keeps_its_total_and_later_tables() {
    let args = ["unique", "-c", "page", "--site", "https://a.com"];
    for export in [ANALYTICS.to_owned(), ANALYTICS.replace("\n\n", "\n,\n").replace('\n', "\r\n")] {
        let expected = export.replace("/A,4\r\n", "").replace("/A,4\n", "");
        assert_eq!(pageid(&args, export).says(0, "passed over 4 lines"), expected);
    }
    let run = pageid(&["canon", "-c", "url"], "n,url\n#1,a.com\n\n#2,b.com\n");
    assert!(run.ok().ends_with("#2,b.com,b.com\n"));
}

#[test]
fn what_follows_a_table_waits_for_the_last_one() {
    let folder = Folder::new().with("1.csv", ANALYTICS).with("2.csv", "Page,Views\n/b,1");
    let run = folder.pageid(&["unique", "-c", "page", "--site", "a.com", "1.csv", "2.csv"], "");
    assert_eq!(run.says(0, "1.csv: passed over 4"), ANALYTICS.replace("/A,4", "\n/b,1"));
}

#[test]
fn several_tables_share_one_header() {
    let folder = Folder::new()
        .with("1.csv", "\u{feff}Crawl\n\"url\",n\na.com/x,1")
        .with("2.csv", "url,n\na.com/X,2\na.com/y,3\n")
        .with("3.csv", "n;address\n4;a.com/z\n");
    let expected = "\u{feff}Crawl\n\"url\",n\na.com/x,1\na.com/y,3\n";
    assert_eq!(folder.bash("pageid unique -c url 1.csv 2.csv").ok(), expected);
    assert_eq!(
        folder
            .bash("(cat 1.csv; echo; cat 2.csv 1.csv) | pageid unique -c url")
            .says(0, "left out 3 rows"),
        expected
    );
    folder
        .bash("pageid -c url -c address 2.csv 3.csv")
        .says(2, "3.csv: its columns or its format differ");
    assert!(
        folder.bash("pageid audit --json -c url -c address *.csv").ok().contains(r#""pages":"3""#)
    );
}
