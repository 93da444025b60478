//! Threads, coprocesses, closed pipes and full disks.

use crate::support::{A, B, Folder, numbered_urls, skip};

#[test]
fn output_and_messages_never_depend_on_threads_or_on_pipes() {
    let block = |n: usize| numbered_urls(n * 1500..n * 1500 + 2000) + "/bad\n\n";
    let list: String = (0..25).map(block).collect();
    let folder = Folder::new().with("stdin", &list);
    for command in [
        &["id"][..],
        &["canon", "-w"],
        &["id", "--json"],
        &["unique"],
        &["audit"],
        &["count", "--spellings"],
        &["short"],
        &["id", "-c", "1"],
    ] {
        let alone = folder.pageid(&[command, &["-j", "1", "-i", "stdin"]].concat(), "");
        alone.says(1, "stdin:20019: ");
        for threads in ["2", "7"] {
            assert!(
                folder.pageid(&[command, &["-j", threads, "-i", "stdin"]].concat(), "") == alone,
                "{command:?}"
            );
            assert!(
                folder.pageid(&[command, &["-j", threads]].concat(), &list) == alone,
                "{command:?}"
            );
        }
    }
}

/// Sends each text, and waits for a line in answer before it sends the next.
fn converse(command: &str, texts: &str) -> String {
    let script = format!(
        r#"coproc pageid {command} 2>/dev/null
        for text in {texts}; do
            printf "$text" >&"${{COPROC[1]}}"
            IFS= read -r -t 20 answer <&"${{COPROC[0]}}" || exit 9
            echo "$answer"
        done"#
    );
    Folder::new().bash(&script).ok().to_owned()
}

#[test]
fn a_coprocess_gets_each_answer_before_it_sends_the_next_line() {
    if Folder::new().bash("coproc true").status != 0 {
        return skip("this bash has no coproc");
    }
    let both = format!("{A}\n{B}\n");
    assert_eq!(converse("", r"'P\n' '\n' 'a.com\n' 'b.com\r\n'"), format!("\n\n{both}"));
    assert_eq!(converse("", r"'a.com\r' '\nb.com\r\n'"), both);
    assert_eq!(converse("", r"'a.com\r' 'b.com\r'"), both);
    assert_eq!(converse("--from lines --encoding latin1", r"'\n' 'a.com\n'"), format!("\n{A}\n"));
    assert_eq!(
        converse("-c url", r"'n,url\n1,a.com\n' ''"),
        format!("n,url,page_id\n1,a.com,{A}\n")
    );
    assert_eq!(converse("unique", r"'a.com\n' 'a.com\nb.com\n'"), "a.com\nb.com\n");
    assert_eq!(
        converse("short --db links.db", r"'example.com\n' 'example.com\n'"),
        "5AokL3\n5AokL3\n"
    );
    assert_eq!(converse("--from lines", r"'\n' 'a.com\r\r\n' 'b.com\n'"), format!("\n{both}"));
    assert_eq!(converse("--from text", r"'at http://a.com\n' 'http://b.com\n'"), both);
    assert_eq!(
        converse("", r"'<urlset><url><loc>a.com</loc>' '</url><url><loc>b.com</loc><'"),
        both
    );
    assert_eq!(
        converse("-c u", r#"'{"u":null}\n' '{}\n'"#),
        "{\"u\":null,\"page_id\":null}\n{\"page_id\":null}\n"
    );
    assert_eq!(converse("key reverse --bits 2 -c n", r"'n\n' '1\n'"), "n,key\n1,2\n");
    assert_eq!(
        converse("canon -c url", r"'url\nb.com\n' '' '\n' 'a.com\n'"),
        "url,canonical\nb.com,b.com\n,\na.com,a.com\n"
    );
    // Once the threads have started, too.
    assert_eq!(
        converse("--skip-invalid", r"'%200000s\na.com\n' 'b.com\n' 'a.com\n'"),
        format!("{both}{A}\n")
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    for producer in
        ["yes a.com | pageid", "yes a.com | pageid -j 1", "pageid key uuid -n 100000000"]
    {
        let script = format!(
            r#"{producer} | head -n 1 | wc -l; status=("${{PIPESTATUS[@]}}"); exit "${{status[${{#status[@]}}-3]}}""#
        );
        assert_eq!(folder.bash(&script).ok().trim(), "1");
    }
}

#[test]
fn a_full_disk_gives_status_2_and_a_message() {
    if !cfg!(target_os = "linux") {
        return skip("there is no /dev/full");
    }
    let folder = Folder::new().with("few", "a.com\n").with("many", numbered_urls(0..50_000));
    for args in [
        "a.com",
        "-i few",
        "-i many",
        "audit few",
        "explain a.com",
        "key time",
        "man",
        "completions bash",
    ] {
        folder
            .bash(&format!("pageid {args} > /dev/full"))
            .refuses("cannot write the output: No space left");
    }
}

#[test]
fn a_message_never_lands_inside_a_line_of_output() {
    let block = |n: usize| numbered_urls(n * 9000..n * 9000 + 9000) + "/bad\n";
    let folder = Folder::new().with("urls", (0..5).map(block).collect::<String>());
    let run = folder.bash("pageid -i urls 2>&1");
    let messages = run.silent(1).lines().filter(|line| line.starts_with("pageid: urls:"));
    assert_eq!(messages.count(), 5);
}
