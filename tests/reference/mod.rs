//! The page rules as `docs/rules.md` reads, on `url`, `percent-encoding` and `md-5`, with no
//! thought for speed. Tests compare pageid with it, and benchmarks time pageid against it.

use ::md5::{Digest, Md5};
use pageid::{PageRules, UrlError};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode_byte};
use url::{Host, Url};

const UNRESERVED_MARKS: &[u8] = b"-._~";
const QUERY_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const TRACKING: &str = "utm_* mtm_* fbclid gclid gclsrc gbraid wbraid dclid msclkid yclid ysclid \
    twclid srsltid _gl mc_cid mc_eid _hsenc __hsfp __hssc __hstc hsctatracking _openstat \
    oly_anon_id oly_enc_id vero_id vero_conv wickedid rb_clickid s_cid ml_subscriber \
    ml_subscriber_hash";
const INDEX_PAGES: &str =
    "index.html index.htm index.php default.html default.htm default.asp default.aspx";
const SPECIAL: [&str; 5] = ["http", "https", "ftp", "ws", "wss"];

pub fn id(canonical: &str) -> u64 {
    u64::from_be_bytes(Md5::digest(canonical)[..8].try_into().unwrap())
}

/// The form, or the errors that the text may get. The base and the tables for hosts are opaque in
/// `rules`, so they come beside it.
pub fn canonical(
    text: &[u8],
    rules: &PageRules,
    hosts: &[(&str, PageRules)],
    base: Option<&str>,
) -> Result<String, Vec<UrlError>> {
    let text = match str::from_utf8(text) {
        Ok(text) => trim(text).map_err(|error| vec![error])?,
        Err(_) if trim(&String::from_utf8_lossy(text)) == Err(UrlError::Comment) => {
            return Err(vec![UrlError::Comment, UrlError::NotUtf8]);
        }
        Err(_) => return Err(vec![UrlError::NotUtf8]),
    };
    form(text, rules, hosts, base).ok_or_else(|| {
        let errors = [
            (UrlError::Host, true),
            (UrlError::NoHost, text.contains([':', '@']) || text.starts_with(['/', '\\'])),
            (UrlError::Relative, base.is_none() && !text.starts_with("http://")),
            (UrlError::Port, text.contains(':')),
            (UrlError::Credentials, text.contains('@')),
            (UrlError::LongAuthority, text.len() > 1024),
        ];
        errors.into_iter().filter(|(_, is_possible)| *is_possible).map(|(error, _)| error).collect()
    })
}

fn form(
    text: &str,
    rules: &PageRules,
    hosts: &[(&str, PageRules)],
    base: Option<&str>,
) -> Option<String> {
    let (url, bare_host) = match base {
        Some(base) => (resolve(text, base)?, None),
        None => parse(text)?,
    };

    let mut form = host(&url, bare_host)?;
    let covers = |table: &str| form == table || form.ends_with(&format!(".{table}"));
    let table =
        hosts.iter().filter(|(table, _)| covers(table)).max_by_key(|(table, _)| table.len());
    let rules = table.map_or(rules, |(_, rules)| rules);
    while rules.strip_www && form.starts_with("www.") && form[4..].contains('.') {
        form.drain(..4);
    }
    if let Some(port) = url.port().filter(|port| ![80, 443].contains(port)) {
        form += &format!(":{port}");
    }
    let path = without_path_params(respell_path(url.path(), b"", rules), rules);
    form += without_endings(&path, rules);
    form += &query(url.query().unwrap_or(""), rules);
    let fragment = respell_path(url.fragment().unwrap_or(""), b"?", rules);
    let route = fragment.split(":~:").next()?;
    if rules.keep_fragment && !fragment.is_empty() {
        form += &format!("#{fragment}");
    } else if rules.keep_routes
        && route.starts_with(['/', '!'])
        && !["/", "!", "!/"].contains(&route)
    {
        form += &format!("#{route}");
    }
    Some(form)
}

fn without_endings<'a>(path: &'a str, rules: &PageRules) -> &'a str {
    let path =
        if rules.strip_trailing_slash || path == "/" { path.trim_end_matches('/') } else { path };
    let segment = path.rsplit('/').next().unwrap().to_ascii_lowercase();
    let folder_len = path.len() - segment.len();
    let extensions = rules.strip_extensions.iter().map(|name| format!(".{}", name.to_lowercase()));
    let stems = extensions.filter_map(|extension| segment.strip_suffix(&extension));
    if rules.strip_index && INDEX_PAGES.split(' ').any(|name| name == segment) {
        without_endings(&path[..folder_len], rules)
    } else if let Some(stem) = stems.filter(|stem| !["", ".", ".."].contains(stem)).min() {
        without_endings(&path[..folder_len + stem.len()], rules)
    } else {
        path
    }
}

