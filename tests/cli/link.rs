//! `link`.

use crate::support::{Folder, Run};

fn run(folder: &Folder, script: &str) -> Run {
    folder.bash(&format!("export PAGEID_DB=links.db; {script}"))
}

fn with_sale() -> Folder {
    let folder = Folder::new();
    assert_eq!(run(&folder, "pageid link add sale https://a.com/1").ok(), "sale\n");
    folder
}

#[test]
fn a_chosen_code_is_never_read_in_part() {
    let script =
        "pageid link add summer-sale https://a.com/2; pageid expand summer-sale no_such_sale";
    assert_eq!(
        run(&with_sale(), script).says(1, "unknown code"),
        "summer-sale\nhttps://a.com/2\n\n"
    );
}

#[test]
fn a_taken_or_bad_code_is_refused() {
    let folder = with_sale();
    run(&folder, "pageid link add sale https://a.com/1").ok();
    run(&folder, "pageid link add sale https://a.com/2").says(1, "leads elsewhere");
    run(&folder, "pageid link add a/b https://a.com/2").says(1, "1 to 64");
    run(&folder, "pageid link add b javascript://a.com/").says(1, "web page");
    run(&folder, "pageid link edit b a.com").says(1, "unknown code");
    run(&folder, "pageid link disable b").says(1, "unknown code");
    assert_eq!(
        run(&folder, "pageid link list").ok(),
        "code,url,status\nsale,https://a.com/1,active\n"
    );
}

#[test]
fn a_url_gets_a_derived_code_that_it_has_before_a_chosen_one() {
    let folder = with_sale();
    let script = "pageid short example.com; pageid link add a example.com; pageid short example.com https://a.com/1";
    assert_eq!(run(&folder, script).ok(), "5AokL3\na\n5AokL3\nsale\n");
}

#[test]
fn a_disabled_code_is_gone_until_it_is_enabled() {
    let (folder, [first, second]) =
        (with_sale(), ["1fdc0ee9", "5fb19e8e"].map(|id| format!("https://example.com/p/{id}")));
    run(&folder, &format!("pageid short {first} && pageid link disable V7hcJ1 sale"))
        .says(0, "disabled sale, which leads to https://a.com/1");
    let shortened = run(&folder, &format!("pageid short {second} {first} https://a.com/1"));
    assert_eq!(shortened.says(1, "disabled"), "XIKaOpM2\n\n\n");
    assert_eq!(run(&folder, "pageid expand V7hcJ1").says(1, "disabled"), "\n");
    run(&folder, "pageid link add sale https://a.com/1").says(1, "disabled");
    assert_eq!(
        run(&folder, "pageid link enable V7hcJ1; pageid expand V7hcJ1")
            .says(0, "enabled V7hcJ1")
            .trim_end(),
        first
    );
}

#[test]
fn an_edited_code_is_not_given_to_its_old_url() {
    let script = "c=$(pageid short https://a.com/typo); pageid link edit $c https://a.com/right; pageid expand $c
        pageid short https://a.com/typo 2> /dev/null | pageid expand; [ $(pageid short https://a.com/right) = $c ]";
    assert_eq!(
        run(&Folder::new(), script).says(0, "no longer to https://a.com/typo"),
        "https://a.com/right\nhttps://a.com/typo\n"
    );
}

#[test]
fn an_import_keeps_its_codes_and_a_list_imports_to_the_same_database() {
    let table = "keyword;long;clicks\nblack-friday;https://a.com/1;3\nhttps://go.example/x_2;https://a.com/2,3;0\n-a;-a.com;0\n";
    let folder = Folder::new().with("old.csv", table);
    let import = "pageid link import -d ';' --code-column keyword --url-column long old.csv";
    assert_eq!(run(&folder, import).ok(), "3 new links, 0 there already\n");
    assert_eq!(
        run(&folder, "pageid short https://a.com/1; pageid link disable x_2")
            .says(0, "disabled x_2"),
        "black-friday\n"
    );
    assert_eq!(run(&folder, import).ok(), "0 new links, 3 there already\n");
    let list = "code,url,status\n'-a,'-a.com,active\nblack-friday,https://a.com/1,active\nx_2,\"https://a.com/2,3\",disabled\n";
    for flag in ["", "--json"] {
        let script = format!(
            "pageid link list {flag} | pageid link import --db copy{flag} > /dev/null; pageid link list --db copy{flag}"
        );
        assert_eq!(run(&folder, &script).ok(), list);
    }
    let object = r#"{"code":"x_2","url":"https://a.com/2,3","status":"disabled"}"#;
    assert_eq!(run(&folder, "pageid link list --json com/2").ok().trim_end(), object);
}

#[test]
fn each_row_that_cannot_be_imported_is_named() {
    let folder = with_sale().with(
        "in.csv",
        "code,url,status\nsale,a.com/2,\na b,a.com,\nc,,\nd,a.com,gone\ne,a.com,\ne,b.com,\n",
    );
    let imported = run(&folder, "pageid link import in.csv");
    for words in [
        ":2: a code that leads",
        ":3: no code",
        ":4: a code with no URL",
        ":5: a status",
        ":7: a code that leads",
    ] {
        assert_eq!(imported.says(1, words), "1 new link, 0 there already\n");
    }
}

#[test]
fn a_long_list_has_every_link_once_in_order() {
    let rows: String = (0..10_000).map(|n| format!("{n:05},a.com/{n},active\n")).collect();
    let table = format!("code,url,status\n{rows}");
    let folder = Folder::new().with("in.csv", &table);
    assert!(run(&folder, "pageid link import in.csv > /dev/null; pageid link list").ok() == table);
}
