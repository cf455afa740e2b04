//! A fake Vulkan driver.
