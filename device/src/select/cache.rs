//! Scores on disk. Whatever goes wrong here costs only the time to measure again.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::failures::{has_failed_since, outdate_score};
use super::folder::{Folder, digest};
use crate::{Benchmark, Device, Inventory, Measurement, bench, system};

const FILE: &str = "scores";
const FORMAT_VERSION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
struct Scores {
    format_version: u32,
    devices: BTreeMap<String, Entry>,
}

pub(super) struct Cache<'a> {
    benchmark: &'a Benchmark,
    inventory: &'a Inventory,
    folder: Option<Folder>,
    entries: BTreeMap<String, Entry>,
    /// `Some` once locking was tried. The lock is held until the cache is dropped.
    lock: Option<io::Result<File>>,
}

/// Seconds since 1970.
pub(super) fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// A digest of the deadline, the variables that steer drivers or their compilers, and the limits
/// on memory.
fn conditions(benchmark: &Benchmark, inventory: &Inventory) -> String {
    let for_compilers = ["HOME", "PATH", "TMPDIR", "TEMP", "XDG_CACHE_HOME", "POCL_CACHE_DIR"]
        .map(std::env::var_os);
    let address_space = cfg_select! {
        unix => nix::sys::resource::getrlimit(nix::sys::resource::Resource::RLIMIT_AS).ok(),
        _ => None::<u64>,
    };
    let limits = (benchmark.timeout, system::memory_limit(), address_space);
    digest((limits, &inventory.system.variables, for_compilers))
}

impl<'a> Cache<'a> {
    pub fn open(benchmark: &'a Benchmark, inventory: &'a Inventory) -> Self {
        let folder = benchmark.cache_folder.clone().or_else(system::cache_folder).map(Folder::new);
        let mut cache = Self { benchmark, inventory, folder, entries: BTreeMap::new(), lock: None };
        cache.reload();
        cache
    }

    fn reload(&mut self) {
        let scores: Option<Scores> = self.folder.as_ref().and_then(|folder| folder.read(FILE));
        self.entries = scores
            .filter(|scores| scores.format_version == FORMAT_VERSION)
            .unwrap_or_default()
            .devices;
        self.entries.retain(|_, entry| entry.is_worth_keeping(now()));
    }

    fn key(&self, device: &Device) -> String {
        let platform = self
            .inventory
            .platform_of(device)
            .and_then(|platform| platform.properties.text("CL_PLATFORM_VERSION"));
        // An unoptimised build's native score says nothing about an optimised one's.
        let build = if cfg!(debug_assertions) && device.backend == crate::Backend::Cpu {
            "debug"
        } else {
            ""
        };
        let (version, units) =
            (bench::VERSION.to_string(), device.compute_units.unwrap_or(0).to_string());
        let driver =
            device.driver_version.as_deref().or_else(|| device.properties.text("CUDA_VERSION"));
        [
            Some(&*version),
            Some(&device.id),
            Some(&device.name),
            device.uuid(),
            driver,
            platform,
            Some(&units),
            Some(build),
        ]
        .map(Option::unwrap_or_default)
        .join("|")
    }

    /// The device's entry, unless it is a score from before a failure, or a failure under other
    /// conditions.
    fn entry(&self, device: &Device) -> Option<&Entry> {
        let entry = self.entries.get(&self.key(device))?;
        let applies = match entry.outcome {
            Ok(_) => !has_failed_since(device, entry.measured_at),
            Err(_) => entry.conditions == conditions(self.benchmark, self.inventory),
        };
        applies.then_some(entry)
    }

    /// The device's entry, if it still stands.
    pub fn get(&self, device: &Device) -> Option<Entry> {
        self.entry(device).filter(|entry| entry.stands(now())).cloned()
    }

    /// Waits until no other process on this machine is measuring, so that simultaneous first runs
    /// measure once and never disturb each other. Then it reads the entries again.
    pub fn lock(&mut self) {
        if self.lock.is_some() {
            return;
        }
        if let Err(error) = self.lock.insert(self.acquire()) {
            log::info!("the score cache is not locked: {error}");
        }
        self.reload();
    }

    fn acquire(&self) -> io::Result<File> {
        let folder =
            self.folder.as_ref().ok_or_else(|| io::Error::other("there is no cache folder"))?;
        let file = folder.lock_file()?;
        // The holder has a deadline for each device, but it may have been stopped.
        let (waiting, patience) = (
            Instant::now(),
            self.benchmark.timeout.saturating_mul(self.inventory.devices.len() as u32),
        );
        loop {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) if waiting.elapsed() < patience => {
                    (self.benchmark.progress.0)("waiting for another process that is measuring");
                    std::thread::sleep(Duration::from_millis(20));
                }
                outcome => return Ok(outcome.map(|()| file)?),
            }
        }
    }

    pub fn store(&mut self, device: &Device, measurement: &Measurement) -> Entry {
        let mut entry = Entry::new(measurement, conditions(self.benchmark, self.inventory), now());
        if let Some(earlier) = self.entry(device) {
            entry.follow(earlier);
        }
        if entry.outcome.is_err() {
            outdate_score(device);
        }
        self.entries.insert(self.key(device), entry.clone());
        if let Err(error) = self.save() {
            log::info!("the score was not cached: {error}");
        }
        entry
    }

    fn save(&self) -> io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        folder
            .write(FILE, &Scores { format_version: FORMAT_VERSION, devices: self.entries.clone() })
    }
}
