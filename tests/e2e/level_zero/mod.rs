//! Level Zero, on Intel's real driver in its simulation mode, and on a fake loader.

mod fake;
mod real;

use crate::hip::rig::unpacked;
use crate::prelude::*;
use crate::support::description::level_zero::{Device, Driver};

/// A healthy GPU whose address and UUID follow from `bus`.
pub fn level_zero_gpu(name: &str, bus: u8) -> Device {
    let uuid = u128::from_str_radix(&uuid_for(bus).replace('-', ""), 16).unwrap().to_be_bytes();
    Device {
        kind: 1,
        name: name.to_owned(),
        uuid,
        bus: bus.into(),
        memories: vec![8 << 30],
        threads_per_unit: 8,
        ..Device::default()
    }
}

/// A loader whose drivers have version 1.3.37435 and no extension.
pub fn level_zero_loader(devices: impl IntoIterator<Item = Device>) -> Description {
    let devices = devices.into_iter().collect();
    let level_zero = Driver { devices, build: 37_435, extensions: Vec::new() };
    Description { level_zero, ..Description::default() }
}

/// The folders of the real loaders: 1.8 and 1.33.
pub const LOADERS: [&str; 2] = ["intel/lib", "level-zero/lib"];

impl Machine {
    pub fn level_zero(&self, description: Description) {
        self.library("libze_loader.so.1", description);
    }

    /// Intel's real driver, for Level Zero and OpenCL, simulating an Arc A770.
    pub fn with_arc(loader: &str) -> Self {
        let mut machine = Self::new();
        machine.link_real(loader, "libze_loader.so.1");
        machine.link_real("intel/lib", "libze_intel_gpu.so.1");
        machine.write("vendors/intel.icd", unpacked("intel/lib/intel-opencl/libigdrcl.so"));
        for (name, value) in [
            ("NEOReadDebugKeys", "1"),
            ("SetCommandStreamReceiver", "1"),
            ("ProductFamilyOverride", "dg2"),
            ("ForceDeviceId", "56a0"),
            ("HardwareInfoOverride", "8x4x16"),
        ] {
            machine.set(name, value);
        }
        machine
    }
}

/// The conformance tests' machine.
pub fn install(machine: &mut Machine, fault: Option<Action>) {
    let mut loader = level_zero_loader([level_zero_gpu("Card", 1)]);
    if let Some(action) = fault {
        loader = loader.with("zeDriverGetProperties", action);
    }
    machine.level_zero(loader);
}
