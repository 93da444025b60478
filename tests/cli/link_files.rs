//! Links stay up, whatever happens to the database's files. `expand` here may only read.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout};
use std::time::Duration;
use std::{fs, thread};

use crate::links::{assert_all_expand, database};
use crate::support::{BINARY, Folder, as_ordinary_user, numbered_urls};

const FORMAT_1: &[u8] = include_bytes!("../vectors/links-format-1.db");
const FORMAT_2: &[u8] = include_bytes!("../vectors/links-format-2.db");
const SALE: &str = "https://example.com/sale";

fn folder() -> Folder {
    let folder = Folder::new().with("links.db", FORMAT_1);
    folder.bash(&format!("cp '{BINARY}' . && chmod 755 . pageid && chmod 644 links.db")).ok();
    folder
}

struct Coprocess(Child, Lines<BufReader<ChildStdout>>);

impl Coprocess {
    fn start(folder: &Folder, command: &str) -> Self {
        let mut child = folder
            .command("bash")
            .args(["-c", &format!("exec {command} --db links.db")])
            .spawn()
            .unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, answers)
    }

    fn expand(folder: &Folder) -> Self {
        Self::start(folder, &format!("{} ./pageid expand", as_ordinary_user()))
    }

    fn ask(&mut self, text: &str) -> String {
        writeln!(self.0.stdin.as_mut().unwrap(), "{text}").unwrap();
        self.1.next().unwrap().unwrap()
    }
}

