//! Which devices another job is using, which would lower their scores.

use rendercaps_model::{Device, Kind, Listing, PciAddress};

use crate::watch::Watch;
use crate::{other_jobs, system};

/// From this share of its time, a device counts as busy. A desktop alone takes less.
const BUSY: f64 = 0.25;
/// The CPU is busy only if it is on every look. One may catch the end of our own probe.
const LOOKS_AT_THE_CPU: usize = 3;

/// A device whose load cannot be seen counts as idle.
pub(super) struct Load {
    cpu_is_busy: bool,
    busy_gpus: Vec<PciAddress>,
}

impl Load {
    /// Looks at all the usable devices at once. This must come before any of them is measured,
    /// since a driver's figure is an average that would include our own work.
    pub fn observe(listing: &Listing, watch: &Watch) -> Self {
        let is_busy = |share: f64| share >= BUSY;
        let cpu_is_busy = listing.usable().any(|device| device.kind == Kind::Cpu)
            && (0..LOOKS_AT_THE_CPU).all(|_| system::load::of_cpu().is_some_and(is_busy));

        let mut busy_gpus = Vec::new();
        for usage in other_jobs::usage_of_gpus(listing, watch) {
            if usage.busy.is_some_and(is_busy) {
                busy_gpus.push(usage.address);
            }
        }
        Self { cpu_is_busy, busy_gpus }
    }

    pub fn is_on(&self, device: &Device) -> bool {
        match device.kind {
            Kind::Cpu => self.cpu_is_busy,
            _ => device.pci.is_some_and(|address| self.busy_gpus.contains(&address)),
        }
    }
}
