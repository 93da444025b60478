//! Times every format and command through every interface, on inputs that it makes itself, and
//! checks the answers. Name sections to run only those: `cargo bench --bench suite -- shapes`.

#[allow(dead_code, unused_imports)]
#[path = "../../src/bytes/mod.rs"]
mod bytes;
mod inputs;
#[allow(dead_code, unused_imports)]
#[path = "../../src/number/mod.rs"]
mod number;
#[path = "../../tests/reference/mod.rs"]
mod reference;
mod runner;
#[allow(dead_code, unused_imports)]
#[path = "../../src/stores/mod.rs"]
mod stores;
mod structures;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use pageid::{Identifier, PageRules, Shortener};
use runner::{BINARY, Folder, best_seconds, print_header, print_row, seconds};

const ROUNDS: usize = 5;

fn main() {
    let wanted: Vec<_> = env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let sections: [(&str, fn()); 10] = [
        ("shapes", shapes),
        ("commands", commands),
        ("threads", threads),
        ("back-ends", back_ends),
        ("growth", growth),
        ("suggest", suggest),
        ("links", links),
        ("library", library),
        ("start-up", start_up),
        ("structures", structures::structures),
    ];
    for (name, section) in sections {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            section();
            println!();
        }
    }
}

/// `id` on each shape of list and on each format, in MB a second.
fn shapes() {
    print_header("Input | File | Pipe | `-w` | `--json` | Rules file | Peak MB");
    let plain = inputs::list(inputs::plain);
    let rules = inputs::rules_file(&plain);
    let time = |name: &str, input: &str, arguments: &str| {
        let folder = Folder::with(input);
        folder.write("rules.toml", &rules);
        let with = |flags: &str| format!("pageid {arguments} {flags} -i in");
        let unless_rows =
            |flags| if arguments.starts_with("-c") { String::new() } else { with(flags) };
        let scripts = [
            with(""),
            format!("cat in | pageid {arguments}"),
            unless_rows("-w"),
            unless_rows("--json"),
            with("--rules-file rules.toml"),
        ];
        let rates =
            folder.race(ROUNDS, &scripts).into_iter().map(|time| input.len() as f64 / 1e6 / time);
        print_row(name, rates.chain([folder.peak_memory(&scripts[0])]));
        folder.read("out")
    };
    for (name, make_line) in inputs::SHAPES {
        let list = inputs::list(make_line);
        let ids = time(name, &list, "");
        assert_eq!(ids.lines().count(), list.lines().count());
        for (url, id) in list.lines().zip(ids.lines()).step_by(97) {
            let form = reference::canonical(url.as_bytes(), &PageRules::default(), &[], None);
            assert_eq!(
                id,
                form.map_or(String::new(), |form| reference::id(&form).to_string()),
                "{url}"
            );
        }
    }
    for format @ (name, arguments, ..) in inputs::FORMATS {
        let (input, count) = inputs::wrapped(format, &plain);
        let has_id = |line: &&str| {
            line.trim_end_matches("\"}").bytes().rev().take(9).filter(u8::is_ascii_digit).count()
                == 9
        };
        assert_eq!(time(name, &input, arguments).lines().filter(has_id).count(), count, "{name}");
    }
}

/// Each list command, in millions of lines a second.
fn commands() {
    print_header("Command | File | Pipe | Table | `--json` | Peak MB");
    let time = |list: &str, commands: &[&str]| {
        let (folder, count) = (Folder::with(list), list.lines().count());
        folder.write("table", &format!("n,url\n7,{}", list.trim_end().replace('\n', "\n7,")));
        for command in commands {
            let json = if *command == "unique" {
                String::new()
            } else {
                format!("pageid {command} --json -i in")
            };
            let scripts = [
                format!("pageid {command} -i in"),
                format!("cat in | pageid {command} -i -"),
                format!("pageid {command} -c url table"),
                json,
            ];
            let rates = folder.race(3, &scripts).into_iter().map(|time| count as f64 / 1e6 / time);
            print_row(&format!("`{command}`"), rates.chain([folder.peak_memory(&scripts[0])]));
            let output = folder.read("out");
            assert!(
                output.lines().count() > count * 9 / 10
                    || output.starts_with(&format!("lines             {count}\n"))
            );
        }
    };
    time(
        &inputs::list(inputs::plain),
        &[
            "id",
            "id --rules php",
            "canon",
            "unique",
            "count",
            "compare /dev/null",
            "audit",
            "short",
        ],
    );
    time(
        &inputs::list(|rng| format!("user:{}", rng.u32(..10_000_000))),
        &["hash", "shard --nodes a,b,c"],
    );
    time(&inputs::list(|rng| rng.u32(..100_000_000).to_string()), &["key reverse"]);
}

