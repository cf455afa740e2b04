//! Getting devices' scores: from the cache where that will do, and else by measuring.

use std::collections::HashMap;
use std::thread;

use rendercaps_model::text::printable;
use rendercaps_model::{Device, Listing};

use super::batches;
use super::load::Load;
use crate::bench::Benchmark;
use crate::cache::{Cache, Entry};
use crate::measure::Measurement;
use crate::session::OpenError;
use crate::worker::WorkerError;

pub(super) struct Scorer<'a> {
    benchmark: &'a Benchmark,
    listing: &'a Listing<'a>,
    cache: Cache<'a>,
    pub load: Load<'a>,
    pub has_measured: bool,
}

impl<'a> Scorer<'a> {
    pub fn new(benchmark: &'a Benchmark, listing: &'a Listing<'a>) -> Self {
        let cache =
            Cache::open(benchmark.cache_folder.clone(), benchmark.timeout, listing.inventory());
        let load = Load::new(listing, &benchmark.watch);
        Self { benchmark, listing, cache, load, has_measured: false }
    }

    /// The device's score, if the cache has an undisturbed one. It waits for nothing.
    pub fn known_score(&self, device: &Device) -> Option<f64> {
        let entry = self.cache.get(device).filter(|entry| !entry.busy)?;
        entry.outcome.ok().map(|score| score.rate)
    }

    /// An entry for each device, by id.
    pub fn cached_or_measured(
        &mut self,
        devices: &[&Device],
    ) -> Result<HashMap<String, Entry>, OpenError> {
        let (mut entries, mut lacking) = (HashMap::new(), Vec::new());
        for &device in devices {
            match self.cached(device) {
                Some(entry) => {
                    log_cached(device, &entry);
                    entries.insert(device.id.clone(), entry);
                }
                None => lacking.push(device),
            }
        }
        for (measurement, entry) in self.measure(&lacking, false)? {
            entries.insert(measurement.id, entry);
        }
        Ok(entries)
    }

    fn cached(&mut self, device: &Device) -> Option<Entry> {
        if self.benchmark.force {
            return None;
        }
        if let Some(entry) = self.cache.get(device).filter(|entry| !entry.busy) {
            return Some(entry);
        }
        // Another process may measure it while we wait for the lock.
        self.cache.lock(&self.benchmark.watch);
        // What was measured under load holds only while the load lasts.
        self.cache.get(device).filter(|entry| !entry.busy || self.load.is_on(device))
    }

    /// Measures the devices, separate GPUs side by side, and caches each outcome.
    pub fn measure(
        &mut self,
        devices: &[&Device],
        peaks: bool,
    ) -> Result<Vec<(Measurement, Entry)>, OpenError> {
        if devices.is_empty() {
            return Ok(Vec::new());
        }
        self.cache.lock(&self.benchmark.watch);
        // A later tie needs the GPUs' readings too, and they must come before our own work.
        self.load.readings_of_gpus();
        let busy: Vec<&Device> =
            devices.iter().copied().filter(|device| self.load.is_on(device)).collect();

        let mut measured = Vec::new();
        for batch in batches::divide(devices, batches::most_at_once(self.listing.inventory())) {
            let mut failure = None;
            for (&device, outcome) in batch.iter().zip(self.side_by_side(&batch, peaks)?) {
                match outcome {
                    Ok(mut measurement) => {
                        measurement.busy = busy.iter().any(|busy| busy.id == device.id);
                        let entry = self.cache.store(device, &measurement);
                        measured.push((measurement, entry));
                    }
                    // The others' finished scores are cached first.
                    Err(error) => failure = Some(error),
                }
            }
            if let Some(error) = failure {
                return Err(error);
            }
        }
        self.has_measured = true;
        Ok(measured)
    }

    /// The first device is measured from this thread, so a batch of one starts no other.
    fn side_by_side(
        &self,
        batch: &[&Device],
        peaks: bool,
    ) -> Result<Vec<Result<Measurement, OpenError>>, WorkerError> {
        let (benchmark, inventory) = (self.benchmark, self.listing.inventory());
        let measure = move |device| benchmark.measure(inventory, device, peaks);
        thread::scope(|scope| {
            let mut threads = Vec::new();
            for &device in &batch[1..] {
                threads.push(thread::Builder::new().spawn_scoped(scope, move || measure(device))?);
            }
            let mut outcomes = vec![measure(batch[0])];
            for thread in threads {
                outcomes
                    .push(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            Ok(outcomes)
        })
    }
}

fn log_cached(device: &Device, entry: &Entry) {
    match &entry.outcome {
        Ok(score) => log::info!("{}: {:.0} samples/s, from the cache", device.id, score.rate),
        Err(error) => log::info!("{}: no score, from the cache: {}", device.id, printable(error)),
    }
}
