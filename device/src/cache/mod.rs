//! Scores on disk. Whatever goes wrong here costs only the time to measure again.

mod entry;
mod failures;
mod folder;

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

pub(crate) use entry::{Entry, Score};
use failures::has_failed_since;
pub(crate) use failures::{also_note_failures_in, outdate_score};
use folder::{Folder, digest};
use rendercaps_model::{Device, Inventory};
use serde::{Deserialize, Serialize};

use crate::measure::Measurement;
use crate::watch::{Progress, Watch};
use crate::{kernel, system};

const FILE: &str = "scores";
const FORMAT_VERSION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
struct Scores {
    format_version: u32,
    devices: BTreeMap<String, Entry>,
}

pub(crate) struct Cache<'a> {
    timeout: Duration,
    inventory: &'a Inventory,
    folder: Option<Folder>,
    entries: BTreeMap<String, Entry>,
    /// `Some` once locking was tried. The lock is held until the cache is dropped.
    lock: Option<io::Result<File>>,
}

/// Seconds since 1970.
fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// A digest of the deadline, the variables that steer drivers or their compilers, and the limits
/// on memory.
fn conditions(timeout: Duration, inventory: &Inventory) -> String {
    let for_compilers = ["HOME", "PATH", "TMPDIR", "TEMP", "XDG_CACHE_HOME", "POCL_CACHE_DIR"]
        .map(std::env::var_os);
    let address_space = cfg_select! {
        unix => nix::sys::resource::getrlimit(nix::sys::resource::Resource::RLIMIT_AS).ok(),
        _ => None::<u64>,
    };
    let limits = (timeout, system::memory_limit(), address_space);
    digest((limits, &inventory.system.variables, for_compilers))
}

fn read_entries(folder: &Folder) -> BTreeMap<String, Entry> {
    let scores =
        folder.read::<Scores>(FILE).filter(|scores| scores.format_version == FORMAT_VERSION);
    let mut entries = scores.unwrap_or_default().devices;
    entries.retain(|_, entry| entry.is_worth_keeping(now()));
    entries
}

fn key(device: &Device, inventory: &Inventory) -> String {
    // An unoptimised build's native score says nothing about an optimised one's.
    let is_unoptimised = cfg!(debug_assertions) && !device.backend.needs_driver();
    let parts: [&str; _] = [
        &kernel::VERSION.to_string(),
        &device.id,
        &device.name,
        device.uuid().unwrap_or_default(),
        device.driver_version.as_deref().unwrap_or_default(),
        inventory.api_version_of(device).unwrap_or_default(),
        &device.compute_units.unwrap_or(0).to_string(),
        if is_unoptimised { "debug" } else { "" },
    ];
    parts.join("|")
}

/// The last score of each device that was measured undisturbed and has not failed since, by id.
/// These may be due to be measured again, but they still beat an estimate.
pub(crate) fn known_scores(inventory: &Inventory) -> HashMap<String, f64> {
    let mut scores = HashMap::new();
    for folder in failures::folders() {
        let entries = read_entries(&folder);
        for device in &inventory.devices {
            if let Some(entry) = entries.get(&key(device, inventory))
                && let Ok(score) = entry.outcome
                && !entry.busy
                && !has_failed_since(device, entry.measured_at)
            {
                scores.insert(device.id.clone(), score.rate);
            }
        }
    }
    scores
}

impl<'a> Cache<'a> {
    /// The cache in `folder` or else in the user's, for measurements that may take `timeout` each.
    pub fn open(folder: Option<PathBuf>, timeout: Duration, inventory: &'a Inventory) -> Self {
        let folder = folder.or_else(system::cache_folder).map(Folder::new);
        let mut cache = Self { timeout, inventory, folder, entries: BTreeMap::new(), lock: None };
        cache.reload();
        cache
    }

    fn reload(&mut self) {
        self.entries = self.folder.as_ref().map(read_entries).unwrap_or_default();
    }

    /// The device's entry, unless it is a score from before a failure, or a failure under other
    /// conditions.
    fn entry(&self, device: &Device) -> Option<&Entry> {
        let entry = self.entries.get(&key(device, self.inventory))?;
        let applies = match entry.outcome {
            Ok(_) => !has_failed_since(device, entry.measured_at),
            Err(_) => entry.conditions == conditions(self.timeout, self.inventory),
        };
        applies.then_some(entry)
    }

    /// The device's entry, if it still stands.
    pub fn get(&self, device: &Device) -> Option<Entry> {
        self.entry(device).filter(|entry| entry.stands(now())).cloned()
    }

    /// Waits until no other process on this machine is measuring, so that simultaneous first runs
    /// measure once and never disturb each other. Then it reads the entries again.
    pub fn lock(&mut self, watch: &Watch) {
        if self.lock.is_some() {
            return;
        }
        if let Err(error) = self.lock.insert(self.acquire(watch)) {
            log::info!("the score cache is not locked: {error}");
        }
        self.reload();
    }

    fn acquire(&self, watch: &Watch) -> io::Result<File> {
        let folder =
            self.folder.as_ref().ok_or_else(|| io::Error::other("there is no cache folder"))?;
        let file = folder.lock_file()?;
        // The holder has a deadline for each device, but it may have been stopped.
        let patience = self.timeout.saturating_mul(self.inventory.devices.len() as u32);
        let waiting = Instant::now();
        loop {
            let may_wait = waiting.elapsed() < patience && !watch.cancel.is_cancelled();
            match file.try_lock() {
                Err(TryLockError::WouldBlock) if may_wait => {
                    watch.tell(Progress::WaitingForTurn);
                    std::thread::sleep(Duration::from_millis(20));
                }
                outcome => return Ok(outcome.map(|()| file)?),
            }
        }
    }

    pub fn store(&mut self, device: &Device, measurement: &Measurement) -> Entry {
        let mut entry = Entry::new(measurement, conditions(self.timeout, self.inventory), now());
        if let Some(earlier) = self.entry(device) {
            entry.follow(earlier);
        }
        if entry.outcome.is_err() {
            outdate_score(device);
        }
        self.entries.insert(key(device, self.inventory), entry.clone());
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
