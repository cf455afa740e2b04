//! Where the members of the structures in `ze_api.h` lie in a 64-bit program. Each starts with 16
//! bytes for its type and for the pointer to an extension's structure.

use crate::backend::runtime::Layout;

pub const DEVICE: Layout = Layout {
    name: "ze_device_properties_t",
    size: 368,
    members: &[
        (16, 4, "type"),
        (20, 4, "vendorId"),
        (24, 4, "deviceId"),
        (28, 4, "flags"),
        (32, 4, "subdeviceId"),
        (36, 4, "coreClockRate"),
        (40, 8, "maxMemAllocSize"),
        (48, 4, "maxHardwareContexts"),
        (52, 4, "maxCommandQueuePriority"),
        (56, 4, "numThreadsPerEU"),
        (60, 4, "physicalEUSimdWidth"),
        (64, 4, "numEUsPerSubslice"),
        (68, 4, "numSubslicesPerSlice"),
        (72, 4, "numSlices"),
        (80, 8, "timerResolution"),
        (88, 4, "timestampValidBits"),
        (92, 4, "kernelTimestampValidBits"),
        (96, 16, "uuid"),
        (112, 256, "name"),
    ],
};

pub const EU_COUNT: Layout =
    Layout { name: "ze_eu_count_ext_t", size: 24, members: &[(16, 4, "numTotalEUs")] };

pub const IP_VERSION: Layout =
    Layout { name: "ze_device_ip_version_ext_t", size: 24, members: &[(16, 4, "ipVersion")] };

pub const LUID: Layout = Layout {
    name: "ze_device_luid_ext_properties_t",
    size: 32,
    members: &[(16, 8, "luid"), (24, 4, "nodeMask")],
};

pub const ACCELERATION_STRUCTURES: Layout = Layout {
    name: "ze_rtas_device_exp_properties_t",
    size: 32,
    members: &[(16, 4, "flags"), (20, 4, "rtasFormat"), (24, 4, "rtasBufferAlignment")],
};

pub const PCI: Layout = Layout {
    name: "ze_pci_ext_properties_t",
    size: 48,
    members: &[
        (16, 16, "address"),
        (32, 4, "maxSpeed.genVersion"),
        (36, 4, "maxSpeed.width"),
        (40, 8, "maxSpeed.maxBandwidth"),
    ],
};

pub const MEMORY: Layout = Layout {
    name: "ze_device_memory_properties_t",
    size: 296,
    members: &[
        (16, 4, "flags"),
        (20, 4, "maxClockRate"),
        (24, 4, "maxBusWidth"),
        (32, 8, "totalSize"),
        (40, 256, "name"),
    ],
};

pub const MEMORY_DETAILS: Layout = Layout {
    name: "ze_device_memory_ext_properties_t",
    size: 48,
    members: &[
        (16, 4, "type"),
        (24, 8, "physicalSize"),
        (32, 4, "readBandwidth"),
        (36, 4, "writeBandwidth"),
        (40, 4, "bandwidthUnit"),
    ],
};

pub const MEMORY_ACCESS: Layout = Layout {
    name: "ze_device_memory_access_properties_t",
    size: 40,
    members: &[
        (16, 4, "hostAllocCapabilities"),
        (20, 4, "deviceAllocCapabilities"),
        (24, 4, "sharedSingleDeviceAllocCapabilities"),
        (28, 4, "sharedCrossDeviceAllocCapabilities"),
        (32, 4, "sharedSystemAllocCapabilities"),
    ],
};

pub const EXTERNAL_MEMORY: Layout = Layout {
    name: "ze_device_external_memory_properties_t",
    size: 32,
    members: &[
        (16, 4, "memoryAllocationImportTypes"),
        (20, 4, "memoryAllocationExportTypes"),
        (24, 4, "imageImportTypes"),
        (28, 4, "imageExportTypes"),
    ],
};

pub const CACHE: Layout = Layout {
    name: "ze_device_cache_properties_t",
    size: 32,
    members: &[(16, 4, "flags"), (24, 8, "cacheSize")],
};

pub const CACHE_RESERVATION: Layout = Layout {
    name: "ze_cache_reservation_ext_desc_t",
    size: 24,
    members: &[(16, 8, "maxCacheReservationSize")],
};

pub const COMPUTE: Layout = Layout {
    name: "ze_device_compute_properties_t",
    size: 88,
    members: &[
        (16, 4, "maxTotalGroupSize"),
        (20, 4, "maxGroupSizeX"),
        (24, 4, "maxGroupSizeY"),
        (28, 4, "maxGroupSizeZ"),
        (32, 4, "maxGroupCountX"),
        (36, 4, "maxGroupCountY"),
        (40, 4, "maxGroupCountZ"),
        (44, 4, "maxSharedLocalMemory"),
        (48, 4, "numSubGroupSizes"),
        (52, 32, "subGroupSizes"),
    ],
};

pub const MODULE: Layout = Layout {
    name: "ze_device_module_properties_t",
    size: 64,
    members: &[
        (16, 4, "spirvVersionSupported"),
        (20, 4, "flags"),
        (24, 4, "fp16flags"),
        (28, 4, "fp32flags"),
        (32, 4, "fp64flags"),
        (36, 4, "maxArgumentsSize"),
        (40, 4, "printfBufferSize"),
        (44, 16, "nativeKernelSupported"),
    ],
};

pub const FLOAT_ATOMICS: Layout = Layout {
    name: "ze_float_atomic_ext_properties_t",
    size: 32,
    members: &[(16, 4, "fp16Flags"), (20, 4, "fp32Flags"), (24, 4, "fp64Flags")],
};

pub const RAY_TRACING: Layout = Layout {
    name: "ze_device_raytracing_ext_properties_t",
    size: 24,
    members: &[(16, 4, "flags"), (20, 4, "maxBVHLevels")],
};

pub const SCHEDULING_HINTS: Layout = Layout {
    name: "ze_scheduling_hint_exp_properties_t",
    size: 24,
    members: &[(16, 4, "schedulingHintFlags")],
};

pub const IMAGE: Layout = Layout {
    name: "ze_device_image_properties_t",
    size: 56,
    members: &[
        (16, 4, "maxImageDims1D"),
        (20, 4, "maxImageDims2D"),
        (24, 4, "maxImageDims3D"),
        (32, 8, "maxImageBufferSize"),
        (40, 4, "maxImageArraySlices"),
        (44, 4, "maxSamplers"),
        (48, 4, "maxReadImageArgs"),
        (52, 4, "maxWriteImageArgs"),
    ],
};

pub const PITCHED_IMAGE: Layout = Layout {
    name: "ze_device_pitched_alloc_exp_properties_t",
    size: 32,
    members: &[(16, 8, "maxImageLinearWidth"), (24, 8, "maxImageLinearHeight")],
};

pub const QUEUE_GROUP: Layout = Layout {
    name: "ze_command_queue_group_properties_t",
    size: 40,
    members: &[(16, 4, "flags"), (24, 8, "maxMemoryFillPatternSize"), (32, 4, "numQueues")],
};

pub const DRIVER_IPC: Layout =
    Layout { name: "ze_driver_ipc_properties_t", size: 24, members: &[(16, 4, "flags")] };
