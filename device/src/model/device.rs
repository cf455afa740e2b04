//! One device as one backend sees it.

use serde::{Deserialize, Serialize};

use super::{PciAddress, Properties, Vendor, named_enum};
use crate::Backend;

named_enum! {
    /// What sort of hardware a device is, in order of preference.
    Kind {
        /// A graphics processor.
        Gpu = "gpu",
        /// A dedicated accelerator, such as an FPGA.
        Accelerator = "accelerator",
        /// Anything else, or not known.
        Other = "other",
        /// The host's processor.
        Cpu = "cpu",
    }
}

/// A device: the same summary whatever its backend, and every raw property beside it.
///
/// A summary field is `None` where the driver or the report does not say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Device {
    /// Unique in its inventory, safe in a shell, and the same after a reboot or a driver update.
    pub id: String,
    /// The API through which the device is seen.
    pub backend: Backend,
    /// The name to show: AMD's board name where there is one.
    pub name: String,
    /// What sort of hardware it is.
    pub kind: Kind,
    /// The maker, as the driver spells it.
    pub vendor: Option<String>,
    /// Total memory.
    pub memory_bytes: Option<u64>,
    /// The largest single allocation.
    pub max_buffer_bytes: Option<u64>,
    /// OpenCL compute units, CUDA multiprocessors or CPU threads.
    pub compute_units: Option<u64>,
    /// The PCI address.
    pub pci: Option<PciAddress>,
    /// The driver's version, as the driver spells it.
    pub driver_version: Option<String>,
    /// Whether it computes in double precision.
    pub fp64: Option<bool>,
    /// Whether it computes in half precision.
    pub fp16: Option<bool>,
    /// Whether kernels can use images.
    pub images: Option<bool>,
    /// Whether it drives a display.
    pub display: Option<bool>,
    /// The `name` of the driver that reported it.
    pub driver: Option<String>,
    /// For OpenCL, its platform's position among the inventory's platforms.
    pub platform: Option<usize>,
    /// Its position within its platform or backend. This can change between runs; `id` does not.
    #[serde(default)]
    pub index: usize,
    /// Every property that was answered.
    #[serde(default)]
    pub properties: Properties,
    /// The properties whose query failed, each with the error. One that is in neither list does
    /// not apply to this device.
    #[serde(default)]
    pub failed: Properties,
}

impl Device {
    /// A device with no properties yet. [`Inventory::summarize`](super::Inventory::summarize)
    /// derives its summary and id once they are set.
    #[doc(hidden)]
    pub fn new(backend: Backend, platform: Option<usize>, index: usize) -> Self {
        Self {
            id: String::new(),
            backend,
            name: String::new(),
            kind: Kind::Other,
            vendor: None,
            memory_bytes: None,
            max_buffer_bytes: None,
            compute_units: None,
            pci: None,
            driver_version: None,
            fp64: None,
            fp16: None,
            images: None,
            display: None,
            driver: None,
            platform,
            index,
            properties: Properties::default(),
            failed: Properties::default(),
        }
    }

    /// The hardware's UUID. An all-zero one identifies nothing, so it gives `None`.
    pub fn uuid(&self) -> Option<&str> {
        let uuid = self.properties.text(self.backend.implementation().uuid_property()?)?;
        uuid.bytes().any(|byte| byte != b'0' && byte != b'-').then_some(uuid)
    }

    /// False if `kind` is `Other` only because the driver or the report does not say.
    pub fn kind_is_known(&self) -> bool {
        self.kind != Kind::Other || self.properties.get("CL_DEVICE_TYPE").is_some()
    }

    /// The maker, if it is a well-known one.
    pub fn maker(&self) -> Option<Vendor> {
        let by_id = || Vendor::from_pci_id(self.properties.number("CL_DEVICE_VENDOR_ID")?);
        self.vendor.as_deref().and_then(Vendor::from_description).or_else(by_id)
    }

    pub(crate) fn summarize(&mut self) {
        self.backend.implementation().summarize(self);
        // What the display driver knows beats a backend's inference from a kernel time limit.
        let on_the_cpu = (self.kind == Kind::Cpu).then_some(false);
        self.display = self.properties.flag("DISPLAY_ACTIVE").or(self.display).or(on_the_cpu);
    }
}
