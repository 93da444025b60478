//! `--column`.

use crate::support::{A, B, Folder, pageid, utf16le};

fn with_ids(table: &str) -> String {
    table.replace("<A>", A).replace("<B>", B)
}

#[track_caller]
fn assert_table(column: &str, input: impl AsRef<[u8]>, expected: &str) {
    assert_eq!(
        Folder::new().with("in.csv", input).pageid(&["-c", column, "in.csv"], "").ok(),
        with_ids(expected)
    );
}

#[test]
fn a_crawler_export_has_a_title_row_and_quotes() {
    assert_table(
        "address",
        "\"Internal - All\"\r\n\"Address\",\"Title\"\r\n\"a.com\",\"Two\r\n\"\"lines\"\", too\"\r\n\"b.com\",\"\"",
        "\"Internal - All\"\r\n\"Address\",\"Title\",page_id\r\n\"a.com\",\"Two\r\n\"\"lines\"\", too\",<A>\r\n\"b.com\",\"\",<B>",
    );
}

#[test]
fn utf16_with_tabs_may_be_named_csv() {
    assert_table(
        "URL",
        utf16le("\u{feff}Título\tURL\r\né, ü\ta.com\r\n"),
        "\u{feff}Título\tURL\tpage_id\r\né, ü\ta.com\t<A>\r\n",
    );
}

#[test]
fn excel_saves_semicolons_with_a_mark_or_in_windows_1252() {
    assert_table(
        "url",
        "\u{feff}URL;Preis\r\na.com;1,50\r\n",
        "\u{feff}URL;Preis;page_id\r\na.com;1,50;<A>\r\n",
    );
    let run = pageid(
        &["canon", "-c", "Größe", "--encoding", "windows-1252"],
        b"n;Gr\xf6\xdfe\r\n\x80;a.com/\xe9\r\n",
    );
    assert_eq!(run.ok(), "n;Größe;canonical\r\n€;a.com/é;a.com/%c3%a9\r\n");
}

#[test]
fn powershell_puts_a_type_line_first() {
    assert_table(
        "Url",
        "#TYPE System.Object\r\n\"Url\",\"N\"\r\n\"a.com\",\"1\"\r\n",
        "#TYPE System.Object\r\n\"Url\",\"N\",page_id\r\n\"a.com\",\"1\",<A>\r\n",
    );
}

#[test]
fn a_numbered_column_needs_no_header() {
    assert_table("2", "1,a.com\n2,b.com\n", "1,a.com,<A>\n2,b.com,<B>\n");
    assert_table("2", "1,5\ta.com\n", "1,5\ta.com\t<A>\n");
    assert_eq!(pageid(&["-c", "2", "-d", ";"], "1;a.com\n").ok(), with_ids("1;a.com;<A>\n"));
}

#[test]
fn under_a_one_cell_header_the_whole_row_is_the_cell() {
    let run = pageid(&["canon", "-c", "url"], "url\na.com/x;y\n\"a.com/x,y\"\n");
    assert_eq!(run.ok(), "url,canonical\na.com/x;y,a.com/x;y\n\"a.com/x,y\",\"a.com/x,y\"\n");
    assert_eq!(
        pageid(&["canon", "-c", "url", "-d", "tab"], "url\na.com/x,y\n").ok(),
        "url\tcanonical\na.com/x,y\ta.com/x,y\n"
    );
}

#[test]
fn a_taken_name_gets_a_number() {
    assert_table("url", "url|Page_ID|page_id_2\n", "url|Page_ID|page_id_2|page_id_3\n");
}

#[test]
fn short_rows_are_padded_and_long_ones_are_bad() {
    let table = "n,url,note\n\"1\n\",a.com\n2,,x\n\n3,b.com/x,y,z\n4,#N/A,\n";
    let run = pageid(&["-c", "url"], table);
    let expected = "n,url,note,page_id\n\"1\n\",a.com,,<A>\n2,,x,\n,,,\n3,b.com/x,y,z,\n4,#N/A,,\n";
    assert_eq!(run.says(1, "stdin:6: more cells"), with_ids(expected));
    run.says(1, "stdin:7: only a comment");
    let skipping = pageid(&["-c", "url", "--skip-invalid"], table);
    assert_eq!(
        skipping.says(0, "skipped 2 bad lines"),
        with_ids("n,url,note,page_id\n\"1\n\",a.com,,<A>\n")
    );
}

#[test]
fn a_stray_quote_is_text() {
    assert_table(
        "url",
        "t,url\n5\" disk,a.com\n\"Best\" shoes,b.com\n",
        "t,url,page_id\n5\" disk,a.com,<A>\n\"Best\" shoes,b.com,<B>\n",
    );
}

