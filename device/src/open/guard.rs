//! Keeps drivers that the probe saw crash or hang from taking the engine down.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::{fs, io};

use super::OpenError;
use crate::backend::opencl::icd;
use crate::system::{cache_folder, variables};
use crate::worker::ran_in_process;
use crate::{
    Backend, Device, Driver, DriverRole, DriverStatus, Inventory, Kind, Probe, WorkerError,
};

/// The only ICD libraries that this process's loader will see, once the hook has narrowed them.
static ADMITTED: OnceLock<Vec<String>> = OnceLock::new();

/// Fails if opening `device` would load a faulty driver. The OpenCL loader loads every ICD on
/// first use, even for a healthy one's device.
pub(crate) fn check_guard(inventory: &Inventory, device: &Device) -> Result<(), OpenError> {
    inventory.workers.as_ref().ok_or(OpenError::NotLive)?;
    let kept_out = |driver: &Driver| {
        ADMITTED
            .get()
            .zip(driver.library.as_ref())
            .is_some_and(|(admitted, library)| !admitted.contains(library))
    };
    let conflicts_here = |driver: &Driver| {
        inventory
            .drivers
            .iter()
            .any(|other| driver.conflicts_with.contains(&other.name) && !kept_out(other))
    };
    let is_own = |driver: &Driver| device.driver.as_ref() == Some(&driver.name);
    let mut loaded = inventory.drivers.iter().filter(|driver| {
        driver.backend == device.backend
            && driver.role != DriverRole::Helper
            && (is_own(driver) || !kept_out(driver))
    });
    let Some(culprit) = loaded.find(|driver| driver.is_dangerous() || conflicts_here(driver))
    else {
        return Ok(());
    };
    let fault = match culprit.is_dangerous() {
        true => culprit.message.clone(),
        false => format!("fails in one process with {}", culprit.conflicts_with.join(" and ")),
    };
    Err(OpenError::FaultyDriver { id: device.id.clone(), culprit: culprit.name.clone(), fault })
}

/// The hook to call first thing in `main`, in place of [`init`](crate::init), for an engine that
/// wants the healthy OpenCL drivers to open beside a faulty one. It returns the probe's inventory.
///
/// If an ICD crashes, hangs or conflicts with another, this points `OCL_ICD_VENDORS` at a folder
/// of the healthy ones and removes `OCL_ICD_FILENAMES`. Later reports still show every driver.
/// On Windows and macOS, where the loader cannot be narrowed, opening keeps returning an error.
/// So it does with [`Workers::InProcess`](crate::Workers::InProcess), which has loaded the drivers
/// already and may have left their threads running.
///
/// # Safety
///
/// It may change the environment, so the program must not have started other threads, nor used OpenCL.
pub unsafe fn init_without_faulty_drivers(probe: &Probe) -> Result<Inventory, WorkerError> {
    crate::init();
    let inventory = probe.run()?;
    let is_faulty = |driver: &Driver| {
        driver.library.is_some() && (driver.is_dangerous() || !driver.conflicts_with.is_empty())
    };
    let can_narrow = cfg!(all(unix, not(target_os = "macos"))) && !ran_in_process();
    if can_narrow && inventory.drivers.iter().any(is_faulty) {
        let healthy = healthy_libraries(&inventory);
        match folder_naming(&healthy) {
            Ok(folder) if ADMITTED.set(healthy).is_ok() => {
                // SAFETY: the caller has no threads, no driver has run in this process, and our
                // threads that linger only wait on pipes and children.
                unsafe {
                    // Joining nothing adds the final slash that some loaders need.
                    variables::replace(icd::VENDORS, Some(folder.join("").as_os_str()));
                    variables::replace(icd::FILENAMES, None);
                }
            }
            Ok(_) => {}
            Err(error) => log::warn!("cannot keep the faulty OpenCL drivers out: {error}"),
        }
    }
    super::default::remember(&inventory);
    Ok(inventory)
}

/// Of two drivers that conflict, the one with the better devices stays.
fn healthy_libraries(inventory: &Inventory) -> Vec<String> {
    let works = |driver: &&Driver| {
        driver.backend == Backend::OpenCl
            && driver.status == DriverStatus::Ok
            && driver.duplicate_of.is_none()
    };
    let mut candidates: Vec<_> = inventory.drivers.iter().filter(works).collect();
    candidates.sort_by_key(|driver| {
        let devices =
            inventory.devices.iter().filter(|device| device.driver.as_ref() == Some(&driver.name));
        devices
            .map(|device| {
                (device.kind, device.backend.implementation().preference(device, inventory))
            })
            .min()
            .unwrap_or((Kind::Cpu, u8::MAX))
    });
    let mut kept: Vec<&Driver> = Vec::new();
    for driver in candidates {
        if !kept.iter().any(|other| driver.conflicts_with.contains(&other.name)) {
            kept.push(driver);
        }
    }
    kept.into_iter().filter_map(|driver| driver.library.clone()).collect()
}

/// A folder of ICD files for `libraries`. It must outlive this process, whose children inherit
/// the variable, so it is kept in the cache under a name that its content decides.
fn folder_naming(libraries: &[String]) -> io::Result<PathBuf> {
    let fill = |folder: tempfile::TempDir| {
        for (position, library) in libraries.iter().enumerate() {
            fs::write(folder.path().join(format!("{position}.icd")), library)?;
        }
        Ok::<_, io::Error>(folder)
    };
    let mut hasher = DefaultHasher::new();
    libraries.hash(&mut hasher);
    let cached = || {
        let cache = std::path::absolute(cache_folder()?).ok()?;
        let folder = cache.join(format!("icds-{:016x}", hasher.finish()));
        fs::create_dir_all(&cache).ok()?;
        // This fails if the folder is there already, which is as good if it holds the same.
        let _ = fs::rename(fill(tempfile::tempdir_in(&cache).ok()?).ok()?.path(), &folder);
        let mut named: Vec<_> =
            icd::registered_in(&folder).into_iter().map(|icd| icd.library).collect();
        named.sort_by_key(|library| libraries.iter().position(|wanted| wanted == library));
        (folder.is_dir() && named == libraries).then_some(folder)
    };
    cached().map_or_else(|| Ok(fill(tempfile::tempdir()?)?.keep()), Ok)
}
