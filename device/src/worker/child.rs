//! The worker's side: the hook that turns a process into a worker.

use std::io::{self, Read};
use std::sync::OnceLock;

use super::program::Program;
use super::{Job, Sink, WORKER_ARGUMENT, WorkerError, os};
use crate::backend::library::spawn_before_loading;

/// Set by the hook.
static THIS_PROGRAM: OnceLock<io::Result<Program>> = OnceLock::new();

/// The hook to call first thing in `main`.
///
/// rendercaps loads drivers in copies of the running program, so that a driver that crashes or
/// hangs cannot take the program down. In such a copy this call does the work and never returns.
/// Otherwise it returns at once.
pub fn init() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == WORKER_ARGUMENT) {
        let job = arguments.next().unwrap_or_default();
        // A panic must not unwind into the host's own `main`.
        let outcome = std::panic::catch_unwind(|| serve(job.as_encoded_bytes()));
        os::leave(if matches!(outcome, Ok(Ok(()))) { 0 } else { 1 });
    }
    THIS_PROGRAM.get_or_init(Program::running);
}

pub(super) fn is_hooked() -> bool {
    THIS_PROGRAM.get().is_some()
}

pub(super) fn this_program() -> Result<Program, WorkerError> {
    match THIS_PROGRAM.get().ok_or(WorkerError::NoHook)? {
        Ok(program) => Ok(program.clone()),
        Err(error) => Err(io::Error::new(error.kind(), error.to_string()).into()),
    }
}

fn serve(job: &[u8]) -> io::Result<()> {
    let job: Job = serde_json::from_slice(job)?;
    #[cfg(unix)]
    os::reset_signals()?;
    let (mut lifeline, channel) = os::take_standard_streams()?;
    let watcher = spawn_before_loading(move || {
        // The host never writes, so this returns when its end closes.
        let _ = lifeline.read_exact(&mut [0]);
        os::leave_with_descendants();
    })?;
    let mut sink = Sink::new(channel);
    job.run(&mut sink);
    os::close_driver_output()?;
    sink.end();
    // Leaving now would start teardown on the very core where the host has just been woken, and
    // cost it milliseconds. The host ends this process once it has the answer.
    let _ = watcher.join();
    Ok(())
}
