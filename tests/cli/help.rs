//! Help, suggestions, completions and the man page.

use crate::support::{Folder, pageid};

const COMMANDS: &[&str] = &[
    "id",
    "canon",
    "explain",
    "suggest",
    "unique",
    "count",
    "compare",
    "audit",
    "short",
    "expand",
    "link",
    "link add",
    "link edit",
    "link disable",
    "link enable",
    "link list",
    "link import",
    "link backup",
    "link restore",
    "hash",
    "shard",
    "key",
    "key uuid",
    "key reverse",
    "key time",
    "completions",
    "man",
];

#[test]
fn every_help_says_what_then_shows_an_example_then_the_options() {
    let mut first_lines = std::collections::HashSet::new();
    for command in COMMANDS {
        let run = pageid(&command.split(' ').chain(["--help"]).collect::<Vec<_>>(), "");
        let (before_usage, _) = run.ok().split_once("\nUsage: ").unwrap();
        let (about, examples) = before_usage.split_once("\nExample").unwrap();
        assert!(
            examples.contains(&format!("pageid {command}")) && first_lines.insert(about.to_owned()),
            "{}",
            run.text()
        );
    }
}

#[test]
fn a_mistyped_or_misplaced_command_is_pointed_out() {
    pageid(&["canno", "a.com"], "").refuses("'canon'");
    pageid(&["key", "uid"], "").refuses("'uuid'");
    pageid(&["-w", "canon", "a.com"], "").refuses("options go after the command");
    pageid(&["--", "canon"], "").says(1, "no host");
    pageid(&["localhost"], "").ok();
    assert_eq!(pageid(&["--base", "a.com", "audio"], "").ok(), pageid(&["a.com/audio"], "").ok());
}

#[test]
fn completions_and_the_man_page_cover_every_command() {
    let script = "source <(pageid completions bash); COMP_WORDS=(pageid shard --key); COMP_CWORD=2; _pageid pageid --key shard; echo $COMPREPLY";
    assert_eq!(Folder::new().bash(script).ok(), "--key-tags\n");
    let man = pageid(&["man"], "");
    for command in COMMANDS {
        assert!(
            man.ok().contains(&format!(".SH \"PAGEID {}\"", command.to_uppercase())),
            "{command}"
        );
    }
}

#[test]
fn help_lists_every_command_once_in_its_group() {
    let run = pageid(&["--help"], "");
    for command in COMMANDS.iter().filter(|command| !command.contains(' ')) {
        assert_eq!(run.ok().matches(&format!("\n  {command:<12}")).count(), 1, "{command}");
    }
    assert!(run.ok().lines().count() < 50 && !run.ok().contains("--strip"), "{}", run.text());
    assert!(run.ok().contains("Counting and comparing pages:\n  unique"));
}

#[test]
fn the_names_of_a_ring_s_points_are_shown_whole() {
    assert!(pageid(&["shard", "--help"], "").ok().contains("SHARD-{i}-NODE-{n}: "));
}
