//! Parsing the arguments, and help for someone who got them wrong.

use std::env;
use std::ffi::{OsStr, OsString};

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, CommandFactory, Subcommand};

use super::{Cli, Command, GROUPS, id};

/// What the command does, then an example, then the reference.
const HELP_TEMPLATE: &str =
    "{about-with-newline}\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

const MORE_HELP: &str =
    "With no command, pageid runs `id`. For a command's options, run `pageid COMMAND --help`.";

/// The definition of every flag and subcommand.
pub fn definition() -> clap::Command {
    fn with_template(command: clap::Command) -> clap::Command {
        command.help_template(HELP_TEMPLATE).mut_subcommands(with_template)
    }
    with_template(Cli::command())
}

/// The groups of commands are made only once help is asked for, which keeps start-up short.
fn matches(arguments: Vec<OsString>) -> ArgMatches {
    definition().try_get_matches_from(&arguments).unwrap_or_else(|error| match error.kind() {
        ErrorKind::DisplayHelp => with_groups(definition()).get_matches_from(arguments),
        _ => error.exit(),
    })
}

/// Makes the top level's help a list of commands in groups, with no options.
fn with_groups(root: clap::Command) -> clap::Command {
    let (header, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let mut groups = String::new();
    for (title, names) in GROUPS {
        groups += &format!("{header}{title}:{header:#}\n");
        for name in names.iter().map(|name| name.to_lowercase()) {
            let about = root.find_subcommand(&name).and_then(clap::Command::get_about);
            groups +=
                &format!("  {literal}{name:<12}{literal:#}{}\n", about.expect("each has one"));
        }
        groups.push('\n');
    }
    root.help_template(HELP_TEMPLATE.replace("{all-args}", &(groups + MORE_HELP)))
        .override_usage("pageid [OPTIONS] [URL]...\n       pageid <COMMAND>")
        .mut_subcommands(|command| command.hide(true))
}

/// Parses the process's arguments, or exits with help or a usage error.
pub(super) fn parse() -> Cli {
    let cli: Cli =
        clap::FromArgMatches::from_arg_matches_mut(&mut matches(env::args_os().collect()))
            .unwrap_or_else(|error| error.exit());
    if cli.command.is_none() {
        refuse_command_name(&cli.id);
    }
    cli
}

/// `pageid canno URL` and `pageid -w canon URL` would otherwise take the word for a URL.
fn refuse_command_name(args: &id::Args) {
    let is_word = |text: &&str| {
        text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_lowercase()) && *text != "localhost"
    };
    let Some(word) = args.records.first_url().and_then(OsStr::to_str).filter(is_word) else {
        return;
    };
    let commands = Command::augment_subcommands(clap::Command::new("pageid"));
    if commands.find_subcommand(word).is_some() {
        let advice = format!(
            "options go after the command, as in `pageid {word} [OPTIONS]`; a URL goes after `--`\n"
        );
        clap::Error::raw(ErrorKind::InvalidSubcommand, advice).exit();
    }
    if !args.rules.take_any_word()
        && let Err(error) = commands.try_get_matches_from(["pageid", word])
        && error.get(ContextKind::SuggestedSubcommand).is_some()
    {
        error.exit();
    }
}

/// Shows the short help of the command that was run, for someone who gave it nothing to read.
pub fn exit_with_short_help() -> ! {
    matches(env::args_os().chain(["-h".into()]).collect());
    // After `--`, `-h` is an argument like any other.
    matches(vec!["pageid".into(), "-h".into()]);
    unreachable!("clap exits after printing help")
}

#[cfg(test)]
mod tests {
    #[test]
    fn flag_definitions_are_consistent() {
        super::definition().debug_assert();
    }
}
