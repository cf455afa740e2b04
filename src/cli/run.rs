//! `rendercaps run`.

use std::ffi::OsString;
use std::io;
use std::process::Command;
use std::time::Duration;

use super::arguments::Selecting;
use super::error::name_of;
use super::select::mention_fallback;
use super::{Answer, Common, Error};

pub const EXAMPLES: &str = "\
Examples:
  rendercaps run -- blender -b scene.blend -a
  rendercaps run --count all --require 'memory>=6GiB' -- ./render

The exit status is the command's. If the command is not started, it is 1 with no such device,
2 after bad usage, 126 if it cannot be run, and 127 if it is not found.";

/// A worker that is stuck in a kernel driver never ends.
const PATIENCE_WITH_WORKERS: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selecting: Selecting,
    /// The command and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// Returns only if the command was not started.
pub(super) fn run(common: &Common, arguments: &Arguments) -> Result<Answer, Error> {
    let program = &arguments.command[0];
    let mut command = Command::new(program);
    command.args(&arguments.command[1..]);
    arguments.selecting.select(common, |selection, inventory| {
        mention_fallback(common, selection);
        selection.apply_to(&mut command, inventory);
        Ok(())
    })?;
    // The command would inherit them as children, and they may still hold its GPUs.
    rendercaps::wait_for_workers(PATIENCE_WITH_WORKERS);
    Err(Error::Run { program: name_of(program.as_ref()), cause: hand_over_to(command) })
}

/// The command takes this process's place, so its signals and its end need no passing on.
#[cfg(unix)]
fn hand_over_to(mut command: Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(&mut command)
}

/// The console sends Ctrl+C to the command too, which decides what comes of it.
#[cfg(windows)]
fn hand_over_to(mut command: Command) -> io::Error {
    if let Err(error) = ctrlc::set_handler(|| {}) {
        return io::Error::other(error);
    }
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
