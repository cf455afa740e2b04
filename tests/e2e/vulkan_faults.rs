//! Vulkan drivers and layers that crash, hang or conflict.
