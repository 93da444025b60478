//! `suggest` against `audit`, on seeded lists whose pages are spelled in many ways.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;

use crate::support::Folder;

const KEYS: [&str; 6] = ["id", "S", "utm_id", "a+b", "%C3%A9", ""];
const GIVEN: [&str; 5] = [
    "",
    "--keep-case --strip-extension html",
    "--strip-path-param t --strip-trailing-slash --keep-fragment",
    "--base https://a.com/x;s=1/",
    "--rules-file rules.toml",
];
const RULES: &str =
    "strip-index = true\n[host.'b.com']\nstrip-www = false\nonly-param = ['id', 's']\n";

fn url(rng: &mut Rng) -> String {
    let mut pick =
        |choices: &str| rng.choice(Vec::from_iter(choices.split('|'))).unwrap().to_owned();
    let mut url = pick("a.com|a.com|https://www.a.com|//b.com|www.b.com")
        + &pick("|/x|/x|/X|/x/..;t=1|/x y")
        + &pick("|||/|.html|.php|/index.html|/index|;s=1|/..;s=2");
    for (index, key) in
        KEYS.iter().filter(|_| rng.u8(..5) == 0).collect::<Vec<_>>().into_iter().enumerate()
    {
        let value = rng.choice(["1", "1", "1", "2", "a b"]).unwrap();
        url += &format!("{}{key}={value}", if index == 0 { '?' } else { '&' });
        if *key == "id" && rng.bool() {
            url += "&from=1&to=1";
        }
    }
    url += rng.choice(["", "", "", "", "#top", "#/a", "#/a b"]).unwrap();
    if rng.u8(..20) == 0 { format!("<{url}>") } else { url }
}

#[test]
fn each_change_is_the_difference_between_two_audits_and_none_is_missed() {
    let mut rng = Rng::with_seed(20);
    for given in GIVEN.repeat(3) {
        let list: String = (0..rng.usize(20..400)).map(|_| url(&mut rng) + "\n").collect();
        let folder = Folder::new().with("in", list).with("rules.toml", RULES);
        let run = |command: &str| {
            let given = given.replace(';', "\\;");
            let run = folder.bash(&format!("pageid {command} {given} --skip-invalid --json in"));
            assert_eq!(run.status, 0, "{}", run.stderr);
            Vec::from_iter(run.text().lines().map(|line| line.parse::<Value>().unwrap()))
        };
        let pages = |option: &str| {
            run(&format!("audit {option}"))[0]["pages"].as_str().unwrap().parse::<i64>().unwrap()
        };
        let rows = run("suggest");
        let changes: BTreeMap<_, _> = rows
            .iter()
            .map(|row| (row["option"].as_str().unwrap(), row["change"].as_i64().unwrap()))
            .collect();
        assert!(rows.is_sorted_by_key(|row| -row["change"].as_i64().unwrap().abs()));
        let flags = [
            "--strip-www",
            "--strip-trailing-slash",
            "--strip-index",
            "--strip-tracking",
            "--keep-case",
            "--keep-routes",
        ];
        let named = [
            "--strip-extension html",
            "--strip-extension php",
            "--strip-path-param s",
            "--strip-path-param t",
            "--strip-param id",
            "--strip-param s",
            "--strip-param 'a b'",
            "--strip-param 'é'",
            "--strip-param ''",
        ];
        let (page_count, flags) =
            (pages(""), flags.into_iter().filter(|flag| !given.contains(flag)));
        for option in changes.keys().copied().chain(flags).chain(named) {
            let change = changes.get(option).copied().unwrap_or(0);
            assert_eq!(change, pages(option) - page_count, "{option} beside {given}");
        }
    }
}

#[test]
fn the_report_does_not_depend_on_the_threads() {
    let mut rng = Rng::with_seed(21);
    let row = |_| format!("{},{}\n", url(&mut rng), ["", "a", "b"][rng.usize(..3)]);
    let folder =
        Folder::new().with("in", "url,n\n".to_owned() + &(0..30_000).map(row).collect::<String>());
    let run = |threads| {
        folder.pageid(
            &["suggest", "-c", "url", "--check", "n", "--skip-invalid", "-j", threads, "in"],
            "",
        )
    };
    assert!(run("1").text().contains("--strip-param id"));
    assert_eq!(run("1"), run("5"));
}
