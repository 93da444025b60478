//! The `pageid` command.

fn main() -> std::process::ExitCode {
    pageid::run_command_line()
}
