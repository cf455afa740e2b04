//! In a worker: asks NVML for what the CUDA API does not say.

use nvml_wrapper::Nvml;
use serde::{Deserialize, Serialize};

use crate::PciAddress;
use crate::worker::Sink;

pub const LIBRARY: &str = if cfg!(windows) { "nvml.dll" } else { "libnvidia-ml.so.1" };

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
    for device in
        (0..nvml.device_count().unwrap_or(0)).map_while(|index| nvml.device_by_index(index).ok())
    {
        let address = device.pci_info().ok().and_then(|info| PciAddress::parse(&info.bus_id));
        if let (Some(address), Ok(active)) = (address, device.is_display_active()) {
            sink.send(&Message::Display(address, active));
        }
    }
    // Shutting down is teardown, which nobody waits for.
    std::mem::forget(nvml);
}
