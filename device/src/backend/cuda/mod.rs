//! NVIDIA's CUDA driver API, through a function table that is loaded at run time.

mod api;
mod errors;
mod nvml;
mod probe;
mod properties;
mod query;
#[cfg(feature = "cust")]
pub(crate) mod session;
mod target;

use super::{Identity, Implementation, UNNAMED, version_in};
use crate::bench::Target;
use crate::open::{Handle, OpenError};
use crate::property::Property;
use crate::worker::{Crew, Sink, WorkerError};
use crate::{Backend, Device, Inventory, Kind, PciAddress, Vendor, Version};

const VISIBLE_DEVICES: &str = "CUDA_VISIBLE_DEVICES";

pub(super) struct Cuda;

impl Implementation for Cuda {
    fn properties(&self) -> &'static [&'static [Property]] {
        &[properties::FACTS, properties::ATTRIBUTES]
    }

    fn probe(&self, crew: &Crew) -> Result<Inventory, WorkerError> {
        probe::probe(crew)
    }

    fn serve(&self, request: serde_json::Value, sink: &mut Sink) {
        match request.as_str() {
            Some(nvml::LIBRARY) => nvml::serve(sink),
            Some(nvml::LOAD) => nvml::serve_load(sink),
            _ => query::serve(sink),
        }
    }

    fn load(&self, crew: &Crew) -> Result<Vec<(PciAddress, f64)>, WorkerError> {
        probe::load(crew)
    }

    fn summarize(&self, device: &mut Device) {
        let capability = self.compute_capability(device).flatten();
        let properties = &device.properties;
        let address_in_attributes = || {
            let domain = properties.number("CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID").unwrap_or(0);
            let bus = properties.number("CU_DEVICE_ATTRIBUTE_PCI_BUS_ID")?;
            Some(PciAddress::new(
                domain,
                bus,
                properties.number("CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID")?,
                0,
            ))
        };
        device.name = properties.text("CU_DEVICE_NAME").unwrap_or(UNNAMED).to_owned();
        device.kind = Kind::Gpu;
        device.vendor = Some("NVIDIA".to_owned());
        device.memory_bytes = properties.number("CU_DEVICE_TOTAL_MEMORY");
        device.max_buffer_bytes = device.memory_bytes;
        device.compute_units = properties.number("CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT");
        device.pci = properties
            .text("CU_DEVICE_PCI_ADDRESS")
            .and_then(PciAddress::parse)
            .or_else(address_in_attributes);
        device.driver_version = properties.text("CUDA_DRIVER_VERSION").map(str::to_owned);
        // Double precision came with compute capability 1.3, and only old reports show less.
        device.fp64 = Some(capability.is_none_or(|capability| capability >= Version::new(1, 3)));
        device.fp16 = capability.map(|capability| capability >= Version::new(5, 3));
        device.images = Some(true);
        device.display = properties.flag("CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT");
    }

    fn uuid_property(&self) -> Option<&'static str> {
        Some("CU_DEVICE_UUID")
    }

    fn compute_capability(&self, device: &Device) -> Option<Option<Version>> {
        Some(version_in(
            device,
            "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
            "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR",
        ))
    }

    fn default_conditions(&self) -> &'static str {
        "compute-capability>=5.0, compute-mode!=prohibited"
    }

    fn target(&self, identity: &Identity, sink: &mut Sink) -> Result<Box<dyn Target>, String> {
        Ok(Box::new(target::Gpu::new(identity, sink)?))
    }

    fn pinning_variables(
        &self,
        device: &Device,
        inventory: &Inventory,
    ) -> Vec<(&'static str, String)> {
        Vec::from_iter(visible_name(device, inventory).map(|name| (VISIBLE_DEVICES, name)))
    }

    fn open(&self, identity: &Identity) -> Result<Handle, OpenError> {
        cfg_select! {
            feature = "cust" => {
                let opened = session::CudaSession::open(identity);
                opened.map(Handle::Cuda).map_err(|cause| OpenError::Driver { id: identity.id.clone(), cause })
            }
            _ => Err(OpenError::NeedsCust { id: identity.id.clone() }),
        }
    }
}

/// What `CUDA_VISIBLE_DEVICES` calls the device. NVIDIA's OpenCL driver obeys it too.
fn visible_name(device: &Device, inventory: &Inventory) -> Option<String> {
    if let (Some(Vendor::Nvidia), Some(uuid)) = (device.maker(), device.uuid()) {
        let prefix = if device.name.contains(" MIG ") { "MIG" } else { "GPU" };
        return Some(format!("{prefix}-{uuid}"));
    }
    if device.backend != Backend::Cuda {
        return None;
    }
    // A driver too old to give UUIDs takes an index, which counts only the devices that are visible.
    match inventory.system.variables.get(VISIBLE_DEVICES) {
        Some(visible) => visible.split(',').nth(device.index).map(str::to_owned),
        None => Some(device.index.to_string()),
    }
}
