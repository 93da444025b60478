//! Sitemaps.

use crate::support::{gzip, pageid, utf16le};

fn sitemap(locs: &[&str]) -> String {
    let entries: String = locs.iter().map(|loc| format!("<url><loc>{loc}</loc></url>\n")).collect();
    format!("<urlset>\n{entries}</urlset>\n")
}

#[test]
fn a_sitemap_gives_its_pages() {
    let xml = r#"<?xml version="1.0"?><urlset xmlns:image="i"><url><loc> https://a.com/s?q=1&amp;p=2 </loc>
        <image:image><image:loc>https://a.com/i.png</image:loc></image:image><image:loc>b.com</image:loc></url>
        <!-- <url><loc>c.com</loc></url> --><url><loc><![CDATA[https://a.com/x]]></loc></url></urlset>
    "#;
    for saved in [gzip(xml), utf16le(&format!("\u{feff}{xml}")), format!("\n\n{xml}").into_bytes()]
    {
        assert_eq!(pageid(&["canon"], saved).ok(), "a.com/s?p=2&q=1\na.com/x\n");
    }
}

#[test]
fn an_index_a_prefix_a_bare_ampersand_and_a_declared_encoding_are_fine() {
    let xml = b"<?xml version='1.0' encoding='ISO-8859-1'?>\n<s:sitemapindex><s:sitemap>\
        <s:loc>a.com/\xe9?a=1&b=2;c&#38;d</s:loc></s:sitemap></s:sitemapindex>";
    assert_eq!(pageid(&["unique"], xml).ok(), "a.com/é?a=1&b=2;c&d\n");
}

#[test]
fn an_entity_of_a_dtd_is_never_expanded() {
    let xml =
        format!("<!DOCTYPE urlset [<!ENTITY e \"x\">]>\n{}", sitemap(&["a.com/&e;", "b.com"]));
    assert_eq!(pageid(&["canon"], xml).says(1, "stdin:3: an entity"), "\nb.com\n");
}

#[test]
fn a_broken_sitemap_gives_what_was_whole() {
    let xml = sitemap(&["a.com", "b.com/long"]);
    for cut in ["/long", "oc></url>\n</urlset>"] {
        let run = pageid(&["canon"], &xml[..xml.rfind(cut).unwrap()]);
        assert_eq!(run.says(2, "stdin:3: the sitemap is cut off"), "a.com\n");
    }
    assert_eq!(
        pageid(&["canon"], xml.replace("long</loc>", "")).says(2, "not well-formed"),
        "a.com\n"
    );
    pageid(&[], xml + "c.com\n").says(2, "text after its end");
}

#[test]
fn one_line_may_hold_a_sitemap_of_any_size() {
    let loc = format!("a.com/{}", "x".repeat(1000));
    let xml = sitemap(&[loc.as_str(); 17_000]).replace('\n', "");
    assert_eq!(pageid(&[], xml).ok().lines().count(), 17_000);
}

#[test]
fn other_markup_is_refused_but_a_url_in_brackets_is_not() {
    for xml in [
        "<!DOCTYPE html>\n<html><br>",
        "<?xml version='1.0'?><svg></svg>",
        "<a href=\"https://a.com\">",
    ] {
        pageid(&[], xml).refuses("--from text");
    }
    for url in ["<https://a.com>", "<a.com>", "<localhost:81>"] {
        pageid(&[], url).ok();
    }
}
