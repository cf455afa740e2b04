//! A rough guess at a GPU's speed, for when nothing has been measured.

use crate::data::{Architecture, Device, Version};

/// Compute units times clock times the lanes of a unit. It compares only one maker's GPUs.
pub(crate) fn estimate(device: &Device) -> Option<u64> {
    let clock = device.backend.description().clock_mhz(device)?;
    let lanes = match device.architecture.as_deref().and_then(Architecture::parse) {
        Some(Architecture::Sm(capability)) => fp32_lanes(capability),
        // Other makers' units have changed less between generations.
        _ => 64,
    };
    device.compute_units?.checked_mul(clock)?.checked_mul(lanes)
}

/// The single-precision results for each clock of one NVIDIA multiprocessor, from the table of
/// instruction throughput in the CUDA programming guide.
fn fp32_lanes(capability: Version) -> u64 {
    let between = |first, last| (first..=last).contains(&capability);
    if capability < Version::new(3, 0) {
        32
    } else if capability < Version::new(5, 0) {
        192
    } else if capability == Version::new(6, 0) || between(Version::new(7, 0), Version::new(8, 0)) {
        64
    } else {
        128
    }
}
