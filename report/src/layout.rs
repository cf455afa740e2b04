//! The text report's fixed lines and labels, which its writer and its reader share.

use rendercaps_model::property::Property;
use rendercaps_model::{
    Backend, Controller, Device, DeviceNode, Driver, DriverRole, DriverStatus, Inventory, Kind,
    Origin, PciAddress, System,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The version of every format that rendercaps writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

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
pub const INDEX: &str = "Index";
/// A device's last line.
pub const ID: &str = "Id";
pub const TRUNCATED: &str = "Truncated";
pub const VARIABLE: &str = "Variable";
/// Its value is the backend whose loader's facts follow.
pub const LOADER: &str = "Loader";
/// The labels of an engine's requirements. Each refused device is followed by its reasons.
pub const RUNS: &str = "Runs";
pub const REQUIRES: &str = "Requires";
pub const REFUSES: &str = "Refuses";
pub const BECAUSE: &str = "Because";

pub const ENGINE_HEADING: &str = "Engine:";
pub const REQUIREMENTS_HEADING: &str = "Requirements:";
pub const SYSTEM_HEADING: &str = "System:";
pub const DRIVERS_HEADING: &str = "Drivers:";
pub const VERDICTS_HEADING: &str = "Verdicts:";
pub const PROBLEMS_HEADING: &str = "Problems:";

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

/// Whether the property is written as Cycles writes attributes, with tabs in place of a colon.
pub fn is_attribute(name: &str) -> bool {
    name.starts_with(CUDA_ATTRIBUTE)
}

/// Where an attribute's line stands. The lowest is the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// Cycles' own lines come before those that it lacks.
    is_further: bool,
    id: u32,
    is_alias: bool,
}

/// Cycles prints CUDA's attributes in order of id, without the three of the PCI address.
pub fn place_of_attribute(row: Option<&Property>) -> Place {
    let id = row.map_or(u32::MAX, |row| row.id);
    let is_cycles_own = (1..=85).contains(&id) && ![33, 34, 50].contains(&id);
    Place { is_further: !is_cycles_own, id, is_alias: false }
}

/// The old name under which Cycles prints an attribute once more, and the place of that line.
pub fn alias_of_attribute(row: &Property) -> Option<(Place, &'static str)> {
    let place = place_of_attribute(Some(row));
    // The three aliases for layered textures stand together, after the third.
    let id = if (27..=29).contains(&row.id) { 29 } else { row.id };
    (!place.is_further).then_some((Place { id, is_alias: true, ..place }, row.alias?))
}

/// One labelled line of a record, or one for each item if the field is a list.
pub struct Field<Record> {
    pub label: &'static str,
    pub get: fn(&Record) -> Vec<String>,
    /// Returns false if the text is no value of the field's type.
    pub set: fn(&mut Record, &str) -> bool,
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
/// For the devices of all but the core backends, whose properties every release knows.
pub const SUMMARY: &[Field<Device>] = fields! {
    "Kind" => kind,
    "Vendor" => vendor,
    "Architecture" => architecture,
    "Memory in bytes" => memory_bytes,
    "Largest buffer in bytes" => max_buffer_bytes,
    "Compute units" => compute_units,
    "PCI address" => pci,
    "Double precision" => fp64,
    "Half precision" => fp16,
    "Images" => images,
    "Ray tracing" => ray_tracing,
    "Integrated" => integrated,
    "Display" => display,
    "Driver" => driver,
    "Driver version" => driver_version,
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
    "Call" => call,
    "Error code" => code,
    "Load fault" => load_fault,
    "Duplicate of" => duplicate_of,
    "Conflicts with" => conflicts_with,
    "Output" => output,
};

/// A field's values as the text after their labels, spelled as in JSON but without quotes.
trait Lines {
    fn lines(&self) -> Vec<String>;
    fn absorb(&mut self, text: &str) -> bool;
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
    fn absorb(&mut self, text: &str) -> bool {
        *self = understood(text);
        self.is_some()
    }
}

impl Lines for Vec<String> {
    fn lines(&self) -> Vec<String> {
        self.clone()
    }
    fn absorb(&mut self, text: &str) -> bool {
        self.push(text.to_owned());
        true
    }
}

macro_rules! single_line {
    ($($type:ty),+) => {$(
        impl Lines for $type {
            fn lines(&self) -> Vec<String> {
                spelled(self).into_iter().collect()
            }
            fn absorb(&mut self, text: &str) -> bool {
                let Some(value) = understood(text) else { return false };
                *self = value;
                true
            }
        }
    )+};
}
single_line!(String, bool, Backend, DriverRole, DriverStatus, Kind, Origin, PciAddress);
