//! The groups of flags that several subcommands share.

mod database;
mod format;
mod input;
mod records;
mod rules;

pub use database::Database;
pub use format::{FORMATS, FormatOption};
pub use input::{FileArgs, InputOptions, NothingToRead, parse_column};
pub use records::{RecordArgs, arguments_named};
pub use rules::{RuleOptions, SiteOption};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// A value of the library's, with its name and help on the command line.
pub type Choice<T> = (&'static str, T, &'static str);

/// A parser for one of `choices`. It stands in for `ValueEnum`, which would tie the library to clap.
pub fn one_of<T: Clone + Send + Sync + 'static>(
    choices: &'static [Choice<T>],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(
        choices.iter().map(|(name, _, help)| PossibleValue::new(name).help(help)),
    )
    .map(|given| {
        let choice = choices.iter().find(|(name, ..)| *name == given);
        choice.expect("clap has checked the name").1.clone()
    })
}
