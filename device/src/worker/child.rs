//! The worker's side: the hook that turns a process into a worker.

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Job, Sink, WORKER_ARGUMENT, os};
use crate::backend::library::spawn_before_loading;

static HOOKED: AtomicBool = AtomicBool::new(false);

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
    HOOKED.store(true, Ordering::Relaxed);
}

pub(super) fn is_hooked() -> bool {
    HOOKED.load(Ordering::Relaxed)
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
