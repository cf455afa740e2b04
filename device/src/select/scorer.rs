//! Getting devices' scores: from the cache where that will do, and else by measuring.

use rendercaps_model::text::printable;
use rendercaps_model::{Device, Listing};

use super::load::Load;
use crate::bench::Benchmark;
use crate::cache::{Cache, Entry};
use crate::measure::Measurement;
use crate::session::OpenError;

pub(super) struct Scorer<'a> {
    benchmark: &'a Benchmark,
    listing: &'a Listing<'a>,
    cache: Cache<'a>,
    /// Observed on first need.
    load: Option<Load>,
    pub has_measured: bool,
}

impl<'a> Scorer<'a> {
    pub fn new(benchmark: &'a Benchmark, listing: &'a Listing<'a>) -> Self {
        let cache =
            Cache::open(benchmark.cache_folder.clone(), benchmark.timeout, listing.inventory());
        Self { benchmark, listing, cache, load: None, has_measured: false }
    }

    pub fn cached_or_measured(&mut self, device: &Device) -> Result<Entry, OpenError> {
        let Some(entry) = self.cached(device) else {
            let (_, entry) = self.measure(device, false)?;
            return Ok(entry);
        };
        match &entry.outcome {
            Ok(score) => log::info!("{}: {:.0} samples/s, from the cache", device.id, score.rate),
            Err(error) => {
                log::info!("{}: no score, from the cache: {}", device.id, printable(error))
            }
        }
        Ok(entry)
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
        self.cache.get(device).filter(|entry| !entry.busy || self.is_busy(device))
    }

    /// Measures the device, and caches the outcome.
    pub fn measure(
        &mut self,
        device: &Device,
        peaks: bool,
    ) -> Result<(Measurement, Entry), OpenError> {
        self.cache.lock(&self.benchmark.watch);
        let busy = self.is_busy(device);
        let measurement = self.benchmark.measure(self.listing.inventory(), device, peaks)?;
        let measurement = Measurement { busy, ..measurement };
        self.has_measured = true;
        let entry = self.cache.store(device, &measurement);
        Ok((measurement, entry))
    }

    fn is_busy(&mut self, device: &Device) -> bool {
        self.load
            .get_or_insert_with(|| Load::observe(self.listing, &self.benchmark.watch))
            .is_on(device)
    }
}
