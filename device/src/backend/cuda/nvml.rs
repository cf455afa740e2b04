//! In a worker: asks NVML for what the CUDA API does not say.

use nvml_wrapper::{Device, Nvml};
use rendercaps_model::PciAddress;
use serde::{Deserialize, Serialize};

use super::query::MOST_DEVICES;
use crate::worker::Sink;

pub const LIBRARY: &str = if cfg!(windows) { "nvml.dll" } else { "libnvidia-ml.so.1" };
/// The request that `serve_load` answers.
pub const LOAD: &str = "load";

#[derive(Serialize, Deserialize)]
pub enum Message {
    DriverVersion(String),
    Display(PciAddress, bool),
}

/// Errors only mean that the facts stay unknown: CUDA works without NVML.
pub fn serve(sink: &mut Sink) {
    sink.call("nvmlInit");
    let Ok(nvml) = Nvml::init() else { return };
    sink.call("nvmlSystemGetDriverVersion");
    if let Ok(version) = nvml.sys_driver_version() {
        sink.send(&Message::DriverVersion(version));
    }
    sink.call("nvmlDeviceGetDisplayActive");
    for (address, device) in devices(&nvml) {
        if let Ok(active) = device.is_display_active() {
            sink.send(&Message::Display(address, active));
        }
    }
    // Shutting down is teardown, which nobody waits for.
    std::mem::forget(nvml);
}

/// Sends each GPU's address, and the share of the last moments in which it ran a kernel.
pub fn serve_load(sink: &mut Sink) {
    sink.call("nvmlInit");
    let Ok(nvml) = Nvml::init() else { return };
    sink.call("nvmlDeviceGetUtilizationRates");
    for (address, device) in devices(&nvml) {
        if let Ok(percent) = device.utilization_rates() {
            sink.send(&(address, f64::from(percent.gpu) / 100.0));
        }
    }
}

/// NVML also counts the GPUs that this user may not reach, so one refusal does not end the list.
pub(super) fn devices(nvml: &Nvml) -> impl Iterator<Item = (PciAddress, Device<'_>)> {
    let count = nvml.device_count().unwrap_or(0).min(MOST_DEVICES as u32);
    (0..count).filter_map(|index| {
        let device = nvml.device_by_index(index).ok()?;
        let address = PciAddress::parse(&device.pci_info().ok()?.bus_id)?;
        Some((address, device))
    })
}
