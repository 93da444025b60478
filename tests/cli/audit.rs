//! `audit`.

use serde_json::{Value, json};

use crate::support::{collision, pageid};

#[test]
fn every_line_is_counted_once() {
    let run = pageid(&["audit", "--json"], "a.com\nA.com\n\n# note\n/x\nb.com\nc.com\n");
    let expected = json!({
        "lines": "7", "blank_lines": "2", "bad_lines": "1", "pages": "3", "duplicates": "1",
        "collisions": "0", "collision_chance": "1.6e-19", "shared_ids": [],
    });
    assert_eq!(serde_json::from_str::<Value>(run.says(1, "stdin:5: ")).unwrap(), expected);
}

#[test]
fn an_id_that_two_pages_share_is_named() {
    let [first, second, id, _] = collision("id");
    let list = format!("url,n\n{first},1\n{second},2\n{second},3\n");
    let run = pageid(&["audit", "-c", "url", "--skip-invalid"], &list);
    assert!(
        run.silent(1).contains("pages             2\nduplicates        1\nID collisions     1\n")
    );
    assert!(run.text().contains(&format!("shared ID         {id} ")));
    assert!(
        pageid(&["audit", "-c", "url", "--json"], &list)
            .silent(1)
            .contains(&format!(r#""shared_ids":["{id}"]"#))
    );
}