#[test]
fn an_unclosed_quote_is_named_and_swallows_no_row() {
    for rest in ["\"x,b.com\ny,b.com\n", "\"x,b.com\n\"y\",b.com\n"] {
        let run = pageid(&["-c", "url"], format!("t,url\nw,a.com\n{rest}"));
        assert_eq!(
            run.says(2, "stdin:3: an unclosed quote"),
            with_ids("t,url,page_id\nw,a.com,<A>\n")
        );
    }
    pageid(&["-c", "url"], "Title\n\"t,url\nw,a.com\n").refuses("unclosed quote in the header");
}

#[test]
fn a_spreadsheet_will_not_run_an_added_cell() {
    assert_eq!(pageid(&["canon", "-c", "1"], "-a.com/x\n").ok(), "-a.com/x,'-a.com/x\n");
    assert_eq!(
        pageid(&["canon", "-c", "1", "--rules", "php"], "\"=f(1,2)\"\n").ok(),
        "\"=f(1,2)\",\"'=f(1,2)\"\n"
    );
    assert!(
        pageid(&["-c", "1", "-f", "signed"], "domain.com?x=1&y=2\n")
            .ok()
            .ends_with(",-4680093540881094857\n")
    );
}

#[test]
fn a_missing_column_lists_the_names_found() {
    pageid(&["-c", "link"], "Title\nAddress;Status\na.com;200\n").refuses(
        "no column \"link\" in the first 1,000 rows; the columns found are \"Address\", \"Status\"",
    );
    pageid(&["-c", "3"], "1,a.com\n").refuses("no column 3; its first row has \"1\", \"a.com\"");
    assert!(pageid(&["-c", "url"], "x\n".repeat(999) + "url\n").ok().ends_with("url,page_id\n"));
    pageid(&["-c", "url"], "x\n".repeat(1000) + "url\n").refuses("no column");
}

#[test]
fn a_csv_file_of_several_columns_needs_a_column() {
    let folder = Folder::new()
        .with("wide.csv", "Title\nurl,status\na.com/x,200\n")
        .with("list.csv", "a.com/x,y\na.com\nb.com\n");
    folder
        .pageid(&["-i", "wide.csv"], "")
        .refuses("--column; the columns found are \"url\", \"status\"");
    folder.pageid(&["unique", "wide.csv"], "").refuses("--column");
    assert_eq!(folder.pageid(&["canon", "-i", "list.csv"], "").ok(), "a.com/x,y\na.com\nb.com\n");
}

#[test]
fn a_stray_quote_hides_no_rows() {
    let table = "title\turl\n\"Best shoes\ta.com/1\nx\ta.com/2\nTV 27\"\ta.com/3\n";
    pageid(&["-c", "url"], table).says(1, "stdin:2: a stray quote");
    pageid(&["-c", "url", "--skip-invalid"], table).says(0, "--no-quotes");
    let run = pageid(&["canon", "-c", "url", "--no-quotes"], table);
    let answers: Vec<_> = run.ok().lines().map(|row| row.rsplit('\t').next().unwrap()).collect();
    assert_eq!(answers, ["canonical", "a.com/1", "a.com/2", "a.com/3"]);
}

#[test]
fn a_quoted_line_break_is_still_fine() {
    assert_table(
        "url",
        "url,note\na.com,\"one\ntwo, three\"\n",
        "url,note,page_id\na.com,\"one\ntwo, three\",<A>\n",
    );
}

#[test]
fn spare_cells_give_way_to_the_answer() {
    assert_table(
        "url",
        "URL,N\na.com,1,\nb.com,2,,\"\"\n",
        "URL,N,page_id\na.com,1,<A>\nb.com,2,<B>\n",
    );
}

#[test]
fn a_space_may_come_before_a_quote() {
    let run = pageid(&["canon", "-c", "url"], "N, URL\n1, \"https://a.com/x,y\"\n");
    assert_eq!(run.ok(), "N, URL,canonical\n1, \"https://a.com/x,y\",\"a.com/x,y\"\n");
}

#[test]
fn rows_left_out_are_counted() {
    let run = pageid(
        &["key", "reverse", "-c", "parent", "--skip-invalid"],
        "id,parent\n1,1\n2,\n3,NULL\n4,\\N\n",
    );
    assert_eq!(run.says(0, "skipped 3 blank rows"), "id,parent,key\n1,1,4611686018427387904\n");
}

#[test]
fn the_added_column_may_have_any_name() {
    assert_eq!(pageid(&["-c", "url", "--as", "=a,b"], "url\n").ok(), "url,\"'=a,b\"\n");
}
