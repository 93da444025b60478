//! Seeded lists of URLs and keys, in shapes that stress different paths.

use fastrand::Rng;

/// A name, and how to make one line.
type Shape = (&'static str, fn(&mut Rng) -> String);

pub const SHAPES: [Shape; 10] = [
    ("plain", plain),
    ("query", |rng| with_parameters(rng.usize(2..=8), rng)),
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

/// `list` as the middle column of three.
pub fn table(list: &str) -> String {
    let row = |(n, line): (usize, &str)| match line.contains(',') {
        true => format!("{n},\"{line}\",200\n"),
        false => format!("{n},{line},200\n"),
    };
    "n,url,status\n".to_owned() + &list.lines().enumerate().map(row).collect::<String>()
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
