//! Which call fills which structure, and which extensions' structures can be hung on that.

use super::layouts::*;
use crate::backend::runtime::Layout;

#[derive(Clone, Copy)]
pub enum Call {
    Device,
    Pci,
    Memories,
    MemoryAccess,
    ExternalMemory,
    Caches,
    Compute,
    Module,
    Image,
    QueueGroups,
    DriverIpc,
}

impl Call {
    pub fn name(self) -> &'static str {
        match self {
            Self::Device => "zeDeviceGetProperties",
            Self::Pci => "zeDevicePciGetPropertiesExt",
            Self::Memories => "zeDeviceGetMemoryProperties",
            Self::MemoryAccess => "zeDeviceGetMemoryAccessProperties",
            Self::ExternalMemory => "zeDeviceGetExternalMemoryProperties",
            Self::Caches => "zeDeviceGetCacheProperties",
            Self::Compute => "zeDeviceGetComputeProperties",
            Self::Module => "zeDeviceGetModuleProperties",
            Self::Image => "zeDeviceGetImageProperties",
            Self::QueueGroups => "zeDeviceGetCommandQueueGroupProperties",
            Self::DriverIpc => "zeDriverGetIpcProperties",
        }
    }

    pub fn fills_a_list(self) -> bool {
        matches!(self, Self::Memories | Self::Caches | Self::QueueGroups)
    }
}

/// A layout, with the `ze_structure_type_t` that tells the driver which it is.
pub struct Structure {
    pub layout: Layout,
    tag: u32,
}

impl Structure {
    /// One with only its type set.
    pub fn blank(&self) -> Vec<u64> {
        let mut structure = self.layout.blank();
        structure[0] = self.tag.into();
        structure
    }
}

pub struct Query {
    pub call: Call,
    pub structure: Structure,
    pub extensions: &'static [Structure],
}

const fn tagged(tag: u32, layout: Layout) -> Structure {
    Structure { layout, tag }
}

const fn plain(call: Call, structure: Structure) -> Query {
    Query { call, structure, extensions: &[] }
}

/// The query that tells what sort of device it is.
pub const FIRST: Query = Query {
    call: Call::Device,
    structure: tagged(0x3, DEVICE),
    extensions: &[
        tagged(0x1_0005, EU_COUNT),
        tagged(0x1_000f, IP_VERSION),
        tagged(0x1_000d, LUID),
        tagged(0x2_0012, ACCELERATION_STRUCTURES),
    ],
};

/// Those for a device that has turned out to be a GPU.
pub const FURTHER: &[Query] = &[
    plain(Call::Pci, tagged(0x1_0008, PCI)),
    Query {
        call: Call::Memories,
        structure: tagged(0x7, MEMORY),
        extensions: &[tagged(0x1_000e, MEMORY_DETAILS)],
    },
    plain(Call::MemoryAccess, tagged(0x8, MEMORY_ACCESS)),
    plain(Call::ExternalMemory, tagged(0xc, EXTERNAL_MEMORY)),
    Query {
        call: Call::Caches,
        structure: tagged(0x9, CACHE),
        extensions: &[tagged(0x1_0004, CACHE_RESERVATION)],
    },
    plain(Call::Compute, tagged(0x4, COMPUTE)),
    Query {
        call: Call::Module,
        structure: tagged(0x5, MODULE),
        extensions: &[
            tagged(0x1_0003, FLOAT_ATOMICS),
            tagged(0x1_0001, RAY_TRACING),
            tagged(0x2_0003, SCHEDULING_HINTS),
        ],
    },
    Query {
        call: Call::Image,
        structure: tagged(0xa, IMAGE),
        extensions: &[tagged(0x2_001d, PITCHED_IMAGE)],
    },
    plain(Call::QueueGroups, tagged(0x6, QUEUE_GROUP)),
    plain(Call::DriverIpc, tagged(0x2, DRIVER_IPC)),
];

#[cfg(test)]
mod tests {
    use rendercaps_model::backend::level_zero::properties::MEMBERS;

    use super::*;

    #[test]
    fn the_layouts_fit_the_table_and_fill_all_of_it() {
        let mut members = 0;
        for query in [&FIRST].into_iter().chain(FURTHER) {
            for structure in [&query.structure].into_iter().chain(query.extensions) {
                structure.layout.assert_fits_the_tables();
                members += structure.layout.members.len();
            }
        }
        assert_eq!(members, MEMBERS.len());
    }
}