/// What a second thread gains.
fn threads() {
    print_header("Job | One thread, ms | Gain on two");
    let plain = inputs::list(inputs::plain);
    let folder = Folder::with(&plain);
    folder.write("repeats", &plain.repeat(2));
    folder.write("query", &inputs::list(inputs::query));
    folder.write("table", &inputs::wrapped(inputs::FORMATS[0], &plain).0);
    folder.write("jsonl", &inputs::wrapped(inputs::FORMATS[2], &plain).0);
    folder.run("gzip -k in && split -n l/8 in part- && gzip part-* && sync");
    for (name, job) in [
        ("plain", "id -i in"),
        ("query", "id -i query"),
        ("table", "id -c url table"),
        ("JSON Lines", "id -c url jsonl"),
        ("one gzip", "id -i in.gz"),
        ("three gzips", "id -i in.gz -i in.gz -i in.gz"),
        ("eight small gzips", "id $(printf -- '-i %s ' part-*)"),
        ("`unique`", "unique repeats"),
        ("`audit`", "audit repeats"),
        ("`count`", "count repeats"),
    ] {
        let best = folder.race(ROUNDS, &[1, 2].map(|threads| format!("pageid {job} -j {threads}")));
        print_row(name, [1e3 * best[0], best[0] / best[1]]);
    }
}

/// Millions of lines a second. The widest runs twice, to show how small a difference counts.
fn back_ends() {
    let mut names: Vec<_> = bytes::named_levels().into_iter().map(|(name, _)| name).collect();
    names.push(names[names.len() - 1]);
    print_header(&format!("List | {} again", names.join(" | ")));
    for (shape, make_line) in &inputs::SHAPES[..2] {
        let list = inputs::list(make_line);
        let scripts: Vec<_> =
            names.iter().map(|name| format!("PAGEID_CPU={name} pageid -i in")).collect();
        let best = Folder::with(&list).race(3 * ROUNDS, &scripts);
        print_row(shape, best.iter().map(|time| list.lines().count() as f64 / 1e6 / time));
        assert!(
            best.is_sorted_by(|narrower, wider| *wider < 1.05 * narrower),
            "a wider back end is slower"
        );
    }
}

/// `count` and `unique` on lines that are all distinct.
fn growth() {
    print_header("Command and lines | ns a line | Bytes a page, beyond any form");
    for millions in [3, 30] {
        let (folder, count) = (Folder::with(""), f64::from(millions) * 1e6);
        folder.run(&format!("(seq {count} | sed 's,^,example.com/,' > in)"));
        let forms_len = folder.0.path().join("in").metadata().unwrap().len() as f64 - count;
        for (command, kept_len) in [("count", forms_len), ("unique", 0.0)] {
            let script = format!("pageid {command} in");
            let beyond = 1e6 * folder.peak_memory(&script) - kept_len;
            print_row(
                &format!("`{command}`, {millions} million"),
                [folder.race(1, &[script])[0] * 1e9 / count, beyond / count],
            );
        }
    }
}

/// `suggest` beside `count`, on lists of two sizes.
fn suggest() {
    print_header("List | `suggest`, ms | Times `count` | Peak MB | Times `count`");
    let many_keys = |n| (0..1000).map(|key| format!("k{key}={}&", key * n % 7)).collect::<String>();
    let query = inputs::list(inputs::query);
    let query: Vec<_> = query.lines().collect();
    type MakeUrl<'a> = &'a dyn Fn(usize) -> String;
    let shapes: [(&str, usize, MakeUrl); 3] = [
        ("with queries", query.len(), &|n| match n % 1000 {
            1 => format!("{}&ad=1", query[n - 1]),
            _ => query[n].to_owned(),
        }),
        ("of 1,000 keys", 10_000, &|n| format!("a.com/{}?{}", n / 2, many_keys(n))),
        ("with a key of their own", 1_000_000, &|n| {
            format!("a.com/x{}", format!("?k{n}=1").repeat(n.min(1)))
        }),
    ];
    for (name, most, make_url) in shapes {
        for count in [most / 4, most] {
            let folder = Folder::with(&(0..count).map(|n| make_url(n) + "\n").collect::<String>());
            let scripts = ["pageid count in", "pageid suggest --json in"];
            let (times, peaks) =
                (folder.race(3, &scripts), scripts.map(|script| folder.peak_memory(script)));
            let figures = [1e3 * times[1], times[1] / times[0], peaks[1], peaks[1] / peaks[0]];
            print_row(&format!("{count} URLs {name}"), figures);
            assert!(folder.read("out").contains("--strip-param"));
        }
    }
}

