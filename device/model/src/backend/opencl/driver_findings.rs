//! OpenCL drivers that do not load, and how to do without one.

use super::registration::NEEDS_ICD2;
use crate::data::{Driver, DriverRole, DriverStatus, Inventory, LoadFault};
use crate::finding::Explanation;
use crate::text::shell_word;

pub(super) fn explain(driver: &Driver, inventory: &Inventory) -> Option<Explanation> {
    let Driver { name, message, .. } = driver;
    let without = how_to_run_without(driver, inventory).unwrap_or_default();
    if driver.status == DriverStatus::Crashed && message.ends_with(NEEDS_ICD2) {
        return Some(Explanation {
            evidence: Vec::new(),
            code: "driver-crashed",
            message: format!("The driver {name} {message}."),
            fix: format!("Update the ICD loader; ocl-icd 2.3.4 is new enough. {without}"),
        });
    }
    let library = driver.library.as_ref().filter(|_| driver.status == DriverStatus::Failed)?;
    // A library that a variable names directly has no ICD file.
    let source = driver.variable.as_ref().filter(|_| name == library).unwrap_or(name);
    Some(match driver.load_fault? {
        LoadFault::StrayCharacters => Explanation {
            evidence: Vec::new(),
            code: "icd-library-missing",
            message: format!(
                "{name} has a blank, a carriage return, a byte order mark or an extra line that the loader takes for part of the library's name."
            ),
            fix: format!("Run `echo {} | sudo tee {}`.", shell_word(library), shell_word(name)),
        },
        LoadFault::MissingLibrary => Explanation {
            evidence: Vec::new(),
            code: "icd-library-missing",
            message: format!(
                "{source} names the library {library}, which does not exist: {message}."
            ),
            fix: format!("Reinstall the driver that provides it, or correct the path. {without}"),
        },
        LoadFault::WrongArchitecture => Explanation {
            evidence: Vec::new(),
            code: "icd-wrong-architecture",
            message: format!(
                "{source} names the library {library}, which was built for another architecture: {message}."
            ),
            fix: format!("Install the driver's build for this architecture. {without}"),
        },
        LoadFault::MissingDependency => Explanation {
            evidence: Vec::new(),
            code: "icd-dependency-missing",
            message: format!(
                "{source} names the library {library}, which lacks a dependency: {message}."
            ),
            fix: format!(
                "Install the package with the library that the message names; `ldd -r {}` lists all that is missing. {without}",
                shell_word(library)
            ),
        },
        _ => return None,
    })
}

pub(super) fn how_to_run_without(driver: &Driver, inventory: &Inventory) -> Option<String> {
    /// More than a machine has. It bounds the work on a forged report.
    const MOST_DRIVERS: usize = 32;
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
