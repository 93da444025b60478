//! The `pageid` command.

mod cli;

use std::io;
use std::process::ExitCode;

use cli::Status;

fn main() -> ExitCode {
    let status = cli::parse().run().unwrap_or_else(|error| {
        let is_closed_pipe = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
        if error.chain().filter_map(|cause| cause.downcast_ref()).any(is_closed_pipe) {
            return Status::Success;
        }
        cli::warn(format_args!("{error:#}"));
        Status::Failure
    });
    ExitCode::from(status as u8)
}
