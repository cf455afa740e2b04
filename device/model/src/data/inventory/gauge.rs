//! How a live inventory reads what changes from moment to moment. No report holds any of this.

use std::collections::HashMap;

use super::Inventory;

/// Reads the free bytes of each device that tells them, by the device's id.
type Read = fn(&Inventory) -> HashMap<String, u64>;

/// The model calls no driver, so whoever probed the machine leaves it a function that does.
#[derive(Clone, Debug, Default)]
pub(super) struct Gauge {
    read: Option<Read>,
    is_concealed: bool,
}

/// It is no fact about the machine, so an inventory equals the one read back from its report.
impl PartialEq for Gauge {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Gauge {}

impl Inventory {
    /// Says how `free-memory` is read: `read` gives the free bytes of devices by their ids.
    /// [`Requirements::judge`](crate::Requirements::judge) calls it at most once, and only if a
    /// condition needs it. A probe sets this, and a test may set it on a made-up inventory.
    pub fn read_free_memory_with(&mut self, read: fn(&Inventory) -> HashMap<String, u64>) {
        self.gauge.read = Some(read);
    }

    /// Keeps the amounts that are read out of all reasons, as a report needs. They still decide.
    pub fn conceal_readings(&mut self) {
        self.gauge.is_concealed = true;
    }

    pub(crate) fn read_free_memory(&self) -> HashMap<String, u64> {
        self.gauge.read.map(|read| read(self)).unwrap_or_default()
    }

    pub(crate) fn conceals_readings(&self) -> bool {
        self.gauge.is_concealed
    }
}
