//! `compare`.

use crate::support::Folder;

fn site() -> Folder {
    Folder::new()
        .with("sitemap.xml", "<urlset><url><loc>https://a.com/</loc></url><url><loc>https://a.com/x,y</loc></url></urlset>\n")
        .with("crawl.csv", "Address,Status\nhttp://a.com,200\nhttps://a.com/,200\n")
        .with("hits", "/\n/old\n")
}

#[test]
fn each_file_is_read_in_its_own_format() {
    let run =
        site().bash("pageid compare -c address --site https://a.com sitemap.xml crawl.csv hits");
    assert_eq!(
        run.ok(),
        "page,sitemap.xml,crawl.csv,hits\na.com,1,2,1\n\"a.com/x,y\",1,0,0\na.com/old,0,0,1\n"
    );
}

#[test]
fn missing_leaves_out_the_pages_that_all_have() {
    let command = "pageid compare -c address --missing sitemap.xml crawl.csv";
    assert_eq!(site().bash(command).ok(), "page,sitemap.xml,crawl.csv\n\"a.com/x,y\",1,0\n");
    let object = r#"{"page":"a.com/x,y","counts":{"sitemap.xml":"1","crawl.csv":"0"}}"#;
    assert_eq!(site().bash(&format!("{command} --json")).ok().trim_end(), object);
}

#[test]
fn a_table_with_other_names_is_not_taken_for_a_list() {
    site().bash("pageid compare -c url sitemap.xml - < crawl.csv").refuses("no column \"url\"");
    site().bash("pageid compare hits").refuses("two or more files");
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let folder = Folder::new().with("=a,b", "-a.com\n").with("empty", "");
    assert_eq!(
        folder.bash("pageid compare =a,b empty").ok(),
        "page,\"'=a,b\",empty\n'-a.com,1,0\n"
    );
}
