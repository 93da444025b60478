//! The cases in `tests/cases`, each a bash script and what it must print.
//!
//! A case has `run`. It may have `out` (all of standard output, empty by default), `status` (0 by default), `says`
//! (words on standard error, which must otherwise be empty) and `lacks` (words in neither stream).

use std::fs;
use std::path::Path;

use toml::de::DeTable;

use crate::support::Folder;

fn check_cases(file: &str) {
    let text =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(file))
            .unwrap();
    let mut faults = Vec::new();
    for (name, case) in DeTable::parse(&text).unwrap().get_ref() {
        let get = |key: &str| case.get_ref().get(key).map(|value| value.get_ref());
        let words = |key| get(key).map(|value| value.as_str().unwrap());
        let run =
            Folder::new().bash(&format!("export PAGEID_DB=links.db\n{}", words("run").unwrap()));
        let holds = run.status.to_string()
            == get("status").map_or("0", |status| status.as_integer().unwrap().as_str())
            && run.text() == words("out").unwrap_or("")
            && words("says").map_or(run.stderr.is_empty(), |words| run.stderr.contains(words))
            && words("lacks")
                .is_none_or(|words| !run.stderr.contains(words) && !run.text().contains(words));
        if !holds {
            faults.push(format!(
                "{name}: status {}, out {:?}, messages {:?}",
                run.status,
                run.text(),
                run.stderr
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn reading() {
    check_cases("reading.toml");
}

#[test]
fn links() {
    check_cases("links.toml");
}

#[test]
fn fields() {
    check_cases("fields.toml");
}

#[test]
fn rules() {
    check_cases("rules.toml");
}
