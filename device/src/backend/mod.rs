//! One folder per backend. Each implements [`Implementation`] and has one line in the list below.

pub(crate) mod cpu;
pub(crate) mod cuda;
mod identity;
pub(crate) mod library;
pub(crate) mod opencl;
mod prefault;

pub(crate) use identity::Identity;

use crate::bench::Target;
use crate::open::{Handle, OpenError};
use crate::property::Property;
use crate::worker::{Crew, Sink, WorkerError};
use crate::{Device, Inventory, PciAddress, Version};

macro_rules! backends {
    ($($(#[$doc:meta])* $variant:ident = $name:literal in $module:ident,)+) => {
        crate::model::named_enum! {
            /// An API through which devices are seen.
            Backend { $($(#[$doc])* $variant = $name,)+ }
        }

        impl Backend {
            pub(crate) fn implementation(self) -> &'static dyn Implementation {
                match self {
                    $(Self::$variant => &$module::$variant,)+
                }
            }
        }
    };
}

backends! {
    /// The host's processor, used natively.
    Cpu = "cpu" in cpu,
    /// OpenCL, through the ICD loader.
    OpenCl = "opencl" in opencl,
    /// NVIDIA's CUDA driver API.
    Cuda = "cuda" in cuda,
}

/// What a backend must provide.
pub(crate) trait Implementation: Sync {
    /// Its property tables.
    fn properties(&self) -> &'static [&'static [Property]];

    /// In the host: finds its drivers and devices through workers. The result holds nothing else.
    fn probe(&self, crew: &Crew) -> Result<Inventory, WorkerError>;

    /// In a worker: answers a request that `probe` made.
    fn serve(&self, _request: serde_json::Value, _sink: &mut Sink) {}

    /// Derives the summary from the properties, for probed and imported devices alike.
    fn summarize(&self, device: &mut Device);

    /// The property that holds the hardware's UUID.
    fn uuid_property(&self) -> Option<&'static str> {
        None
    }

    /// The device's compute capability, if it is of a kind that has one.
    fn compute_capability(&self, _device: &Device) -> Option<Option<Version>> {
        None
    }

    /// The conditions that make a device usable unless an engine says otherwise.
    fn default_conditions(&self) -> &'static str {
        ""
    }

    /// Among views of one piece of hardware the lowest is offered. Native APIs are 0.
    fn preference(&self, _device: &Device, _inventory: &Inventory) -> u8 {
        0
    }

    /// In the host: how busy each GPU is now, from 0 to 1, where its driver tells.
    fn load(&self, _crew: &Crew) -> Result<Vec<(PciAddress, f64)>, WorkerError> {
        Ok(Vec::new())
    }

    /// In a worker: readies the device for the benchmark.
    fn target(&self, identity: &Identity, sink: &mut Sink) -> Result<Box<dyn Target>, String>;

    /// The variables under which a worker loads only this device's driver.
    fn isolating_variables<'a>(
        &self,
        _device: &Device,
        _inventory: &'a Inventory,
    ) -> Vec<(&'static str, &'a str)> {
        Vec::new()
    }

    /// The variables under which another program's driver offers only this device, which may be
    /// any backend's.
    fn pinning_variables(
        &self,
        _device: &Device,
        _inventory: &Inventory,
    ) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// In the engine: opens the device.
    fn open(&self, identity: &Identity) -> Result<Handle, OpenError>;
}

/// The version in two properties, such as a compute capability.
fn version_in(device: &Device, major: &str, minor: &str) -> Option<Version> {
    Some(Version::new(device.properties.number(major)?, device.properties.number(minor)?))
}

/// The name of a device whose driver did not give one.
const UNNAMED: &str = "(unnamed device)";
