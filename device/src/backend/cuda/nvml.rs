//! In a worker: asks NVML for what the CUDA API does not say.

use nvml_wrapper::error::NvmlError;
use nvml_wrapper::{Device, Nvml};
use rendercaps_model::PciAddress;
use rendercaps_model::backend::cuda::management;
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
    InitFailed(u64),
    /// Sent once for each GPU that has fallen off the bus.
    Lost,
    InMigMode(PciAddress),
    NotPersistent,
}

/// Errors only mean that the facts stay unknown: CUDA works without NVML.
pub fn serve(sink: &mut Sink) {
    sink.call("nvmlInit");
    let nvml = match Nvml::init() {
        Ok(nvml) => nvml,
        Err(error) => {
            if let Some(code) = code_of(&error) {
                sink.send(&Message::InitFailed(code));
            }
            return;
        }
    };
    sink.call("nvmlSystemGetDriverVersion");
    if let Ok(version) = nvml.sys_driver_version() {
        sink.send(&Message::DriverVersion(version));
    }
    for index in 0..nvml.device_count().unwrap_or(0).min(MOST_DEVICES as u32) {
        sink.call("nvmlDeviceGetHandleByIndex");
        let described = nvml.device_by_index(index).and_then(|device| describe(&device, sink));
        if matches!(described, Err(NvmlError::GpuLost)) {
            sink.send(&Message::Lost);
        }
    }
    // Shutting down is teardown, which nobody waits for.
    std::mem::forget(nvml);
}

fn describe(device: &Device, sink: &mut Sink) -> Result<(), NvmlError> {
    const MIG_ENABLED: u32 = 1;
    let Some(address) = PciAddress::parse(&device.pci_info()?.bus_id) else { return Ok(()) };
    sink.call("nvmlDeviceGetMigMode");
    if device.mig_mode().is_ok_and(|mode| mode.current == MIG_ENABLED) {
        sink.send(&Message::InMigMode(address));
    }
    #[cfg(target_os = "linux")]
    if matches!(device.is_in_persistent_mode(), Ok(false)) {
        sink.send(&Message::NotPersistent);
    }
    sink.call("nvmlDeviceGetDisplayActive");
    sink.send(&Message::Display(address, device.is_display_active()?));
    Ok(())
}

/// The errors of `nvmlInit` that say something about the machine, and not that NVML is missing.
fn code_of(error: &NvmlError) -> Option<u64> {
    match error {
        NvmlError::NoPermission => Some(management::NO_PERMISSION),
        NvmlError::DriverNotLoaded => Some(management::DRIVER_NOT_LOADED),
        NvmlError::OperatingSystem => Some(management::OPERATING_SYSTEM),
        NvmlError::LibRmVersionMismatch => Some(management::VERSION_MISMATCH),
        NvmlError::Unknown => Some(management::UNKNOWN),
        _ => None,
    }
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
