//! Keeps drivers that the probe saw crash or hang out of the engine's process.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rendercaps_model::backend::Rank;
use rendercaps_model::{Backend, Driver, DriverStatus, Inventory, Kind};

use crate::backend::implementation;
use crate::system::variables;

/// For each backend whose loader has been narrowed, the only libraries that it will load.
fn admitted() -> MutexGuard<'static, BTreeMap<Backend, Vec<String>>> {
    static ADMITTED: Mutex<BTreeMap<Backend, Vec<String>>> = Mutex::new(BTreeMap::new());
    ADMITTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The names of the inventory's drivers that this process's loaders have been told to leave alone.
pub(crate) fn kept_out(inventory: &Inventory) -> Vec<String> {
    let admitted = admitted();
    let mut names = Vec::new();
    for driver in &inventory.drivers {
        if let (Some(libraries), Some(library)) = (admitted.get(&driver.backend), &driver.library)
            && !libraries.contains(library)
        {
            names.push(driver.name.clone());
        }
    }
    names
}

/// Narrows each loader that has a faulty driver to its healthy ones, where that can be done.
///
/// # Safety
///
/// It changes the environment, which no other thread may be reading or writing.
pub(crate) unsafe fn narrow_loaders(inventory: &Inventory) {
    for &backend in &inventory.backends {
        let mut drivers = inventory.drivers.iter().filter(|driver| driver.backend == backend);
        if !drivers.any(is_faulty) || admitted().contains_key(&backend) {
            continue;
        }
        let healthy = healthy_drivers(backend, inventory);
        match implementation(backend).admitting_only(&healthy, inventory) {
            Ok(assignments) if assignments.is_empty() => {}
            Ok(assignments) => {
                for (name, value) in assignments {
                    // SAFETY: the caller vouches for the other threads.
                    unsafe { variables::replace(name, value.as_deref()) };
                }
                let libraries = healthy.iter().filter_map(|driver| driver.library.clone());
                admitted().insert(backend, libraries.collect());
            }
            Err(error) => {
                log::warn!("cannot keep the faulty {} drivers out: {error}", backend.title())
            }
        }
    }
}

fn is_faulty(driver: &Driver) -> bool {
    driver.library.is_some() && (driver.is_dangerous() || !driver.conflicts_with.is_empty())
}

/// Of two drivers that conflict, the one with the better devices stays.
fn healthy_drivers(backend: Backend, inventory: &Inventory) -> Vec<&Driver> {
    let works = |driver: &&Driver| {
        driver.backend == backend
            && driver.library.is_some()
            && driver.status == DriverStatus::Ok
            && driver.duplicate_of.is_none()
    };
    let best_device = |driver: &&Driver| {
        let own = inventory.devices.iter().filter(|it| it.driver.as_ref() == Some(&driver.name));
        let best = own.map(|device| (device.kind, inventory.rank_of(device))).min();
        best.unwrap_or((Kind::Cpu, Rank::Software))
    };
    let mut candidates: Vec<_> = inventory.drivers.iter().filter(works).collect();
    candidates.sort_by_key(best_device);
    let mut kept: Vec<&Driver> = Vec::new();
    for driver in candidates {
        if !kept.iter().any(|other| driver.conflicts_with.contains(&other.name)) {
            kept.push(driver);
        }
    }
    kept
}