/// A million links.
fn links() {
    print_header("Command | Seconds | Peak MB");
    let list = inputs::list(inputs::plain);
    let urls = || list.lines().take(1_000_000);
    let folder = Folder::with(&urls().flat_map(|url| [url, "\n"]).collect::<String>());
    let rows = urls().enumerate().map(|(n, url)| format!("link-{n},{url}\n"));
    folder.write("chosen", &("code,url\n".to_owned() + &rows.collect::<String>()));
    folder.run("(pageid short --db links.db -i in > codes)");
    for command in [
        "short --db new.db -i in",
        "link import --db new.db chosen",
        "link list --db links.db",
        "expand --db links.db -i codes",
    ] {
        let script = format!("pageid {command}");
        let label = format!("`{}`", command.split(" --").next().unwrap());
        print_row(&label, [folder.race(3, &[&script])[0], folder.peak_memory(&script)]);
    }
    assert!(folder.read("out") == folder.read("in"));

    println!();
    print_header("Command | Seconds | Longest wait of `expand`, ms");
    let mut expand = Command::new(BINARY);
    expand.args(["expand", "--db", "links.db"]).current_dir(&folder.0);
    let mut expand = expand.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut codes, answers) = (expand.stdin.take().unwrap(), expand.stdout.take().unwrap());
    let mut answers = BufReader::new(answers).lines().map(Result::unwrap);
    let (code, url) =
        (folder.read("codes").lines().next().unwrap().to_owned() + "\n", urls().next());
    for action in ["backup", "restore"] {
        thread::scope(|scope| {
            let script = format!("pageid link {action} --db links.db copy.db");
            let (folder, mut longest) = (&folder, 0.0_f64);
            let owner = scope.spawn(move || folder.run(&script));
            while !owner.is_finished() {
                longest = longest.max(seconds(|| {
                    codes.write_all(code.as_bytes()).unwrap();
                    assert_eq!(answers.next().as_deref(), url);
                }));
                thread::sleep(Duration::from_millis(2));
            }
            print_row(&format!("`link {action}`"), [owner.join().unwrap(), 1e3 * longest]);
        });
    }
    drop(codes);
    assert!(expand.wait().unwrap().success());
}

/// One thread, in nanoseconds a URL.
fn library() {
    print_header("Call | ns a URL");
    let list = inputs::list(inputs::plain);
    let urls: Vec<_> = list.lines().take(200_000).collect();
    let time = |label: &str, job: &mut dyn FnMut() -> bool| {
        print_row(
            label,
            [best_seconds(9, 1, |_| seconds(|| assert!(job())))[0] * 1e9 / urls.len() as f64],
        )
    };
    let mut identifier = Identifier::default();
    assert!(identifier.page_ids(&urls).into_iter().eq(urls.iter().map(pageid::page_id)));
    time("`page_id`", &mut || urls.iter().all(|url| pageid::page_id(url).is_ok()));
    time("`Identifier::page_ids`", &mut || identifier.page_ids(&urls).iter().all(Result::is_ok));
    time("`Shortener::code`", &mut || {
        let mut shortener = Shortener::default();
        urls.iter().all(|url| shortener.code(url).is_ok())
    });
}

/// Whole runs on one argument.
fn start_up() {
    print_header("Command | µs | Times `md5sum`");
    let folder = Folder::with("https://example.com/\n");
    folder.run("pageid short --db links.db -i in");
    let code = folder.read("out");
    let runs = [
        ("`md5sum` of a tiny file", "/usr/bin/md5sum", &["in"][..]),
        ("`pageid URL`", BINARY, &["https://example.com/a?y=2&x=1"]),
        ("`pageid expand CODE`", BINARY, &["expand", "--db", "links.db", code.trim()]),
    ];
    let best = best_seconds(500, runs.len(), |job| {
        let mut command = Command::new(runs[job].1);
        command.args(runs[job].2).current_dir(&folder.0).stdout(Stdio::null());
        seconds(|| assert!(command.status().unwrap().success()))
    });
    runs.iter()
        .zip(&best)
        .for_each(|((label, ..), time)| print_row(label, [1e6 * time, time / best[0]]));
}
