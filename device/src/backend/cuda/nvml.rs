//! In a worker: asks NVML for what the CUDA API does not say.

use nvml_wrapper::error::NvmlError;
use nvml_wrapper::{Device, Nvml};
use rendercaps_model::PciAddress;
use rendercaps_model::backend::cuda::management;
use serde::{Deserialize, Serialize};

use super::query::MOST_DEVICES;
use crate::worker::Sink;

pub const LIBRARY: &str = if cfg!(windows) { "nvml.dll" } else { "libnvidia-ml.so.1" };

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
