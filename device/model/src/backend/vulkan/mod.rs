//! Vulkan.

use super::description::Description;

pub(super) struct Vulkan;

impl Description for Vulkan {
    fn title(&self) -> Option<&'static str> {
        Some("Vulkan")
    }

    fn reaches(&self, _: Option<crate::data::Vendor>) -> bool {
        false
    }
}
