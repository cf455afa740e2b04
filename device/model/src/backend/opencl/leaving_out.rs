//! How to do without some of the OpenCL drivers.

use crate::data::{Driver, DriverRole, DriverStatus, Inventory};
use crate::text::shell_word;

pub(super) fn how_to_run_without(drivers: &[&Driver], inventory: &Inventory) -> Option<String> {
    /// More than a machine has. It bounds the work on a forged report.
    const MOST_DRIVERS: usize = 32;
    let driver = drivers.first()?;
    if let Some(variable) = &driver.variable {
        return Some(format!("To run without it, take it out of {variable}."));
    }
    if driver.role != DriverRole::Driver {
        return None;
    }
    if !driver.name.ends_with(".icd") {
        let steps = r"To run without it, uninstall it, or set its value under HKLM\SOFTWARE\Khronos\OpenCL\Vendors to 1.";
        return (inventory.system.os.as_deref() == Some("windows")).then(|| steps.to_owned());
    }
    let mut others = Vec::new();
    for other in inventory.drivers.iter().take(MOST_DRIVERS) {
        if other.name.ends_with(".icd")
            && other.name != driver.name
            && other.status == DriverStatus::Ok
        {
            others.push(shell_word(&other.name));
        }
    }
    let file = shell_word(&driver.name);
    let disabled = shell_word(&format!("{}.disabled", driver.name));
    let switch_off = format!("To run without it, run `sudo mv {file} {disabled}`");
    if others.is_empty() {
        return Some(format!("{switch_off}."));
    }
    Some(format!(
        "{switch_off}, or for one shell `d=$(mktemp -d) && cp {} \"$d\" && export OCL_ICD_VENDORS=\"$d/\"`.",
        others.join(" ")
    ))
}
