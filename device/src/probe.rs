//! Probing this machine: every backend side by side, under one deadline.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use crate::text::printable;
use crate::worker::{Launcher, WorkerError, Workers};
use crate::{Backend, Inventory, system};

/// How long a driver may take before a user is told that it is being waited for.
const NOTICEABLE: Duration = Duration::from_millis(500);
/// The drivers decide how long a probe takes, so on a small machine their workers get the cores
/// first. Our own fact-finding starts after this, or as soon as one backend is done.
const HEAD_START: Duration = Duration::from_millis(5);

/// Told what is being waited for or worked on, whenever that may have changed.
#[derive(Clone)]
pub(crate) struct Progress(pub Arc<dyn Fn(&str) + Send + Sync>);

impl Default for Progress {
    fn default() -> Self {
        Self(Arc::new(|_| {}))
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Progress")
    }
}

/// How to probe this machine.
#[derive(Clone, Debug)]
pub struct Probe {
    backends: Vec<Backend>,
    timeout: Duration,
    workers: Workers,
    progress: Progress,
}

impl Default for Probe {
    fn default() -> Self {
        Self {
            backends: Backend::ALL.to_vec(),
            timeout: Duration::from_secs(20),
            workers: Workers::default(),
            progress: Progress::default(),
        }
    }
}

impl Probe {
    /// Every backend, in copies of this program, within 20 seconds.
    pub fn new() -> Self {
        Self::default()
    }

    /// Probes only these. The drivers of the others are not loaded.
    pub fn backends(mut self, backends: &[Backend]) -> Self {
        self.backends =
            Backend::ALL.iter().copied().filter(|backend| backends.contains(backend)).collect();
        self
    }

    /// How long the whole probe may take. A driver that has not answered by then has timed out.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Where drivers are loaded.
    pub fn workers(mut self, workers: Workers) -> Self {
        self.workers = workers;
        self
    }

    /// Calls `show` with the names of the drivers that are being waited for, while they are slow.
    pub fn on_progress(mut self, show: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.progress = Progress(Arc::new(show));
        self
    }

    /// Asks the drivers. It creates no context, and unless the workers are
    /// [`InProcess`](Workers::InProcess) it loads no driver in this process.
    pub fn run(&self) -> Result<Inventory, WorkerError> {
        let started = Instant::now();
        let launcher = &Launcher::new(&self.workers, self.timeout)?;
        let mut inventory = Inventory {
            origin_version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            backends: self.backends.clone(),
            workers: Some(self.workers.clone()),
            ..Inventory::default()
        };
        thread::scope(|scope| {
            let (finished, all_done) = channel();
            let spawn = |backend: &Backend| {
                let (implementation, finished) = (backend.implementation(), finished.clone());
                thread::Builder::new().spawn_scoped(scope, move || {
                    let found = implementation.probe(&launcher.crew());
                    let _ = finished.send(());
                    found
                })
            };
            let (local, with_drivers): (Vec<_>, Vec<_>) =
                self.backends.iter().partition(|backend| **backend == Backend::Cpu);
            let threads = with_drivers.into_iter().map(spawn).collect::<Result<Vec<_>, _>>()?;
            drop(finished);

            let _ = all_done.recv_timeout(HEAD_START);
            inventory.system = system::collect(&launcher.variables);
            for backend in local {
                inventory.absorb(backend.implementation().probe(&launcher.crew())?);
            }
            while all_done.recv_timeout(NOTICEABLE) != Err(RecvTimeoutError::Disconnected) {
                let awaited = launcher.awaited();
                if started.elapsed() >= NOTICEABLE && !awaited.is_empty() {
                    (self.progress.0)(&printable(&format!("waiting for {}", awaited.join(", "))));
                }
            }
            for thread in threads {
                inventory.absorb(
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                );
            }
            Ok::<_, WorkerError>(())
        })?;
        inventory.summarize();
        inventory.share_display_use();
        for driver in &inventory.drivers {
            let level = if driver.is_dangerous() { log::Level::Warn } else { log::Level::Info };
            let line = format_args!(
                "{} driver {}: {} {}",
                driver.backend, driver.name, driver.status, driver.message
            );
            log::log!(level, "{}", printable(line.to_string().trim_end()));
        }
        log::info!("probed {} devices in {:.1?}", inventory.devices.len(), started.elapsed());
        Ok(inventory)
    }
}

impl Inventory {
    /// Adds what one backend found.
    fn absorb(&mut self, mut found: Inventory) {
        for position in found.devices.iter_mut().filter_map(|device| device.platform.as_mut()) {
            *position += self.platforms.len();
        }
        self.drivers.append(&mut found.drivers);
        self.platforms.append(&mut found.platforms);
        self.devices.append(&mut found.devices);
        if !found.loader.is_empty() {
            self.loader = found.loader;
        }
    }

    /// OpenCL has no query for display use, but the kernel or NVML may know it for the same address.
    fn share_display_use(&mut self) {
        let by_kernel = self
            .system
            .controllers
            .iter()
            .filter_map(|controller| Some((controller.pci, controller.display?)));
        let by_driver = self
            .devices
            .iter()
            .filter_map(|device| Some((device.pci?, device.properties.flag("DISPLAY_ACTIVE")?)));
        let known: HashMap<_, _> = by_kernel.chain(by_driver).collect();
        for device in &mut self.devices {
            if let Some(&active) = device.pci.and_then(|address| known.get(&address)) {
                device.properties.set("DISPLAY_ACTIVE", active);
                device.summarize();
            }
        }
    }
}
