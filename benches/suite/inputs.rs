//! Seeded lists of URLs and keys, in shapes that stress different paths.

use fastrand::Rng;

/// A name, and how to make one line of a list.
type Shape = (&'static str, fn(&mut Rng) -> String);

pub const SHAPES: [Shape; 12] = [
    ("plain", plain),
    ("query", query),
    ("quoted lines", |rng| format!("\"{}\"", plain(rng))),
    ("user names", |rng| plain(rng).replacen("://", &format!("://{}@", word(rng)), 1)),
    ("bare domains", |rng| format!("{}{}.{}", word(rng), word(rng), pick(&TLDS, rng))),
    ("non-ASCII paths", |rng| {
        format!("https://{}/wiki/{}_{}", host(rng), foreign_word(rng), foreign_word(rng))
    }),
    ("escaped paths", |rng| {
        format!("https://{}/wiki/{}%20{}", host(rng), escaped(&foreign_word(rng)), word(rng))
    }),
    ("non-ASCII hosts", |rng| {
        format!("https://{}.{}{}", foreign_word(rng), pick(&TLDS, rng), path(rng))
    }),
    ("2 KB URLs", |rng| {
        format!("{}?state={}&id={}", plain(rng), token(rng.usize(1500..2500), rng), rng.u32(..))
    }),
    ("50 parameters", |rng| with_parameters(50, rng)),
    ("CRLF", |rng| plain(rng) + "\r"),
    ("a third bad", |rng| if rng.usize(..3) == 0 { bad(rng) } else { plain(rng) }),
];

const LIST_LEN: usize = 64 << 20;
const TLDS: [&str; 6] = ["com", "com", "org", "net", "co.uk", "de"];
const KEYS: [&str; 12] = [
    "id",
    "page",
    "q",
    "lang",
    "sort",
    "ref",
    "utm_source",
    "utm_medium",
    "utm_campaign",
    "gclid",
    "returnUrl",
    "View",
];

/// About 64 MiB of lines.
pub fn list(mut make_line: impl FnMut(&mut Rng) -> String) -> String {
    let (mut rng, mut list) = (Rng::with_seed(1), String::new());
    while list.len() < LIST_LEN {
        list += &make_line(&mut rng);
        list.push('\n');
    }
    list
}

/// A name, the arguments that read it, what comes first, how to wrap a URL, and what comes last.
type Wrapping = (&'static str, &'static str, fn() -> String, fn(&str) -> String, &'static str);

pub const FORMATS: [Wrapping; 9] = [
    ("table, 3 columns", "-c url", || "n,url,status\n".into(), |url| format!("7,{url},200\n"), ""),
    (
        "table, 40 columns",
        "-c url",
        || (0..39).map(|n| format!("c{n},")).collect::<String>() + "url\n",
        |url| format!("{}{url}\n", "200,\"A title, quoted\",0.25,".repeat(13)),
        "",
    ),
    (
        "JSON Lines, flat",
        "-c url",
        String::new,
        |url| format!("{{\"title\":\"A title\",\"url\":\"{url}\",\"status\":200}}\n"),
        "",
    ),
    (
        "JSON Lines, nested",
        "-c request.url",
        String::new,
        |url| {
            format!("{{\"tags\":[\"a\",\"b\"],\"request\":{{\"url\":\"{url}\"}},\"status\":200}}\n")
        },
        "",
    ),
    (
        "JSON Lines, optional keys",
        "-c url",
        String::new,
        |url| {
            // Each of ten keys is there or not, as a letter of the URL falls.
            let keys = ('a'..='j').zip(url.bytes().skip(12)).filter(|(_, byte)| byte % 2 == 0);
            let members: String =
                keys.map(|(key, _)| format!("\"key_{key}\":\"A value\",")).collect();
            format!("{{{members}\"url\":\"{url}\"}}\n")
        },
        "",
    ),
    (
        "JSON Lines, escaped slashes",
        "-c url",
        String::new,
        |url| format!("{{\"url\":\"{}\"}}\n", url.replace('/', "\\/")),
        "",
    ),
    (
        "log",
        "--site example.com",
        String::new,
        |url| {
            let (path, agent) = (
                &url[url.find("//").unwrap() + 1..],
                "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0",
            );
            format!(
                "192.0.2.1 - - [03/Nov/2026:08:15:00 +0000] \"GET {path} HTTP/1.1\" 200 512 \"-\" \"{agent}\"\n"
            )
        },
        "",
    ),
    (
        "text",
        "--from text",
        String::new,
        |url| format!("- A page worth reading (see {url}), and a note.\n"),
        "",
    ),
    (
        "sitemap",
        "",
        || "<urlset>\n".into(),
        |url| format!("<url><loc>{url}</loc><lastmod>2026-11-03</lastmod></url>\n"),
        "</urlset>\n",
    ),
];

/// About 64 MiB in one format, made of the first URLs of `list`, and their number.
pub fn wrapped((_, _, first, wrap, last): Wrapping, list: &str) -> (String, usize) {
    let mut text = first();
    let count = list
        .lines()
        .take_while(|url| {
            text.len() < LIST_LEN && {
                text += &wrap(url);
                true
            }
        })
        .count();
    (text + last, count)
}

/// Tables for 1,000 hosts, among them those of the first lines of `list`.
pub fn rules_file(list: &str) -> String {
    let hosts = list
        .lines()
        .filter_map(|url| url.split('/').nth(2))
        .map(|host| host.trim_start_matches("www."));
    let hosts: std::collections::BTreeSet<_> = hosts.take(1000).collect();
    let table = |host| format!("[host.\"{host}\"]\nkeep-case = true\nonly-param = [\"v\"]\n");
    "strip-tracking = true\n".to_owned() + &hosts.into_iter().map(table).collect::<String>()
}

pub fn query(rng: &mut Rng) -> String {
    with_parameters(rng.usize(2..=8), rng)
}

pub fn plain(rng: &mut Rng) -> String {
    format!("{}://{}{}", pick(&["https", "https", "http"], rng), host(rng), path(rng))
}

fn with_parameters(count: usize, rng: &mut Rng) -> String {
    let mut pairs = Vec::new();
    for n in rng.choose_multiple(0..count.max(KEYS.len()), count) {
        let key = KEYS.get(n).map_or_else(|| word(rng), |&key| key.to_owned());
        let value = match key.as_str() {
            "id" | "page" => rng.u32(..100_000).to_string(),
            "q" => format!("{}+{}", word(rng), word(rng)),
            "gclid" => token(rng.usize(16..48), rng),
            "returnUrl" => escaped(&plain(rng)),
            _ => word(rng),
        };
        pairs.push(format!("{key}={value}"));
    }
    rng.shuffle(&mut pairs);
    format!("{}?{}", plain(rng), pairs.join("&"))
}

fn bad(rng: &mut Rng) -> String {
    match rng.usize(..4) {
        0 => format!("/{}{}", word(rng), path(rng)),
        1 => format!("mailto:{}@{}", word(rng), host(rng)),
        2 => format!("http://{} {}/", word(rng), word(rng)),
        _ => word(rng),
    }
}

fn host(rng: &mut Rng) -> String {
    format!("{}{}.{}", pick(&["www.", "www.", "", "blog."], rng), word(rng), pick(&TLDS, rng))
}

fn path(rng: &mut Rng) -> String {
    let folders: String = (0..rng.usize(..4)).map(|_| word(rng) + "/").collect();
    format!("/{folders}{}{}", word(rng), pick(&["", "/", ".html", ".PDF"], rng))
}

fn word(rng: &mut Rng) -> String {
    (0..rng.usize(3..=11)).map(|_| rng.lowercase()).collect()
}

fn foreign_word(rng: &mut Rng) -> String {
    let letters = pick(&['а'..='я', 'à'..='ö', '一'..='龥'], rng);
    (0..rng.usize(3..=8)).map(|_| rng.char(letters.clone())).collect()
}

fn token(len: usize, rng: &mut Rng) -> String {
    (0..len).map(|_| rng.alphanumeric()).collect()
}

fn escaped(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn pick<T: Clone>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.usize(..choices.len())].clone()
}
