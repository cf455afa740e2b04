//! Why a GPU is missing, and what to do about it. Findings are a pure function of an inventory.

mod conflicts;
mod devices;
mod drivers;
mod hardware;

pub(crate) use hardware::{gpu_name, missing_gpus};

use crate::data::Backend;
use crate::finding::{Examination, Finding};
use crate::judge::Listing;

/// The problems that a listing's inventory shows, the gravest first. A healthy machine has none.
pub fn diagnose(listing: &Listing) -> Vec<Finding> {
    let inventory = listing.inventory();
    let mut examination =
        Examination { inventory, missing: missing_gpus(inventory), findings: Vec::new() };
    drivers::check(&mut examination);
    conflicts::check(&mut examination);
    for backend in Backend::ALL {
        backend.description().examine(&mut examination);
    }
    devices::check(&mut examination, listing);
    // Last, so that a missing GPU can point to the causes that were found.
    hardware::check(&mut examination);
    examination.findings.sort_by_key(|finding| finding.severity);
    examination.findings
}
