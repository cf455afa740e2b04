//! Drivers crash, hang, call `exit` and print, so they are loaded only in worker processes.
//!
//! The host starts a worker with a [`Job`] on its command line. The worker answers in frames on
//! what was its standard output, after pointing that stream at its standard error, which the host
//! keeps as evidence. Its standard input is a lifeline: when that closes, the host is gone.

mod child;
mod crew;
mod handle;
mod os;
mod program;
mod wire;

use serde::{Deserialize, Serialize};

pub use child::init;
pub(crate) use crew::{Crew, Launcher, ran_in_process};
pub use crew::{WorkerError, Workers};
pub(crate) use handle::{Ending, Fate, Listener, Worker};
pub(crate) use wire::Sink;

use crate::{Backend, bench};

/// The first argument of a worker. The job follows it.
const WORKER_ARGUMENT: &str = "--rendercaps-worker";

/// What one worker is to do.
#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    /// A request in the backend's own terms.
    Probe(Backend, serde_json::Value),
    Bench(bench::Request),
}

impl Job {
    fn run(self, sink: &mut Sink) {
        match self {
            Self::Probe(backend, request) => backend.implementation().serve(request, sink),
            Self::Bench(request) => bench::serve(&request, sink),
        }
    }
}
