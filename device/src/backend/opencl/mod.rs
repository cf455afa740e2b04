//! OpenCL, through the ICD loader as an application sees it, or one ICD at a time when that fails.

mod answers;
mod api;
pub(crate) mod icd;
mod isolation;
mod names;
mod probe;
mod properties;
mod query;
#[cfg(windows)]
mod registry;
pub(crate) mod search;
pub(crate) mod session;
pub(crate) mod summary;
mod target;

use super::{Identity, Implementation, version_in};
use crate::bench::Target;
use crate::open::{Handle, OpenError};
use crate::property::Property;
use crate::worker::{Crew, Sink, WorkerError};
use crate::{Device, Inventory, Vendor, Version};

pub(super) struct OpenCl;

impl Implementation for OpenCl {
    fn properties(&self) -> &'static [&'static [Property]] {
        &[properties::DEVICE, properties::PLATFORM, properties::LOADER]
    }

    fn probe(&self, crew: &Crew) -> Result<Inventory, WorkerError> {
        probe::probe(crew)
    }

    fn serve(&self, request: serde_json::Value, sink: &mut Sink) {
        if let Ok(request) = serde_json::from_value(request) {
            query::serve(request, sink);
        }
    }

    fn summarize(&self, device: &mut Device) {
        summary::summarize(device);
    }

    fn uuid_property(&self) -> Option<&'static str> {
        Some("CL_DEVICE_UUID_KHR")
    }

    fn compute_capability(&self, device: &Device) -> Option<Option<Version>> {
        let version = version_in(
            device,
            "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV",
            "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV",
        );
        (version.is_some() || device.maker() == Some(Vendor::Nvidia)).then_some(version)
    }

    fn default_conditions(&self) -> &'static str {
        "available, compiler, opencl-c>=1.1"
    }

    /// The vendor's own driver, then Mesa's two, then layers over another API.
    fn preference(&self, device: &Device, inventory: &Inventory) -> u8 {
        match inventory.platform_of(device).and_then(|platform| platform.name()) {
            Some("OpenCLOn12" | "clvk") => 5,
            Some("rusticl") if device.name.starts_with("zink") => 5,
            Some("Portable Computing Language") if device.kind != crate::Kind::Cpu => 4,
            Some("Clover") => 3,
            Some("rusticl") => 2,
            _ => 1,
        }
    }

    fn target(&self, identity: &Identity, sink: &mut Sink) -> Result<Box<dyn Target>, String> {
        Ok(Box::new(target::Queue::new(identity, sink)?))
    }

    fn isolating_variables<'a>(
        &self,
        device: &Device,
        inventory: &'a Inventory,
    ) -> Vec<(&'static str, &'a str)> {
        let library = inventory.driver_of(device).and_then(|driver| driver.library.as_deref());
        library.map_or_else(Vec::new, |library| icd::only(library).to_vec())
    }

    fn open(&self, identity: &Identity) -> Result<Handle, OpenError> {
        let opened = session::OpenClSession::open(identity);
        opened
            .map(Handle::OpenCl)
            .map_err(|cause| OpenError::Driver { id: identity.id.clone(), cause })
    }
}
