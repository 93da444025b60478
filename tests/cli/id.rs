//! `id` and `canon`.

use crate::support::{A, B, Folder, json_vectors, pageid};

#[test]
fn every_vector_gets_its_form_and_id() {
    let folder = Folder::new();
    for case in json_vectors("urls.jsonl") {
        let options =
            case["options"].as_array().unwrap().iter().map(|option| option.as_str().unwrap());
        let args: Vec<_> = options.chain(["--", case["input"].as_str().unwrap()]).collect();
        for (command, field) in [("id", "id"), ("canon", "canonical")] {
            let run = folder.pageid(&[&[command], &args[..]].concat(), "");
            let expected = case[field].as_str();
            assert_eq!(
                (run.text().strip_suffix('\n'), run.status),
                (expected.or(Some("")), expected.is_none().into()),
                "{case}"
            );
        }
    }
}

#[test]
fn each_format_shows_the_same_bits() {
    for (format, id) in [
        ("dec", "13766650532828456759"),
        ("signed", "-4680093540881094857"),
        ("hex", "bf0cf7b8842ea737"),
        ("base62", "GOxP8iZ4i63"),
    ] {
        assert_eq!(
            pageid(&["-f", format, "http://domain.com?y=2&x=1"], "").ok(),
            format!("{id}\n")
        );
        assert_eq!(
            pageid(&["hash", "-f", format, "domain.com?x=1&y=2"], "").ok(),
            format!("{id}\n")
        );
    }
}

#[test]
fn arguments_are_answered_instead_of_standard_input() {
    assert_eq!(pageid(&["a.com", "--", "b.com"], "c.com\n").ok(), format!("{A}\n{B}\n"));
}

#[test]
fn a_blank_or_comment_argument_is_bad() {
    assert_eq!(pageid(&["", "#x", "a.com"], "").says(1, "only a comment"), format!("\n\n{A}\n"));
}

#[test]
fn a_file_name_is_not_hashed_unless_it_follows_two_dashes() {
    let folder = Folder::new().with("a.com", "b.com\n");
    for name in ["a.com", "missing.TXT", "urls.csv.gz"] {
        folder
            .pageid(&[name], "")
            .refuses(&format!("`-i {name}`; to use the name itself, write `-- {name}`"));
    }
    folder.bash("pageid hash <(echo a.com)").refuses("looks like a file");
    assert_eq!(folder.pageid(&["--", "a.com"], "").ok(), format!("{A}\n"));
    assert_eq!(folder.pageid(&["canon", "a.com/robots.txt"], "").ok(), "a.com/robots.txt\n");
}

#[test]
fn php_rules_take_no_option_and_trim_nothing() {
    pageid(&["--rules", "php", "--keep-case", "a.com"], "").refuses("takes no other rule option");
    let run = pageid(&["canon", "--rules", "php"], b" A.com/\xe9 \n\n# note\nhttp://\n");
    assert_eq!((run.stdout.as_slice(), run.status), (&b" a.com/\xe9 \n\n\n\n"[..], 1));
    assert_eq!(
        run.stderr,
        "pageid: stdin:4: nothing that the PHP recipe would hash in \"http://\"\n"
    );
}

#[test]
fn a_bad_base_is_a_usage_error() {
    pageid(&["--base", "https://me:secret@/x", "a"], "")
        .refuses("--base: no host in \"https://me:***@/x\"");
}

#[test]
fn a_comma_list_of_keys_is_refused() {
    for option in ["--only-param", "--strip-param"] {
        pageid(&["canon", option, "v,list", "a.com/watch?v=1"], "").refuses("repeat the option");
    }
}

#[test]
fn an_ascii_host_needs_no_valid_punycode() {
    assert_eq!(pageid(&["canon", "http://XN--8i7caa.example/"], "").ok(), "xn--8i7caa.example\n");
}
