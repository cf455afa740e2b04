//! What follows from seeing all the devices of a machine together.

mod domains;
mod estimate;
mod groups;
mod ids;
mod obstacle;
mod sharing;

pub(crate) use estimate::estimate;
pub(crate) use groups::groups;
pub(crate) use ids::assign as assign_ids;
pub use obstacle::Obstacle;

use crate::data::Inventory;

impl Inventory {
    /// Derives every device's summary and id from its properties and from the other views of its
    /// hardware.
    pub fn summarize(&mut self) {
        for device in &mut self.devices {
            device.summarize();
        }
        domains::settle(self);
        ids::assign(self);
        sharing::share_facts(self);
    }
}
