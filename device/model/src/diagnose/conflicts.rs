//! Drivers that each work alone, but not in one process.

use super::drivers::how_to_run_without;
use crate::data::DriverStatus;
use crate::finding::{Examination, Severity};

pub(super) fn check(examination: &mut Examination) {
    let inventory = examination.inventory;
    for driver in &inventory.drivers {
        let name = &driver.name;
        // One finding for a pair.
        let is_the_later = driver.conflicts_with.iter().any(|other| other < name);
        if driver.status != DriverStatus::Ok || driver.duplicate_of.is_some() || !is_the_later {
            continue;
        }
        let others = driver.conflicts_with.join(", ");
        let message =
            format!("The drivers {others} and {name} each work alone, but not in one process.");
        let mut evidence = vec![driver.message.clone()];
        evidence.extend(driver.output.iter().map(|line| format!("it printed: {line}")));
        let fix = format!(
            "Update both, so that they use the same version of LLVM and other libraries, or use one at a time. {}",
            how_to_run_without(&[driver], inventory)
        );
        examination.report(Severity::Error, "driver-conflict", message, evidence, fix);
    }
}
