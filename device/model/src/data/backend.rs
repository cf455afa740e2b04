//! The APIs through which devices are seen.

use super::named::named_enum;

named_enum! {
    /// An API through which devices are seen.
    Backend {
        /// The host's processor, used natively.
        Cpu = "cpu",
        /// OpenCL, through the ICD loader.
        OpenCl = "opencl",
        /// NVIDIA's CUDA driver API.
        Cuda = "cuda",
        /// AMD's HIP runtime.
        Hip = "hip",
        /// Intel's oneAPI Level Zero.
        LevelZero = "level-zero",
        /// Vulkan, through its loader.
        Vulkan = "vulkan",
    }
    _ = Unknown
}

impl Backend {
    /// The backends that an engine is offered unless it names its own. This list never grows, so
    /// that an engine is not handed a device that it has no code for.
    pub const CORE: &[Self] = &[Self::Cpu, Self::OpenCl, Self::Cuda];
}