fn without_path_params(path: String, rules: &PageRules) -> String {
    let is_stripped = |parameter: &str| {
        let name = parameter
            .split_once('=')
            .map(|(name, _)| percent_decode(name.as_bytes()).collect::<Vec<_>>());
        name.is_some_and(|name| {
            rules.strip_path_params.iter().any(|ours| ours.as_bytes().eq_ignore_ascii_case(&name))
        })
    };
    if rules.strip_path_params.is_empty() {
        return path;
    }
    let segments = path.split('/').map(|segment| {
        let pieces =
            segment.split(';').enumerate().filter(|&(at, piece)| at == 0 || !is_stripped(piece));
        pieces.map(|(_, piece)| piece).collect::<Vec<_>>().join(";")
    });
    let stripped = hide_drive_letters(&segments.collect::<Vec<_>>().join("/"));
    respell_path(Url::parse(&format!("http://a{stripped}")).unwrap().path(), b"", rules)
}

fn trim(text: &str) -> Result<&str, UrlError> {
    let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
    let mut text = text.trim_matches(is_space);
    for marks in [['"', '"'], ['<', '>']] {
        if let Some(inside) =
            text.strip_prefix(marks[0]).and_then(|text| text.strip_suffix(marks[1]))
            && !inside.contains(marks)
        {
            text = inside.trim_matches(is_space);
            break;
        }
    }
    match text {
        "" => Err(UrlError::Empty),
        _ if text.starts_with('#') => Err(UrlError::Comment),
        _ if text.contains('\0') => Err(UrlError::Nul),
        _ if text.contains('\t') => Err(UrlError::Tab),
        _ if text.contains(|c: char| c.is_ascii_control()) => Err(UrlError::Control),
        _ => Ok(text),
    }
}

fn scheme_of(text: &str) -> Option<(String, &str)> {
    let (scheme, rest) = text.split_once(':')?;
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    is_scheme.then(|| (scheme.to_ascii_lowercase(), rest))
}

/// The URL and, if the text began with its host, that host as written.
fn parse(text: &str) -> Option<(Url, Option<&str>)> {
    let (scheme, rest) = match scheme_of(text) {
        Some((scheme, rest)) if SPECIAL.contains(&scheme.as_str()) => {
            (scheme, rest.trim_start_matches(['/', '\\']))
        }
        Some((scheme, rest)) if scheme.len() > 1 && rest.starts_with("//") => {
            ("http".into(), &rest[2..])
        }
        _ => ("http".into(), text.strip_prefix("//").unwrap_or(text)),
    };
    let (authority, tail) = rest.split_at(rest.find(['/', '\\', '?', '#']).unwrap_or(rest.len()));
    let credentials = authority.rsplit_once('@').map(|(credentials, _)| credentials);
    if authority.is_empty()
        || authority.len() > 1024
        || credentials.is_some_and(|text| text.contains([' ', ',', ';', '|', '"']))
    {
        return None;
    }
    let mut bare_host = None;
    if rest.len() == text.len() {
        let without_port = authority.trim_end_matches(|c: char| c.is_ascii_digit());
        bare_host = Some(without_port.strip_suffix(':').unwrap_or(authority));
        if credentials.is_some() || authority.ends_with(':') {
            return None;
        }
    }
    let authority = hide_punycode(authority)?;
    let url = Url::parse(&format!("{scheme}://{authority}{}", hide_drive_letters(tail))).ok()?;
    Some((url, bare_host))
}

fn resolve(link: &str, base: &str) -> Option<Url> {
    let base = parse(base)?.0;
    let relative = match scheme_of(link) {
        Some((scheme, rest)) if scheme == base.scheme() => rest,
        Some((scheme, rest)) if SPECIAL.contains(&scheme.as_str()) || rest.starts_with("//") => {
            return Some(parse(link)?.0);
        }
        Some(_) => return None,
        None => link,
    };
    if relative.len() - relative.trim_start_matches(['/', '\\']).len() >= 2 {
        return Some(parse(&format!("{}:{relative}", base.scheme()))?.0);
    }
    base.join(&format!("{}:{}", base.scheme(), hide_drive_letters(relative))).ok()
}

/// The `url` crate will not let `..` remove a segment such as `c:`. An escaped letter means the
/// same under the rules, and stops it from seeing one.
fn hide_drive_letters(tail: &str) -> String {
    let (path, rest) = tail.split_at(tail.find(['?', '#']).unwrap_or(tail.len()));
    let mut hidden = String::with_capacity(tail.len());
    for segment in path.split_inclusive(['/', '\\']) {
        match segment.as_bytes() {
            [letter, b':' | b'|', ..] if letter.is_ascii_alphabetic() => {
                hidden.extend([percent_encode_byte(*letter), &segment[1..]])
            }
            _ => hidden += segment,
        }
    }
    hidden + rest
}

