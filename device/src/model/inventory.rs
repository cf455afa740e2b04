//! Everything known about one machine.

use serde::{Deserialize, Serialize};

use super::{Device, Driver, Properties, System, named_enum};
use crate::{Backend, Workers};

named_enum! {
    /// The program that collected an inventory.
    #[derive(Default)]
    Origin {
        /// rendercaps itself.
        #[default]
        Rendercaps = "rendercaps",
        /// Blender's Cycles.
        Cycles = "cycles",
        /// clinfo in its human-readable form.
        Clinfo = "clinfo",
        /// `clinfo --raw` or `clinfo --json`.
        ClinfoRaw = "clinfo-raw",
        /// The clinfo that comes with AMD's drivers.
        AmdClinfo = "amd-clinfo",
        /// NVIDIA's deviceQuery sample.
        DeviceQuery = "devicequery",
    }
}

/// A machine's devices, drivers and system, from a probe or from a saved report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Inventory {
    /// The program that collected it.
    pub origin: Origin,
    /// That program's version.
    pub origin_version: Option<String>,
    /// The backends that were looked at. Nothing is known about the others.
    pub backends: Vec<Backend>,
    /// Whether the report that it was read from is cut short.
    pub truncated: bool,
    /// Remarks from reading a report, such as a section for a backend that rendercaps lacks.
    pub notes: Vec<String>,
    /// The name, version and facts of the engine that wrote the report.
    pub engine: Properties,
    /// The system.
    pub system: System,
    /// What the OpenCL ICD loader says about itself.
    pub loader: Properties,
    /// Each driver and its fate.
    pub drivers: Vec<Driver>,
    /// The OpenCL platforms.
    pub platforms: Vec<Platform>,
    /// Every device of every backend, usable or not.
    pub devices: Vec<Device>,
    /// How this machine was probed. `None` for a saved report, whose devices cannot be used.
    #[serde(skip)]
    pub(crate) workers: Option<Workers>,
}

/// An OpenCL platform.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Platform {
    /// The `name` of the driver that provides it.
    pub driver: Option<String>,
    /// Every property that was answered.
    pub properties: Properties,
    /// The properties whose query failed, each with the error.
    pub failed: Properties,
}

impl Platform {
    /// The platform's name.
    pub fn name(&self) -> Option<&str> {
        self.properties.text("CL_PLATFORM_NAME")
    }
}

impl Inventory {
    /// The device with this id.
    pub fn device(&self, id: &str) -> Option<&Device> {
        self.devices.iter().find(|device| device.id == id)
    }

    /// The OpenCL platform of `device`.
    pub fn platform_of(&self, device: &Device) -> Option<&Platform> {
        self.platforms.get(device.platform?)
    }

    /// The driver that reported `device`.
    pub fn driver_of(&self, device: &Device) -> Option<&Driver> {
        let name = device.driver.as_deref()?;
        self.drivers.iter().find(|driver| driver.name == name)
    }

    /// Whether every property was asked for, so that a missing one does not apply. In another
    /// program's report, or a cut one, a missing property is unknown.
    pub fn is_complete(&self) -> bool {
        self.origin == Origin::Rendercaps && !self.truncated
    }

    /// Derives every device's summary and id from its properties.
    #[doc(hidden)]
    pub fn summarize(&mut self) {
        self.devices.iter_mut().for_each(Device::summarize);
        super::ids::assign(self);
    }
}
