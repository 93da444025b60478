//! Times every list command through every interface, on inputs that it makes itself, and prints
//! the tables of `docs/performance.md`. Name sections to run only those: `cargo bench -- shapes`.

mod inputs;
#[path = "../../tests/reference/mod.rs"]
mod reference;
mod runner;

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use pageid::{Identifier, PageRules, Shortener};
use runner::{BINARY, Files, median_seconds};

const OPTIONS: &str = "--keep-case --strip-tracking --strip-www --strip-trailing-slash";

fn main() {
    let wanted: Vec<_> = env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let sections: [(&str, fn()); 4] =
        [("shapes", shapes), ("commands", commands), ("library", library), ("start-up", start_up)];
    for (name, section) in sections {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            section();
            println!();
        }
    }
}

fn print_header(labels: &str) {
    println!("| {labels} |\n|---{}|", "|--:".repeat(labels.matches('|').count()));
}

fn print_row(label: &str, figures: impl IntoIterator<Item = f64>) {
    let cell = |figure: f64| {
        if figure.is_nan() {
            " - |".into()
        } else {
            format!(" {figure:.*} |", if figure < 1.0 { 2 } else { 1 })
        }
    };
    println!("| {label} |{}", figures.into_iter().map(cell).collect::<String>());
}

/// `id` on each shape, in millions of lines a second, and as a multiple of the reference.
fn shapes() {
    print_header(
        "Shape | File | Pipe | gzip | Table | JSON | Options | PHP rules | Reference | File / reference",
    );
    for (name, make_line) in inputs::SHAPES {
        let list = inputs::list(make_line);
        let files = Files::new(&list);
        let (mut rates, ids) = files.rates("id");
        rates.extend(
            [OPTIONS, "--rules php"]
                .map(|options| files.rate(&format!("pageid {options} -i lines"))),
        );
        let mut expected = String::new();
        let reference_rate = files.line_count as f64
            / 1e6
            / median_seconds(3, || (), || expected = reference_ids(&list));
        assert!(ids == expected, "{name}");
        print_row(name, rates.iter().copied().chain([reference_rate, rates[0] / reference_rate]));
    }
}

/// On as many threads as pageid uses, and with no reading or writing to pay for.
fn reference_ids(list: &str) -> String {
    let (lines, rules): (Vec<_>, _) = (list.lines().collect(), PageRules::default());
    let id_line = |line: &&str| {
        reference::canonical(line.as_bytes(), &rules, &[], None)
            .map_or("\n".into(), |form| format!("{}\n", reference::id(&form)))
    };
    let parts = lines.chunks(lines.len().div_ceil(thread::available_parallelism().unwrap().get()));
    thread::scope(|scope| {
        let threads: Vec<_> = parts
            .map(|part| scope.spawn(|| part.iter().map(id_line).collect::<String>()))
            .collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Each list command, in millions of lines a second.
fn commands() {
    print_header("Command | File | Pipe | gzip | Table | JSON | Peak MB");
    let time = |files: &Files, commands: &[&str]| {
        for command in commands {
            let (rates, output) = files.rates(command);
            let answers_each_line =
                !["unique", "audit"].iter().any(|name| command.starts_with(name));
            assert!(
                !answers_each_line || output.split_whitespace().count() == files.line_count,
                "{command}"
            );
            print_row(
                &format!("`{command}`"),
                rates.into_iter().chain([files.peak_memory(command)]),
            );
        }
    };
    let list = inputs::list(inputs::plain);
    time(
        &Files::new(&list),
        &[
            "id",
            "id -f base62",
            "canon",
            "canon --strip-www",
            "unique",
            "unique --strip-www",
            "audit",
            "short",
        ],
    );

    let links =
        Files::new(&list.lines().take(1_000_000).flat_map(|line| [line, "\n"]).collect::<String>());
    time(&links, &["short --db new.db"]);
    links.run("pageid short --db links.db -i lines > codes");
    let codes = Files::new(&links.read("codes"));
    fs::rename(links.folder.path().join("links.db"), codes.folder.path().join("links.db")).unwrap();
    time(&codes, &["expand --db links.db"]);

    let keys = Files::new(&inputs::list(|rng| format!("user:{}", rng.u32(..10_000_000))));
    time(
        &keys,
        &[
            "hash",
            "hash --algo crc32",
            "hash --algo murmur",
            "hash --algo jedis-md5",
            "hash --algo md5-product",
            "hash --algo redis-slot",
        ],
    );
    time(
        &keys,
        &[
            "shard --nodes a,b,c",
            "shard --nodes a,b,c --key-tags",
            "shard --nodes a,b,c --algo md5-product",
        ],
    );
    time(&Files::new(&inputs::list(|rng| rng.u32(..100_000_000).to_string())), &["key reverse"]);
}

/// One thread, in nanoseconds a URL.
fn library() {
    print_header("Call | ns a URL");
    let list = inputs::list(inputs::plain);
    let urls: Vec<_> = list.lines().take(200_000).collect();
    let time = |label: &str, job: &mut dyn FnMut()| {
        print_row(label, [median_seconds(9, || (), job) * 1e9 / urls.len() as f64])
    };
    let mut identifier = Identifier::default();
    assert!(identifier.page_ids(&urls).into_iter().eq(urls.iter().map(pageid::page_id)));

    time("`page_id`", &mut || {
        urls.iter().for_each(|url| assert!(black_box(pageid::page_id(url)).is_ok()))
    });
    time("`Identifier::page_id`", &mut || {
        urls.iter().for_each(|url| assert!(black_box(identifier.page_id(url)).is_ok()))
    });
    time("`Identifier::page_ids`", &mut || drop(black_box(identifier.page_ids(&urls))));
    time("`Shortener::code`", &mut || {
        let mut shortener = Shortener::default();
        urls.iter().for_each(|url| assert!(black_box(shortener.code(url)).is_ok()));
    });
}

/// Whole runs on one argument, in microseconds.
fn start_up() {
    print_header("Command | µs");
    let files = Files::new(
        &(0..1_000_000).map(|n| format!("https://example.com/{n}\n")).collect::<String>(),
    );
    files.run("pageid short --db links.db -i lines | tail -n 1 > code");
    let code = files.read("code");
    for (label, program, args) in [
        ("`md5sum` of a tiny file", "md5sum", &["code"][..]),
        ("`pageid URL`", BINARY, &["https://example.com/a?y=2&x=1"]),
        (
            "`pageid expand` among a million links",
            BINARY,
            &["expand", "--db", "links.db", code.trim()],
        ),
    ] {
        let mut command = Command::new(program);
        command.args(args).current_dir(&files.folder).stdout(Stdio::null());
        print_row(
            label,
            [1e6 * median_seconds(1001, || (), || assert!(command.status().unwrap().success()))],
        );
    }
}
