//! Rules files: a team's options in TOML, with a table for each host that needs others.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::options::{HostTable, HostTables, OPTIONS, Setting};
use super::page::table_host;
use super::{PageRules, Rules};

/// What is wrong with a rules file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct RulesFileError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

/// A cause, and where in the text it lies.
type Fault = (Range<usize>, String);
type Value<'a> = Spanned<DeValue<'a>>;

impl Rules {
    /// Reads a rules file.
    ///
    /// ```
    /// let rules = pageid::Rules::from_toml(r#"
    ///     strip-tracking = true
    ///
    ///     [host."video.example"]
    ///     keep-case = true
    ///     only-param = ["v"]
    /// "#)?;
    /// let mut identifier = pageid::Identifier::new(&rules);
    /// let form = identifier.canonical("m.video.example/watch?t=9&v=aBc");
    /// assert_eq!(form, Ok(&b"m.video.example/watch?v=aBc"[..]));
    /// # Ok::<(), pageid::RulesFileError>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self, RulesFileError> {
        let table = DeTable::parse(text)
            .map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()));
        table.and_then(|table| read_file(table.get_ref())).map_err(|(span, cause)| {
            let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
            RulesFileError { line, cause }
        })
    }
}

fn read_file(file: &DeTable) -> Result<Rules, Fault> {
    let mut rules = PageRules::default();
    for (key, value) in file {
        match (key.get_ref().as_ref(), value.get_ref().as_str()) {
            ("host", _) | ("rules", Some("page")) => {}
            ("rules", Some("php")) if file.len() == 1 => return Ok(Rules::Php),
            ("rules", Some("php")) => {
                return Err((key.span(), "the PHP rules take no other key".into()));
            }
            ("rules", _) => return Err(wrong_type("rules", value, r#""page" or "php""#)),
            ("base", url) => {
                let url = url.ok_or_else(|| wrong_type("base", value, "a URL in quotes"))?;
                rules.base =
                    Some(url.parse().map_err(|error| (value.span(), format!("base has {error}")))?);
            }
            (name, _) => _ = set(&mut rules, name, key.span(), value)?,
        }
    }
    if let Some(hosts) = file.get("host") {
        let tables = Arc::new(read_hosts(hosts)?);
        rules.hosts =
            (!tables.is_empty()).then(|| Arc::new(HostTables { top: rules.clone(), tables }));
    }
    Ok(Rules::Page(rules))
}

fn read_hosts(tables: &Value) -> Result<BTreeMap<String, HostTable>, Fault> {
    let not_a_table =
        |value| wrong_type("host", value, r#"a table for each host, as in [host."example.com"]"#);
    let mut hosts = BTreeMap::new();
    for (name, table) in tables.get_ref().as_table().ok_or_else(|| not_a_table(tables))? {
        let mut options = HostTable::default();
        for (key, value) in table.get_ref().as_table().ok_or_else(|| not_a_table(table))? {
            // Without quotes, each label of a host is a table inside the last.
            if value.get_ref().is_table() {
                return Err(not_a_table(value));
            }
            options.is_set[set(&mut options.own, key.get_ref(), key.span(), value)?] = true;
        }
        let fault = |cause: &str| (name.span(), format!("{:?} {cause}", name.get_ref()));
        let host = table_host(name.get_ref())
            .ok_or_else(|| fault("is no host; give one with no scheme, port or *"))?;
        if hosts.insert(host, options).is_some() {
            return Err(fault("has two tables, since case and a leading www. are ignored"));
        }
    }
    Ok(hosts)
}

/// Returns the index of the option.
fn set(rules: &mut PageRules, name: &str, at: Range<usize>, value: &Value) -> Result<usize, Fault> {
    let flag = || value.get_ref().as_bool().ok_or_else(|| wrong_type(name, value, "true or false"));
    let names = || -> Result<Vec<String>, Fault> {
        let not_names = |value| wrong_type(name, value, r#"a list of names, as in ["a", "b"]"#);
        let items = value.get_ref().as_array().ok_or_else(|| not_names(value))?.iter();
        items
            .map(|item| item.get_ref().as_str().map(str::to_owned).ok_or_else(|| not_names(item)))
            .collect()
    };
    let index = OPTIONS.iter().position(|&(option, _)| option == name);
    let index = index.ok_or_else(|| (at, format!("unknown key {name:?}")))?;
    match OPTIONS[index].1 {
        Setting::Flag(place) => *place(rules) = flag()?,
        Setting::Names(place) => *place(rules) = names()?,
    }
    Ok(index)
}

fn wrong_type(name: &str, value: &Value, wanted: &str) -> Fault {
    (value.span(), format!("{name} takes {wanted}"))
}
