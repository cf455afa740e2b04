//! The facts about a machine that diagnosis needs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::pci::PciAddress;
use super::vendor::Vendor;

/// The operating system, and what on it can make a device vanish.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct System {
    /// `linux`, `windows`, `macos`, or another of Rust's names for an operating system.
    pub os: Option<String>,
    /// The operating system's name and version.
    pub os_version: Option<String>,
    /// The kernel's version.
    pub kernel: Option<String>,
    /// The architecture of the program that probed.
    pub architecture: Option<String>,
    /// Total memory.
    pub memory_bytes: Option<u64>,
    /// Whether the probe ran in a container.
    pub container: Option<bool>,
    /// Whether the probe ran in the Windows Subsystem for Linux.
    pub wsl: Option<bool>,
    /// The version of the NVIDIA kernel module that is loaded.
    pub nvidia_kernel_module: Option<String>,
    /// The environment variables that are set, of those that affect devices.
    pub variables: BTreeMap<String, String>,
    /// Display and 3D controllers on the PCI bus. Collected on Linux.
    pub controllers: Vec<Controller>,
    /// GPU device nodes that exist. Collected on Linux.
    pub nodes: Vec<DeviceNode>,
    /// OpenCL drivers that are installed, but that no ICD file or variable names.
    pub unregistered_libraries: Vec<String>,
}

/// A display or 3D controller on the PCI bus.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Controller {
    /// Its address.
    pub pci: PciAddress,
    /// Its PCI vendor and device ids, such as `10de:2330`.
    pub pci_id: String,
    /// Its name in the system's `pci.ids`.
    pub name: Option<String>,
    /// The kernel driver that is bound to it.
    pub kernel_driver: Option<String>,
    /// Whether one of its connectors is switched on.
    pub display: Option<bool>,
    /// Its architecture, such as `gfx1030`, where the kernel tells it.
    pub architecture: Option<String>,
}

impl Controller {
    /// Its maker, if that is a well-known one.
    pub fn maker(&self) -> Option<Vendor> {
        let (vendor_id, _) = self.pci_id.split_once(':')?;
        Vendor::from_pci_id(u64::from_str_radix(vendor_id, 16).ok()?)
    }
}

/// A file in `/dev` through which drivers reach a GPU.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DeviceNode {
    /// Its path.
    pub path: String,
    /// Whether the user may read and write it.
    pub accessible: bool,
    /// The group that owns it: its name, or its number if it has no name.
    pub group: String,
    /// Whether members of that group may read and write it.
    pub group_has_access: bool,
}
