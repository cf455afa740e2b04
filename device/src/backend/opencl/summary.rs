//! What an OpenCL device's properties add up to.

use crate::backend::UNNAMED;
use crate::{Device, Kind, PciAddress, Properties, Value, Version};

pub(super) fn summarize(device: &mut Device) {
    let properties = &device.properties;
    let text = |name| properties.text(name).map(str::to_owned);
    device.name = text("CL_DEVICE_BOARD_NAME_AMD")
        .or_else(|| text("CL_DEVICE_NAME"))
        .unwrap_or_else(|| UNNAMED.into());
    device.kind = kind(properties);
    device.vendor = text("CL_DEVICE_VENDOR");
    device.memory_bytes = properties.number("CL_DEVICE_GLOBAL_MEM_SIZE");
    device.max_buffer_bytes = properties.number("CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    device.compute_units = properties.number("CL_DEVICE_MAX_COMPUTE_UNITS");
    device.pci = pci_address(properties);
    device.driver_version = text("CL_DRIVER_VERSION");
    device.fp64 =
        precision(properties, &["cl_khr_fp64", "cl_amd_fp64"], "CL_DEVICE_DOUBLE_FP_CONFIG");
    device.fp16 = precision(properties, &["cl_khr_fp16"], "CL_DEVICE_HALF_FP_CONFIG");
    device.images = properties.flag("CL_DEVICE_IMAGE_SUPPORT");
    device.display = properties.flag("CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV");
}

/// A device that claims several types, as simulators do, is none of them.
fn kind(properties: &Properties) -> Kind {
    let types = properties.get("CL_DEVICE_TYPE").and_then(Value::as_list).unwrap_or_default();
    let mut kinds = types
        .iter()
        .filter_map(|name| Kind::from_name(name.as_text()?.strip_prefix("CL_DEVICE_TYPE_")?));
    kinds.next().filter(|_| kinds.next().is_none()).unwrap_or(Kind::Other)
}

fn pci_address(properties: &Properties) -> Option<PciAddress> {
    let written = |name| properties.text(name).and_then(PciAddress::parse);
    written("CL_DEVICE_PCI_BUS_INFO_KHR").or_else(|| written("CL_DEVICE_TOPOLOGY_AMD")).or_else(
        || {
            // NVIDIA's slot is the device number, although clinfo reads it as device and function.
            let (bus, slot) = (
                properties.number("CL_DEVICE_PCI_BUS_ID_NV")?,
                properties.number("CL_DEVICE_PCI_SLOT_ID_NV")?,
            );
            Some(PciAddress::new(
                properties.number("CL_DEVICE_PCI_DOMAIN_ID_NV").unwrap_or(0),
                bus,
                slot,
                0,
            ))
        },
    )
}

fn precision(properties: &Properties, extensions: &[&str], config: &str) -> Option<bool> {
    let configured =
        properties.get(config).and_then(Value::as_list).is_some_and(|flags| !flags.is_empty());
    if configured {
        return Some(true);
    }
    let listed = properties.get("CL_DEVICE_EXTENSIONS")?.as_text()?;
    Some(extensions.iter().any(|extension| has_extension(listed, extension)))
}

/// Whether `extension` is a whole word of `listed`.
pub fn has_extension(listed: &str, extension: &str) -> bool {
    listed.split(' ').any(|word| word.eq_ignore_ascii_case(extension))
}

/// The highest OpenCL C version. A 3.0 driver says 1.2 in the old property and 3.0 in the list.
pub fn language_version(properties: &Properties) -> Option<Version> {
    let listed = properties
        .get("CL_DEVICE_OPENCL_C_ALL_VERSIONS")
        .and_then(Value::as_list)
        .unwrap_or_default();
    let stated = listed
        .iter()
        .filter_map(Value::as_text)
        .chain(properties.text("CL_DEVICE_OPENCL_C_VERSION"));
    // OpenCL 1.0 has no query for its language.
    let implied = || {
        Version::find(properties.text("CL_DEVICE_VERSION")?)
            .filter(|&version| version == Version::new(1, 0))
    };
    stated.filter_map(Version::find).max().or_else(implied)
}
