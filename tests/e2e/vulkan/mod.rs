//! Vulkan's report and the engine's side.

pub use crate::vulkan_faults::install;
