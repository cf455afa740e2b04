//! The `rendercaps` command.

mod cli;
mod eval;

use std::panic;
use std::process::ExitCode;

fn main() -> ExitCode {
    rendercaps::init();
    let outcome = panic::catch_unwind(cli::main);
    if !matches!(outcome, Ok(status) if status == ExitCode::SUCCESS) {
        eval::pass_on_failure();
    }
    outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))
}
