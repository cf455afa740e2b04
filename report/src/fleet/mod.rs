//! Many machines' reports: finding them, grouping the machines and folding their findings.
//!
//! [`Groups`] and [`Health`] take one machine at a time, and keep little more than its name.

mod csv;
mod files;
mod groups;
mod health;

pub use csv::csv;
pub use files::{FindError, find_reports};
pub use groups::{Group, Groups, Hardware, Model};
pub use health::{Health, SharedFinding};
use rendercaps_model::{Device, Finding};

use crate::shown::Shown;

impl Shown {
    /// The usable devices, one for each piece of hardware, as `rendercaps list` shows them.
    pub fn offered(&self) -> impl Iterator<Item = &Device> {
        self.rows().filter(|(_, verdict)| verdict.usable).map(|(device, _)| device)
    }

    /// Adds the error `too-few-devices`, unless at least `wanted` devices are offered.
    pub fn expect_count(&mut self, wanted: usize) {
        let line = |device: &Device| format!("{} ({})", device.id, device.name);
        let found: Vec<String> = self.offered().map(line).collect();
        if found.len() < wanted {
            self.findings.insert(0, Finding::too_few_devices(wanted, found));
        }
    }
}
