//! The text report's fixed lines and labels, which its writer and its reader share.

use rendercaps_device::{
    Backend, Controller, DeviceNode, Driver, DriverRole, DriverStatus, Inventory, Origin,
    PciAddress, System,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Followed by the format version.
pub const MARKER: &str = "rendercaps report, format version ";
pub const END: &str = "End of rendercaps report";
/// Follows a backend's title.
pub const CAPABILITIES: &str = " device capabilities:";
pub const UNKNOWN: &str = "<unknown>";
/// Followed by the error and `>`.
pub const FAILED: &str = "<query failed: ";
/// Its value is the index of an earlier device whose lines hold unless they are given again.
pub const SAME_AS: &str = "Same as device";

pub const ENGINE_HEADING: &str = "Engine:";
pub const SYSTEM_HEADING: &str = "System:";
pub const DRIVERS_HEADING: &str = "Drivers:";
pub const VERDICTS_HEADING: &str = "Verdicts:";
pub const PROBLEMS_HEADING: &str = "Problems:";

/// A backend's name as Cycles spells it.
pub fn title(backend: Backend) -> String {
    backend.name().to_uppercase().replace("OPENCL", "OpenCL")
}

/// Cycles' labels, in its order, and the properties that they show.
pub const CYCLES_PLATFORM: &[(&str, &str)] = &[
    ("Platform Name", "CL_PLATFORM_NAME"),
    ("Platform Vendor", "CL_PLATFORM_VENDOR"),
    ("Platform Version", "CL_PLATFORM_VERSION"),
    ("Platform Profile", "CL_PLATFORM_PROFILE"),
    ("Platform Extensions", "CL_PLATFORM_EXTENSIONS"),
];
pub const CYCLES_DEVICE: &[(&str, &str)] = &[
    ("Device Name", "CL_DEVICE_NAME"),
    ("Device Board Name", "CL_DEVICE_BOARD_NAME_AMD"),
    ("Device Vendor", "CL_DEVICE_VENDOR"),
    ("Device OpenCL C Version", "CL_DEVICE_OPENCL_C_VERSION"),
    ("Device Profile", "CL_DEVICE_PROFILE"),
    ("Device Version", "CL_DEVICE_VERSION"),
    ("Device Extensions", "CL_DEVICE_EXTENSIONS"),
    ("Device Max clock frequency (MHz)", "CL_DEVICE_MAX_CLOCK_FREQUENCY"),
    ("Device Max compute units", "CL_DEVICE_MAX_COMPUTE_UNITS"),
    ("Device Max work group size", "CL_DEVICE_MAX_WORK_GROUP_SIZE"),
];
pub const CUDA_ATTRIBUTE: &str = "CU_DEVICE_ATTRIBUTE_";

/// Whether Cycles prints the CUDA attribute with this id. It prints them in order of id, and
/// leaves out the three of the PCI address.
pub fn is_cycles_attribute(id: u32) -> bool {
    (1..=85).contains(&id) && ![33, 34, 50].contains(&id)
}

/// One labelled line of a record, or one for each item if the field is a list.
pub struct Field<Record> {
    pub label: &'static str,
    pub get: fn(&Record) -> Vec<String>,
    pub set: fn(&mut Record, &str),
}

macro_rules! fields {
    ($($label:literal => $field:ident),+ $(,)?) => {
        &[$(Field { label: $label, get: |record| record.$field.lines(), set: |record, text| record.$field.absorb(text) }),+]
    };
}

pub const HEADER: &[Field<Inventory>] = fields! {
    "Collected by" => origin,
    "Collector version" => origin_version,
    "Note" => notes,
};
pub const SYSTEM: &[Field<System>] = fields! {
    "OS" => os,
    "OS version" => os_version,
    "Kernel" => kernel,
    "Architecture" => architecture,
    "Memory in bytes" => memory_bytes,
    "Container" => container,
    "WSL" => wsl,
    "NVIDIA kernel module" => nvidia_kernel_module,
    "Unregistered library" => unregistered_libraries,
};
/// In each of the following, the first label starts a new record.
pub const CONTROLLER: &[Field<Controller>] = fields! {
    "PCI controller" => pci,
    "PCI id" => pci_id,
    "Name" => name,
    "Kernel driver" => kernel_driver,
    "Display" => display,
};
pub const NODE: &[Field<DeviceNode>] = fields! {
    "Device node" => path,
    "Accessible" => accessible,
    "Group" => group,
    "Group has access" => group_has_access,
};
pub const DRIVER: &[Field<Driver>] = fields! {
    "Driver" => name,
    "Backend" => backend,
    "Role" => role,
    "Status" => status,
    "Message" => message,
    "Library" => library,
    "Path" => path,
    "Version" => version,
    "Variable" => variable,
    "Error code" => code,
    "Load fault" => load_fault,
    "Duplicate of" => duplicate_of,
    "Conflicts with" => conflicts_with,
    "Output" => output,
};

/// A field's values as the text after their labels, spelled as in JSON but without quotes.
trait Lines {
    fn lines(&self) -> Vec<String>;
    fn absorb(&mut self, text: &str);
}

fn spelled(value: &impl Serialize) -> Option<String> {
    match serde_json::to_value(value).ok()? {
        serde_json::Value::String(text) => Some(text).filter(|text| !text.is_empty()),
        other => Some(other.to_string()),
    }
}

fn understood<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_value(text.into()).or_else(|_| serde_json::from_str(text)).ok()
}

impl<T: Serialize + DeserializeOwned> Lines for Option<T> {
    fn lines(&self) -> Vec<String> {
        self.iter().filter_map(spelled).collect()
    }
    fn absorb(&mut self, text: &str) {
        *self = understood(text);
    }
}

impl Lines for Vec<String> {
    fn lines(&self) -> Vec<String> {
        self.clone()
    }
    fn absorb(&mut self, text: &str) {
        self.push(text.to_owned());
    }
}

macro_rules! single_line {
    ($($type:ty),+) => {$(
        impl Lines for $type {
            fn lines(&self) -> Vec<String> {
                spelled(self).into_iter().collect()
            }
            fn absorb(&mut self, text: &str) {
                if let Some(value) = understood(text) {
                    *self = value;
                }
            }
        }
    )+};
}
single_line!(String, bool, Backend, DriverRole, DriverStatus, Origin, PciAddress);