impl Drop for Coprocess {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn list(folder: &Folder, file: &str) -> String {
    folder.bash(&format!("pageid link list --db {file}")).ok().to_owned()
}

fn add(folder: &Folder, file: &str, code: &str) {
    let run = folder.bash(&format!("pageid link add --db {file} {code} https://a.com/{code}"));
    assert_eq!(run.status, 0, "{}", run.stderr);
}

#[test]
fn format_1_is_read_as_it_is_and_migrated_whole() {
    let folder = folder();
    let (mut expand, before) = (Coprocess::expand(&folder), list(&folder, "links.db"));
    assert_eq!((expand.ask("sale").as_str(), before.lines().count()), (SALE, 7));
    assert_eq!(fs::read(folder.path("links.db")).unwrap(), FORMAT_1);

    let run = folder.bash(&format!(
        "pageid short --db links.db {SALE} https://example.com/p/{{5fb19e8e,1fdc0ee9}}"
    ));
    assert_eq!(run.says(0, "longer code"), "sale\nXIKaOpM2\nV7hcJ1\n");
    assert_eq!((list(&folder, "links.db"), expand.ask("sale").as_str()), (before, SALE));
    assert_eq!(database(&folder).pragma_query_value(None, "user_version", |row| row.get(0)), Ok(2));
}

#[test]
fn format_2_opens_whole_as_its_release_wrote_it() {
    let folder = Folder::new().with("links.db", FORMAT_2);
    let links = "code,url,status
V7hcJ1,https://example.com/p/1fdc0ee9,active
XIKaOpM2,https://example.com/p/5fb19e8e,active
gone,https://example.com/gone,disabled
iGdnE2,https://bücher.example/ñ,active
sale,https://example.com/sale,active
";
    assert_eq!(list(&folder, "links.db"), links);
    let run = folder.bash("pageid short --db links.db https://example.com/{sale,gone,p/5fb19e8e} https://bücher.example/ñ");
    assert_eq!(run.says(1, "disabled"), "sale\n\nXIKaOpM2\niGdnE2\n");
    assert_eq!(list(&folder, "links.db"), links);
}

#[test]
fn a_writer_that_is_cut_leaves_both_tables_in_agreement() {
    const ROWS: u64 = 30_000;
    let rows = (0..ROWS).map(|n| format!("c{n},https://a.com/{n}\n"));
    let folder = Folder::new().with("in.csv", "code,url\n".to_owned() + &rows.collect::<String>());
    let (mut random, mut counts) = (fastrand::Rng::with_seed(18), HashSet::new());
    for round in 0..40 {
        // A limit on file size cuts it at a chosen byte, and a kill at a chosen moment.
        let import = "pageid link import --db links.db in.csv";
        let cut = match round % 2 {
            0 => format!("ulimit -c 0 -f {}; {import}", random.u32(..2000)),
            _ => format!("timeout -s KILL 0.{:03} {import}", random.u32(1..150)),
        };
        folder.bash(&format!(
            "rm -f links.db*; pageid link add --db links.db first a.com; ({cut}); true"
        ));
        let count = |sql: &str| {
            let sql = format!("SELECT count(*) FROM {sql}");
            database(&folder).query_row(&sql, [], |row| row.get::<_, i64>(0)).unwrap()
        };
        let links = count("links");
        assert_eq!(
            [count("other_codes"), count("other_codes JOIN links USING (code)")],
            [links; 2],
            "{cut}"
        );
        counts.insert(links);
    }
    assert!(counts.len() > 1, "no import was cut, or all were: {counts:?}");
}

#[test]
fn a_checkpoint_that_another_program_holds_up_is_no_success() {
    let folder = folder();
    add(&folder, "links.db", "first");
    let reader = database(&folder);
    reader.execute_batch("SELECT count(*) FROM links").unwrap();
    // SQLite's checkpoint lock is on this byte of the index.
    let script = r#"python3 -c "import fcntl, os, sys
index = open('links.db-shm', 'r+b'); fcntl.lockf(index, fcntl.LOCK_EX, 1, 121)
sys.exit(os.system('pageid link add --db links.db held a.com'))""#;
    assert_eq!(folder.bash(script).says(0, "recent links wait in links.db-wal"), "held\n");
}

#[test]
fn a_file_that_was_moved_into_place_unreadable_serves_once_it_can_be_read() {
    let folder = folder();
    folder.bash("chmod 0 links.db").ok();
    let mut expand = Coprocess::expand(&folder);
    assert_eq!(expand.ask("sale"), "");
    folder.bash("chmod 644 links.db").ok();
    assert_eq!(expand.ask("sale"), SALE);
}

#[test]
fn an_error_names_the_file_at_fault() {
    let folder = folder();
    add(&folder, "links.db", "first");
    for file in ["links.db-lock", "links.db-wal", "links.db-shm", "links.db"] {
        let add = format!("{} ./pageid link add --db links.db b a.com", as_ordinary_user());
        folder
            .bash(&format!("chmod 666 links.db*; chmod 444 {file}; {add}"))
            .refuses(&format!("{file}: Permission denied"));
    }
}

#[test]
fn links_stay_up_during_backups_and_restores() {
    let folder = folder().with("urls", numbered_urls(0..50_000));
    folder.bash("pageid short --db links.db -i urls > /dev/null 2>&1").ok();
    let mut expand = Coprocess::expand(&folder);
    thread::scope(|scope| {
        let turns = "set -e; for n in {1..5}; do pageid link backup --db links.db $n; chmod 600 $n; pageid link restore --db links.db $n; done";
        let owner = scope.spawn(|| folder.bash(turns));
        while !owner.is_finished() {
            assert_eq!(expand.ask("sale"), SALE);
        }
        owner.join().unwrap().ok();
    });
}

#[test]
fn a_migration_may_be_killed_at_any_moment() {
    let large = folder();
    let rows = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
        INSERT INTO links SELECT 'c' || i, 'a.com/' || i FROM n";
    database(&large).execute_batch(rows).unwrap();
    let (bytes, before) = (fs::read(large.path("links.db")).unwrap(), list(&large, "links.db"));
    for millis in [1, 2, 3, 5, 8, 13, 21, 34, 55] {
        let folder = folder().with("links.db", &bytes);
        let writer = Coprocess::start(&folder, "pageid short");
        thread::sleep(Duration::from_millis(millis));
        drop(writer);
        assert_eq!(Coprocess::expand(&folder).ask("sale"), SALE);
        assert_eq!(folder.bash("pageid short --db links.db a.com/20000").ok(), "c20000\n");
        assert!(list(&folder, "links.db") == before);
    }
}

#[test]
fn links_stay_up_during_a_bulk_write_and_after_its_death() {
    let folder = folder().with("urls", numbered_urls(0..300_000));
    let mut expand = Coprocess::expand(&folder);
    for round in 0..4 {
        let bulk = Coprocess::start(&folder, "pageid short -i urls > /dev/null");
        for _ in 0..30 + 40 * round {
            assert_eq!(expand.ask("sale"), SALE);
            thread::sleep(Duration::from_millis(5));
        }
        add(&folder, "links.db", &format!("r{round}"));
        thread::sleep(Duration::from_millis(40));
        drop(bulk);
        for reader in [&mut expand, &mut Coprocess::expand(&folder)] {
            assert_eq!(reader.ask(&format!("r{round}")), format!("https://a.com/r{round}"));
        }
    }
    assert_all_expand(&folder, &format!("sale\t{SALE}"));
}

/// Leaves the link `held` in the log alone, and returns the read that keeps it there.
fn hold_a_read(folder: &Folder) -> rusqlite::Connection {
    add(folder, "links.db", "first");
    let reader = database(folder);
    reader.execute_batch("BEGIN; SELECT count(*) FROM links").unwrap();
    folder.bash("pageid link add --db links.db held https://a.com/held").says(0, "links.db-wal");
    reader
}

#[test]
fn another_program_may_hold_a_read_open_and_then_delete_the_log() {
    let folder = folder();
    let (reader, mut expand) = (hold_a_read(&folder), Coprocess::expand(&folder));
    assert_eq!(expand.ask("held"), "https://a.com/held");
    // A copy of the folder has another identity, and no index.
    folder.bash("mkdir copy; cp links.db{,-wal,-lock} copy").ok();
    assert!(list(&folder, "copy/links.db").contains("held"));

    drop(reader);
    assert!(!folder.path("links.db-wal").exists());
    for reader in [&mut expand, &mut Coprocess::expand(&folder)] {
        assert_eq!(reader.ask("held"), "https://a.com/held");
    }
    add(&folder, "links.db", "last");
    assert_eq!(expand.ask("last"), "https://a.com/last");
}

#[test]
fn a_leftover_log_does_not_damage_a_file_that_is_moved_into_place() {
    let folder = folder();
    let _reader = hold_a_read(&folder);
    let printed = folder.pageid(&["short", "-w", "--db", "new.db"], numbered_urls(0..2000));
    folder.bash("mv new.db links.db").ok();
    let mut expand = Coprocess::expand(&folder);
    let (code, url) = printed.ok().lines().next().unwrap().split_once('\t').unwrap();
    assert_eq!([expand.ask("held"), expand.ask(code)], ["", url]);
    add(&folder, "links.db", "after");
    assert_eq!(expand.ask("after"), "https://a.com/after");
    assert_all_expand(&folder, printed.ok());
}

#[test]
fn running_commands_follow_a_replaced_file_and_a_copy_is_a_backup() {
    let folder = folder();
    let (mut short, mut expand) =
        (Coprocess::start(&folder, "pageid short"), Coprocess::expand(&folder));
    let kept = short.ask("https://a.com/kept");
    folder.bash("cp links.db backup.db").ok();
    let lost = short.ask("https://a.com/lost");
    // Long enough for `expand` to keep its connection.
    thread::sleep(Duration::from_millis(2100));
    assert_eq!(expand.ask(&lost), "https://a.com/lost");
    folder.bash("mv backup.db links.db").ok();
    assert_eq!([expand.ask(&kept), expand.ask(&lost)], ["https://a.com/kept", ""]);
    assert_eq!(expand.ask(&short.ask("https://a.com/new")), "https://a.com/new");
}

#[test]
fn a_dump_of_either_format_restores() {
    let folder = folder();
    for (file, change) in
        [("one.db", ":"), ("two.db", "pageid link disable --db links.db sale 2> /dev/null")]
    {
        folder.bash(change).ok();
        // A dump is the tables and their rows, and nothing of the header.
        let copy = format!("VACUUM INTO '{}'", folder.path(file).display());
        database(&folder).execute_batch(&copy).unwrap();
        let restored = rusqlite::Connection::open(folder.path(file)).unwrap();
        restored.execute_batch("PRAGMA application_id = 0; PRAGMA user_version = 0").unwrap();
        assert_eq!(list(&folder, file), list(&folder, "links.db"));
        add(&folder, file, "new");
    }
}
