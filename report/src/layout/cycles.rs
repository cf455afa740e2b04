//! The labels and the order of the lines that Cycles' report has.

use rendercaps_model::property::Property;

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
pub const HIP_ATTRIBUTE: &str = "hipDeviceAttribute";
/// The HIP attributes that Cycles prints, in its order and without their prefix.
const CYCLES_HIP: &[&str] = &[
    "MaxThreadsPerBlock",
    "MaxBlockDimX",
    "MaxBlockDimY",
    "MaxBlockDimZ",
    "MaxGridDimX",
    "MaxGridDimY",
    "MaxGridDimZ",
    "MaxSharedMemoryPerBlock",
    "TotalConstantMemory",
    "WarpSize",
    "MaxPitch",
    "MaxRegistersPerBlock",
    "ClockRate",
    "TextureAlignment",
    "MultiprocessorCount",
    "KernelExecTimeout",
    "Integrated",
    "CanMapHostMemory",
    "ComputeMode",
    "MaxTexture1DWidth",
    "MaxTexture2DWidth",
    "MaxTexture2DHeight",
    "MaxTexture3DWidth",
    "MaxTexture3DHeight",
    "MaxTexture3DDepth",
    "ConcurrentKernels",
    "EccEnabled",
    "MemoryClockRate",
    "MemoryBusWidth",
    "L2CacheSize",
    "MaxThreadsPerMultiProcessor",
    "ComputeCapabilityMajor",
    "ComputeCapabilityMinor",
    "MaxSharedMemoryPerMultiprocessor",
    "ManagedMemory",
    "IsMultiGpuBoard",
];

/// Whether the property is written as Cycles writes attributes, with tabs in place of a colon.
pub fn is_attribute(name: &str) -> bool {
    name.starts_with(CUDA_ATTRIBUTE) || name.starts_with(HIP_ATTRIBUTE)
}

/// Where an attribute's line stands. The lowest is the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// Cycles' own lines come before those that it lacks.
    is_further: bool,
    id: u32,
    is_alias: bool,
}

/// The place of an attribute with this row. One with none, from a newer driver, comes last.
pub fn place_of_attribute(row: Option<&Property>) -> Place {
    let id = row.map_or(u32::MAX, |row| row.id);
    if let Some(name) = row.and_then(|row| row.name.strip_prefix(HIP_ATTRIBUTE)) {
        return match CYCLES_HIP.iter().position(|known| *known == name) {
            Some(position) => Place { is_further: false, id: position as u32, is_alias: false },
            None => Place { is_further: true, id, is_alias: false },
        };
    }
    // Cycles prints CUDA's attributes in order of id, without the three of the PCI address.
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
