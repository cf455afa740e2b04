//! Which devices another job is using, which would lower their scores.

use std::time::Duration;

use rendercaps_model::{Backend, Device, Inventory, Kind, Listing, PciAddress};

use crate::backend::implementation;
use crate::hook;
use crate::system;
use crate::watch::Watch;

/// From this share of its time, a device counts as busy. A desktop alone takes less.
const BUSY: f64 = 0.25;
/// The CPU is busy only if it is on every look. One may catch the end of our own probe.
const LOOKS_AT_THE_CPU: usize = 3;
/// The longest wait for a driver to tell its load.
const PATIENCE: Duration = Duration::from_secs(5);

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

        let mut shares = told_by_drivers(listing.inventory(), watch);
        for address in listing.usable().filter_map(|device| device.pci) {
            if let Some(share) = system::load::of_gpu(address) {
                shares.push((address, share));
            }
        }
        shares.retain(|&(_, share)| is_busy(share));
        Self { cpu_is_busy, busy_gpus: shares.into_iter().map(|(address, _)| address).collect() }
    }

    pub fn is_on(&self, device: &Device) -> bool {
        match device.kind {
            Kind::Cpu => self.cpu_is_busy,
            _ => device.pci.is_some_and(|address| self.busy_gpus.contains(&address)),
        }
    }
}

fn told_by_drivers(inventory: &Inventory, watch: &Watch) -> Vec<(PciAddress, f64)> {
    let Some(Ok(launcher)) =
        inventory.workers().map(|workers| hook::launcher(workers, PATIENCE, watch))
    else {
        return Vec::new();
    };
    let mut shares = Vec::new();
    for &backend in Backend::ALL {
        let has_devices = inventory.devices.iter().any(|device| device.backend == backend);
        let is_faulty = inventory
            .drivers
            .iter()
            .any(|driver| driver.backend == backend && driver.is_dangerous());
        if has_devices && !is_faulty {
            match implementation(backend).load(&launcher.crew()) {
                Ok(told) => shares.extend(told),
                Err(error) => log::info!("the load on {backend} devices is unknown: {error}"),
            }
        }
    }
    shares
}
