//! Running kernels through Vulkan.
