//! `short --db` and `expand`.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::time::Duration;
use std::{fs, thread};

use rusqlite::Connection;

use crate::support::{BINARY, Folder, as_ordinary_user, collision, numbered_urls, pageid};

const SHORT: [&str; 3] = ["short", "--db", "links.db"];
const EXPAND: [&str; 3] = ["expand", "--db", "links.db"];

pub fn database(folder: &Folder) -> Connection {
    Connection::open(folder.path("links.db")).unwrap()
}

/// `printed` is the output of `short -w`.
#[track_caller]
pub fn assert_all_expand(folder: &Folder, printed: &str) {
    let (codes, urls): (Vec<_>, Vec<_>) =
        printed.lines().map(|line| line.split_once('\t').unwrap()).unzip();
    assert!(folder.pageid(&EXPAND, codes.join("\n")).ok().lines().eq(urls));
    let verdict: String =
        database(folder).query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    assert_eq!(verdict, "ok");
}

#[test]
fn a_url_keeps_its_code_across_runs() {
    let ([first, second, first_gets, second_gets], folder) = (collision("short"), Folder::new());
    assert_eq!(folder.pageid(&SHORT, &first).ok(), format!("{first_gets}\n"));
    assert_eq!(folder.pageid(&SHORT, &second).says(0, "longer code"), format!("{second_gets}\n"));
    assert_eq!(
        folder.pageid(&SHORT, format!("{second}\n{first}")).says(0, "1 URL got a longer code"),
        format!("{second_gets}\n{first_gets}\n")
    );
    assert_eq!(
        folder.bash(&format!("PAGEID_DB=links.db pageid expand {second_gets} {first_gets}")).ok(),
        format!("{second}\n{first}\n")
    );
}

#[test]
fn a_database_gives_the_codes_that_a_run_without_one_gives() {
    // Random enough for some CRCs to collide.
    let mut random = fastrand::Rng::with_seed(1);
    let urls: String =
        (0..200_000).map(|_| format!("https://example.com/{:x}\n", random.u64(..))).collect();
    let folder = Folder::new().with("urls", &urls);
    let run = folder.bash("pageid short --db links.db -w -i urls");
    let printed = run.says(0, "longer code");
    assert!(printed == pageid(&["short", "-w"], &urls).text());
    assert_eq!(
        printed.lines().map(|line| line.split('\t').next()).collect::<HashSet<_>>().len(),
        200_000
    );
    assert_all_expand(&folder, printed);
}

#[test]
fn expand_takes_codes_or_links_and_adds_a_missing_scheme() {
    let folder = Folder::new();
    folder.pageid(&SHORT, "example.com\n//www.ofstack.com/\n").ok();
    let run =
        folder.pageid(&EXPAND, "https://go.example/5AokL3\n\n5aokl3\n sCXO03 \n' OR 1=1 --\n");
    assert_eq!(
        run.says(1, "stdin:3: an unknown code"),
        "http://example.com\n\n\nhttp://www.ofstack.com/\n\n"
    );
    assert_eq!(
        folder.bash("pageid expand --db links.db --json 5AokL3").ok(),
        "{\"input\":\"5AokL3\",\"url\":\"http://example.com\"}\n"
    );
}

#[test]
fn a_file_that_is_not_ours_is_refused_untouched() {
    let made_by = |sql: &str| {
        let folder = Folder::new();
        database(&folder).execute_batch(sql).unwrap();
        folder
    };
    for (folder, words) in [
        (Folder::new().with("links.db", "a.com\n"), "not a pageid links database"),
        (Folder::new().with("links.db", "x"), "not a pageid links database"),
        (made_by("CREATE TABLE links (code, url)"), "not a pageid links database"),
        (made_by("PRAGMA journal_mode = WAL; CREATE TABLE t (x)"), "not a pageid links database"),
        (made_by("PRAGMA application_id = 1885825380; PRAGMA user_version = 3"), "version 3"),
    ] {
        let before = folder.bash("cksum *");
        folder.pageid(&SHORT, "a.com").refuses(words);
        folder.bash("pageid expand --db links.db abc").refuses(words);
        assert_eq!(folder.pageid(&EXPAND, "abc").says(2, words), "\n");
        assert_eq!(folder.bash("cksum *"), before);
    }
}

#[test]
fn expand_creates_nothing_and_every_name_is_a_file() {
    let folder = Folder::new();
    folder.bash("pageid expand --db links.db abc").refuses("links.db: no such database");
    folder.pageid(&["short", "--db", ":memory:", "a.com"], "").ok();
    assert_eq!(folder.bash("ls").ok(), ":memory:\n:memory:-lock\n:memory:-shm\n:memory:-wal\n");
}

#[test]
fn read_access_is_enough_to_expand_but_not_to_shorten() {
    let folder = Folder::new();
    folder.bash(&format!("cp '{BINARY}' . && pageid short --db links.db example.com && chmod 444 links.db && chmod 555 .")).ok();
    let user = as_ordinary_user();
    assert_eq!(
        folder.bash(&format!("{user} ./pageid expand --db links.db 5AokL3")).ok(),
        "http://example.com\n"
    );
    folder.bash(&format!("{user} ./pageid short --db links.db a.com")).refuses("Permission denied");
    folder.bash("chmod 755 .").ok();
}

