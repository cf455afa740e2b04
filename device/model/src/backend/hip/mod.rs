//! HIP.

use super::description::Description;

pub(super) struct Hip;

impl Description for Hip {
    fn title(&self) -> Option<&'static str> {
        Some("HIP")
    }

    fn reaches(&self, _: Option<crate::data::Vendor>) -> bool {
        false
    }
}
