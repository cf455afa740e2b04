//! The host's processor, which is the fallback when no other device is usable.

use super::description::{Description, Rank};
use crate::data::{Device, Inventory, Kind, Vendor};
use crate::property::{Property, Tag, Type, row};

const PROPERTIES: &[Property] = &[
    row(0, "CPU_MODEL", Type::Text),
    row(0, "CPU_VENDOR", Type::Text),
    row(0, "CPU_PHYSICAL_CORES", Type::Number(8)),
    row(0, "CPU_LOGICAL_CORES", Type::Number(8)),
    row(0, "CPU_USABLE_THREADS", Type::Number(8)),
    row(0, "CPU_MEMORY", Type::Bytes(8)).tagged(&[Tag::Summarised]),
    row(0, "CPU_INSTRUCTION_SETS", Type::Text).tagged(&[Tag::Set, Tag::Worded]),
];

pub(super) struct Cpu;

impl Description for Cpu {
    fn title(&self) -> Option<&'static str> {
        Some("CPU")
    }

    fn needs_driver(&self) -> bool {
        false
    }

    fn reaches(&self, _: Option<Vendor>) -> bool {
        false
    }

    fn properties(&self) -> &'static [&'static [Property]] {
        &[PROPERTIES]
    }

    fn summarize(&self, device: &mut Device) {
        let properties = &device.properties;
        device.name = properties.text("CPU_MODEL").unwrap_or("CPU").to_owned();
        device.kind = Kind::Cpu;
        device.vendor = properties.text("CPU_VENDOR").map(str::to_owned);
        device.memory_bytes = properties.number("CPU_MEMORY");
        device.max_buffer_bytes = device.memory_bytes;
        device.compute_units = properties.number("CPU_USABLE_THREADS");
        device.fp64 = Some(true);
        device.images = Some(true);
        device.integrated = Some(true);
        device.ray_tracing = Some(false);
        let sets = properties.text("CPU_INSTRUCTION_SETS").unwrap_or_default();
        let half = sets.split(' ').any(|set| matches!(set, "F16C" | "AVX512FP16" | "FP16"));
        // Cycles, which gives no core count, lists only the sets that it has kernels for.
        device.fp16 = (half || device.compute_units.is_some()).then_some(half);
    }

    fn rank(&self, _: &Device, _: &Inventory) -> Rank {
        Rank::Processor
    }
}