#[test]
fn a_write_that_finds_no_room_prints_no_code_and_loses_none() {
    let folder =
        Folder::new().with("few", numbered_urls(0..100)).with("many", numbered_urls(0..20_000));
    let before = folder.bash("pageid short --db links.db -w -i few");
    folder
        .bash("trap '' XFSZ; ulimit -f 100; pageid short --db links.db -i many")
        .refuses("links.db: ");
    assert_all_expand(&folder, before.ok());
}

#[test]
fn four_writers_at_once_agree() {
    let folder = Folder::new();
    let printed = thread::scope(|scope| {
        let write_in_turns = |writer: usize| {
            let runs =
                (0..5).map(|turn| numbered_urls((writer + turn) * 500..(writer + turn + 2) * 500));
            runs.map(|urls| folder.pageid(&[&SHORT[..], &["-w"]].concat(), urls).ok().to_owned())
                .collect::<String>()
        };
        [0, 1, 2, 3]
            .map(|writer| scope.spawn(move || write_in_turns(writer)))
            .map(|writer| writer.join().unwrap())
            .concat()
    });
    assert_eq!(printed.lines().collect::<HashSet<_>>().len(), 4500);
    assert_all_expand(&folder, &printed);
}

#[test]
fn every_printed_code_survives_a_kill() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    for round in 0..10 {
        let mut child = folder.command(BINARY).args(SHORT).arg("-w").spawn().unwrap();
        let (mut stdin, mut stdout) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let feeder = thread::spawn(move || {
            for first in (round * 10_000_000..).step_by(300) {
                if stdin.write_all(numbered_urls(first..first + 300).as_bytes()).is_err() {
                    break;
                }
                thread::sleep(Duration::from_millis(5));
            }
        });
        let mut printed = String::new();
        stdout.read_line(&mut printed).unwrap();
        let reader =
            thread::spawn(move || stdout.read_to_string(&mut printed).map(|_| printed).unwrap());
        thread::sleep(Duration::from_micros(random.u64(..60_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        feeder.join().unwrap();
        assert_all_expand(&folder, reader.join().unwrap().rsplit_once('\n').unwrap().0);
    }
}

#[test]
fn expand_outlives_a_database_that_it_cannot_read() {
    let folder = Folder::new();
    folder.pageid(&SHORT, "example.com").ok();
    let intact = fs::read(folder.path("links.db")).unwrap();
    let mut child = folder.command(BINARY).args(EXPAND).spawn().unwrap();
    let (mut stdin, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (contents, url) in
        [(&intact, "http://example.com"), (&vec![b'x'; 8192], ""), (&intact, "http://example.com")]
    {
        fs::write(folder.path("links.db"), contents).unwrap();
        writeln!(stdin, "5AokL3").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), url);
    }
    drop(stdin);
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_link_may_come_back_with_additions() {
    let folder = Folder::new();
    let codes = folder.pageid(&SHORT, "https://a.com/x\nhttps://a.com/y\n");
    let (x, y) = codes.ok().trim_end().split_once('\n').unwrap();
    for link in [
        format!("{x}?ref={y}"),
        format!("{x}/"),
        format!("{x}#a={y}"),
        format!("link.php?url={x}"),
        format!("?c={x}"),
    ] {
        assert_eq!(
            folder.pageid(&EXPAND, format!("https://go.example/{link}")).ok(),
            "https://a.com/x\n"
        );
    }
    let args = [&EXPAND[..], &["--prefix", "https://go.example/s"]].concat();
    assert_eq!(
        folder.pageid(&args, format!("https://go.example/s{y}/?a")).ok(),
        "https://a.com/y\n"
    );
    folder.pageid(&EXPAND, format!("https://{x}/")).says(1, "no code");
}

#[test]
fn an_expanded_url_is_safe_in_a_header() {
    let folder = Folder::new();
    for (url, location) in [
        (
            "https://bücher.example/my file|ñ?q=%41#é",
            "https://xn--bcher-kva.example/my%20file%7C%C3%B1?q=%41#%C3%A9",
        ),
        ("https://A.com/%7e/../X?b&a", "https://A.com/%7e/../X?b&a"),
        (r"https://a.com\@b.com/x\y?z\", "https://a.com/@b.com/x/y?z%5C"),
    ] {
        let code = folder.pageid(&[&SHORT[..], &[url]].concat(), "");
        assert_eq!(folder.pageid(&EXPAND, code.ok()).ok().trim_end(), location);
    }
}

#[test]
fn many_codes_for_one_long_link_are_all_answered() {
    let (folder, url) = (Folder::new(), format!("https://a.com/{}\n", "x".repeat(15_000)));
    let code = folder.pageid(&SHORT, &url);
    let folder = folder.with("codes", (code.ok().to_owned() + "unknown\n").repeat(3000));
    let run = folder.bash("pageid expand --db links.db -i codes");
    assert!(run.says(1, "3000 bad lines") == (url + "\n").repeat(3000));
}

#[test]
fn a_closed_output_does_not_pass_for_a_whole_import() {
    let script = "seq -f 'https://a.com/%.0f' 3000000 | pageid short --db links.db | head -n 1; exit ${PIPESTATUS[1]}";
    Folder::new().bash(script).says(2, "the rest of the input was not stored");
}
