//! Looking at what other jobs are doing with the GPUs, before doing anything with them ourselves.

use std::time::Duration;

use rendercaps_model::{Backend, Inventory, Listing};

use crate::backend::implementation;
use crate::usage::Usage;
use crate::watch::Watch;
use crate::{hook, system};

/// The longest wait for a driver to tell.
const PATIENCE: Duration = Duration::from_secs(5);

/// A reading for each GPU whose driver or kernel gives one.
pub(crate) fn usage_of_gpus(listing: &Listing, watch: &Watch) -> Vec<Usage> {
    let mut readings = told_by_drivers(listing.inventory(), watch);
    for views in listing.usable_hardware() {
        if let Some(address) = views.iter().find_map(|view| view.device.pci) {
            readings.extend(system::load::of_gpu(address));
        }
    }
    readings
}

fn told_by_drivers(inventory: &Inventory, watch: &Watch) -> Vec<Usage> {
    let Some(Ok(launcher)) =
        inventory.workers().map(|workers| hook::launcher(workers, PATIENCE, watch))
    else {
        return Vec::new();
    };
    let mut readings = Vec::new();
    for &backend in Backend::ALL {
        let has_devices = inventory.devices.iter().any(|device| device.backend == backend);
        let is_faulty = inventory
            .drivers
            .iter()
            .any(|driver| driver.backend == backend && driver.is_dangerous());
        if has_devices && !is_faulty {
            match implementation(backend).usage(&launcher.crew()) {
                Ok(told) => readings.extend(told),
                Err(error) => log::info!("the use of {backend} devices is unknown: {error}"),
            }
        }
    }
    readings
}
