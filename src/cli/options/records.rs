//! The arguments and flags of a command that answers each record.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::NonEmptyStringValueParser;

use super::InputOptions;
use crate::cli::formats::{Inputs, Purpose, Request};
use crate::cli::job::Job;
use crate::cli::records::Answers;
use crate::cli::terminal::{file_name, quoted};

const LIST_EXTENSIONS: [&str; 8] =
    [".txt", ".csv", ".tsv", ".log", ".gz", ".xml", ".json", ".jsonl"];

#[derive(clap::Args)]
pub struct RecordArgs {
    /// Used instead of the lines of standard input; with --column or --from, files to read
    #[arg(value_name = "URL")]
    arguments: Vec<OsString>,
    /// Arguments that are never taken for a file's or a command's name
    #[arg(last = true, value_name = "URL", hide = true)]
    protected: Vec<OsString>,
    #[command(flatten)]
    options: InputOptions,
    /// Print the answer, a tab and the input
    #[arg(short, long, conflicts_with_all = ["json", "column"], help_heading = "Output")]
    with_input: bool,
    /// Print a JSON object on each line, with every value as a string
    #[arg(long, conflicts_with = "column", help_heading = "Output")]
    pub json: bool,
    /// The name of the added column or member
    #[arg(long = "as", value_name = "NAME", value_parser = NonEmptyStringValueParser::new(), requires = "column", help_heading = "Output")]
    added_name: Option<String>,
}

impl RecordArgs {
    /// The first argument, unless it is a file or follows `--`.
    pub fn first_url(&self) -> Option<&OsStr> {
        self.arguments
            .first()
            .map(OsString::as_os_str)
            .filter(|text| !self.options.reads_files() || !Path::new(text).exists())
    }

    /// A job that gives `answers`. A table gains a column for them, by default named `added_name`.
    pub fn job(&self, request: Request, added_name: &str, answers: Answers) -> Result<Job> {
        let purpose = match (self.json, self.with_input) {
            (true, _) => Purpose::AnswerAsJson,
            (_, true) => Purpose::AnswerWithInput,
            _ => Purpose::Answer(self.added_name.as_deref().unwrap_or(added_name).to_owned()),
        };
        Ok(Job { answers, ..self.options.job(request, purpose, self.inputs()?) })
    }

    fn inputs(&self) -> Result<Inputs> {
        let all = self.arguments.iter().chain(&self.protected);
        if self.options.reads_files() || all.clone().next().is_none() {
            return self.options.files(&all.map(PathBuf::from).collect::<Vec<_>>());
        }
        if let Some(name) = self.arguments.iter().find(|argument| looks_like_file(argument)) {
            let shown = file_name(name.as_ref());
            bail!(
                "{} looks like a file: to read it, write `-i {shown}`; to use the name itself, write `-- {shown}`",
                quoted(name.as_encoded_bytes())
            );
        }
        ensure!(
            self.options.input.is_empty(),
            "give arguments or -i, not both; repeat -i for each file"
        );
        Ok(Inputs::Arguments(all.map(|argument| argument.as_encoded_bytes().to_vec()).collect()))
    }
}

fn looks_like_file(argument: &OsStr) -> bool {
    let name = argument.to_string_lossy().to_ascii_lowercase();
    let is_bare = !name.contains(['/', '\\', '?', '#', ':']);
    // A pipe counts too, since `pageid <(…)` means to read one.
    let names_file = Path::new(argument).metadata().is_ok_and(|metadata| !metadata.is_dir());
    (is_bare && LIST_EXTENSIONS.iter().any(|extension| name.ends_with(extension))) || names_file
}

/// Renames the arguments in a command's help.
pub fn arguments_named(name: &'static str) -> impl FnMut(clap::Arg) -> clap::Arg {
    move |arg| if arg.is_positional() { arg.value_name(name) } else { arg }
}