/// The `url` crate checks the punycode in an ASCII host, which the standard only lower-cases. No
/// good host has a `~`, so that can stand in for a dash.
fn hide_punycode(authority: &str) -> Option<String> {
    let address = authority.rsplit('@').next()?;
    let (host, port) = address.split_at(address.rfind(':').unwrap_or(address.len()));
    let decoded = percent_decode(host.as_bytes()).decode_utf8_lossy().to_ascii_lowercase();
    if Host::parse(host).is_ok_and(|host| host.to_string().contains('~')) || decoded.contains('~') {
        return None;
    }
    let is_name = decoded.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    Some(if is_name && !host.is_empty() {
        decoded.replace("xn--", "xn~-") + port
    } else {
        authority.to_owned()
    })
}

fn host(url: &Url, bare_host: Option<&str>) -> Option<String> {
    match url.host()? {
        Host::Domain(name) => {
            let name = &name.strip_suffix('.').unwrap_or(name).replace("xn~-", "xn--");
            let is_label = |label: &str| {
                !label.is_empty()
                    && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
            };
            let is_plainly_host = bare_host.is_none() || name.contains('.') || name == "localhost";
            (name.len() <= 253 && name.split('.').all(is_label) && is_plainly_host)
                .then(|| name.to_owned())
        }
        Host::Ipv4(address) => Some(address.to_string())
            .filter(|normal| bare_host.is_none_or(|written| written == normal)),
        address @ Host::Ipv6(_) => Some(address.to_string()),
    }
}

fn respell_path(path: &str, also_literal: &[u8], rules: &PageRules) -> String {
    let is_plain = |byte: u8| {
        byte.is_ascii_alphanumeric() || UNRESERVED_MARKS.contains(&byte) || b"!'()*".contains(&byte)
    };
    let (mut rest, mut respelled) = (path.as_bytes(), String::new());
    while let Some(&first) = rest.first() {
        let escape = rest
            .get(..3)
            .filter(|three| first == b'%' && three[1..].iter().all(u8::is_ascii_hexdigit));
        let byte = escape.map_or(first, |three| percent_decode(three).next().unwrap());
        if is_plain(byte)
            || (escape.is_none() && (b"$&+,;=:@/".contains(&byte) || also_literal.contains(&byte)))
        {
            respelled.push(char::from(if rules.keep_case {
                byte
            } else {
                byte.to_ascii_lowercase()
            }));
        } else {
            respelled += &percent_encode_byte(byte).to_ascii_lowercase();
        }
        rest = &rest[escape.map_or(1, <[u8]>::len)..];
    }
    respelled
}

fn query(query: &str, rules: &PageRules) -> String {
    let decode = |text: &str| {
        let bytes: Vec<u8> = percent_decode(text.replace('+', " ").as_bytes()).collect();
        if rules.keep_case { bytes } else { bytes.to_ascii_lowercase() }
    };
    let encode = |bytes: &[u8], hex_case: fn(&str) -> String| {
        let pieces = percent_encoding::percent_encode(bytes, QUERY_ESCAPED);
        pieces.fold(String::new(), |text, piece| {
            if piece.starts_with('%') { text + &hex_case(piece) } else { text + piece }
        })
    };
    let mut pairs: Vec<_> = query
        .split('&')
        .filter(|piece| !piece.is_empty())
        .map(|piece| piece.split_once('=').unwrap_or((piece, "")))
        .map(|(key, value)| (decode(key), decode(value)))
        .filter(|(key, _)| keeps(key, rules))
        .map(|(key, value)| {
            (encode(&key, str::to_ascii_lowercase), encode(&value, str::to_ascii_uppercase))
        })
        .collect();
    pairs.sort();
    let pairs: Vec<_> = pairs.iter().map(|(key, value)| format!("{key}={value}")).collect();
    if pairs.is_empty() { String::new() } else { format!("?{}", pairs.join("&")) }
}

fn keeps(key: &[u8], rules: &PageRules) -> bool {
    let matches = |name: &str| match name.strip_suffix('*') {
        Some(stem) => {
            key.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem.as_bytes()))
        }
        None => key.eq_ignore_ascii_case(name.as_bytes()),
    };
    let is_stripped = rules.strip_query
        || rules.strip_params.iter().any(|name| matches(name))
        || (rules.strip_tracking && TRACKING.split(' ').any(matches));
    !is_stripped
        && (rules.only_params.is_empty() || rules.only_params.iter().any(|name| matches(name)))
}
