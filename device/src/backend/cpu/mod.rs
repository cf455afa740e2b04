//! The host's processor, which is the fallback when no other device is usable.

mod facts;
pub(crate) mod target;
mod tracer;

use super::{Identity, Implementation};
use crate::bench::Target;
use crate::open::{Handle, OpenError};
use crate::property::{Property, Type, row};
use crate::worker::{Crew, Sink, WorkerError};
use crate::{Backend, Device, Inventory, Kind};

const PROPERTIES: &[Property] = &[
    row(0, "CPU_MODEL", Type::Text),
    row(0, "CPU_VENDOR", Type::Text),
    row(0, "CPU_PHYSICAL_CORES", Type::Number(8)),
    row(0, "CPU_LOGICAL_CORES", Type::Number(8)),
    row(0, "CPU_USABLE_THREADS", Type::Number(8)),
    row(0, "CPU_MEMORY", Type::Bytes(8)),
    row(0, "CPU_INSTRUCTION_SETS", Type::Text),
];

pub(super) struct Cpu;

impl Implementation for Cpu {
    fn properties(&self) -> &'static [&'static [Property]] {
        &[PROPERTIES]
    }

    fn probe(&self, _: &Crew) -> Result<Inventory, WorkerError> {
        let mut device = Device::new(Backend::Cpu, None, 0);
        device.properties = facts::collect();
        Ok(Inventory { devices: vec![device], ..Inventory::default() })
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
        let sets = properties.text("CPU_INSTRUCTION_SETS").unwrap_or_default();
        let half = sets.split(' ').any(|set| matches!(set, "F16C" | "AVX512FP16" | "FP16"));
        // Cycles, which gives no core count, lists only the sets that it has kernels for.
        device.fp16 = (half || device.compute_units.is_some()).then_some(half);
    }

    fn preference(&self, _: &Device, _: &Inventory) -> u8 {
        // After OpenCL's CPU devices, which give an engine a context to run its kernels in.
        u8::MAX
    }

    fn target(&self, _: &Identity, _: &mut Sink) -> Result<Box<dyn Target>, String> {
        // Counted here, since rayon's own default follows a variable meant for other programs.
        Ok(Box::new(target::Native::new(
            std::thread::available_parallelism().map_or(1, usize::from),
        )?))
    }

    fn open(&self, _: &Identity) -> Result<Handle, OpenError> {
        Ok(Handle::Cpu)
    }
}
