//! Level Zero.

use super::description::Description;

pub(super) struct LevelZero;

impl Description for LevelZero {
    fn title(&self) -> Option<&'static str> {
        Some("Level Zero")
    }

    fn reaches(&self, _: Option<crate::data::Vendor>) -> bool {
        false
    }
}
