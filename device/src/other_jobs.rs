//! Looking at what other jobs are doing with the GPUs, before doing anything with them ourselves.

use std::collections::HashMap;
use std::time::Duration;

use rendercaps_model::{Backend, Device, Inventory, Kind, Listing, Requirements};

use crate::backend::implementation;
use crate::usage::{Memory, Usage};
use crate::watch::Watch;
use crate::{hook, system};

/// The longest wait for the drivers to tell.
const PATIENCE: Duration = Duration::from_secs(5);

/// One reading for each GPU whose driver or kernel gives one.
pub(crate) fn usage_of_gpus(listing: &Listing, watch: &Watch) -> Vec<Usage> {
    read(listing, watch, |backend, gpu| gpu.backend == backend)
}

/// The free bytes of each device of this machine that tells them, by the device's id.
pub(crate) fn free_memory(inventory: &Inventory) -> HashMap<String, u64> {
    let listing = Requirements::new().any_backend().judge(inventory);
    // NVML answers for NVIDIA's OpenCL devices too, also where CUDA was not probed.
    let may_know =
        |backend, gpu: &Device| [Some(gpu.backend), gpu.makers_backend()].contains(&Some(backend));
    let readings = read(&listing, &Watch::default(), may_know);
    let on_the_host = system::load::available_memory();

    let mut free = HashMap::new();
    for device in &inventory.devices {
        let address = listing.views_of(device).find_map(|view| view.device.pci);
        let usage = readings.iter().find(|usage| Some(usage.address) == address);
        if let Some(bytes) = free_bytes(device, usage.and_then(|it| it.memory), on_the_host) {
            free.insert(device.id.clone(), bytes.min(device.memory_bytes.unwrap_or(u64::MAX)));
        }
    }
    free
}

fn free_bytes(device: &Device, own: Option<Memory>, on_the_host: Option<u64>) -> Option<u64> {
    // The kernel tells only of an integrated GPU's reserved part, which may be far from all that
    // this view can use.
    let covers_the_view = |memory: Memory| device.memory_bytes <= Some(memory.total_bytes);
    let shares_the_hosts = device.integrated == Some(true) && !own.is_some_and(covers_the_view);
    if device.kind == Kind::Cpu || shares_the_hosts {
        return on_the_host;
    }
    own.map(|memory| memory.free_bytes)
}

/// Asks the kernel, and then each backend that `may_know` a GPU that still has no reading. So a
/// machine whose GPUs the kernel or NVML tell of never loads Vulkan for this.
fn read(
    listing: &Listing,
    watch: &Watch,
    may_know: impl Fn(Backend, &Device) -> bool,
) -> Vec<Usage> {
    let inventory = listing.inventory();
    let Some(workers) = inventory.workers() else { return Vec::new() };
    let mut readings = Vec::new();
    for views in listing.usable_hardware() {
        if let Some(address) = views.iter().find_map(|view| view.device.pci) {
            readings.extend(system::load::of_gpu(address));
        }
    }

    let Ok(launcher) = hook::launcher(workers, PATIENCE, watch) else { return readings };
    let is_read = |readings: &[Usage], address| readings.iter().any(|it| it.address == address);
    for &backend in Backend::ALL {
        let is_needed = inventory.devices.iter().any(|device| {
            may_know(backend, device) && device.pci.is_some_and(|pci| !is_read(&readings, pci))
        });
        let is_faulty = inventory
            .drivers
            .iter()
            .any(|driver| driver.backend == backend && driver.is_dangerous());
        if !is_needed || is_faulty {
            continue;
        }
        match implementation(backend).usage(&launcher.crew()) {
            Ok(told) => {
                for usage in told {
                    if !is_read(&readings, usage.address) {
                        readings.push(usage);
                    }
                }
            }
            Err(error) => log::info!("the use of {backend} devices is unknown: {error}"),
        }
    }
    readings
}
