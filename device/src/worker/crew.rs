//! Starting workers, and waiting for them under a deadline.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::program::Program;
use super::{Job, Listener, Sink, WORKER_ARGUMENT, Worker, child, os};
use crate::system::variables;

/// How often a waiting host looks up, to show progress and to notice a silent death.
const TICK: Duration = Duration::from_millis(50);

static RAN_IN_PROCESS: AtomicBool = AtomicBool::new(false);

/// Whether a worker has run in this process. Its thread, or a driver's, may still be running.
pub(crate) fn ran_in_process() -> bool {
    RAN_IN_PROCESS.load(Ordering::Relaxed)
}

/// Where drivers are loaded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Workers {
    /// In copies of this program, which must call [`init`](crate::init) first thing in `main`.
    #[default]
    ThisProgram,
    /// In this executable: the `rendercaps` command of the same version, or any program that
    /// calls [`init`](crate::init). For plug-ins, which have no `main`.
    Helper(PathBuf),
    /// In this process, which a driver can then crash, hang or print from.
    InProcess,
}

/// Why no worker could be run. A faulty driver is never an error: its fate is part of the answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WorkerError {
    /// The program has neither called the hook nor named a helper.
    #[error(
        "cannot start a worker: call `rendercaps::init()` first thing in `main`, or name a helper with `Workers::Helper`"
    )]
    NoHook,
    /// The operating system refused.
    #[error("cannot start a worker: {0}")]
    Start(#[from] io::Error),
    /// The helper could not be run.
    #[error("cannot start the helper {}: {source}", path.display())]
    Helper {
        /// The helper.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The program ran, but did not answer as a worker.
    #[error("the worker program {0} without answering as a rendercaps {version} worker", version = env!("CARGO_PKG_VERSION"))]
    NotAWorker(String),
}

/// What all the workers of one probe or benchmark share.
pub(crate) struct Launcher {
    workers: Workers,
    pub timeout: Duration,
    started: Instant,
    /// The variables that affect devices, as workers see them.
    pub variables: BTreeMap<String, String>,
    /// The names of the drivers that have yet to answer.
    awaited: Arc<Mutex<Vec<String>>>,
}

impl Launcher {
    pub fn new(workers: &Workers, timeout: Duration) -> Result<Self, WorkerError> {
        let mut variables = match workers {
            Workers::ThisProgram if !child::is_hooked() => return Err(WorkerError::NoHook),
            Workers::InProcess => variables::current(),
            _ => variables::original(),
        };
        // Ours are unset when empty. To a driver, an empty variable can mean "no device".
        let is_ours = |name: &str| name.starts_with("RENDERCAPS_") || name == "OPENCL_DYLIB_PATH";
        variables.retain(|name, value| !(value.is_empty() && is_ours(name)));
        let workers = workers.clone();
        Ok(Self { workers, timeout, started: Instant::now(), variables, awaited: Arc::default() })
    }

    pub fn is_isolated(&self) -> bool {
        !matches!(self.workers, Workers::InProcess)
    }

    pub fn awaited(&self) -> Vec<String> {
        self.awaited.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn crew(&self) -> Crew<'_> {
        let (bell, ringing) = channel();
        Crew { launcher: self, bell, ringing }
    }
}

/// The workers that one thread starts and waits for.
pub(crate) struct Crew<'a> {
    pub launcher: &'a Launcher,
    bell: Sender<()>,
    ringing: Receiver<()>,
}

impl Crew<'_> {
    /// Starts `job` with the variables in `environment` changed.
    pub fn start<L: Listener>(
        &self,
        job: Job,
        environment: &[(&str, &str)],
    ) -> Result<Worker<L>, WorkerError> {
        let program = match &self.launcher.workers {
            Workers::ThisProgram => child::this_program()?,
            Workers::Helper(path) => Program::at(path),
            Workers::InProcess => {
                RAN_IN_PROCESS.store(true, Ordering::Relaxed);
                let (answers, channel) = io::pipe()?;
                std::thread::Builder::new().spawn(move || {
                    let mut sink = Sink::new(channel);
                    job.run(&mut sink);
                    sink.end();
                })?;
                return Ok(Worker::attend(None, answers, self.bell.clone())?);
            }
        };
        let (answers, channel) = io::pipe()?;
        let mut command = Command::new(&program.file);
        command.args(&program.arguments);
        command.arg(WORKER_ARGUMENT).arg(serde_json::to_string(&job).map_err(io::Error::other)?);
        command.stdin(Stdio::piped()).stdout(channel).stderr(Stdio::piped());
        variables::restore_for(&mut command);
        command.envs(environment.iter().copied());
        os::detach(&mut command);
        let process = command.spawn().map_err(|source| match self.launcher.workers {
            Workers::Helper(_) => WorkerError::Helper { path: program.file, source },
            _ => io::Error::new(source.kind(), format!("{}: {source}", program.file.display()))
                .into(),
        })?;
        Ok(Worker::attend(Some(process), answers, self.bell.clone())?)
    }

    /// The time since the launcher's start.
    pub fn elapsed(&self) -> Duration {
        self.launcher.started.elapsed()
    }

    /// Waits until `awaited` names nothing more, or until the deadline. The names are what a user
    /// is shown meanwhile.
    pub fn wait(&self, awaited: impl FnMut() -> Vec<String>) {
        self.wait_until(self.launcher.timeout, awaited);
    }

    /// As [`wait`](Self::wait), but at most until `limit` after the launcher's start.
    pub fn wait_until(&self, limit: Duration, mut awaited: impl FnMut() -> Vec<String>) {
        let mut shown = Vec::new();
        loop {
            let left = limit.min(self.launcher.timeout).saturating_sub(self.elapsed());
            let names = if left.is_zero() { Vec::new() } else { awaited() };
            if names != shown {
                let mut all = self.launcher.awaited.lock().unwrap_or_else(PoisonError::into_inner);
                all.retain(|name| !shown.contains(name));
                all.extend(names.iter().cloned());
                shown = names;
            }
            if shown.is_empty() {
                return;
            }
            let _ = self.ringing.recv_timeout(left.min(TICK));
        }
    }
}
